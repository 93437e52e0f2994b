// From an SM's L1 to DRAM: when the data of an access arrives.
//
// SMs are run one after another, each for a window of cycles, so what they share sees its requests out of
// order. It therefore counts the work that it has been given since the window began, not each one's time.
#pragma once

#include "sim/timing/cache.h"

typedef struct {
    double until, busy;
} Server;

// When work that arrives at `at` can start.
static inline double serve(Server *server, double not_before, double at, double cycles) {
    double start = server->until > not_before ? server->until : not_before;
    server->until = start + cycles;
    server->busy += cycles;
    return start > at ? start : at;
}

enum { OPEN_ROWS = 64, FLOAT_CHAINS = 256 };

typedef struct {
    Server bus;
    uint32_t open_rows[OPEN_ROWS];
} Partition;

// Outlasts a launch, so that the L2 cache can stay warm.
typedef struct {
    const Machine *machine;
    Cache l2;
    struct {
        uint64_t *lines;
        uint32_t next;
    } unwritten; // the latest lines to become dirty, from 1, in a ring
    Server *slices;
    Partition *partitions;
    double window, share; // the window's start; the part of the chip that is simulated
    double cycles_per_byte;
    uint64_t per_partition;            // 2^63 over their number, rounded up
    double bus_cycles, load;           // the buses' work in this window, and their recent share of time busy
    Server float_chains[FLOAT_CHAINS]; // by a hash of the line: each float atomic waits for the sum before it
    double dram_bytes, l1_sectors, l1_hits, l2_sectors, l2_hits;
} MemorySystem;

// An SM's side of it.
typedef struct {
    uint32_t read_copy; // of a line in L2: the one that is nearest
    Cache l1;
    Server requests, replies;
} MemoryPort;

typedef enum {
    TRAFFIC_LOAD,
    TRAFFIC_UNCACHED_LOAD,
    TRAFFIC_TEXTURE,
    TRAFFIC_STORE,

    TRAFFIC_ATOMIC,
    TRAFFIC_FLOAT_ATOMIC
} Traffic;

typedef struct {
    const Transaction *items;
    uint32_t count;
    uint32_t requests; // that cross to memory, if more than `count`
    uint32_t bytes;    // that the lanes move
    uint32_t repeats;  // lanes of an atomic that have an earlier one's address
    Traffic traffic;
} Transactions;

typedef struct {
    Cycle done;    // the data has arrived, or has been written
    Cycle blocked; // the queues take no more until then
} Service;

void memory_system_start(MemorySystem *system, const Machine *machine, bool is_cold, double share);
void memory_system_release(MemorySystem *system);
void memory_system_begin_window(MemorySystem *system, Cycle start);
Service memory_system_access(MemorySystem *system, MemoryPort *port, Transactions transactions, Cycle at);
// When everything that has been sent is done.
Cycle memory_system_drained(const MemorySystem *system);
