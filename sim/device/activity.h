// What a grid did in its latest slice, as far as that tells whether it waits, and for whom.
#pragma once

#include "sim/device/grid.h"

typedef struct {
    uint64_t basic_blocks;
    bool has_moved_on; // a block started or finished
    bool has_changed;  // memory, or anything else that a warp could be waiting for
    bool has_spun;     // some warp gave way, since its polls read nothing new
    bool is_stuck;     // it changed nothing, and will repeat itself until something else does
    // These four go back to the latest slice that changed anything.
    bool polls, polls_host; // global memory; memory that the host can write
    bool reads_global, reads_host;
} Activity;

Activity grid_activity(Grid *grid);
// Takes away its warps' proofs of being stuck, since something has changed.
void grid_doubt(Grid *grid);
