// A compiler may hoist a load out of a branch, or load both arms of a select. Such a read is the author's
// only for the threads that go on to use its value, so a race with it is held back until one does.
//
// Moves and selects are no use of it, nor is arithmetic in the load's basic block, which may have been
// hoisted with it. A register follows one site, and any other counts as used. A thread that has once used
// what a site loaded answers for all its loads there.
#include "sim/check/state.h"

#include <stddef.h>
#include <stdlib.h>

typedef struct HeldRace {
    struct HeldRace *next;
    unsigned lane;
    Conflict conflict;
} HeldRace;

// The lanes of a finished warp that never used what a site loaded.
typedef struct {
    uint64_t block;
    uint32_t warp, site;
    LaneMask lanes;
} UnusedLoad;
#define UNUSED_KEY_BYTES offsetof(UnusedLoad, lanes)

static Speculation *speculation_at(const CheckedWarp *warp, uint32_t site) {
    FOR_EACH (speculation, warp->marks.speculations)
        if (speculation->site == site) return speculation;
    return NULL;
}

void use_speculated(Checker *checker, MarkedRegister *marked, LaneMask lanes) {
    lanes &= marked ? marked->speculated.lanes : 0;
    if (!lanes) return;
    marked->speculated.lanes &= ~lanes;
    Speculation *speculation = speculation_at(checker->warp, marked->speculated.site);
    speculation->used |= lanes;
    for (HeldRace **link = &speculation->held, *held; (held = *link);) {
        if (!(lanes & lane_bit(held->lane))) {
            link = &held->next;
            continue;
        }
        *link = held->next;
        report_race(checker, &held->conflict);
        free(held);
    }
}

Speculated pass_speculated(Checker *checker, const InstructionEvent *event, LaneMask enabled) {
    const Instruction *instruction = event->op->instruction;
    Speculated passed = {0};
    use_speculated(checker, find_marks(checker, &instruction->guard), event->lanes);
    for (uint32_t s = 0; s < instruction->source_count; s++) {
        MarkedRegister *marked = find_marks(checker, &instruction->sources[s]);
        if (!marked) continue;
        Speculated own = marked->speculated;
        bool is_choice = is_select(instruction->opcode) && s < 2;
        own.lanes &= enabled;
        FOR_EACH_LANE (lane, is_choice ? own.lanes : 0)
            if (event_source(event, 2, lane) == s) own.lanes &= ~lane_bit(lane);
        if ((is_choice || is_plain_move(instruction) || own.is_fresh) &&
            (!passed.lanes || passed.site == own.site))
            passed = (Speculated){passed.lanes | own.lanes, own.site, own.is_fresh};
        else
            use_speculated(checker, marked, own.lanes);
    }
    return passed;
}

void hold_speculated(Checker *checker, const Operand *result, Speculated speculated) {
    if (!speculated.lanes) return;
    MarkedRegister *marked = marks_for(checker, result);
    if (marked->speculated.site != speculated.site) use_speculated(checker, marked, ALL_LANES);
    speculated.lanes |= marked->speculated.lanes;
    marked->speculated = speculated;
}

void note_speculative_load(Checker *checker, const CheckedAccess *access) {
    const Instruction *load = access->op->instruction;
    uint32_t site = access->op->site;
    if (!speculation_at(checker->warp, site))
        ARRAY_PUSH(checker->warp->marks.speculations, (Speculation){.site = site});
    Speculation *speculation = speculation_at(checker->warp, site);
    speculation->loaded |= access->lanes;
    for (uint32_t r = 0; r < load->result_count; r++)
        hold_speculated(checker, &load->results[r],
                        (Speculated){access->lanes & ~speculation->used, site, true});
}

bool hold_race(Checker *checker, const Conflict *conflict) {
    AccessRecord read = conflict->records[conflict->records[0].kind != ACCESS_READ];
    if (read.kind != ACCESS_READ || !checker->plan->sites[read.site].is_speculative) return false;
    UnusedLoad key = {block_of_epoch(checker, read.epoch), read.thread / WARP_SIZE, read.site, 0};
    unsigned lane = read.thread % WARP_SIZE;
    const UnusedLoad *unused = names_find(&checker->unused_loads, (const char *)&key, UNUSED_KEY_BYTES);
    if (unused) return unused->lanes & lane_bit(lane);
    FOR_EACH (block, checker->blocks) {
        Speculation *speculation =
            (*block)->index == key.block ? speculation_at(&(*block)->warps[key.warp], read.site) : NULL;
        if (!speculation || speculation->used & lane_bit(lane)) continue;
        for (const HeldRace *held = speculation->held; held; held = held->next)
            if (held->lane == lane && held->conflict.race == conflict->race) return true;
        HeldRace *held = allocate(1, sizeof *held);
        *held = (HeldRace){speculation->held, lane, *conflict};
        speculation->held = held;
        return true;
    }
    return false;
}

void end_speculations(Checker *checker, CheckedBlock *block, uint32_t warp) {
    FOR_EACH (speculation, block->warps[warp].marks.speculations) {
        for (HeldRace *held = speculation->held, *next; held; held = next) next = held->next, free(held);
        UnusedLoad unused = {block->index, warp, speculation->site, speculation->loaded & ~speculation->used};
        if (!unused.lanes) continue;
        UnusedLoad *kept = arena_copy(&checker->arena, &unused, 1, sizeof unused);
        names_set(&checker->unused_loads, (const char *)kept, UNUSED_KEY_BYTES, kept);
    }
    block->warps[warp].marks.speculations.count = 0;
}
