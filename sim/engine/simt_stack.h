// A warp's SIMT stack and frames. The only rule of order is that an entry lies above the entries that
// wait for it, so any leaf may be raised to the top and run.
#pragma once

#include "sim/engine/worker.h"

void push_entry(Warp *warp, StackEntry entry);
void remove_entry(Warp *warp, uint32_t level);

// Splits the top entry: each group goes on from its basic block, the last first, and all meet at
// `reconvergence`.
typedef struct {
    const BasicBlock *bb;
    LaneMask lanes;
} Fork;
void split_entry(Warp *warp, const BasicBlock *reconvergence, const Fork *forks, unsigned count);

// Raises the topmost runnable leaf, if there is one.
bool raise_runnable_leaf(Warp *warp);
// Lets parked lanes go on alone, as a new top entry: those of the innermost entry that has any of `wanted`.
bool release_parked(Warp *warp, LaneMask wanted);
// Joins runnable leaves that have come to the same place by different ways.
void merge_leaves(Warp *warp);

// A frame for `lanes`, with its local memory zeroed. NULL if the thread's stack would overflow.
Frame *enter_frame(Worker *worker, Warp *warp, const Routine *routine, Frame *caller, LaneMask lanes);
void leave_frame(Worker *worker, Frame *frame, LaneMask lanes);
// Takes lanes out of every entry and frame of the top entry's.
void remove_lanes(Worker *worker, Warp *warp, Frame *frame, LaneMask lanes);

enum { MAX_CALL_DEPTH = 8192, SHALLOW_CALL_DEPTH = 32, MAX_STACK_BYTES = 1 << 30 };
