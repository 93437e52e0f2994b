// The wait state of mbarrier.try_wait.
#pragma once

#include "sim/engine/handlers.h"

// Suspends a ready warp that has an `awaited_mbarrier`, unless no other in its block could run.
WarpStatus wait_at_mbarrier(Warp *warp);
void time_out_mbarrier_waits(Block *block);
