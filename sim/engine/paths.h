// A warp's divergence stack and frames. The only rule of order is that a path lies above the paths that
// wait for it, so any leaf may be raised to the top and run.
#pragma once

#include "sim/engine/state.h"

void push_path(Warp *warp, Path path);
void remove_path(Warp *warp, uint32_t entry);

// Splits the top path: each group goes on from its stretch, the last first, and all meet at `rejoin`.
typedef struct {
    const Stretch *stretch;
    LaneMask lanes;
} Fork;
void fork_path(Warp *warp, const Stretch *rejoin, const Fork *forks, unsigned count);

// Raises the topmost runnable leaf, if there is one.
bool raise_runnable_leaf(Warp *warp);
// Lets parked lanes go on alone, as a new top path: those of the innermost entry that has any of `wanted`.
bool release_parked(Warp *warp, LaneMask wanted);
// Joins runnable leaves that have come to the same place by different ways.
void merge_leaves(Warp *warp);

// A frame for `lanes`, with its local memory zeroed. NULL if the thread's stack would overflow.
Frame *enter_frame(Worker *worker, Warp *warp, const Routine *routine, Frame *caller, LaneMask lanes);
void leave_frame(Worker *worker, Frame *frame, LaneMask lanes);
// Takes lanes out of every path and frame of the top path's.
void remove_lanes(Worker *worker, Warp *warp, Frame *frame, LaneMask lanes);

enum { MAX_CALL_DEPTH = 8192, SHALLOW_CALL_DEPTH = 32, MAX_STACK_BYTES = 1 << 30 };
