// A memory partition: one DRAM channel, and the slices of L2 that cache it. Partitions share nothing, so host
// threads can serve them side by side.
#pragma once

#include "sim/timing/cache.h"
#include "sim/timing/dram.h"

enum { RECENT_LINES = 16 };

// The latest writes to those lines whose numbers end alike.
typedef struct {
    uint64_t updated;              // the line of the latest atomic
    Server sums[SECTORS_PER_LINE]; // float atomics on one sector go one after another
    Transaction stored;            // the latest store of less than a sector
    Cycle store_served;            // when its slice takes that
} RecentWrites;

// Outlasts a launch, so that L2 can stay warm.
typedef struct {
    alignas(64) const Machine *machine;
    Cache l2;
    // A ring of the latest lines to become dirty: each one's number plus 1, or 0 for none.
    uint64_t *unwritten;
    uint32_t unwritten_count, next_unwritten;
    uint32_t partial_count; // so many of the latest may have partly written sectors
    Server *slices;
    uint32_t slice_count;
    double slice_scale; // of a slice's cycles: the slices may not divide among the partitions
    double slowness;    // above 1 where a sample simulates only some of the SMs
    Server fabric;
    RecentWrites recent[RECENT_LINES]; // by the low bits of the line's number
    Dram dram;
} Partition;

// Starts a launch, with every queue idle. `partition` is zeroed, or as the last launch left it. `share` is
// the part of the SMs that is simulated.
void partition_start(Partition *partition, Arena *arena, const Machine *machine, bool is_cold, double share,
                     Cycle now);
// Fills in the replies. Requests are in the order in which they were sent, from call to call too.
void partition_serve(Partition *partition, MemoryRequest *const *requests, size_t count);
// When everything that it has been sent is done.
double partition_drained(const Partition *partition);
// For how long the busiest part of its L2 has worked.
double partition_l2_busy(const Partition *partition);

// The partition that holds a line. Stripes of addresses go to them in turn, or by a hash.
static inline uint32_t partition_of(const Machine *machine, uint64_t line) {
    uint64_t stripe = line * LINE_BYTES >> first_lane(machine->memory.interleave_bytes);
    return machine->memory.hashes_addresses ? scatter(stripe, machine->memory.partitions)
                                            : (uint32_t)stripe % machine->memory.partitions;
}
