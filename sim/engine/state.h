// The state of a running launch: what handlers, schedulers and observers all look at.
#pragma once

#include "models/access.h"
#include "sim/engine/finding.h"
#include "sim/engine/program.h"

#include <fenv.h>
#include <stdalign.h>
#include <stdatomic.h>

enum { MAX_WARPS = 32, BARRIER_COUNT_PER_BLOCK = 16 };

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
    alignas(64) char registers[];
} Frame;

typedef enum { ENTRY_RUNNABLE, ENTRY_SPINNING, ENTRY_AT_BARRIER, ENTRY_AT_COLLECTIVE } EntryState;

// An entry of the SIMT stack. One that shares lanes with an entry above it is waiting for them at
// `bb`, and its other lanes are parked there. The rest are leaves.
typedef struct {
    const BasicBlock *bb;            // to run next, or the one whose ending it waits in
    const BasicBlock *reconvergence; // where the entry ends; NULL for the return from `frame`
    Frame *frame;
    LaneMask lanes;
    LaneMask awaited; // at a collective: the other lanes that it names
    uint8_t state, barrier;
    bool waits_relaxed;
} StackEntry;

// One for each basic block and place in the block.
typedef struct {
    uint64_t runs, lanes;
    uint64_t events; // barrier arrivals, or branches that diverged
} BasicBlockCounts;

// Recognises a warp that is getting nowhere: see progress.c.
typedef struct {
    struct {
        uint64_t signature;
        uint32_t repeats;
    } polls[4];
    uint64_t epoch, state_hash;
    uint32_t looks, looks_per_sample;
    bool is_spinning, is_stuck;
} Progress;

// A warp that is ready has a runnable leaf on top of its stack.
struct Warp {
    StackEntry *stack;
    uint32_t depth, stack_capacity;
    uint32_t index;
    LaneMask launched, live;
    LaneMask used_memory; // lanes that have used memory since a whole-block barrier last could follow
    LaneMask skipped;     // lanes that sat out a barrier which their warp arrived at without them
    const BasicBlock *skipped_barrier;
    const Location *skipped_location;
    Block *block;
    BasicBlockCounts *counts;
    const uint32_t *thread_ids; // vector registers for x, y and z
    const Op *resume;           // within a basic block, when stepping
    uint32_t partial_barriers;  // a bit for each barrier that only some lanes have reached
    LaneMask arrived[BARRIER_COUNT_PER_BLOCK];
    char *local; // each lane's memory in turn
    uint32_t local_stride;
    uint32_t slot; // on its SM
    Progress progress;
};

typedef struct {
    uint32_t expected_warps; // 0: the whole block
    uint32_t arrivals;
    WarpMask arrived;
    bool reduces;
    const BasicBlock *site, *other_site; // of the first arrival, and of one that came by another instruction
    WarpMask at_site, at_other_site;
} Barrier;

struct Block {
    uint64_t index;
    uint32_t id[3], sm;
    uint32_t place; // among its worker's resident blocks, for observers to keep their own state by
    WarpMask live, ready;
    WarpMask departed, used_memory; // with lanes that have exited since the last whole-block barrier
    uint32_t open_barriers;
    bool has_barrier_error;       // later ones only follow from it
    const Location *last_warning; // so that a block counts once in a finding
    uint64_t clock;
    char *shared;
    Text output;
    Block *next_unused;
    Barrier barriers[BARRIER_COUNT_PER_BLOCK];
    Warp warps[];
};

// A memory instruction's counts, and the allocation that it last used.
typedef struct {
    uint64_t start, bytes;
    char *host;
    uint64_t global_requests, transactions, sectors, shared_requests, passes, conflicts;
    // For advice: the commonest step from lane to lane in the first irregular access, or 0 if none is common.
    int32_t stride;
    uint64_t stride_block;     // where that was, from 1
    uint64_t footprint_misses; // accesses by a whole warp that were unlike its footprint
} Site;

typedef union {
    GlobalCost global;
    SharedCost shared;
} AccessCost;

// The irregular addresses that a site last had, as distances from the first lane's.
typedef struct {
    alignas(64) uint32_t distances[WARP_SIZE];
    uint64_t key;
    AccessCost cost;
} SitePattern;

typedef struct {
    uint64_t block;
    char *text;
    size_t length;
} BlockOutput;

enum { REGULAR_COSTS = 512 };

// What one host thread needs to run blocks.
struct Worker {
    const char *pool_end;
    Site *sites;
    struct Footprint **footprints; // by site; NULL until it has one
    const SharedArray *shared_arrays;
    uint32_t shared_array_count;
    bool narrow_shared_is_free; // no access to 128 bytes in a vector register has a bank conflict
    bool must_return;           // at the next pause: it has faulted, or is stepping
    bool has_faulted;
    // The running warp's.
    Warp *warp;
    Frame *frame;
    char *shared;
    uint64_t epoch; // changes whenever anything happens that a spinning warp could be waiting for
    Launch *launch;
    BasicBlockCounts *counts; // by place in the block, then by basic block
    SitePattern **patterns;
    Frame **unused_frames; // by routine
    uint64_t stack_bytes;  // of frames and local memory, which are kept for reuse
    Block *unused_blocks;
    uint32_t block_places;
    Findings findings;
    Finding fault;
    ARRAY(BlockOutput) outputs;
    struct {
        uint64_t key;
        AccessCost cost;
    } regular_costs[REGULAR_COSTS]; // of uniform and contiguous accesses
    alignas(64) uint32_t scratch[WARP_SIZE];
    char staging[WIDE_VREG_BYTES]; // a result that only some lanes take
    uint64_t texels[WARP_SIZE];    // where the latest texture instruction read, for `texel_lanes`
    LaneMask texel_lanes;
};

// Any member may be NULL. A launch that has an observer runs on one host thread.
typedef struct {
    void *self;
    // Before each instruction that the program's options picked, for this observer or another.
    void (*instruction)(void *self, Worker *worker, const Op *op, const char *registers, LaneMask lanes);
    void (*texels)(void *self, Worker *worker, const Op *op); // after a texture read
    void (*block_started)(void *self, Worker *worker, Block *block);
    void (*block_ended)(void *self, Worker *worker, Block *block);
    // Lanes, by warp, go on from a barrier. Those that only arrived were told as an instruction.
    void (*barrier)(void *self, Worker *worker, Block *block, unsigned number,
                    const LaneMask released[MAX_WARPS]);
    void (*called)(void *self, Worker *worker, const Frame *frame); // by the running warp
    // If the program's options ask for it: the running warp has come to a basic block's ending.
    void (*bb)(void *self, Worker *worker, const BasicBlock *bb, const char *registers, LaneMask lanes);
} Observer;

enum { MAX_OBSERVERS = 8 };
#define NOTIFY(launch, event, ...)                                              \
    for (const Observer *observer = (launch)->observers;                        \
         observer < (launch)->observers + (launch)->observer_count; observer++) \
        if (observer->event) observer->event(observer->self, __VA_ARGS__)

struct Launch {
    const Program *program;
    const Machine *machine;
    Memory *memory;
    uint32_t grid[3], block[3];
    uint32_t dynamic_shared_bytes;
    uint32_t blocks_per_sm;
    bool relaxed_barriers;
    uint64_t sampled_blocks; // if not 0, an untimed run takes only so many, from all over the grid
    uint64_t seed;           // shuffles blocks and warps; 0 keeps them in order
    uint64_t serial;         // %gridid
    uint64_t workspace;      // of a cooperative grid
    uint64_t start_clock;
    bool is_timed; // so the clock is set from outside
    Observer observers[MAX_OBSERVERS];
    uint32_t observer_count;
    // Derived by launch_begin.
    uint64_t block_count;
    uint32_t thread_count, warp_count;
    uint32_t shared_bytes;
    SharedArray *shared_arrays;
    fenv_t host_environment;
    uint32_t *thread_ids;
};

static inline void launch_observe(Launch *launch, Observer observer) {
    launch->observers[launch->observer_count++] = observer;
}

static inline StackEntry *top_entry(const Warp *warp) { return &warp->stack[warp->depth - 1]; }
static inline WarpMask warp_bit(const Warp *warp) { return 1U << warp->index; }

// Arithmetic, not a choice: a branch here would be mispredicted in every handler.
static inline const char *operand_vreg(const Worker *worker, const char *registers, intptr_t operand) {
    uintptr_t to_pool = (uintptr_t)worker->pool_end - (uintptr_t)registers;
    uintptr_t vreg = (uintptr_t)registers + (uintptr_t)operand + (to_pool & (uintptr_t)(operand >> 63));
    return (const char *)vreg; // NOLINT(performance-no-int-to-ptr)
}

static inline LaneMask operand_word(const Worker *worker, const char *registers, int32_t operand) {
    return *(const LaneMask *)operand_vreg(worker, registers, operand);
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

// One lane of an op's source or result: for handlers that need no speed.
static inline uint64_t source_lane(const Worker *worker, const Op *op, const char *registers, unsigned source,
                                   unsigned lane) {
    return vreg_lane(operand_vreg(worker, registers, op_sources(op)[source]),
                     op->instruction->sources[source].width, lane);
}

static inline void set_result_lane(const Op *op, char *registers, unsigned result, unsigned lane,
                                   uint64_t value) {
    set_vreg_lane(registers + op->operands[result], op->instruction->results[result].width, lane, value);
}

static inline const Op *run_next(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    return op[1].run(op + 1, registers, lanes, worker);
}

static inline bool has_independent_threads(const Worker *worker) {
    return worker->launch->machine->sm.independent_thread_scheduling;
}
