// Runs a launch in time: blocks are handed to SMs, whose schedulers play each warp's machine operations.
#pragma once

#include "models/lowering/lowering.h"
#include "sim/engine/stop.h"
#include "sim/engine/worker.h"
#include "sim/timing/memory_system.h"
#include "sim/timing/timing.h"

// A span of one warp's cycles.
typedef struct {
    uint32_t sm;
    const Warp *warp;
    Cycle start, cycles; // from the launch's start
    StallReason reason;
    const Function *function;
    const MachineOp *op;
} WarpSpan;

typedef struct {
    void *self;
    void (*span)(void *self, const WarpSpan *span); // may be NULL
} SpanObserver;

// What lasts from launch to launch. Zero is ready for use.
typedef struct {
    MemorySystem memory;
    struct Sm *sms;
    uint32_t sm_count;
} Chip;

typedef struct {
    const LoweredKernel *lowered_kernel; // of the program's routines, in their order
    bool has_cold_caches, samples;
    SpanObserver spans;
} TimingRequest;

typedef struct {
    Timing total;
    LaunchStalls stalls;
    Arena arena; // of `stalls`, which the caller releases
} TimingResult;

// The program must be built to observe these.
bool timing_observes(const Instruction *instruction);
Outcome run_timed(Chip *chip, Launch *launch, Supervisor *supervisor, TimingRequest request,
                  TimingResult *result);
void chip_release(Chip *chip);
