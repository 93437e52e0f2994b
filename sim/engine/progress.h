// Tells a warp that waits in a loop from one that works, so that others get a turn and deadlock is found.
#pragma once

#include "sim/engine/handlers.h"

enum { WARP_QUANTUM = 4096 }; // basic blocks

WarpStatus end_quantum(Warp *warp);

// For a ready warp that has polled in vain or has had a long turn. WARP_READY: it has more to do, perhaps
// on another path. WARP_SPINNING: only another warp can help it.
WarpStatus give_way(Worker *worker, Warp *warp);
// Makes the paths that gave way runnable again. False if there were none.
bool wake_spinning_entries(Warp *warp);

// Whether the warp will repeat itself for ever, unless another changes something.
static inline bool is_stuck(const Warp *warp) {
    return warp->progress.is_stuck && warp->progress.changes == warp->block->worker->changes;
}
