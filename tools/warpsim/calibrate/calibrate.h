// Microbenchmarks that measure a real device, each giving fields of a machine.
#pragma once

#include "frontends/gpu/gpu.h"
#include "models/access.h"
#include "models/machine.h"
#include "support/json.h"

// After the first failure every step does nothing, so that callers need not check each.
typedef struct {
    const Gpu *gpu;
    Machine machine; // the base, with what has been measured so far
    cJSON *fields, *notes;
    CUdeviceptr buffer; // BUFFER_BYTES of scratch memory
    Error *error;
    bool ok;
    Error warning;     // empty, or what went wrong without stopping it
    unsigned halvings; // of the buffer and the long loops, for a device that is small and slow
} Calibration;

#define BUFFER_BYTES (UINT64_C(1) << 30)

// `method` says where the number came from.
void set_field(Calibration *calibration, const char *key, double value, const char *method);
void set_flag(Calibration *calibration, const char *key, bool value, const char *method);

static inline uint32_t shortened(const Calibration *calibration, uint32_t length) {
    return MAX(length >> calibration->halvings, 1);
}

// A kernel that runs `setup` once, and then `body` so many times between two readings of the clock.
// It has %a and %b of each type (%a32, %af32, ...), %p, %t (its index in the grid), %buffer, `scratch`
// and the constant `table`. A warp may leave the loop by branching to `done`.
typedef struct {
    const char *setup, *body;
    unsigned copies, turns; // of the body in the loop, and of the loop
    uint32_t blocks, threads;
} Microbenchmark;

typedef struct {
    double cycles;  // of block 0, for each run of the body
    double elapsed; // cycles between events, for the whole launch
} Reading;

Reading run_microbenchmark(Calibration *calibration, Microbenchmark benchmark);
// The same, built for sm_90a: its blocks are one cluster, and `scratch` has 40 KB.
Reading run_on_hopper(Calibration *calibration, Microbenchmark benchmark);

#define PAST_L1 "ld.global.cg.u32 %a32, [%a64]"
#define THROUGH_L1 "ld.global.ca.u32 %a32, [%a64]"
#define READ_BY_ATOMIC "atom.global.add.u32 %a32, [%a64], %y0"
enum { CHAIN_COPIES = 32 };
// Strides that are odd in lines, and so visit them all. With the second, no two in a row share a DRAM row.
enum { FAR_APART = 33 * LINE_BYTES, RANDOM_LINE = 1000003 * LINE_BYTES };

// Dependent loads, CHAIN_COPIES in each turn. Groups of `together` threads read neighbouring words. The
// groups start `stride` bytes apart, and each steps over all the others, round and round a span.
typedef struct {
    const char *load;
    uint32_t span, stride, turns, blocks, threads, together;
} Chain;

// The latency of each load, without the address_cycles between one and the next.
double chase(Calibration *calibration, Chain chain);
double address_cycles(const Machine *machine);
// A power of two that L2 holds with ease.
uint32_t span_within_l2(const Machine *machine);

// Each builds on those before it.
void measure_operations(Calibration *calibration);
void measure_memory(Calibration *calibration);
void measure_hopper(Calibration *calibration);
void measure_launches(Calibration *calibration, bool may_profile);

// The parts of measure_memory, likewise.
void measure_latencies(Calibration *calibration);
void measure_link(Calibration *calibration);
void measure_slices(Calibration *calibration);
void measure_contention(Calibration *calibration);
void measure_buses(Calibration *calibration);
void measure_dram_variation(Calibration *calibration);
void measure_loaded_latency(Calibration *calibration);
void measure_l1(Calibration *calibration);
void measure_constant_cache(Calibration *calibration);
void measure_fetch(Calibration *calibration);
