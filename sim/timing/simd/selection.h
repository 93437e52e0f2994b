// Which warp a scheduler issues next. Of the warps that can issue soonest, the policy's order picks one:
//
//   greedy then oldest   the warp that issued last; else the oldest (Rogers et al., MICRO 2012)
//   oldest block         the same, but the warps of that block take turns, as was measured on an H100
//   round robin          the first after the warp that issued last
//   two-level            round robin within that warp's group, then the other groups (Narasiman et al., MICRO
//   2011)
#pragma once

#include "sim/engine/simd/vreg.h"
#include "sim/timing/state.h"

// An order of a scheduler's places: from `first` to the end of its group, the rest of the group, and then the
// places after the group and those before it.
typedef struct {
    uint32_t first, group_start, group_end;
} Rotation;

INLINE Rotation rotation_after(const Machine *machine, const Scheduler *scheduler, uint32_t last,
                               SchedulingPolicy policy) {
    Rotation rotation = {0, 0, scheduler->count};
    if (policy == POLICY_TWO_LEVEL) {
        rotation.group_start = last / machine->sm.warps_per_group * machine->sm.warps_per_group;
        rotation.group_end = MIN(rotation.group_start + machine->sm.warps_per_group, scheduler->count);
    }
    rotation.first = last + 1 < rotation.group_end ? last + 1 : rotation.group_start;
    return rotation;
}

// A rank sorts places in that order, and is its place modulo MOST_WARPS_PER_SCHEDULER.
INLINE Vector ranks_in(Rotation rotation, Vector places) {
    Vector is_later = (Vector)(places < rotation.first) | (Vector)(places >= rotation.group_end),
           is_last = (Vector)(places < rotation.group_start);
    return places + ((is_later & 1) + (is_last & 1)) * MOST_WARPS_PER_SCHEDULER;
}

INLINE Cycle earliest_issue(const Scheduler *scheduler, uint32_t place) {
    uint32_t wants = scheduler->wants[place];
    Cycle unit =
        MIN(scheduler->unit_free[wants % UNIT_COUNT], scheduler->unit_free[(wants >> 8) % UNIT_COUNT]);
    return MAX(MAX(scheduler->ready[place], unit), scheduler->free);
}

// The search compares a vector of warps at a time, each as one 32-bit key: its wait, and below that its rank.
enum { RANK_BITS = 10, LONGEST_WAIT = (1 << (32 - RANK_BITS)) - 1 };

// earliest_issue for a vector of places, as cycles after the scheduler is free. Only the low 32 bits of each
// time are at hand; counted from 2^31 cycles ago, they compare rightly as unsigned numbers.
INLINE Vector waits_of(const Scheduler *scheduler, uint32_t first) {
    const uint32_t now = 1U << 31, long_ago = (uint32_t)scheduler->free - now;
    const char *units = (const char *)scheduler->short_unit_free;
    Vector wants = *(const UnalignedVector *)(scheduler->wants + first);
    Vector unit = vector_least(vector_permute(units, wants % UNIT_COUNT) - long_ago,
                               vector_permute(units, (wants >> 8) % UNIT_COUNT) - long_ago);
    Vector operands = *(const UnalignedVector *)(scheduler->short_ready + first) - long_ago;
    Vector wait = vector_most(vector_most(unit, operands), (Vector){0} + now) - now;
    return vector_least(wait | (wants & WANTS_NOTHING), (Vector){0} + LONGEST_WAIT);
}

typedef struct {
    uint32_t place;
    Cycle time;
} Candidate;

// Ties go to the first in the rotation; or, with none, in the scheduler's own ranks.
INLINE Candidate soonest_warp(const Scheduler *scheduler, const Rotation *rotation) {
    Vector least = ~(Vector){0};
    for (uint32_t first = 0; first < scheduler->count; first += VECTOR_LANES) {
        Vector ranks = rotation ? ranks_in(*rotation, lane_numbers(0) + first)
                                : *(const UnalignedVector *)(scheduler->ranks + first);
        least = vector_least(least, waits_of(scheduler, first) << RANK_BITS | ranks);
    }
    uint32_t key = least_element(least), place = key % MOST_WARPS_PER_SCHEDULER, wait = key >> RANK_BITS;
    if (!rotation) place = scheduler->places[place];
    return (Candidate){place,
                       wait < LONGEST_WAIT ? scheduler->free + wait : earliest_issue(scheduler, place)};
}

// A warp that starts to issue goes behind the others of its block.
INLINE void end_turn(Scheduler *scheduler, uint32_t place) {
    uint32_t last = scheduler->mates[place].last;
    for (uint32_t rank = scheduler->ranks[place]; rank < last; rank++)
        scheduler->ranks[scheduler->places[rank] = scheduler->places[rank + 1]] = rank;
    scheduler->ranks[scheduler->places[last] = (uint8_t)place] = last;
}

// The policy's favourite is tried alone first, since it can usually go at once.
INLINE void choose_warp(const Machine *machine, Scheduler *scheduler, SchedulingPolicy policy) {
    bool is_greedy = policy == POLICY_GREEDY_THEN_OLDEST || policy == POLICY_OLDEST_BLOCK;
    uint32_t last = scheduler->last < scheduler->count ? scheduler->last : 0;
    Rotation rotation = rotation_after(machine, scheduler, last, policy);
    uint32_t favourite = is_greedy ? last : rotation.first;
    Candidate best = {favourite, earliest_issue(scheduler, favourite)};
    if (best.time != scheduler->free && scheduler->count > 1) {
        Candidate soonest = soonest_warp(scheduler, is_greedy ? NULL : &rotation);
        best =
            (Candidate){soonest.time < best.time ? soonest.place : best.place, MIN(soonest.time, best.time)};
    }
    scheduler->chosen = best.place;
    scheduler->next = best.time;
}
