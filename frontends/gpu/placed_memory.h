// Device memory at the simulator's addresses, so that pointers stored in it mean the same on both sides.
#pragma once

#include "frontends/gpu/gpu.h"
#include "support/alloc.h"

typedef struct {
    uint64_t start, bytes;
} AddressRange;

// Set `gpu`; the rest starts as zero.
typedef struct {
    const Gpu *gpu;
    ARRAY(AddressRange) mappings, allocations;
} PlacedMemory;

// Zeroed, as the simulator's is.
bool placed_allocate(PlacedMemory *memory, WarpsimMemoryKind kind, AddressRange range, Error *error);
void placed_free(PlacedMemory *memory, uint64_t start);
void placed_release(PlacedMemory *memory);
