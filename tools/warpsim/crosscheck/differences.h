// Compares a buffer's two versions, value by value.
#pragma once

#include "frontends/gpu/gpu_replay.h"

// A buffer as a launch left it on each side.
typedef struct {
    const char *name, *type; // `type` is NULL if it is not known
    const char *simulated;
    char *measured;
    size_t bytes;
    bool has_singles, has_doubles, has_halves; // what the kernel computes in
} BufferPair;

typedef struct {
    uint64_t different, near, addresses;
    char *first; // describes the first that is different; the caller frees it
} Differences;

// Afterwards `measured` equals `simulated`, but for the addresses that cannot be compared.
Differences compare_buffers(const BufferPair *pair, double tolerance, const GpuReplay *device);
