// What a thread knows to have happened: for each key, an epoch for each lane. NULL knows nothing.
//
// It is a Patricia trie that never changes once made, and shares its parts. So a counter that a million
// blocks pass through costs each only the few nodes in which it differs from the one before.
#pragma once

#include "isa/operation.h"

typedef uint32_t Epoch;
typedef struct VectorClock VectorClock;

// Whoever is given a vector clock drops it.
VectorClock *clock_of(uint64_t key, LaneMask lanes, Epoch epoch);
void clock_drop(VectorClock *clock);
// Replaces `*known` with the later of its epochs and those of `more`, which is borrowed.
void clock_add(VectorClock **known, VectorClock *more);
Epoch clock_epoch(const VectorClock *clock, uint64_t key, unsigned lane); // 0 if it has none
