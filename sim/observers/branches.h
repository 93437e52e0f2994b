// --branches: what each conditional branch decided, what that cost, and Lbdiv.
#pragma once

#include "sim/observers/count_plan.h"

typedef struct BranchWatch BranchWatch;

// The program must be built to observe basic blocks.
BranchWatch *branches_attach(Launch *launch, uint32_t window);
// Fills in `counts->branches`, and frees the watch.
void branches_finish(BranchWatch *watch, const CountPlan *plan, LaunchCounts *counts);
