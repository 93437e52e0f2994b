// Feeds a warp: runs the engine through its next region, and hands the SM that region's operations.
//
// A warp is always in one of four states: offered to its scheduler with an operation to play; parked,
// because the engine or a barrier's release holds it; awaiting a reply; or retired.
#include "sim/engine/progress.h"
#include "sim/timing/readiness.h"

#include <string.h>

static bool is_at(const Warp *warp, const BasicBlock *first, const BasicBlock *last) {
    return top_entry(warp)->bb >= first && top_entry(warp)->bb <= last;
}

static void set_running(TimedWarp *timed, uint32_t first_request) {
    WorkerShare *worker = &timed->launch->workers[timed->share->worker];
    worker->running = timed;
    worker->first_site = timed->routine->first_site + timed->region->first_access - first_request;
}

static WarpStatus count_basic_block(TimedWarp *timed, WarpStatus status) {
    return status <= WARP_SPINNING && ++timed->basic_blocks % WARP_QUANTUM == 0 ? end_quantum(timed->warp)
                                                                                : status;
}

// Takes the warp through its region once: one turn of an unrolled loop, or the whole of anything else.
static WarpStatus run_turn(TimedWarp *timed, uint32_t turn) {
    const Routine *routine = timed->routine;
    const CodeRegion *region = timed->region;
    const BasicBlock *first = &routine->basic_blocks[region->first_node],
                     *last = &routine->basic_blocks[region->last_node], *bb;
    Warp *warp = timed->warp;
    uint32_t first_request = turn * region->access_count;
    uint64_t splits = warp->counts[last->index].events;
    memset(timed->requests + first_request, 0, region->access_count * sizeof(Request));
    set_running(timed, first_request);
    WarpStatus status;
    do {
        bb = top_entry(warp)->bb;
        status = warp_run_basic_block(warp);
    } while (status == WARP_READY && !warp->resume && bb != last && is_at(warp, first + 1, last));
    timed->has_diverged |= last->ending != END_BARRIER && warp->counts[last->index].events != splits;
    return warp->resume ? status : count_basic_block(timed, status);
}

static void play(TimedWarp *warp, MachineOps ops) {
    if (__builtin_expect(warp->launch->thinned != NULL, 0)) ops = thin_region(warp, ops);
    warp->op = ops.items;
    warp->end = ops.items + ops.count;
}

static bool is_in_release(const TimedWarp *timed) {
    FOR_EACH_LANE (number, timed->block->open_releases)
        if (timed->block->releases[number].members & warp_bit(timed->warp)) return true;
    return false;
}

static void hold_released(TimedWarp *waker, WarpMask woken, bool waker_waits) {
    TimedBlock *block = waker->block;
    unsigned number = first_lane(~block->open_releases);
    WarpMask own = warp_bit(waker->warp), playing = 0;
    FOR_EACH_LANE (w, woken) playing |= block->warps[w].is_parked ? 0 : lane_bit(w);
    block->releases[number] = (BarrierRelease){woken | (waker_waits ? own : 0), playing | own, 0};
    block->open_releases |= 1U << number;
}

// Another SM may be behind this one or ahead of it, so it takes up its own warps when it next runs.
static void tell_other_sms(const TimedWarp *waker, Cycle now) {
    const Block *own = waker->warp->block;
    FOR_EACH_BLOCK(each, own->cluster) {
        TimedBlock *block = timed_block(waker->launch, *each);
        FOR_EACH_LANE (w, *each == own ? 0 : (*each)->ready) {
            TimedWarp *warp = &block->warps[w];
            if (!warp->is_parked || is_in_release(warp)) continue;
            warp->is_parked = false;
            warp->ready = MAX(warp->ready, ready_time(now, STALL_BARRIER));
            ARRAY_PUSH(block->sm->woken, warp);
            block->sm->next = MIN(block->sm->next, now);
        }
    }
}

// Follows up what the engine has done by the region's end. `asleep` is the warps that were not ready before.
static void end_region(Sm *sm, TimedWarp *timed, WarpStatus status, WarpMask asleep, Cycle now) {
    Warp *warp = timed->warp;
    Block *block = warp->block;
    const BasicBlock *last = &timed->routine->basic_blocks[timed->region->last_node];
    timed->has_jumped = timed->has_diverged || (warp->depth && top_entry(warp)->bb != last + 1);
    WarpMask woken = block->ready & asleep;
    bool waits = last->ending == END_BARRIER && last->control->instruction->variant != BARRIER_ARRIVE &&
                 last->control->instruction->variant < BARRIER_CLUSTER_ARRIVE && status == WARP_READY;
    if (woken || waits) hold_released(timed, woken, waits);
    if (block->cluster->count > 1) tell_other_sms(timed, now);
    if (!block->ready) stop_if_blocked(block->cluster);
    if (status != WARP_SPINNING) return;
    // Or old warps that spin could take every issue slot from the young one that they wait for.
    demote_warp(timed);
    sm->needs_choices = true;
}

// Such an access ends its region, so all that is left to run is the one statement.
void run_stopped_access(Sm *sm, TimedWarp *timed, Cycle now) {
    Warp *warp = timed->warp;
    WarpMask asleep = ~warp->block->ready;
    WarpStatus status = WARP_READY;
    timed->unrun_request = NO_REQUEST;
    if (block_is_stopped(warp->block)) return;
    set_running(timed, 0);
    while (status == WARP_READY && warp->resume) status = warp_run_basic_block(warp);
    end_region(sm, timed, count_basic_block(timed, status), asleep, now);
}

static void run_region(Sm *sm, TimedWarp *timed) {
    Warp *warp = timed->warp;
    Block *block = warp->block;
    const BasicBlock *start = top_entry(warp)->bb;
    timed->routine = start->routine;
    const LoweredFunction *function =
        &timed->launch->request.lowered_kernel->functions[start->routine->index];
    const CodeRegion *region = timed->region =
        &function->regions[function->region_of_node[basic_block_node_index(start)]];
    WarpMask asleep = ~block->ready;
    if (time_of(timed->resumes) > timed->since)
        account(sm, timed, timed->last_op ? timed->last_op : region->ops.items, reason_of(timed->resumes),
                time_of(timed->resumes));
    Cycle before = (Cycle)(block->clock = (uint64_t)MAX(timed->since, time_of(timed->ready)));
    timed->transactions.count = timed->first_request = 0;
    timed->has_diverged = false;
    warp->slow_paths = 0;
    if (__builtin_expect(timed->launch->notes_regions, 0)) {
        timed->region_lanes = top_entry(warp)->lanes;
        log_region(timed);
    }

    uint32_t turns = 0;
    WarpStatus status;
    do status = run_turn(timed, turns);
    while (++turns < region->copies && status == WARP_READY && !timed->has_diverged &&
           is_at(warp, start, start));
    timed->slept = (Cycle)block->clock - before;
    // A loop that stops short of its unrolled copies plays its plain body once for each turn.
    timed->turns_left = turns == region->copies ? 0 : turns - 1;
    play(timed, turns > 1 && turns == region->copies ? region->unrolled : region->ops);
    if (status == WARP_READY && warp->resume)
        timed->unrun_request = warp->resume[-1].site - timed->routine->first_site - region->first_access;
    else
        end_region(sm, timed, status, asleep, before);
}

static WarpMask complete_release(Sm *sm, TimedBlock *block, unsigned number) {
    const BarrierRelease *release = &block->releases[number];
    block->open_releases &= ~(1U << number);
    FOR_EACH_LANE (w, release->members) {
        TimedWarp *member = &block->warps[w];
        member->is_parked = false;
        if (member->last_op)
            account(sm, member, member->last_op, STALL_BARRIER,
                    release->latest + member->last_op->latency - member->launch->machine->sm.issue_cycles);
    }
    sm->needs_choices = true;
    return release->members;
}

// The warp has played up to where the engine is. Returns the warps that were waiting only for that.
static WarpMask arrive(Sm *sm, const TimedWarp *warp) {
    TimedBlock *block = warp->block;
    WarpMask own = warp_bit(warp->warp), freed = 0;
    FOR_EACH_LANE (number, block->open_releases) {
        BarrierRelease *release = &block->releases[number];
        if (!(release->pending & own)) continue;
        release->pending &= ~own;
        release->latest = MAX(release->latest, MAX(warp->since, warp->arrives));
        if (!release->pending) freed |= complete_release(sm, block, number);
    }
    return freed & ~own;
}

static bool is_held(const TimedWarp *timed) {
    const Warp *warp = timed->warp;
    return is_in_release(timed) || block_is_stopped(warp->block) || (warp->live && !warp_is_ready(warp));
}

// Goes on until the warp is offered, parked or retired; or until it frees others, which it returns.
static WarpMask feed(Sm *sm, TimedWarp *warp) {
    while (warp->op == warp->end) {
        if (warp->turns_left) {
            warp->turns_left--;
            warp->first_request += warp->region->access_count;
            play(warp, warp->region->ops);
            continue;
        }
        if (warp->unrun_request != NO_REQUEST) run_stopped_access(sm, warp, warp->since);
        WarpMask freed = arrive(sm, warp);
        if (freed) return freed;
        if (is_held(warp)) {
            warp->is_parked = true;
            withdraw_warp(warp);
            return 0;
        }
        if (!warp->warp->live) {
            retire_warp(warp);
            return 0;
        }
        if (warp->resumes & UNANSWERED) {
            await_reply(warp);
            return 0;
        }
        run_region(sm, warp);
    }
    offer_warp(warp);
    return 0;
}

// The warps that one frees go before it, lowest first. None is on the stack twice: only a parked warp is
// freed.
void refill_warp(Sm *sm, TimedWarp *warp) {
    TimedWarp *stack[MAX_WARPS];
    stack[0] = warp;
    for (unsigned depth = 1; depth;) {
        WarpMask freed = feed(sm, stack[depth - 1]);
        if (!freed) depth--;
        for (; freed; freed &= ~lane_bit(last_lane(freed)))
            stack[depth++] = &warp->block->warps[last_lane(freed)];
    }
}

void refill_woken_warps(Sm *sm) {
    for (size_t w = 0; w < sm->woken.count; w++) refill_warp(sm, sm->woken.items[w]);
    sm->woken.count = 0;
    sm->needs_choices = true;
}
