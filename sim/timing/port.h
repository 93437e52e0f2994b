// An SM's end of the memory system: L1, the link to the crossbar, and the requests that are on their way.
//
// Requests are numbered in the order in which they leave, and kept in a ring. Those before `posted` have been
// given to the crossbar, which has answered them by the time the SM runs again.
#pragma once

#include "sim/timing/cache.h"
#include "sim/timing/memory_request.h"
#include "sim/timing/server.h"

// Zero is idle, with no L1.
typedef struct {
    Cache l1;
    Server requests, replies; // the two directions of its link
    Arena *arena;             // for the ring
    MemoryRequest *ring;
    uint32_t capacity; // a power of two
    uint32_t oldest, posted, next;
    uint8_t side;
} MemoryPort;

static inline MemoryRequest *port_request(const MemoryPort *port, uint32_t number) {
    return &port->ring[number & (port->capacity - 1)];
}

// One warp's access, after coalescing.
typedef struct {
    const Transaction *items;
    uint32_t count;
    uint32_t requests; // that cross the link, where the coalescing rule makes more than `count`
    uint32_t bytes;    // that the lanes move
    uint32_t repeats;  // of an atomic: see sector_repeats
    Traffic traffic;
    bool wants_result;               // of an atomic
    uint32_t passes;                 // through L1's banks
    struct RequestRange *last_store; // of the same warp, which a store may join and then replaces; or NULL
} Transactions;

// Requests that an access waits for: its own, or those that were already fetching its lines.
typedef struct RequestRange {
    uint32_t first, end;
    bool is_own;
} RequestRange;

#define TRAFFIC_COUNTS(X) \
    X(l1_sectors)         \
    X(l1_hits)            \
    X(l2_sectors)         \
    X(l2_hits)            \
    X(dram_bytes)

typedef struct {
#define X(name) uint64_t name;
    TRAFFIC_COUNTS(X)
#undef X
} TrafficCounts;

// How an access fares, as far as that is known.
typedef struct {
    Cycle done;    // the data has arrived, or has been written
    Cycle blocked; // the queues take no more until then
} Service;

typedef struct {
    RequestRange items[WARP_SIZE + 1];
    uint32_t count;
} RequestRanges;

// Empties the queues, and keeps L1.
void port_start(MemoryPort *port, Arena *arena, unsigned side);
// The access is complete only with the replies to `awaited`.
Service port_access(MemoryPort *port, const Machine *machine, const Transactions *transactions, Cycle at,
                    RequestRanges *awaited, TrafficCounts *counts);

static inline bool port_has_replies(const MemoryPort *port, RequestRange range) {
    return range.end - port->oldest <= port->posted - port->oldest;
}
Service port_replies(const MemoryPort *port, const Machine *machine, RequestRange range,
                     TrafficCounts *counts);
// Drops the requests before `needed` whose replies have arrived by `now`.
void port_forget(MemoryPort *port, uint32_t needed, Cycle now);
