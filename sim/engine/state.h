// The state of a resident block and its warps, as a GPU would hold it. Only the engine changes it.
//
// A warp is a SIMT stack (Fung et al., MICRO 2007) whose entries each have lanes, a place and a frame. A
// block is its warps, its shared memory and its barriers. A cluster is blocks that start together and keep
// their memory until all have finished; a launch with no cluster shape has clusters of one.
#pragma once

#include "sim/engine/program.h"

#include <stdalign.h>

enum {
    MAX_WARPS = 32,
    NAMED_BARRIERS = 16, // after them come one for each warpgroup, and the cluster's
    CLUSTER_BARRIER = NAMED_BARRIERS + MAX_WARPS / WARPS_PER_WARPGROUP,
    BARRIER_COUNT_PER_BLOCK
};
typedef uint32_t WarpMask;

typedef struct Block Block;
typedef struct Warp Warp;
typedef struct Launch Launch;

// One call of a routine, by some of a warp's lanes.
typedef struct Frame {
    const Routine *routine;
    struct Frame *caller;   // also links unused frames
    const BasicBlock *call; // in the caller
    LaneMask lanes;         // those that have not yet returned
    uint32_t depth;
    uint32_t local_start, local_end;
    uint32_t recursion_bytes; // the least stack that recursion takes on a GPU, down to this call
    alignas(64) char registers[];
} Frame;

typedef enum { ENTRY_RUNNABLE, ENTRY_SPINNING, ENTRY_AT_BARRIER, ENTRY_AT_COLLECTIVE } EntryState;

// An entry that shares lanes with one above it is waiting for them at `bb`, and its other lanes are parked
// there. The rest are leaves.
typedef struct {
    const BasicBlock *bb;            // to run next, or the one whose ending it waits in
    const BasicBlock *reconvergence; // where the entry ends; NULL for the return from `frame`
    Frame *frame;
    LaneMask lanes;
    LaneMask awaited; // at a collective: the other lanes that it names
    uint32_t since;   // by the warp's clock of waiting: when it began to wait for the entries above it
    uint8_t state, barrier;
    uint8_t convergence_barrier; // that it waits at for the entries above it, from 1; else 0
    bool waits_relaxed;
    bool was_left; // by parked lanes that would wait no longer
} StackEntry;

// One for each basic block and place in the block.
typedef struct {
    uint64_t runs, lanes;
    uint64_t events; // barrier arrivals, or branches that diverged
} BasicBlockCounts;

typedef struct {
    uint64_t place, values; // hashes: of its address and lanes, and of what it read
    uint32_t repeats;
} SeenPoll;

// What progress.c knows of a warp that may be waiting.
typedef struct {
    uint32_t waiting, last_quantum; // a clock that polls advance, and where it stood as this quantum began
    bool is_spinning;               // its latest poll says that it should give way
    uint32_t next_poll;
    SeenPoll polls[4]; // the latest that differed, in a ring
    const Op *last_poll;
    uint64_t changes_at_poll;
    uint64_t clock_reads; // part of its state, since the time never repeats
    uint64_t back_offs_ended;
    // The search for a repeated state, which starts again whenever the worker's `changes` moves on.
    uint64_t changes, state_hash;
    uint32_t looks, looks_per_sample;
    LaneMask have_run; // since the sample
    bool is_stuck;
} Progress;

typedef enum {
    WARP_READY,    // it used up its budget, or has paused
    WARP_SPINNING, // still ready, but only waiting for another warp or block
    WARP_WAITING,
    WARP_DONE,
    WARP_FAULTED,
} WarpStatus;

// A warp that is ready has a runnable leaf on top of its stack.
// Timing visits thousands in turn, so what every basic block needs is together, at the start.
struct Warp {
    alignas(64) StackEntry *stack;
    uint32_t depth, stack_capacity;
    uint32_t index;
    LaneMask live;
    LaneMask used_memory; // lanes that have done so since a whole-block barrier last could follow
    LaneMask skipped;     // lanes that sat out a barrier which their warp arrived at without them
    Block *block;
    BasicBlockCounts *counts;
    const Op *resume;            // where it has paused within a basic block, if it has
    uint64_t awaited_mbarrier;   // its address, from a failed try_wait until the warp is woken; else 0
    StackEntry first_entries[3]; // the stack, until it is deeper
    const uint32_t *thread_ids;  // vector registers for x, y and z
    char *local;                 // each lane's memory in turn
    uint32_t local_stride;
    uint32_t slot;       // on its SM
    uint32_t slow_paths; // that it has taken, and timing has yet to play
    LaneMask launched;
    uint32_t partial_barriers; // a bit for each barrier that only some lanes have reached
    bool is_followed;          // by an observer, instruction by instruction
    Progress progress;
    LaneMask arrived[BARRIER_COUNT_PER_BLOCK];
    const BasicBlock *skipped_barrier;
    const Location *skipped_location;
    uint32_t async_operations;                       // that it has issued
    uint32_t async_groups[WARP_SIZE];                // that each lane has committed; only differences matter
    uint32_t bulk_groups[WARP_SIZE], product_groups; // the same
};

typedef struct {
    uint32_t expected_warps; // 0: the whole block
    uint32_t arrivals;
    WarpMask arrived;
    bool reduces;
    const BasicBlock *site, *other_site; // of the first arrival, and of one that came by another instruction
    WarpMask at_site, at_other_site;
} Barrier;

// A cp.async, issued by some of a warp's lanes.
typedef struct {
    const Op *op;
    uint32_t warp, serial; // which of that warp's it is
    LaneMask lanes;        // for which it has yet to complete
    // By lane: generic addresses, how much it reads, and the group whose wait completes it.
    uint64_t reads[WARP_SIZE], writes[WARP_SIZE];
    uint8_t read_bytes[WARP_SIZE];
    uint32_t groups[WARP_SIZE];
} AsyncOperation;

// Bytes that a bulk operation moves, between generic addresses as its issuer sees them. With no source, they
// are filled in; with no target, they are only read.
typedef struct {
    uint64_t source, target;
    uint32_t bytes;
} ByteRun;

typedef ARRAY(ByteRun) ByteRuns;

// What happens to each element on its way.
typedef struct {
    uint8_t element_bytes;
    bool reduces; // the target becomes `combine` of itself and the source
    Opcode combine;
    uint16_t modifiers;
    uint64_t fill;
    uint64_t (*convert)(uint64_t element); // may be NULL
} ElementRule;

// An operation of the async proxy: a bulk copy, or the reads of a warpgroup's matrix product. It is in the
// queue of the block that completes it.
typedef struct {
    const Op *op;
    const Warp *warp; // that issued it
    unsigned lane;
    uint64_t serial; // among its worker's
    ByteRuns runs;
    ElementRule rule;
    uint64_t barrier; // the generic address of the mbarrier that counts its bytes; 0 if it is in a group
    AsyncGroup kind;  // of that group
    uint32_t group;
    bool is_repeat; // of a multicast, for another block than the first
} BulkOperation;

// The transaction count of an mbarrier's current phase, as its two halves.
typedef struct {
    uint32_t offset; // of the mbarrier
    int64_t expected, came;
    const Location *expecter; // the latest expect_tx; NULL if there has been none
} ByteCount;

typedef struct {
    Block *blocks[MAX_CLUSTER_BLOCKS]; // by rank
    uint32_t count;
    uint32_t awaited; // live threads that have yet to arrive at its barrier
    uint64_t number;
} Cluster;

#define FOR_EACH_BLOCK(block, cluster) \
    for (Block *const *block = (cluster)->blocks; block < (cluster)->blocks + (cluster)->count; block++)

// The extern arrays, numbered from 1, through which a byte of dynamic shared memory was written: see
// aliases.c.
typedef struct {
    uint8_t latest, overwritten;
} AliasWrites;

struct Block {
    const Launch *launch;
    Worker *worker; // that started it, and alone may run it
    uint64_t index;
    uint32_t id[3], sm;
    uint32_t first_slot; // of its warps on that SM
    Cluster *cluster;    // which its block of rank 0 holds
    uint32_t rank;
    uint32_t place; // among its worker's resident blocks, for observers to keep their own state by
    WarpMask live, ready, at_mbarrier;
    WarpMask departed, used_memory; // with lanes that have exited since the last whole-block barrier
    uint32_t open_barriers;
    bool has_barrier_error; // later ones only follow from it
    bool
        has_initial_stacks; // its warps have only run in lockstep, so the next block can use them as they are
    bool has_stray_pointer; // it has stored a shared address that points outside its array
    const Location *last_warning; // so that a block counts once in a finding
    uint64_t clock;
    uint32_t turns; // that it has had in a seeded order
    char *shared;
    AliasWrites *alias_writes;   // NULL unless the program has aliases
    ARRAY(AsyncOperation) async; // in the order of issue
    ARRAY(BulkOperation) bulk;   // likewise
    ARRAY(ByteCount) byte_counts;
    Text output;
    Block *next_unused;
    Barrier barriers[BARRIER_COUNT_PER_BLOCK];
    Cluster own_cluster;
    Warp warps[];
};

static inline StackEntry *top_entry(const Warp *warp) { return &warp->stack[warp->depth - 1]; }
static inline WarpMask warp_bit(const Warp *warp) { return 1U << warp->index; }
static inline bool warp_is_ready(const Warp *warp) { return warp->block->ready & warp_bit(warp); }

static inline bool cluster_is_live(const Cluster *cluster) {
    FOR_EACH_BLOCK(block, cluster)
    if ((*block)->live) return true;
    return false;
}

static inline bool cluster_is_ready(const Cluster *cluster) {
    FOR_EACH_BLOCK(block, cluster)
    if ((*block)->ready) return true;
    return false;
}

// Where an operand's vector register is: see program.h. The sign bit, spread over the word, selects the pool
// by arithmetic, since a branch here would be mispredicted in every handler.
static inline const char *find_vreg(const char *pool_end, const char *registers, intptr_t operand) {
    uintptr_t to_pool = (uintptr_t)pool_end - (uintptr_t)registers;
    uintptr_t vreg =
        (uintptr_t)registers + (uintptr_t)operand + (to_pool & (uintptr_t)((int64_t)operand >> 63));
    return (const char *)vreg; // NOLINT(performance-no-int-to-ptr)
}

static inline uint64_t vreg_lane(const char *vreg, Width width, unsigned lane) {
    if (width == WIDTH_PREDICATE) return *(const LaneMask *)vreg >> lane & 1;
    return width == WIDTH_32 ? ((const uint32_t *)vreg)[lane] : ((const uint64_t *)vreg)[lane];
}

static inline void set_vreg_lane(char *vreg, Width width, unsigned lane, uint64_t value) {
    if (width == WIDTH_PREDICATE)
        *(LaneMask *)vreg = (*(LaneMask *)vreg & ~lane_bit(lane)) | (LaneMask)(value & 1) << lane;
    else if (width == WIDTH_32)
        ((uint32_t *)vreg)[lane] = (uint32_t)value;
    else
        ((uint64_t *)vreg)[lane] = value;
}
