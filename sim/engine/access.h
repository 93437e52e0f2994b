// Memory accesses, checked lane by lane: the general path, and the one that explains faults.
#pragma once

#include "isa/lanes/types.h"
#include "sim/engine/state.h"

typedef enum { USE_READ, USE_WRITE, USE_UPDATE } Use;

// The running warp's lane's bytes at a generic address, or NULL if it may not touch them all.
char *lane_memory(const Worker *worker, unsigned lane, uint64_t address, uint64_t bytes, Use use);

// One source of an op as generic addresses, for `lanes`.
void generic_addresses(const Worker *worker, const Op *op, const char *registers, LaneMask lanes,
                       unsigned source, Space space, uint64_t addresses[WARP_SIZE]);

// Checks and counts an aligned access by `lanes`, and gives each its bytes. False after a fault.
bool reach_memory(Worker *worker, const Op *op, LaneMask lanes, const uint64_t addresses[WARP_SIZE],
                  unsigned bytes, Use use, char *hosts[WARP_SIZE]);
// Stops the launch, saying what is wrong with an address.
void report_bad_access(Worker *worker, const Op *op, unsigned lane, uint64_t address, uint64_t bytes,
                       Use use);

// Points a load's or store's site at the allocation that holds an address, if the op may use it.
void aim_site(Worker *worker, const Op *op, uint64_t address);

// Keeps an irregular access's step from lane to lane in its site.
void note_stride(Worker *worker, const Op *op, const int32_t distances[WARP_SIZE], LaneMask lanes);

static inline AccessCost access_cost(const Machine *machine, Space space, WarpAccess access) {
    if (space == SPACE_SHARED) return (AccessCost){.shared = shared_access_cost(machine, access)};
    return (AccessCost){.global = global_access_cost(machine, access)};
}

static inline void count_access(Site *site, Space space, AccessCost cost) {
    if (space == SPACE_SHARED) {
        site->shared_requests++;
        site->passes += cost.shared.passes;
        site->conflicts += cost.shared.conflicts;
    } else {
        site->global_requests++;
        site->transactions += cost.global.transactions;
        site->sectors += cost.global.sectors;
    }
}

LANE_FUNCTION uint64_t read_element(const char *host, unsigned bytes, bool is_signed) {
    switch (bytes) {
    case 1: return is_signed ? (uint64_t) * (const int8_t *)host : *(const uint8_t *)host;
    case 2: return is_signed ? (uint64_t) * (const int16_t *)host : *(const uint16_t *)host;
    case 4: return *(const uint32_t *)host;
    default: return *(const uint64_t *)host;
    }
}

LANE_FUNCTION void write_element(char *host, unsigned bytes, uint64_t value) {
    switch (bytes) {
    case 1: *(uint8_t *)host = (uint8_t)value; break;
    case 2: *(uint16_t *)host = (uint16_t)value; break;
    case 4: *(uint32_t *)host = (uint32_t)value; break;
    default: *(uint64_t *)host = value;
    }
}
