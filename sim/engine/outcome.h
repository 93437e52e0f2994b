// What a launch leaves behind.
#pragma once

#include "sim/engine/finding.h"
#include "sim/engine/launch.h"
#include "sim/engine/site.h"

typedef struct {
    BasicBlockCounts *counts; // by place in the block, then by basic block
    Site *sites;
    Findings findings; // ends with the fault, if there was one
    Text output;
    bool has_faulted;
} Outcome;

void outcome_release(Outcome *outcome);
