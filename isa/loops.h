// A function's loops, as its control flow shows them.
#pragma once

#include "isa/flow.h"

#define NO_LOOP UINT32_MAX

typedef struct {
    uint32_t header;
    uint32_t parent; // or NO_LOOP
} Loop;

typedef struct {
    ARRAY(Loop) loops;   // an inner one comes before its parent
    uint32_t *innermost; // by node; NO_LOOP outside all
} Loops;

Loops loops_of(const Flow *flow);
void loops_release(Loops *loops);

bool loop_holds(const Loops *loops, uint32_t loop, uint32_t node);
// Whether one way on from a node goes round a loop again, or leaves one.
bool closes_or_leaves_loop(const Flow *flow, const Loops *loops, uint32_t node);
