// Runs `warpsim replay` under Nsight Compute, and takes the median of each counter.
#pragma once

#include "support/json.h"
#include "support/process.h"

// Adds the counters to the launches of each capture, in order.
bool profile_captures(const Words *captures, cJSON *const *launch_lists, bool has_cold_caches, Error *error);
