// What warpsim's own tools and CUDA libraries use beyond the public interface.
#pragma once

#include "frontends/api/settings.h"
#include "frontends/api/warpsim.h"
#include "isa/module.h"
#include "sim/finding.h"
#include "traces/record.h"

// Told of everything that belongs in a report. Arguments are borrowed, and any member may be NULL.
typedef struct {
    void *context;
    void (*launch)(void *context, const LaunchRecord *record); // refused and stopped launches too
    void (*finding)(void *context, const Finding *finding);    // after the launch that it is about
    // A few times a second during a long launch, on the launching thread.
    void (*progress)(void *context, const char *kernel, uint64_t blocks_done, uint64_t blocks);
} Listener;

// Fails only if WARPSIM_SIMD names something that this processor lacks.
WarpsimDevice *session_open(const Settings *settings, Listener listener, Error *error);
const Settings *session_settings(const WarpsimDevice *device);

// The decoded forms behind the handles.
Module *session_module(const WarpsimModule *module);
const Function *session_function(const WarpsimKernel *kernel);

// cudaLimitMallocHeapSize.
uint64_t session_heap_bytes(const WarpsimDevice *device);
void session_set_heap_bytes(WarpsimDevice *device, uint64_t bytes);

// cudaMalloc's addresses lie in this range. A process that leaves it unmapped faults on touching one.
#define DEVICE_ADDRESS_BASE UINT64_C(0x200000000000)
#define DEVICE_ADDRESS_BYTES (UINT64_C(1) << 44)
