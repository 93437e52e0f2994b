// An SM's issue loop. Each scheduler issues in order within a warp, one operation at a time, once the
// scoreboard has its operands and its unit is free; selection.h picks the warp. The loop goes from one issue
// to the next, and so skips idle cycles.
#include "sim/timing/readiness.h"
#include "sim/timing/simd/selection.h"

INLINE Cycle take_unit(Sm *sm, Scheduler *scheduler, TimedWarp *warp, const MachineOp *op, Cycle now) {
    // Barriers go the load/store unit's way, but to a counter of their own, and not through the banks.
    if (op->role == ROLE_BARRIER && op->unit == UNIT_LOAD_STORE)
        return warp->arrives = (Cycle)serve(&sm->barriers, (double)now, op->cycles);
    if (op->unit == UNIT_LOAD_STORE) return hold_load_store(sm, warp, now, op->cycles);
    bool takes_other = scheduler->unit_free[op->unit] > now;
    unsigned unit = takes_other ? op->other_unit : op->unit,
             cycles = takes_other ? op->other_cycles : op->cycles;
    occupy_unit(scheduler, unit, now + cycles);
    warp->share->unit_busy[unit] += cycles;
    return now;
}

// Whatever holds the warp up after an operation that is not plain arithmetic.
static void hold_after(TimedLaunch *timed_launch, TimedWarp *warp, const MachineOp *op, Cycle now) {
    const OperationCost *diverge = &timed_launch->machine->operations.diverge;
    if (op->role == ROLE_DRAIN) {
        play_async_wait(warp, op);
        warp->ready = ready_time(now + op->latency, STALL_MEMORY);
    }
    if (op->role == ROLE_PROXY_FENCE) {
        const Machine *machine = timed_launch->machine;
        bool is_shared = op->instruction->access.space == SPACE_SHARED;
        warp->ready = ready_time(
            now + (is_shared ? machine->operations.shared.latency : machine->copy_engine.fence_latency),
            STALL_COPY_ENGINE);
    }
    if (op->role == ROLE_SLEEP) warp->ready = ready_time(now + warp->slept, STALL_SLEEP);
    if (op->role != ROLE_BRANCH || (op->control && !warp->has_jumped && !op->control->reconverges)) return;
    // SASS has instructions of its own for what a split costs.
    bool splits = warp->has_diverged && !warp->turns_left && !op->control;
    warp->ready = ready_time(now + op->latency + (splits ? diverge->latency : 0), STALL_BRANCH);
    if (!splits) return;
    ExecutionUnit unit = actual_unit(timed_launch->machine, diverge->unit);
    Cycle cycles = (Cycle)(diverge->passes * cycles_per_pass(timed_launch->machine, unit));
    warp->scheduler->free += (Cycle)diverge->instructions * timed_launch->machine->sm.issue_cycles;
    occupy_unit(warp->scheduler, unit, MAX(warp->scheduler->unit_free[unit], now) + cycles);
    warp->share->unit_busy[unit] += (double)cycles;
    warp->share->instructions += diverge->instructions;
}

// The subroutine that a division calls for unusual operands is about as long as the division itself.
static ReadyTime play_slow_path(const Machine *machine, TimedWarp *warp, const MachineOp *op,
                                ReadyTime result) {
    const __auto_type costs = &machine->operations;
    if (!has_slow_path(op->instruction) || !machine->sm.independent_thread_scheduling) return result;
    uint32_t instructions = costs->call.instructions + op->instructions + costs->call_return.instructions;
    warp->warp->slow_paths--;
    warp->share->instructions += instructions;
    warp->scheduler->free += (Cycle)instructions * machine->sm.issue_cycles;
    return ready_time(time_of(result) + costs->call.latency + op->latency + costs->call_return.latency,
                      STALL_ARITHMETIC);
}

// A warp's cycles since its last operation: waiting for operands, then for its turn or unit, then issuing.
INLINE void account_issue(const Sm *sm, TimedWarp *warp, const MachineOp *op, StallReason held, Cycle now,
                          Cycle done, bool is_watched) {
    StallReason waited = reason_of(warp->ready);
    Cycle ready = MAX(time_of(warp->ready), warp->since);
    if (is_watched || __builtin_expect(ready > now, 0)) {
        account(sm, warp, op, waited, ready);
        account(sm, warp, op, held, now);
        account(sm, warp, op, STALL_ISSUE, done);
        return;
    }
    uint64_t *of_op = warp->by_op[op->index].cycles, *of_warp = warp->stalls->cycles;
    uint64_t waiting = (uint64_t)(ready - warp->since), holding = (uint64_t)(now - ready),
             issuing = (uint64_t)(done - now);
    of_op[waited] += waiting, of_warp[waited] += waiting;
    of_op[held] += holding, of_warp[held] += holding;
    of_op[STALL_ISSUE] += issuing, of_warp[STALL_ISSUE] += issuing;
    warp->since = done;
}

// Each bank of the register file gives one operand a cycle, and issue runs only a little ahead of them.
INLINE void read_banks(Scheduler *scheduler, const ControlCode *code, Cycle now) {
    enum { READ_CYCLES = 2 };
    for (unsigned b = 0; b < REGISTER_BANKS; b++) {
        scheduler->bank_free[b] = MAX(scheduler->bank_free[b], now) + code->bank_reads[b];
        scheduler->free = MAX(scheduler->free, scheduler->bank_free[b] - READ_CYCLES);
    }
}

// A scoreboard counts several instructions at once, so it keeps the latest time. An access has read its
// sources once the load/store unit has taken it.
INLINE void obey_control_code(const Sm *sm, TimedWarp *warp, const MachineOp *op, ReadyTime result,
                              Cycle now) {
    ReadyTime *written = &warp->scoreboard[op->results[0]], *read = &warp->scoreboard[op->results[1]];
    Cycle taken = op->unit == UNIT_LOAD_STORE ? MAX((Cycle)sm->load_store_free, now) : now + op->cycles;
    raise_time(written, result);
    raise_time(read, ready_time(taken + warp->launch->machine->operations.move.latency, STALL_MEMORY_BUSY));
    warp->ready = MAX(warp->ready, ready_time(now + op->control->stall, STALL_ARITHMETIC));
    read_banks(warp->scheduler, op->control, now);
}

INLINE void issue(Sm *sm, Scheduler *scheduler, Cycle now, bool is_watched) {
    TimedWarp *warp = scheduler->warps[scheduler->last = scheduler->chosen];
    TimedLaunch *timed_launch = warp->launch;
    const MachineOp *op = warp->last_op = warp->op++;
    BeforeIssue before;
    if (is_watched) before = (BeforeIssue){*warp->share, warp->since, sm->load_store_free, sm->awaited.count};
    bool waited_for_unit = MIN(scheduler->unit_free[op->unit], scheduler->unit_free[op->other_unit]) >= now;
    _Static_assert(STALL_UNIT_BUSY == STALL_NOT_SELECTED + 1 && STALL_MEMORY_BUSY == STALL_NOT_SELECTED + 2,
                   "the reason is counted, as a branch on it would be mispredicted");
    StallReason held = STALL_NOT_SELECTED + ((unsigned)waited_for_unit << (op->unit == UNIT_LOAD_STORE));
    scheduler->free = now + (Cycle)op->instructions * timed_launch->machine->sm.issue_cycles;
    account_issue(sm, warp, op, held, now, scheduler->free, is_watched);
    warp->share->instructions += op->instructions;
    ReadyTime result;
    if (op->role == ROLE_ACCESS || op->role == ROLE_SPILL) {
        result = play_access(sm, warp, op, now);
    } else {
        result = ready_time(take_unit(sm, scheduler, warp, op, now) + op->latency,
                            op->unit == UNIT_LOAD_STORE ? STALL_SHARED : STALL_ARITHMETIC);
        if (op->role != ROLE_COMPUTE) hold_after(timed_launch, warp, op, now);
    }
    if (op->holds_warp) {
        if (warp->warp->slow_paths) result = play_slow_path(timed_launch->machine, warp, op, result);
        warp->ready = MAX(warp->ready, result & ~UNANSWERED);
    }
    if (op->control) {
        obey_control_code(sm, warp, op, result, now);
    } else {
        warp->scoreboard[op->results[0]] = result;
        if (__builtin_expect(op->has_many_operands, 0))
            for (unsigned r = 1; r < MOST_RESULTS; r++) warp->scoreboard[op->results[r]] = result;
    }
    if (is_watched) log_issue(sm, scheduler, warp, &before, result, now);
    if (warp->op == warp->end)
        refill_warp(sm, warp);
    else
        offer_warp(warp);
}

INLINE void run_by_policy(Chip *chip, Sm *sm, Cycle until, SchedulingPolicy policy, bool is_watched) {
    Scheduler *end = sm->schedulers + chip->machine->sm.schedulers;
    while (sm->next < until) {
        Cycle now = sm->next, next = NEVER;
        for (Scheduler *last = sm->load_store_user, *scheduler = last; !sm->needs_choices;) {
            scheduler = scheduler + 1 < end ? scheduler + 1 : sm->schedulers;
            // Another scheduler may have taken the load/store unit since the choice was made.
            if (scheduler->next <= now && (scheduler->unit_free[UNIT_LOAD_STORE] <= now ||
                                           earliest_issue(scheduler, scheduler->chosen) <= now)) {
                if (policy == POLICY_OLDEST_BLOCK) end_turn(scheduler, scheduler->chosen);
                issue(sm, scheduler, now, is_watched);
            }
            if (scheduler == last) break;
        }
        if (sm->woken.count) refill_woken_warps(sm);
        // Choosing only now lets the host finish the writes that the choices read as vectors.
        for (Scheduler *scheduler = sm->schedulers; scheduler < end; scheduler++) {
            if (scheduler->next <= now || sm->needs_choices) {
                scheduler->free = MAX(scheduler->free, now);
                choose_warp(chip->machine, scheduler, policy);
            }
            next = MIN(next, scheduler->next);
        }
        sm->needs_choices = false;
        sm->next = sm->woken.count ? now : next;
    }
}

static __attribute__((noinline)) void run_watched(Chip *chip, Sm *sm, Cycle until) {
    run_by_policy(chip, sm, until, chip->machine->sm.policy, true);
}

// Constant arguments leave each copy of the loop only its own work.
void SIMD(run_sm)(Chip *chip, Sm *sm, Cycle until) {
    SchedulingPolicy policy = chip->machine->sm.policy;
    if (chip->is_watched)
        run_watched(chip, sm, until);
    else if (policy == POLICY_OLDEST_BLOCK)
        run_by_policy(chip, sm, until, POLICY_OLDEST_BLOCK, false);
    else if (policy == POLICY_GREEDY_THEN_OLDEST)
        run_by_policy(chip, sm, until, POLICY_GREEDY_THEN_OLDEST, false);
    else if (policy == POLICY_TWO_LEVEL)
        run_by_policy(chip, sm, until, POLICY_TWO_LEVEL, false);
    else
        run_by_policy(chip, sm, until, POLICY_ROUND_ROBIN, false);
}
