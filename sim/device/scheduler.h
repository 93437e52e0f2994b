// Runs a launch with no regard to time, in whatever order is quickest.
#pragma once

#include "sim/engine/stop.h"
#include "sim/engine/worker.h"

// Uses up to `jobs` host threads where blocks are independent.
Outcome run_untimed(Launch *launch, Supervisor *supervisor, unsigned jobs);
