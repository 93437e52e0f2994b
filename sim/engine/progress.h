// Forward progress: every thread that can run keeps getting turns, and deadlock is found with proof.
#pragma once

#include "sim/engine/handlers.h"

enum { WARP_QUANTUM = 4096 }; // basic blocks

// Both are for a ready warp between two basic blocks: one that has run for a quantum, and one whose poll says
// that it spins. WARP_SPINNING: only another warp can help it.
WarpStatus end_quantum(Warp *warp);
WarpStatus give_way(Warp *warp);

// Whether the warp will repeat itself for ever, unless something else changes memory.
static inline bool is_stuck(const Warp *warp) {
    return warp->progress.is_stuck && warp->progress.changes == warp->block->worker->changes;
}
