// What an SM asks of the memory system: some sectors of one line. It carries no data.
//
//   port.h: L1 and the SM's link  ->  crossbar.h  ->  partition.h: L2's slices and a DRAM channel
//
// L1 is write-through, and L2 is write-back. A request takes the latency of the level that has its sectors,
// counted from the SM, plus its longest wait in a queue on the way: the queues drain side by side.
#pragma once

#include "models/access.h"
#include "sim/device/cycle.h"
#include "support/alloc.h"

typedef enum {
    TRAFFIC_LOAD,
    TRAFFIC_UNCACHED_LOAD, // skips L1
    TRAFFIC_TEXTURE,
    TRAFFIC_STORE,
    TRAFFIC_ATOMIC,
    TRAFFIC_FLOAT_ATOMIC
} Traffic;

static inline bool is_atomic(Traffic traffic) { return traffic >= TRAFFIC_ATOMIC; }
static inline bool is_write(Traffic traffic) { return traffic >= TRAFFIC_STORE; }

typedef struct {
    Transaction transaction;
    Cycle sent;      // when it leaves the SM
    uint32_t waited; // its longest wait so far
    uint8_t traffic;
    uint8_t bytes;     // that its lanes write
    uint8_t repeats;   // of an atomic: see sector_repeats
    uint8_t side;      // of the SM: which of L2's copies of a line it reads
    bool wants_result; // of an atomic
    // The reply.
    uint8_t l2_sectors : 4, l2_hits : 4;
    uint16_t dram_bytes;
    uint32_t trip; // cycles from `sent` until the SM has it
} MemoryRequest;

// It waits in a queue until then.
static inline void note_wait(MemoryRequest *request, double until) {
    request->waited = MAX(request->waited, (uint32_t)(until - (double)request->sent));
}

// Sets of sectors are masks of four bits.
enum { ALL_SECTORS = (1 << SECTORS_PER_LINE) - 1 };

static inline uint64_t line_of(Transaction transaction) { return transaction >> SECTORS_PER_LINE; }
static inline unsigned sectors_of(Transaction transaction) { return transaction & ALL_SECTORS; }

// The constant is a table: its nibble n is the number of bits set in n. Baseline x86-64 has no popcount.
static inline unsigned sector_count(unsigned sectors) {
    return (unsigned)(UINT64_C(0x4332322132212110) >> 4 * sectors & 15);
}
