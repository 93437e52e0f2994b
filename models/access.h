// What one warp's memory access costs on a machine: coalescing in global memory, and bank conflicts in
// shared.
//
// Global memory is divided into lines of 128 bytes, each of four sectors. It follows one of two rules:
// - sectors: a transaction for each line that the warp touches, which moves only the sectors touched;
// - half-warp-in-order (compute capability 1.0): a half-warp coalesces only if its lane k takes word k of an
//   aligned segment, and otherwise makes 16 transactions.
//
// Shared memory's banks hold successive 4-byte words, and each serves one word in a pass. Lanes that want the
// same word share it: for any number of words (any-word), or for only one in each pass (one-word).
//
// Costs depend on the addresses alone, never on earlier accesses, so a caller may remember them.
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

enum { LINE_BYTES = 128, SECTORS_PER_LINE = LINE_BYTES / SECTOR_BYTES };

// A line's number, shifted left above a mask of the sectors that are wanted from it.
typedef uint64_t Transaction;
static inline Transaction transaction_of(uint64_t address) {
    return address / LINE_BYTES << SECTORS_PER_LINE | 1U << address / SECTOR_BYTES % SECTORS_PER_LINE;
}

// The lines that an access touches, each once. Returns how many.
unsigned line_transactions(const uint64_t addresses[WARP_SIZE], LaneMask lanes, Transaction out[WARP_SIZE]);
// What reaches memory under the half-warp rule. Lanes that read the same word are served by one read.
unsigned half_warp_transactions(const uint64_t addresses[WARP_SIZE], LaneMask lanes, unsigned bytes,
                                Transaction out[WARP_SIZE]);
// The most lanes whose addresses, masked, are equal.
unsigned most_alike(const uint64_t addresses[WARP_SIZE], LaneMask lanes, uint64_t mask);
unsigned distinct_addresses(const uint64_t addresses[WARP_SIZE], LaneMask lanes);
// An atomic is done a sector at a time, with one lane for each address. This counts the rounds beyond each
// sector's first.
unsigned sector_repeats(const uint64_t addresses[WARP_SIZE], LaneMask lanes);
// L1 has banks as shared memory does, but never serves more lanes at once than would fill a line.
unsigned l1_passes(WarpAccess access);
