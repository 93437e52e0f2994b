// What a thread knows to have happened: for each key, a tick for each lane. NULL knows nothing.
//
// It is a Patricia trie that never changes once made, and shares its parts. So a counter that a million
// blocks pass through costs each only the few nodes in which it differs from the one before.
#pragma once

#include "isa/operation.h"

typedef uint32_t Tick;
typedef struct Knowledge Knowledge;

// Whoever is given a Knowledge drops it.
Knowledge *knowledge_of(uint64_t key, LaneMask lanes, Tick tick);
void knowledge_drop(Knowledge *knowledge);
// Replaces `*known` with the later of its ticks and those of `more`, which is borrowed.
void knowledge_add(Knowledge **known, Knowledge *more);
Tick knowledge_tick(const Knowledge *knowledge, uint64_t key, unsigned lane); // 0 if it has none
