// What one warp's memory access costs on a machine.
#pragma once

#include "isa/operation.h"
#include "models/machine.h"

enum {
    SECTOR_BYTES = 32,
    // Moving every address by a multiple of this changes no cost of a global access.
    COALESCING_PERIOD = 256,
};

// `addresses` holds the low 32 bits of each lane's address, and only those of `lanes` are read. Each is
// a multiple of `bytes`, a power of two up to 32. `lanes` is not empty.
typedef struct {
    const uint32_t *addresses;
    LaneMask lanes;
    unsigned bytes;
} WarpAccess;

typedef struct {
    uint16_t transactions, sectors;
} GlobalCost;

typedef struct {
    uint16_t passes;
    uint16_t conflicts; // passes beyond the fewest that the access's width needs
} SharedCost;

GlobalCost global_access_cost(const Machine *machine, WarpAccess access);
// Moving every address by a multiple of 4 and of `bytes` changes nothing.
SharedCost shared_access_cost(const Machine *machine, WarpAccess access);
