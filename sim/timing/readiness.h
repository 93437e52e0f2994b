// When a warp can next issue, and what its cycles until then are put down to.
//
// Invariant: every cycle from a warp's start to its `since` has been charged to exactly one reason.
#pragma once

#include "sim/timing/state.h"

static inline void account(const Sm *sm, TimedWarp *warp, const MachineOp *op, StallReason reason,
                           Cycle until) {
    TimedLaunch *timed_launch = warp->launch;
    Cycle cycles = MAX(until - warp->since, 0);
    timed_launch->by_op[op->index].cycles[reason] += (uint64_t)cycles;
    warp->stalls->cycles[reason] += (uint64_t)cycles;
    const SpanObserver *spans = &timed_launch->request.spans;
    if (__builtin_expect(spans->span != NULL, 0) && cycles)
        spans->span(spans->self, &(WarpSpan){sm->index, warp->warp, warp->since - timed_launch->start, cycles,
                                             reason, warp->function->function, op});
    warp->since += cycles;
}

// The first SM to want a line of code waits for DRAM too, unless the caches are warm.
static inline ReadyTime fetch(TimedLaunch *timed_launch, const TimedWarp *warp, uint32_t line) {
    CodeLine *slot = &warp->block->share->code[line % timed_launch->code_lines];
    if (slot->line != line + 1) {
        Cycle *on_chip = &timed_launch->code_arrivals[line];
        const Machine *machine = timed_launch->machine;
        if (!*on_chip)
            *on_chip =
                warp->since + (timed_launch->chip->has_cold_caches && line ? machine->memory.latency : 0);
        *slot = (CodeLine){line + 1,
                           line ? MAX(warp->since + machine->instruction_cache.miss_latency, *on_chip) : 0};
    }
    return ready_time(slot->ready, STALL_FETCH);
}

// Tells the scheduler when a warp's next operation has its operands.
static inline void offer_warp(TimedWarp *warp) {
    TimedLaunch *timed_launch = warp->launch;
    const MachineOp *op = warp->op;
    ReadyTime ready = warp->ready;
    for (unsigned s = 0; s < USUAL_SOURCES; s++) ready = MAX(ready, warp->scoreboard[op->sources[s]]);
    if (__builtin_expect(op->has_many_operands, 0))
        for (unsigned s = USUAL_SOURCES; s < MOST_SOURCES; s++)
            ready = MAX(ready, warp->scoreboard[op->sources[s]]);
    if (op->address >> timed_launch->code_shift != warp->code_line) {
        ReadyTime fetched =
            fetch(timed_launch, warp, warp->code_line = op->address >> timed_launch->code_shift);
        ready = MAX(ready, fetched);
    }
    warp->ready = ready;
    Scheduler *scheduler = warp->scheduler;
    scheduler->ready[warp->place] = MAX(time_of(ready), warp->since);
    scheduler->short_ready[warp->place] = (uint32_t)scheduler->ready[warp->place];
    scheduler->wants[warp->place] = op->unit | (uint32_t)op->other_unit << 8;
}

static inline void withdraw_warp(const TimedWarp *warp) {
    warp->scheduler->ready[warp->place] = NEVER;
    warp->scheduler->wants[warp->place] = WANTS_NOTHING;
}
