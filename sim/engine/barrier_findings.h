// Reports threads that skip a whole-block barrier, or meet at different ones.
#pragma once

#include "sim/engine/worker.h"

// The barrier is about to release its warps, though some came by another instruction or have exited.
void report_barrier_divergence(Worker *worker, Block *block, const Barrier *barrier);

// Where any lane arrives for its whole warp, the others' skipping shows only later, when they reach
// another barrier or exit. The first is called as the top entry arrives.
void note_skipping_lanes(Worker *worker, Warp *warp);
void report_skipping_exit(Worker *worker, Warp *warp, LaneMask lanes);

// The top entry arrives with another thread count than those that wait.
void report_other_count(Worker *worker, Warp *warp, const Barrier *barrier, uint32_t threads);
