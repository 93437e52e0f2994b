// Starts blocks on an SM as room comes free, and ends them.
#include "sim/timing/readiness.h"

static void prepare_place(TimedLaunch *timed_launch, TimedBlock *block) {
    const LoweredKernel *lowered_kernel = timed_launch->request.lowered_kernel;
    block->warps =
        arena_allocate(&timed_launch->arena, timed_launch->launch->warp_count, sizeof *block->warps);
    for (TimedWarp *warp = block->warps; warp < block->warps + timed_launch->launch->warp_count; warp++) {
        warp->scoreboard =
            arena_allocate(&timed_launch->arena, lowered_kernel->slot_count, sizeof *warp->scoreboard);
        warp->requests =
            arena_allocate(&timed_launch->arena, lowered_kernel->most_requests, sizeof *warp->requests);
        warp->stalls = &timed_launch->result->stalls.by_warp[warp - block->warps];
        warp->block = block;
    }
}

static void start_warp(const TimedLaunch *timed_launch, Sm *sm, TimedWarp *warp, Cycle at) {
    Scheduler *scheduler = warp->scheduler =
        &sm->schedulers[sm->next_scheduler++ % timed_launch->machine->sm.schedulers];
    for (Scheduler *other = sm->schedulers; other < sm->schedulers + timed_launch->machine->sm.schedulers;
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

static void start_block(TimedLaunch *timed_launch, Sm *sm, TimedBlock *block, Cycle now) {
    const Launch *launch = timed_launch->launch;
    const __auto_type cost = &timed_launch->machine->launch;
    const MemorySystem *memory = &timed_launch->chip->memory;
    double sent =
        serve(&timed_launch->dispatcher, memory->window, (double)now, cost->cycles_per_block / memory->share);
    double setting_up = cost->sm_cycles_per_block + launch->warp_count * cost->sm_cycles_per_warp;
    Cycle at = (Cycle)(serve(&sm->starter, sent, sent, setting_up) + setting_up) + cost->block_latency;
    if (!block->warps) prepare_place(timed_launch, block);
    block->block = block_start(timed_launch->worker, timed_launch->next_block++, sm->index,
                               (uint32_t)(block - sm->blocks));
    block->unfinished = launch->warp_count;
    block->free_at = at;
    if (!sm->resident++) sm->busy_since = MAX(at, sm->busy_since);
    for (uint32_t w = 0; w < launch->warp_count; w++) {
        block->warps[w].warp = &block->block->warps[w];
        start_warp(timed_launch, sm, &block->warps[w], at);
    }
    for (uint32_t w = 0; w < launch->warp_count; w++) refill_warp(timed_launch, sm, &block->warps[w]);
    sm->needs_choices = true;
    sm->next = MIN(sm->next, now);
}

void start_blocks(TimedLaunch *timed_launch, Sm *sm, Cycle now, uint32_t most) {
    for (TimedBlock *block = sm->blocks; block < sm->blocks + timed_launch->launch->blocks_per_sm && most;
         block++) {
        if (block->block || timed_launch->next_block == timed_launch->block_count ||
            timed_launch->worker->has_faulted)
            continue;
        start_block(timed_launch, sm, block, MAX(now, block->free_at));
        most--;
    }
}

static void end_block(TimedLaunch *timed_launch, Sm *sm, TimedBlock *block) {
    uint64_t wave = (uint64_t)timed_launch->sm_count * timed_launch->launch->blocks_per_sm;
    block_end(timed_launch->worker, block->block);
    block->block = NULL;
    timed_launch->end = MAX(timed_launch->end, block->free_at);
    if (timed_launch->finished_blocks / wave < COUNT_OF(timed_launch->wave_ends))
        timed_launch->wave_ends[timed_launch->finished_blocks / wave] +=
            (double)(block->free_at - timed_launch->start) / (double)wave;
    timed_launch->finished_blocks++;
    if (!--sm->resident) {
        timed_launch->busy_sm_cycles += (double)MAX(block->free_at - sm->busy_since, 0);
        sm->busy_since = MAX(sm->busy_since, block->free_at);
    }
    sm->has_room = sm->needs_choices = true;
}

void retire_warp(TimedLaunch *timed_launch, Sm *sm, TimedWarp *warp) {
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
    timed_launch->result->total.warp_cycles += (double)(warp->since - warp->started);
    warp->block->free_at = MAX(warp->block->free_at, warp->since);
    timed_launch->last_access = MAX(timed_launch->last_access, warp->accesses_done);
    if (!--warp->block->unfinished) end_block(timed_launch, sm, warp->block);
}
