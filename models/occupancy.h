// How many blocks an SM holds, and whether a launch fits the machine at all.
#pragma once

#include "models/machine.h"

typedef struct {
    uint32_t threads, registers_per_thread;
    uint32_t shared_bytes; // static and dynamic
    uint32_t parameter_bytes;
} BlockDemand;

typedef enum {
    LIMITED_BY_BLOCKS,
    LIMITED_BY_THREADS,
    LIMITED_BY_REGISTERS,
    LIMITED_BY_SHARED
} OccupancyLimit;

typedef struct {
    uint32_t blocks_per_sm, warps_per_sm, max_warps_per_sm;
    OccupancyLimit limit;
} Occupancy;

// The share of an SM's warps that are in use, from 0 to 1.
static inline double occupancy_share(Occupancy occupancy) {
    return occupancy.max_warps_per_sm ? (double)occupancy.warps_per_sm / occupancy.max_warps_per_sm : 0;
}
// "blocks", "threads", "registers" or "shared".
const char *occupancy_limit_name(OccupancyLimit limit);

// 0 registers per thread never limit.
Occupancy occupancy_of(const Machine *machine, BlockDemand demand);
// The most registers a thread may have for `blocks` such blocks to share an SM; 0 if no number will do.
uint32_t most_registers_for(const Machine *machine, BlockDemand demand, uint32_t blocks);
// A refusal names the limit, the request and the fix.
bool launch_fits(const Machine *machine, const uint32_t grid[3], const uint32_t block[3], BlockDemand demand,
                 Error *error);
