// Times the memory hierarchy: given a warp's access and its cycle, when the data arrives. It holds no data.
//
//   L1 -> the SM's crossbar link -> an L2 slice -> a DRAM partition
//
// L1 is write-through, and L2 is write-back. An access takes the latency of the level that has its sectors,
// counted from the SM, plus its waits at each link, slice and bus on the way. Each of those is a Server.
//
// SMs are run one after another, each for a window of cycles, so a shared Server sees requests out of order.
// It therefore queues a request behind all the work that it has been given since the window began, whenever
// that arrived. Throughput is then right, and the order within a window is not.
#pragma once

#include "sim/timing/cache.h"

// A resource that does one piece of work at a time, first come first served.
typedef struct {
    double until; // when its queue runs out
    double busy;  // cycles of work in all
} Server;

// Queues `cycles` of work that arrives at `at`, and returns when it starts. The queue resumes no earlier than
// `not_before`: that is `at` where requests come in order, and the window's start where they do not.
static inline double serve(Server *server, double not_before, double at, double cycles) {
    double start = server->until > not_before ? server->until : not_before;
    server->until = start + cycles;
    server->busy += cycles;
    return start > at ? start : at;
}

enum { OPEN_ROWS = 64, FLOAT_CHAINS = 256 };

// A DRAM channel, with an open-page policy.
typedef struct {
    Server bus;
    uint32_t open_rows[OPEN_ROWS]; // by bank
} Partition;

// Outlasts a launch, so that the L2 cache can stay warm.
typedef struct {
    const Machine *machine;
    Cache l2;
    struct {
        uint64_t *lines;
        uint32_t next;
    } unwritten;    // a ring of the latest lines to become dirty: each one's number plus 1, or 0 for none
    Server *slices; // of L2
    Partition *partitions;
    double window;          // its first cycle
    double share;           // of the SMs that a sample simulates: shared resources are slowed to match
    double cycles_per_byte; // on one partition's bus
    uint64_t per_partition; // 2^63 over the number of partitions, rounded up
    double bus_cycles;      // the work that all buses were given in this window
    double load;            // the share of recent time that they were busy
    Server float_chains[FLOAT_CHAINS]; // by a hash of the line: each float atomic waits for the sum before it
    double dram_bytes, l1_sectors, l1_hits, l2_sectors, l2_hits;
} MemorySystem;

// What belongs to one SM.
typedef struct {
    uint32_t read_copy; // L2 may serve reads of a line from several slices: which of them this SM uses
    Cache l1;
    Server requests, replies; // the two directions of its crossbar link
} MemoryPort;

typedef enum {
    TRAFFIC_LOAD,
    TRAFFIC_UNCACHED_LOAD, // skips L1
    TRAFFIC_TEXTURE,
    TRAFFIC_STORE,
    TRAFFIC_ATOMIC,
    TRAFFIC_FLOAT_ATOMIC
} Traffic;

// One warp's access, after coalescing.
typedef struct {
    const Transaction *items;
    uint32_t count;
    uint32_t requests; // that cross the link, where the coalescing rule makes more than `count`
    uint32_t bytes;    // that the lanes move
    uint32_t repeats;  // lanes of an atomic that have an earlier one's address
    Traffic traffic;
} Transactions;

typedef struct {
    Cycle done;    // the data has arrived, or has been written
    Cycle blocked; // the queues take no more until then
} Service;

// Starts a launch, with every queue idle. `system` is zeroed, or as the last launch left it.
void memory_system_start(MemorySystem *system, const Machine *machine, bool is_cold, double share);
void memory_system_release(MemorySystem *system);
// Windows start in order, and no access in one is earlier than its start.
void memory_system_begin_window(MemorySystem *system, Cycle start);
Service memory_system_access(MemorySystem *system, MemoryPort *port, Transactions transactions, Cycle at);
// When everything that has been sent is done.
Cycle memory_system_drained(const MemorySystem *system);
