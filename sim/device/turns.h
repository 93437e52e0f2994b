// The order in which an untimed block's warps run.
#pragma once

#include "sim/device/grid.h"

typedef enum {
    TURN_FINISHED,
    TURN_BUSY,    // it has more to do
    TURN_YIELDED, // it seems to wait for another block, or the seed says so
    TURN_FAULTED,
} Turn;

// Runs a block for a bounded while, in which every ready warp gets its share. `random` is the state of
// a seeded order, and starts as 0.
Turn take_turn(Block *block, uint64_t *random);
