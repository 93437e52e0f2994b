// Ends a launch that will not finish by itself, and says where its warps are.
#pragma once

#include "sim/engine/state.h"

// What can stop a launch from outside, and who hears how far it has come.
typedef struct {
    const atomic_bool *is_interrupted;
    double deadline, timeout_seconds; // the deadline is by seconds_now; 0 for none
    void (*progress)(void *context, uint64_t blocks_done, uint64_t blocks); // may be NULL
    void *context;
    double next_progress;
} Supervisor;

// Whether the launch must stop. Any thread may ask.
bool is_called_off(const Supervisor *supervisor, double now);
// For the launching thread alone.
void show_progress(Supervisor *supervisor, double now, uint64_t blocks_done, uint64_t blocks);

// Both leave a fault in the worker. `blocks` are unfinished, and there is at least one.
void report_called_off(Worker *worker, const Supervisor *supervisor, Block *const *blocks, size_t count);
// `waiting_blocks` have not started, for want of room on the machine.
void report_deadlock(Worker *worker, Block *const *blocks, size_t count, uint64_t waiting_blocks);

// Whether every warp of the block waits, or will repeat itself until another changes something.
bool block_is_stuck(const Worker *worker, const Block *block);
