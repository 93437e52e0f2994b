// An SM's schedulers: which warp issues when, and what the others' cycles are put down to.
#include "sim/timing/state.h"

void account(Clockwork *clockwork, const Sm *sm, TimedWarp *warp, const MachineOp *op, StallReason reason,
             Cycle until) {
    Cycle cycles = MAX(until - warp->since, 0);
    clockwork->by_op[op->index].cycles[reason] += (uint64_t)cycles;
    warp->stalls->cycles[reason] += (uint64_t)cycles;
    const SpanObserver *spans = &clockwork->request.spans;
    if (spans->span && cycles)
        spans->span(spans->self, &(WarpSpan){sm->index, warp->warp, warp->since - clockwork->start, cycles,
                                             reason, warp->function->function, op});
    warp->since += cycles;
}

// The first SM to want a line of code waits for DRAM too, unless the caches are warm.
static Moment fetch(Clockwork *clockwork, Sm *sm, const TimedWarp *warp, uint32_t line) {
    CodeLine *slot = &sm->code[line % clockwork->code_lines];
    if (slot->line != line + 1) {
        Cycle *on_chip = &clockwork->code_arrivals[line];
        const Machine *machine = clockwork->machine;
        if (!*on_chip)
            *on_chip =
                warp->since + (clockwork->request.has_cold_caches && line ? machine->memory.latency : 0);
        *slot = (CodeLine){line + 1,
                           line ? MAX(warp->since + machine->instruction_cache.miss_latency, *on_chip) : 0};
    }
    return moment(slot->ready, STALL_FETCH);
}

static inline void find_ready(Clockwork *clockwork, Sm *sm, TimedWarp *warp) {
    const MachineOp *op = warp->op;
    Moment ready = warp->ready;
    for (unsigned s = 0; s < MOST_SOURCES; s++) ready = MAX(ready, warp->scoreboard[op->sources[s]]);
    if (op->address >> clockwork->code_shift != warp->code_line) {
        Moment fetched = fetch(clockwork, sm, warp, warp->code_line = op->address >> clockwork->code_shift);
        ready = MAX(ready, fetched);
    }
    warp->ready = ready;
    warp->scheduler->candidates[warp->place] =
        (Candidate){MAX(time_of(ready), warp->since), op->unit, op->other_unit};
}

void offer_warp(Clockwork *clockwork, Sm *sm, TimedWarp *warp) { find_ready(clockwork, sm, warp); }

static inline Cycle earliest_issue(const Scheduler *scheduler, uint32_t place) {
    const Candidate *candidate = &scheduler->candidates[place];
    Cycle unit = MIN(scheduler->unit_free[candidate->unit], scheduler->unit_free[candidate->other_unit]);
    return MAX(MAX(candidate->ready, unit), scheduler->free);
}

// Among warps that can issue at the same time, the lowest rank goes.
static inline uint32_t rank_of(const Machine *machine, SchedulingPolicy policy, const Scheduler *scheduler,
                               uint32_t place) {
    uint32_t last = scheduler->last, count = scheduler->count,
             after = place > last ? place - last - 1 : place + count - last - 1;
    if (policy == POLICY_GREEDY_THEN_OLDEST) return place == last ? 0 : place + 1;
    if (policy == POLICY_ROUND_ROBIN) return after;
    uint32_t size = machine->sm.warps_per_group, group_start = last / size * size;
    return place / size == last / size ? after : count + (place + count - group_start) % count;
}

static inline void choose_by(const Machine *machine, SchedulingPolicy policy, Scheduler *scheduler) {
    enum { PLACE_BITS = 9, MOST_WAIT_BITS = 40 };
    int64_t best = INT64_MAX;
    for (uint32_t place = 0; place < scheduler->count; place++) {
        Cycle wait = MIN(earliest_issue(scheduler, place) - scheduler->free, INT64_C(1) << MOST_WAIT_BITS);
        int64_t key =
            (wait << (PLACE_BITS + 2) | rank_of(machine, policy, scheduler, place)) << PLACE_BITS | place;
        best = MIN(best, key);
    }
    scheduler->chosen = (uint32_t)best & ((1U << PLACE_BITS) - 1);
    scheduler->next = scheduler->count ? earliest_issue(scheduler, scheduler->chosen) : NEVER;
}

void choose_warp(const Clockwork *clockwork, Scheduler *scheduler) {
    const Machine *machine = clockwork->machine;
    if (scheduler->last >= scheduler->count) scheduler->last = 0;
    if (machine->sm.policy == POLICY_ROUND_ROBIN) {
        choose_by(machine, POLICY_ROUND_ROBIN, scheduler);
    } else if (machine->sm.policy == POLICY_TWO_LEVEL) {
        choose_by(machine, POLICY_TWO_LEVEL, scheduler);
    } else if (scheduler->count && earliest_issue(scheduler, scheduler->last) == scheduler->free) {
        scheduler->chosen = scheduler->last;
        scheduler->next = scheduler->free;
    } else {
        choose_by(machine, POLICY_GREEDY_THEN_OLDEST, scheduler);
    }
}

static Cycle take_unit(Clockwork *clockwork, Sm *sm, Scheduler *scheduler, const MachineOp *op, Cycle now) {
    if (op->unit == UNIT_LOAD_STORE) return hold_load_store(clockwork, sm, scheduler, now, op->cycles);
    bool takes_other = scheduler->unit_free[op->unit] > now;
    unsigned unit = takes_other ? op->other_unit : op->unit,
             cycles = takes_other ? op->other_cycles : op->cycles;
    scheduler->unit_free[unit] = now + cycles;
    clockwork->unit_busy[unit] += cycles;
    return now;
}

// Whatever holds the warp up after an operation that is not plain arithmetic.
static void hold_after(Clockwork *clockwork, TimedWarp *warp, const MachineOp *op, Cycle now) {
    const OperationCost *diverge = &clockwork->machine->operations.diverge;
    if (op->role == ROLE_DRAIN)
        warp->ready = moment(MAX(now, warp->accesses_done) + op->latency, STALL_MEMORY);
    if (op->role == ROLE_SLEEP) warp->ready = moment(now + warp->slept, STALL_SLEEP);
    if (op->role != ROLE_BRANCH) return;
    bool splits = warp->has_diverged && !warp->turns_left;
    warp->ready = moment(now + op->latency + (splits ? diverge->latency : 0), STALL_BRANCH);
    if (!splits) return;
    ExecutionUnit unit = actual_unit(clockwork->machine, diverge->unit);
    Cycle cycles = (Cycle)(diverge->passes * cycles_per_pass(clockwork->machine, unit));
    warp->scheduler->free += (Cycle)diverge->instructions * clockwork->machine->sm.issue_cycles;
    warp->scheduler->unit_free[unit] = MAX(warp->scheduler->unit_free[unit], now) + cycles;
    clockwork->unit_busy[unit] += (double)cycles;
    clockwork->instructions += diverge->instructions;
}

static void issue(Clockwork *clockwork, Sm *sm, Scheduler *scheduler, Cycle now) {
    TimedWarp *warp = scheduler->warps[scheduler->last = scheduler->chosen];
    const MachineOp *op = warp->last_op = warp->op++;
    bool waited_for_unit = MIN(scheduler->unit_free[op->unit], scheduler->unit_free[op->other_unit]) >= now;
    account(clockwork, sm, warp, op, warp->ready & ((1 << REASON_BITS) - 1), time_of(warp->ready));
    account(clockwork, sm, warp, op,
            !waited_for_unit              ? STALL_NOT_SELECTED
            : op->unit == UNIT_LOAD_STORE ? STALL_MEMORY_BUSY
                                          : STALL_UNIT_BUSY,
            now);
    scheduler->free = now + (Cycle)op->instructions * clockwork->machine->sm.issue_cycles;
    account(clockwork, sm, warp, op, STALL_ISSUE, scheduler->free);
    clockwork->instructions += op->instructions;
    Moment result;
    if (op->role == ROLE_ACCESS || op->role == ROLE_SPILL) {
        result = play_access(clockwork, sm, warp, op, now);
    } else {
        result = moment(take_unit(clockwork, sm, scheduler, op, now) + op->latency,
                        op->unit == UNIT_LOAD_STORE ? STALL_SHARED : STALL_ARITHMETIC);
        if (op->role != ROLE_COMPUTE) hold_after(clockwork, warp, op, now);
    }
    if (op->holds_warp) warp->ready = MAX(warp->ready, result);
    for (unsigned r = 0; r < MOST_RESULTS; r++) warp->scoreboard[op->results[r]] = result;
    if (warp->op == warp->end)
        refill_warp(clockwork, sm, warp);
    else
        find_ready(clockwork, sm, warp);
}

void run_sm(Clockwork *clockwork, Sm *sm, Cycle until) {
    Scheduler *end = sm->schedulers + clockwork->machine->sm.schedulers;
    while (sm->next < until) {
        Cycle now = sm->next, next = NEVER;
        for (Scheduler *scheduler = sm->schedulers; scheduler < end && !sm->needs_choices; scheduler++) {
            if (scheduler->next <= now) {
                // Another scheduler may have taken the load/store unit since the choice was made.
                if (earliest_issue(scheduler, scheduler->chosen) <= now) issue(clockwork, sm, scheduler, now);
                choose_warp(clockwork, scheduler);
            }
            next = MIN(next, scheduler->next);
        }
        while (sm->has_room) {
            sm->has_room = false;
            start_blocks(clockwork, sm, now, UINT32_MAX);
        }
        for (Scheduler *scheduler = sm->schedulers; scheduler < end && sm->needs_choices; scheduler++) {
            scheduler->free = MAX(scheduler->free, now);
            choose_warp(clockwork, scheduler);
            next = MIN(next, scheduler->next);
        }
        sm->needs_choices = false;
        sm->next = next;
    }
}
