// Efficiency and Utilization (Ryoo et al., CGO 2008), from what a launch executed.
#pragma once

#include "sim/observers/count_plan.h"

// How often a thread blocks in each basic block. The caller frees it.
uint8_t *blocking_points(const Program *program);

// `blocks` is how many of the launch's ran.
Metrics launch_metrics(const Launch *launch, const Outcome *outcome, const uint8_t *blocking, double blocks);
