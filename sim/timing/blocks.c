// Starts blocks on an SM as room comes free, and ends them.
#include "sim/timing/readiness.h"

static void prepare_place(Clockwork *clockwork, TimedBlock *block) {
    const Assembly *assembly = clockwork->request.assembly;
    block->warps = arena_allocate(&clockwork->arena, clockwork->launch->warp_count, sizeof *block->warps);
    for (TimedWarp *warp = block->warps; warp < block->warps + clockwork->launch->warp_count; warp++) {
        warp->scoreboard = arena_allocate(&clockwork->arena, assembly->slot_count, sizeof *warp->scoreboard);
        warp->requests = arena_allocate(&clockwork->arena, assembly->most_requests, sizeof *warp->requests);
        warp->stalls = &clockwork->result->by_warp[warp - block->warps];
        warp->block = block;
    }
}

static void start_warp(const Clockwork *clockwork, Sm *sm, TimedWarp *warp, Cycle at) {
    Scheduler *scheduler = warp->scheduler =
        &sm->schedulers[sm->next_scheduler++ % clockwork->machine->sm.schedulers];
    for (Scheduler *other = sm->schedulers; other < sm->schedulers + clockwork->machine->sm.schedulers;
         other++)
        if (other->count < scheduler->count) scheduler = warp->scheduler = other;
    warp->place = scheduler->count++;
    scheduler->warps[warp->place] = warp;
    withdraw_warp(warp);
    warp->since = warp->started = at;
    warp->ready = warp->accesses_done = 0;
    warp->code_line = UINT32_MAX;
    warp->last_op = NULL;
}

static void start_block(Clockwork *clockwork, Sm *sm, TimedBlock *block, Cycle now) {
    const Launch *launch = clockwork->launch;
    const __auto_type cost = &clockwork->machine->launch;
    const MemorySystem *memory = &clockwork->chip->memory;
    double sent =
        serve(&clockwork->dispatcher, memory->window, (double)now, cost->cycles_per_block / memory->share);
    double setting_up = cost->sm_cycles_per_block + launch->warp_count * cost->sm_cycles_per_warp;
    Cycle at = (Cycle)(serve(&sm->starter, sent, sent, setting_up) + setting_up) + cost->block_latency;
    if (!block->warps) prepare_place(clockwork, block);
    block->block =
        block_start(clockwork->worker, clockwork->next_block++, sm->index, (uint32_t)(block - sm->blocks));
    block->unfinished = launch->warp_count;
    block->free_at = at;
    if (!sm->resident++) sm->busy_since = MAX(at, sm->busy_since);
    for (uint32_t w = 0; w < launch->warp_count; w++) {
        block->warps[w].warp = &block->block->warps[w];
        start_warp(clockwork, sm, &block->warps[w], at);
    }
    for (uint32_t w = 0; w < launch->warp_count; w++) refill_warp(clockwork, sm, &block->warps[w]);
    sm->needs_choices = true;
    sm->next = MIN(sm->next, now);
}

void start_blocks(Clockwork *clockwork, Sm *sm, Cycle now, uint32_t most) {
    for (TimedBlock *block = sm->blocks; block < sm->blocks + clockwork->launch->blocks_per_sm && most;
         block++) {
        if (block->block || clockwork->next_block == clockwork->block_count || clockwork->worker->has_faulted)
            continue;
        start_block(clockwork, sm, block, MAX(now, block->free_at));
        most--;
    }
}

static void end_block(Clockwork *clockwork, Sm *sm, TimedBlock *block) {
    uint64_t wave = (uint64_t)clockwork->sm_count * clockwork->launch->blocks_per_sm;
    block_end(clockwork->worker, block->block);
    block->block = NULL;
    clockwork->end = MAX(clockwork->end, block->free_at);
    if (clockwork->finished_blocks / wave < COUNT_OF(clockwork->wave_ends))
        clockwork->wave_ends[clockwork->finished_blocks / wave] +=
            (double)(block->free_at - clockwork->start) / (double)wave;
    clockwork->finished_blocks++;
    if (!--sm->resident) {
        clockwork->busy_sm_cycles += (double)MAX(block->free_at - sm->busy_since, 0);
        sm->busy_since = MAX(sm->busy_since, block->free_at);
    }
    sm->has_room = sm->needs_choices = true;
}

void retire_warp(Clockwork *clockwork, Sm *sm, TimedWarp *warp) {
    Scheduler *scheduler = warp->scheduler;
    scheduler->count--;
    for (uint32_t place = warp->place; place < scheduler->count; place++) {
        scheduler->ready[place] = scheduler->ready[place + 1];
        scheduler->short_ready[place] = scheduler->short_ready[place + 1];
        scheduler->wants[place] = scheduler->wants[place + 1];
        (scheduler->warps[place] = scheduler->warps[place + 1])->place = place;
    }
    scheduler->ready[scheduler->count] = NEVER;
    scheduler->wants[scheduler->count] = WANTS_NOTHING;
    if (scheduler->last > warp->place) scheduler->last--;
    clockwork->result->total.warp_cycles += (double)(warp->since - warp->started);
    warp->block->free_at = MAX(warp->block->free_at, warp->since);
    clockwork->last_access = MAX(clockwork->last_access, warp->accesses_done);
    if (!--warp->block->unfinished) end_block(clockwork, sm, warp->block);
}
