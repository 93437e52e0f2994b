// Runs the engine ahead of a warp's operations, and notes what its memory instructions touch.
#include "sim/engine/access.h"
#include "sim/engine/progress.h"
#include "sim/timing/readiness.h"

enum { BASIC_BLOCKS_PER_LOOK = 4096, LOCAL_BYTES_PER_WARP = 1 << 24 };

// Shared loads and stores need no addresses: the engine has counted their passes already.
bool timing_observes(const Instruction *instruction) {
    if (!(OPERATIONS[instruction->opcode].traits & TRAIT_ACCESSES)) return false;
    Space space = instruction->access.space;
    return space >= SPACE_CONSTANT ? instruction->sources[0].kind == OPERAND_REGISTER
                                   : space != SPACE_SHARED || instruction->opcode == OP_atomic;
}

static Transaction *room_for_transactions(TimedWarp *warp, Request *request) {
    __auto_type list = &warp->transactions;
    if (list->count + WARP_SIZE > list->capacity)
        list->items =
            reallocate(list->items, list->capacity = 2 * list->count + WARP_SIZE, sizeof *list->items);
    request->first = (uint32_t)list->count;
    return list->items + list->count;
}

// The lines of a whole warp whose lanes are `step` apart with no gaps; none if they are not.
static unsigned run_transactions(const uint64_t addresses[WARP_SIZE], unsigned bytes, Transaction *out) {
    uint64_t step = addresses[1] - addresses[0], differences = 0, expected = addresses[0];
    if (step && step != bytes) return 0;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++, expected += step)
        differences |= addresses[lane] ^ expected;
    unsigned count = 0;
    for (uint64_t at = addresses[0] / SECTOR_BYTES * SECTOR_BYTES;
         at <= addresses[WARP_SIZE - 1] && !differences; at += SECTOR_BYTES) {
        if (!count || at % LINE_BYTES == 0) out[count++] = 0;
        out[count - 1] |= transaction_of(at);
    }
    return count;
}

static void note_lines(const Machine *machine, TimedWarp *warp, Request *request,
                       const uint64_t addresses[WARP_SIZE], LaneMask lanes, unsigned bytes) {
    Transaction *out = room_for_transactions(warp, request);
    unsigned count = 0;
    if (machine->memory.coalescing == COALESCE_HALF_WARP_IN_ORDER && bytes)
        count = half_warp_transactions(addresses, lanes, bytes, out);
    else if (lanes == ALL_LANES)
        count = run_transactions(addresses, bytes, out);
    if (!count) count = line_transactions(addresses, lanes, out);
    warp->transactions.count += request->count = (uint16_t)count;
}

// A warp's local memory is interleaved word by word, so that lanes at one offset coalesce.
static void interleave_local(const TimedLaunch *timed_launch, const Warp *warp, uint64_t addresses[WARP_SIZE],
                             LaneMask lanes, unsigned bytes) {
    uint64_t slot = (uint64_t)warp->block->sm * timed_launch->machine->sm.threads / WARP_SIZE + warp->slot,
             size = MAX(bytes, 4);
    FOR_EACH_LANE (lane, lanes)
        addresses[lane] = LOCAL_WINDOW * 2 + slot * LOCAL_BYTES_PER_WARP +
                          ((uint32_t)addresses[lane] / size * WARP_SIZE + lane) * size;
}

static unsigned atomic_repeats(const Machine *machine, const Instruction *atomic,
                               const uint64_t addresses[WARP_SIZE], LaneMask lanes, bool is_shared) {
    if (!is_shared) return lane_count(lanes) - distinct_addresses(addresses, lanes);
    bool is_retried = OPERATIONS[atomic->combine].work == WORK_FLOAT_ADD;
    return most_alike(addresses, lanes, is_retried ? UINT64_MAX : 4 * (machine->shared.banks - 1));
}

void record_access(void *context, Worker *worker, const Op *op, const char *registers, LaneMask lanes) {
    TimedLaunch *timed_launch = context;
    const Instruction *instruction = op->instruction;

    if (!timing_observes(instruction)) return;
    TimedWarp *warp = timed_launch->running;
    Request *request = &warp->requests[op->site - timed_launch->first_site];
    unsigned bytes = access_bytes(&instruction->access);
    uint64_t addresses[WARP_SIZE];
    generic_addresses(worker, op, registers, lanes, 0, instruction->access.space, addresses);
    Space space = space_of_address(addresses[first_lane(lanes)]);
    if (instruction->opcode == OP_atomic)
        request->repeats = (uint16_t)atomic_repeats(timed_launch->machine, instruction, addresses, lanes,
                                                    space == SPACE_SHARED);
    if (instruction->access.space >= SPACE_CONSTANT)
        request->repeats = (uint16_t)distinct_addresses(addresses, lanes);
    if (space == SPACE_SHARED) return;
    if (space == SPACE_LOCAL) interleave_local(timed_launch, warp->warp, addresses, lanes, bytes);

    request->bytes = (uint16_t)(lane_count(lanes) * bytes);
    note_lines(timed_launch->machine, warp, request, addresses, lanes,
               instruction->access.space >= SPACE_CONSTANT ? 0
               : space == SPACE_LOCAL                      ? MAX(bytes, 4)
                                                           : bytes);
}

void record_texels(void *context, Worker *worker, const Op *op) {
    TimedLaunch *timed_launch = context;
    TimedWarp *warp = timed_launch->running;
    if (worker->texel_lanes)
        note_lines(timed_launch->machine, warp, &warp->requests[op->site - timed_launch->first_site],
                   worker->texels, worker->texel_lanes, 0);
}

static void note_counts(TimedLaunch *timed_launch, Request *requests, uint32_t first_site, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const Site *site = &timed_launch->worker->sites[first_site + i];
        SiteTotals *seen = &timed_launch->seen[first_site + i];
        requests[i].passes = (uint16_t)(site->passes - seen->passes);
        requests[i].conflicts = (uint16_t)(site->conflicts - seen->conflicts);
        requests[i].requests = (uint16_t)(site->transactions - seen->transactions);
        *seen = (SiteTotals){site->passes, site->conflicts, site->transactions};
    }
}

static bool is_at(const Warp *warp, const BasicBlock *first, const BasicBlock *last) {
    return top_entry(warp)->bb >= first && top_entry(warp)->bb <= last;
}

// Takes the warp through its region once. `requests` is that turn's.
static WarpStatus run_turn(TimedLaunch *timed_launch, TimedWarp *timed, const Routine *routine,
                           Request *requests) {
    const CodeRegion *region = timed->region;
    const BasicBlock *first = &routine->basic_blocks[region->first_node],
                     *last = &routine->basic_blocks[region->last_node], *bb;
    Warp *warp = timed->warp;
    uint32_t first_site = routine->first_site + region->first_access;
    uint64_t splits = warp->counts[last->index].events;
    memset(requests, 0, region->access_count * sizeof *requests);
    timed_launch->first_site = first_site - (uint32_t)(requests - timed->requests);
    WarpStatus status;
    do {
        bb = top_entry(warp)->bb;
        status = timed_launch->launch->program->options.handlers->run_warp(timed_launch->worker, warp, 1);
        while (status == WARP_READY && warp->resume)
            status = timed_launch->launch->program->options.handlers->run_warp(timed_launch->worker, warp, 1);
    } while (status == WARP_READY && bb != last && is_at(warp, first + 1, last));
    note_counts(timed_launch, requests, first_site, region->access_count);
    timed->has_diverged |= last->ending != END_BARRIER && warp->counts[last->index].events != splits;
    if (status == WARP_READY && ++timed->basic_blocks % BASIC_BLOCKS_PER_LOOK == 0)
        status = give_way(timed_launch->worker, warp);
    return status;
}

static void play(TimedWarp *warp, MachineOps ops) {
    warp->op = ops.items;
    warp->end = ops.items + ops.count;
}

// The warps that the engine has just woken wait until all of them, and their waker, have played up to here.
static void shut_gate(TimedWarp *waker, WarpMask woken, bool waits) {
    TimedBlock *block = waker->block;
    Gate *gate = block->gates;
    while (gate->members) gate++;
    *gate = (Gate){woken | (waits ? warp_bit(waker->warp) : 0), warp_bit(waker->warp), 0};
    waker->gate = gate;
    FOR_EACH_LANE (w, woken) {
        block->warps[w].gate = gate;
        gate->pending |= block->warps[w].is_parked ? 0 : lane_bit(w);
    }
}

static void run_region(TimedLaunch *timed_launch, TimedWarp *timed) {
    Warp *warp = timed->warp;
    Block *block = warp->block;
    const BasicBlock *start = top_entry(warp)->bb;
    timed->function = &timed_launch->request.lowered_kernel->functions[start->routine->index];
    const CodeRegion *region = timed->region =
        &timed->function->regions[timed->function->region_of_node[basic_block_node_index(start)]];
    const BasicBlock *last = &start->routine->basic_blocks[region->last_node];
    WarpMask asleep = ~block->ready;
    Cycle before = (Cycle)(block->clock = (uint64_t)MAX(timed->since, time_of(timed->ready)));
    timed_launch->running = timed;
    timed->transactions.count = timed->first_request = 0;
    timed->has_diverged = false;
    uint32_t turns = 0;
    WarpStatus status;
    do
        status = run_turn(timed_launch, timed, start->routine,
                          timed->requests + (size_t)turns * region->access_count);
    while (++turns < region->copies && status == WARP_READY && !timed->has_diverged &&
           is_at(warp, start, start));
    timed->slept = (Cycle)block->clock - before;
    timed->turns_left = turns == region->copies ? 0 : turns - 1;
    play(timed, turns > 1 && turns == region->copies ? region->unrolled : region->ops);
    WarpMask woken = block->ready & asleep;
    bool waits = last->ending == END_BARRIER && last->control->instruction->variant != BARRIER_ARRIVE &&
                 status == WARP_READY;
    if (woken || waits) shut_gate(timed, woken, waits);
    if (block->live && !block->ready && status != WARP_FAULTED)
        report_deadlock(timed_launch->worker, &block, 1, 0);
}

static void park(TimedWarp *warp) {
    warp->is_parked = true;
    withdraw_warp(warp);
}

// Returns whether the warp must wait. Whoever comes last sets the others going.
static bool reach_gate(TimedLaunch *timed_launch, Sm *sm, TimedWarp *warp) {
    Gate *gate = warp->gate;
    WarpMask own = warp_bit(warp->warp), members = gate->members;
    gate->pending &= ~own;
    gate->latest = MAX(gate->latest, warp->since);
    if (gate->pending) {
        if (!(members & own)) warp->gate = NULL;
        return members & own;
    }
    Cycle latest = gate->latest;
    gate->members = 0;
    warp->gate = NULL;
    FOR_EACH_LANE (w, members) {
        TimedWarp *member = &warp->block->warps[w];
        member->gate = NULL;
        member->is_parked = false;
        if (member->last_op)
            account(timed_launch, sm, member, member->last_op, STALL_BARRIER,
                    latest + member->last_op->latency - timed_launch->machine->sm.issue_cycles);
    }
    FOR_EACH_LANE (w, members & ~own) refill_warp(timed_launch, sm, &warp->block->warps[w]);
    sm->needs_choices = true;
    return false;
}

static bool must_wait(TimedLaunch *timed_launch, Sm *sm, TimedWarp *timed) {
    const Warp *warp = timed->warp;
    if (!timed_launch->worker->has_faulted && timed->gate && reach_gate(timed_launch, sm, timed)) return true;
    // Opening a gate runs the other warps, and one of them may have faulted.
    return timed_launch->worker->has_faulted || (warp->live && !(warp->block->ready & warp_bit(warp)));
}

void refill_warp(TimedLaunch *timed_launch, Sm *sm, TimedWarp *warp) {
    while (warp->op == warp->end) {
        if (warp->turns_left) {
            warp->turns_left--;
            warp->first_request += warp->region->access_count;
            play(warp, warp->region->ops);
        } else if (must_wait(timed_launch, sm, warp)) {
            park(warp);
            return;
        } else if (!warp->warp->live) {
            retire_warp(timed_launch, sm, warp);
            return;
        } else {
            run_region(timed_launch, warp);
        }
    }
    offer_warp(timed_launch, sm, warp);
}
