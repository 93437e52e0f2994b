// What the checks of one launch share.
//
// Each block has a clock, which moves to a new epoch whenever any of its threads synchronises, and every
// access is stamped with it. Blocks take their epochs in ranges from one counter, so an epoch also tells
// which block it is from.
#pragma once

#include "sim/check/marks.h"
#include "sim/check/vector_clock.h"
#include "sim/engine/element.h"
#include "support/names.h"

enum { EPOCHS_PER_RANGE = 16, SHADOW_PAGE = 512, SITE_BITS = 20 };

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC, ACCESS_IN_FLIGHT } AccessKind;

// One thread's access to one granule. An epoch of 0 is none. With no spare bits, a store need not read.
typedef struct {
    Epoch epoch;
    uint32_t thread : 10, kind : 2, site : SITE_BITS;
} AccessRecord;

// A granule is a word until a narrower access comes. Each has its latest write, and two reads or atomics.
typedef struct {
    AccessRecord *planes[3]; // each NULL until it has a record
    unsigned split;          // a granule has 4 >> split bytes
} ShadowPage;

// An allocation, or a block's shared memory.
typedef struct {
    uint64_t start, bytes;
    ShadowPage *pages;
    uint8_t *defined; // NULL where every byte counts as written
    const char *host;
    Provenance *provenances; // by word, once a mark has been stored in shared memory
} ShadowRegion;

// How far a fence or a flag orders accesses.
typedef enum { REACH_BLOCK, REACH_DEVICE, REACH_COUNT } Reach;

// What threads that meet bring to each other.
typedef struct {
    VectorClock *known, *fenced[REACH_COUNT];
} Pooled;

// What each lane last took with a compare-and-swap.
typedef struct {
    uint64_t addresses[WARP_SIZE], free_values[WARP_SIZE];
    VectorClock *offered[REACH_COUNT][WARP_SIZE]; // known only after a fence
    LaneMask unfenced[REACH_COUNT];
    LaneMask used_unfenced[REACH_COUNT]; // used memory before that fence
} Locks;

typedef struct {
    VectorClock *known[WARP_SIZE];
    Locks locks;
    VectorClock *fenced[REACH_COUNT][WARP_SIZE]; // what a strong write passes on
    Epoch synced;                                // all lanes know of the warp's accesses before this
    LaneMask bypassing;                          // used memory while others waited for them in a collective
    uint8_t *local_defined;                      // each lane's map in turn
    uint32_t local_bytes;
    WarpMarks marks;
} CheckedWarp;

typedef struct {
    uint64_t index;
    Epoch now, first, barrier; // all its threads know of its accesses before `barrier`
    bool has_clocks;
    Pooled arrivals[BARRIER_COUNT_PER_BLOCK]; // of bar.arrive
    ShadowRegion shared;
    CheckedWarp warps[];
} CheckedBlock;

// Findings that have one cause, as they are gathered.
typedef struct {
    Finding finding;
    uint64_t last_block;
    const void *array; // that it is in; NULL for local memory
    const Location *places[2];
} Cause;

struct Checker {
    const CheckPlan *plan;
    Arena arena;
    const Launch *launch;
    const Warp *running; // that the latest event was about
    const Frame *frame;  // of its latest instruction
    CheckedBlock *block; // what is known of that warp and its block
    CheckedWarp *warp;
    ARRAY(CheckedBlock *) blocks; // by place
    ARRAY(uint64_t) epoch_owners; // by range
    bool is_out_of_epochs;
    NameMap regions, flags, unused_loads;
    ARRAY(struct Flag *) all_flags;
    ShadowRegion **site_regions; // that each last used
    uint64_t frees;              // the memory's, when those were last known to be live
    const Location **site_places;
    NameMap known_causes;
    ARRAY(Cause *) causes;
};

// One warp's access, without the lanes that are about to fault.
typedef struct {
    const Op *op;
    const InstructionEvent *event; // NULL for an asynchronous copy
    AccessKind kind;
    LaneMask lanes;
    unsigned bytes;
    const uint64_t *addresses;
    ShadowRegion *region;
} CheckedAccess;

typedef enum { RACE_NONE, RACE_DATA, RACE_SAME_VALUE, RACE_SCOPE, RACE_IN_WARP, RACE_IN_FLIGHT } Race;

// Two accesses that race: all that a finding needs, so that it can be made later.
typedef struct {
    Race race;
    AccessRecord records[2]; // the later one first
    uint64_t address;
    unsigned element_bytes;
} Conflict;

static inline uint64_t block_of_epoch(const Checker *checker, Epoch epoch) {
    return checker->epoch_owners.items[epoch / EPOCHS_PER_RANGE];
}

static inline bool is_own_block(const Checker *checker, Epoch epoch) {
    return epoch >= checker->block->first && block_of_epoch(checker, epoch) == checker->block->index;
}

static inline uint64_t clock_key(uint64_t block, unsigned warp) {
    return block << 6 | warp;
} // MAX_WARPS: all

// Whether a recorded access happens before what a thread of the running warp does now.
static inline bool is_ordered(const Checker *checker, AccessRecord record, unsigned thread, bool is_own) {
    unsigned warp = record.thread / WARP_SIZE;
    if (is_own && (record.epoch < checker->block->barrier || record.thread == thread ||
                   (warp == thread / WARP_SIZE && record.epoch < checker->warp->synced)))
        return true;
    const VectorClock *known = checker->warp->known[thread % WARP_SIZE];
    if (!known) return false;
    uint64_t block = block_of_epoch(checker, record.epoch);
    return record.epoch < clock_epoch(known, clock_key(block, MAX_WARPS), 0) ||
           record.epoch < clock_epoch(known, clock_key(block, warp), record.thread % WARP_SIZE);
}

// ordering.c
void start_clock(Checker *checker, CheckedBlock *block);
void order_warp(Checker *checker, LaneMask lanes);
void share_acquired(Checker *checker, LaneMask lanes);
void order_arrival(Checker *checker, unsigned number, LaneMask lanes);
void order_barrier(Checker *checker, const Block *block, unsigned number, const LaneMask released[MAX_WARPS]);
void order_fence(Checker *checker, LaneMask lanes, Scope scope);
// The two halves of a volatile or atomic access: before its own race check, and after.
void acquire_flags(Checker *checker, const CheckedAccess *access);
void release_flags(Checker *checker, const CheckedAccess *access);
// Whether a recorded atomic was on a flag whose fences the lane has since learnt of, as the last block has
// when it resets a counter.
bool has_seen_atomic(Checker *checker, const CheckedAccess *access, unsigned lane, AccessRecord atomic);
void forget_clocks(Checker *checker, CheckedBlock *block);
void forget_flags(Checker *checker);

// races.c
void check_races(Checker *checker, const CheckedAccess *access);
// race_findings.c. The two accesses are unordered, and one writes.
void judge_conflict(Checker *checker, const CheckedAccess *access, unsigned lane, AccessRecord earlier);
void report_race(Checker *checker, const Conflict *conflict);

// speculation.c
void note_speculative_load(Checker *checker, const CheckedAccess *access);
// What a lane operation's result takes over. The rest of its sources count as used.
Speculated pass_speculated(Checker *checker, const InstructionEvent *event, LaneMask enabled);
void hold_speculated(Checker *checker, const Operand *result, Speculated speculated);
void use_speculated(Checker *checker, MarkedRegister *marked, LaneMask lanes); // `marked` may be NULL
// False if the race is certain, and so must be reported now.
bool hold_race(Checker *checker, const Conflict *conflict);
void end_speculations(Checker *checker, CheckedBlock *block, uint32_t warp);

// uninitialized.c
void check_definedness(Checker *checker, const CheckedAccess *access);
void check_local_definedness(Checker *checker, const CheckedAccess *access);
void check_printed(Checker *checker, const PrintEvent *event);
void undefine_frame(Checker *checker, const Frame *frame);

// masks.c
void check_mask(Checker *checker, const InstructionEvent *event);
void note_bypassing(Checker *checker, LaneMask lanes);

// causes.c. Counts one more instance, and returns the finding if it is new and needs its words. A cause is
// its places, of which `other` may be NULL, unless it `is_one_for_array`.
Finding *count_cause(Checker *checker, FindingKind kind, Severity severity, const void *array,
                     const Location *place, const Location *other, bool is_one_for_array);
// The array that an address of the running warp is in.
const void *array_at(const Checker *checker, uint64_t address);
void gather_causes(Checker *checker, Findings *findings);
