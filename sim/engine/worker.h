// Starting and ending launches, workers and blocks: what every scheduler is built from.
#pragma once

#include "sim/engine/handlers.h"

// What a launch leaves behind. `findings` ends with the fault, if there was one.
typedef struct {
    BasicBlockCounts *counts; // by place in the block, then by basic block
    Site *sites;
    Findings findings;
    Text output;
    bool has_faulted;
} Outcome;

// Derives the rest of a launch, and returns its first worker.
Worker *launch_begin(Launch *launch);
Worker *worker_create(Launch *launch);
void worker_free(Worker *worker);
// Gathers what the workers did, in block order, and frees them and what launch_begin derived.
Outcome launch_end(Launch *launch, Worker **workers, unsigned count);
void outcome_release(Outcome *outcome);

// `place` is which of its SM's blocks it is.
Block *block_start(Worker *worker, uint64_t index, uint32_t sm, uint32_t place);
// For a block that has finished, or will not be run further.
void block_end(Worker *worker, Block *block);
