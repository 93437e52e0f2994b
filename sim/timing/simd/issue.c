// An SM's schedulers: which warp issues when.
#include "sim/engine/simd/vreg.h"
#include "sim/timing/readiness.h"

enum { RANK_BITS = 10, LONGEST_WAIT = (1 << (32 - RANK_BITS)) - 1 };

INLINE Cycle earliest_issue(const Scheduler *scheduler, uint32_t place) {
    uint32_t wants = scheduler->wants[place];
    Cycle unit =
        MIN(scheduler->unit_free[wants % UNIT_COUNT], scheduler->unit_free[(wants >> 8) % UNIT_COUNT]);
    return MAX(MAX(scheduler->ready[place], unit), scheduler->free);
}

// How long after the scheduler is free each warp could issue. Times are compared by their low 32 bits.
INLINE Vector waits_of(const Scheduler *scheduler, uint32_t first) {
    const uint32_t middle = 1U << 31, past = (uint32_t)scheduler->free - middle;
    const char *units = (const char *)scheduler->short_unit_free;
    Vector wants = *(const UnalignedVector *)(scheduler->wants + first);
    Vector unit = vector_least(vector_permute(units, wants % UNIT_COUNT) - past,
                               vector_permute(units, (wants >> 8) % UNIT_COUNT) - past);
    Vector latest = vector_most(unit, *(const UnalignedVector *)(scheduler->short_ready + first) - past);
    Vector wait = vector_most(latest, (Vector){0} + middle) - middle;
    return vector_least(wait | (wants & WANTS_NOTHING), (Vector){0} + LONGEST_WAIT);
}

// These two give a warp's wait above its place. Among warps that can issue equally soon, the oldest goes.
INLINE uint32_t oldest_soonest_warp(const Scheduler *scheduler) {
    Vector least = ~(Vector){0};
    for (uint32_t first = 0; first < scheduler->count; first += VECTOR_LANES)
        least = vector_least(least, waits_of(scheduler, first) << RANK_BITS | (lane_numbers(0) + first));
    return least_element(least);
}

// Here the first goes, counting on from `start`. The warps from there to `group_end` come before all others,
// and wrap round to `group_start`.
INLINE uint32_t soonest_warp(const Scheduler *scheduler, uint32_t start, uint32_t group_start,
                             uint32_t group_end) {
    Vector least = ~(Vector){0};
    for (uint32_t first = 0; first < scheduler->count; first += VECTOR_LANES) {
        Vector place = lane_numbers(0) + first;
        Vector is_later = (Vector)(place < start) | (Vector)(place >= group_end),
               is_last = (Vector)(place < group_start);
        Vector rank = place + ((is_later & 1) + (is_last & 1)) * MOST_WARPS_A_SCHEDULER;
        least = vector_least(least, waits_of(scheduler, first) << RANK_BITS | rank);
    }
    return least_element(least);
}

INLINE void choose_warp(const TimedLaunch *timed_launch, Scheduler *scheduler, SchedulingPolicy policy) {
    const __auto_type sm = &timed_launch->machine->sm;
    uint32_t last = scheduler->last < scheduler->count ? scheduler->last : 0, favourite = last;
    uint32_t group_start = 0, group_end = scheduler->count;
    if (policy == POLICY_TWO_LEVEL) {
        group_start = last / sm->warps_per_group * sm->warps_per_group;
        group_end = MIN(group_start + sm->warps_per_group, group_end);
    }
    if (policy != POLICY_GREEDY_THEN_OLDEST) favourite = last + 1 < group_end ? last + 1 : group_start;
    scheduler->chosen = favourite;
    scheduler->next = earliest_issue(scheduler, favourite);
    if (scheduler->next == scheduler->free || scheduler->count <= 1) return;
    uint32_t best = policy == POLICY_GREEDY_THEN_OLDEST
                        ? oldest_soonest_warp(scheduler)
                        : soonest_warp(scheduler, favourite, group_start, group_end);
    uint32_t soonest = best % MOST_WARPS_A_SCHEDULER, wait = best >> RANK_BITS;
    Cycle next = wait < LONGEST_WAIT ? scheduler->free + wait : earliest_issue(scheduler, soonest);
    scheduler->chosen = next < scheduler->next ? soonest : favourite;
    scheduler->next = MIN(next, scheduler->next);
}

INLINE Cycle take_unit(TimedLaunch *timed_launch, Sm *sm, Scheduler *scheduler, const MachineOp *op,
                       Cycle now) {
    if (op->unit == UNIT_LOAD_STORE) return hold_load_store(timed_launch, sm, scheduler, now, op->cycles);
    bool takes_other = scheduler->unit_free[op->unit] > now;
    unsigned unit = takes_other ? op->other_unit : op->unit,
             cycles = takes_other ? op->other_cycles : op->cycles;
    occupy_unit(scheduler, unit, now + cycles);
    timed_launch->unit_busy[unit] += cycles;
    return now;
}

// Whatever holds the warp up after an operation that is not plain arithmetic.
static void hold_after(TimedLaunch *timed_launch, TimedWarp *warp, const MachineOp *op, Cycle now) {
    const OperationCost *diverge = &timed_launch->machine->operations.diverge;
    if (op->role == ROLE_DRAIN)
        warp->ready = ready_time(MAX(now, warp->accesses_done) + op->latency, STALL_MEMORY);
    if (op->role == ROLE_SLEEP) warp->ready = ready_time(now + warp->slept, STALL_SLEEP);
    if (op->role != ROLE_BRANCH) return;
    bool splits = warp->has_diverged && !warp->turns_left;
    warp->ready = ready_time(now + op->latency + (splits ? diverge->latency : 0), STALL_BRANCH);
    if (!splits) return;
    ExecutionUnit unit = actual_unit(timed_launch->machine, diverge->unit);
    Cycle cycles = (Cycle)(diverge->passes * cycles_per_pass(timed_launch->machine, unit));
    warp->scheduler->free += (Cycle)diverge->instructions * timed_launch->machine->sm.issue_cycles;
    occupy_unit(warp->scheduler, unit, MAX(warp->scheduler->unit_free[unit], now) + cycles);
    timed_launch->unit_busy[unit] += (double)cycles;
    timed_launch->instructions += diverge->instructions;
}

// A warp's cycles since its last operation: waiting for operands, then for its turn or unit, then issuing.
INLINE void account_issue(TimedLaunch *timed_launch, const Sm *sm, TimedWarp *warp, const MachineOp *op,
                          StallReason held, Cycle now, Cycle done) {
    StallReason waited = warp->ready & ((1 << REASON_BITS) - 1);
    Cycle ready = MAX(time_of(warp->ready), warp->since);
    if (__builtin_expect(timed_launch->request.spans.span != NULL || ready > now, 0)) {
        account(timed_launch, sm, warp, op, waited, ready);
        account(timed_launch, sm, warp, op, held, now);
        account(timed_launch, sm, warp, op, STALL_ISSUE, done);
        return;
    }
    uint64_t *of_op = timed_launch->by_op[op->index].cycles, *of_warp = warp->stalls->cycles;
    uint64_t waiting = (uint64_t)(ready - warp->since), holding = (uint64_t)(now - ready),
             issuing = (uint64_t)(done - now);
    of_op[waited] += waiting, of_warp[waited] += waiting;
    of_op[held] += holding, of_warp[held] += holding;
    of_op[STALL_ISSUE] += issuing, of_warp[STALL_ISSUE] += issuing;
    warp->since = done;
}

INLINE void issue(TimedLaunch *timed_launch, Sm *sm, Scheduler *scheduler, Cycle now) {
    TimedWarp *warp = scheduler->warps[scheduler->last = scheduler->chosen];
    const MachineOp *op = warp->last_op = warp->op++;
    bool waited_for_unit = MIN(scheduler->unit_free[op->unit], scheduler->unit_free[op->other_unit]) >= now;
    _Static_assert(STALL_UNIT_BUSY == STALL_NOT_SELECTED + 1 && STALL_MEMORY_BUSY == STALL_NOT_SELECTED + 2,
                   "the reason is counted, as a branch on it would be mispredicted");
    StallReason held = STALL_NOT_SELECTED + ((unsigned)waited_for_unit << (op->unit == UNIT_LOAD_STORE));
    scheduler->free = now + (Cycle)op->instructions * timed_launch->machine->sm.issue_cycles;
    account_issue(timed_launch, sm, warp, op, held, now, scheduler->free);
    timed_launch->instructions += op->instructions;
    ReadyTime result;
    if (op->role == ROLE_ACCESS || op->role == ROLE_SPILL) {
        result = play_access(timed_launch, sm, warp, op, now);
    } else {
        result = ready_time(take_unit(timed_launch, sm, scheduler, op, now) + op->latency,
                            op->unit == UNIT_LOAD_STORE ? STALL_SHARED : STALL_ARITHMETIC);
        if (op->role != ROLE_COMPUTE) hold_after(timed_launch, warp, op, now);
    }
    if (op->holds_warp) warp->ready = MAX(warp->ready, result);
    warp->scoreboard[op->results[0]] = result;
    if (__builtin_expect(op->has_many_operands, 0))
        for (unsigned r = 1; r < MOST_RESULTS; r++) warp->scoreboard[op->results[r]] = result;
    if (warp->op == warp->end)
        refill_warp(timed_launch, sm, warp);
    else
        offer_warp(timed_launch, sm, warp);
}

INLINE void run_by_policy(TimedLaunch *timed_launch, Sm *sm, Cycle until, SchedulingPolicy policy) {
    Scheduler *end = sm->schedulers + timed_launch->machine->sm.schedulers;
    while (sm->next < until) {
        Cycle now = sm->next, next = NEVER;
        for (Scheduler *scheduler = sm->schedulers; scheduler < end && !sm->needs_choices; scheduler++) {
            if (scheduler->next <= now) {
                // Another scheduler may have taken the load/store unit since the choice was made.
                if (scheduler->unit_free[UNIT_LOAD_STORE] <= now ||
                    earliest_issue(scheduler, scheduler->chosen) <= now)
                    issue(timed_launch, sm, scheduler, now);
                choose_warp(timed_launch, scheduler, policy);
            }
            next = MIN(next, scheduler->next);
        }
        while (sm->has_room) {
            sm->has_room = false;
            start_blocks(timed_launch, sm, now, UINT32_MAX);
        }
        for (Scheduler *scheduler = sm->schedulers; scheduler < end && sm->needs_choices; scheduler++) {
            scheduler->free = MAX(scheduler->free, now);
            choose_warp(timed_launch, scheduler, policy);
            next = MIN(next, scheduler->next);
        }
        sm->needs_choices = false;
        sm->next = next;
    }
}

// A constant policy leaves each copy of the loop only its own work.
void SIMD(run_sm)(TimedLaunch *timed_launch, Sm *sm, Cycle until) {
    switch (timed_launch->machine->sm.policy) {
    case POLICY_GREEDY_THEN_OLDEST: run_by_policy(timed_launch, sm, until, POLICY_GREEDY_THEN_OLDEST); break;
    case POLICY_TWO_LEVEL: run_by_policy(timed_launch, sm, until, POLICY_TWO_LEVEL); break;
    default: run_by_policy(timed_launch, sm, until, POLICY_ROUND_ROBIN);
    }
}
