// The state of the chip, and of the launches on it.
//
// Timing is execution-driven. The engine runs a warp through one region, which leaves a request for each
// memory instruction; the SM then plays the region's operations. So the engine is ahead of time, and a
// barrier that it has released holds its warps until each has played its way there.
//
// The SMs are divided into shards, which host threads may run side by side: see windows.c. Whatever a shard
// writes as it runs belongs to it, or to one of its SMs.
#pragma once

#include "models/control_code.h"
#include "sim/timing/chip.h"
#include "sim/timing/crossbar.h"
#include "sim/timing/sample.h"
#include "support/names.h"
#include "support/thread_pool.h"

#include <stdatomic.h>

// A cycle, shifted up to hold the reason for waiting until then. So one MAX picks both the time and its
// reason.
typedef int64_t ReadyTime;
enum { REASON_BITS = 4 };
static inline ReadyTime ready_time(Cycle time, StallReason reason) { return time << REASON_BITS | reason; }
// Marks a time that also waits for a reply which the memory system has yet to give: see replies.c.
#define UNANSWERED (INT64_C(1) << 62)
static inline Cycle time_of(ReadyTime ready) { return (ready & ~UNANSWERED) >> REASON_BITS; }
static inline void raise_time(ReadyTime *ready, ReadyTime to) {
    *ready = ((*ready | to) & UNANSWERED) | MAX(*ready & ~UNANSWERED, to & ~UNANSWERED);
}
static inline StallReason reason_of(ReadyTime ready) { return ready & ((1 << REASON_BITS) - 1); }

// What one memory instruction of a region asked for. All zero if no lane took part.
typedef struct {
    uint32_t first;             // of its transactions, in the warp's list
    uint16_t count;             // of them
    uint16_t requests;          // under the machine's coalescing rule
    uint16_t passes, conflicts; // through the banks of shared memory or L1
    // Of an atomic: the most lanes in one shared bank; or in global memory, its sector_repeats.
    uint16_t repeats;
    uint16_t remote_sectors; // in other SMs' shared memory
    uint16_t bytes;          // that its lanes move together
    bool is_async;
} Request;

// The engine has woken `members`. They go on once they, and the warp that woke them, have played up to there.
typedef struct {
    WarpMask members, pending;
    Cycle latest; // of the arrivals so far
} BarrierRelease;

enum { REMEMBERED_COPIES = 32, MOST_ASYNC_WAITS = 8 };

// A warp's asynchronous operations, which are played in the order in which the engine issued them.
typedef struct {
    uint32_t played, awaited;
    ReadyTime done[REMEMBERED_COPIES]; // by serial number, in a ring
    // The region's waits that the engine has run and the SM has not: each needs the first `count` done.
    struct {
        uint32_t statement, count;
    } waits[MOST_ASYNC_WAITS];
    uint32_t first_wait, end_wait;
    bool has_issued; // since the latest of those
} AsyncTimes;

typedef struct TimedLaunch TimedLaunch;
typedef struct TimedBlock TimedBlock;
typedef struct Scheduler Scheduler;
typedef struct SmShare SmShare;

// One line of an SM's direct-mapped instruction cache.
typedef struct {
    uint32_t line; // from 1
    Cycle ready;
} CodeLine;

typedef struct {
    alignas(64) const MachineOp *op;
    const MachineOp *end; // that are left to play
    ReadyTime *scoreboard;
    Stalls *stalls, *by_op; // its place's in the block, and all by MachineOp.index
    SmShare *share;
    ReadyTime ready;
    ReadyTime resumes; // the engine has let a wait pass, but what it waited for happens only then
    Cycle since;       // its cycles are accounted for up to here
    TimedLaunch *launch;
    Scheduler *scheduler; // NULL once it has retired
    uint32_t place;       // among its scheduler's warps
    uint32_t code_line;
    Request *requests;
    ARRAY(Transaction) transactions; // in its worker's arena
    const CodeRegion *region;
    const Routine *routine;
    uint32_t turns_left, first_request; // of a loop's body, which the engine has run already
    const MachineOp *last_op;
    Cycle started, slept, arrives; // the last is at its latest barrier
    ReadyTime accesses_done;
    RequestRange last_store;
    uint32_t basic_blocks;
    uint32_t unrun_request; // the engine has stopped before that access; else NO_REQUEST
    bool has_diverged, is_parked, awaits_reply;
    bool has_jumped;       // from its region, to other than the next
    LaneMask region_lanes; // kept only for what_if_regions.c
    Warp *warp;
    TimedBlock *block;
    AsyncTimes *async; // NULL until it has had any
} TimedWarp;

// What a launch has on one of its grid's workers.
typedef struct {
    alignas(64) Arena arena;
    Stalls *by_op; // NULL until it has had a block
    Stalls by_warp[MAX_WARPS];
    TimedWarp *running;
    uint32_t first_site;           // that the running warp's requests start from
    ARRAY(ReadyTime *) bulk_times; // when each operation is done, by its serial number
    NameMap phases;                // by their barriers' identities
} WorkerShare;

// What a launch has on one SM. Its totals are added up in the SMs' order, so that they always round alike.
struct SmShare {
    alignas(64) uint64_t instructions;
    double unit_busy[UNIT_COUNT];
    TimedBlock *blocks; // by place; NULL until it has had one
    CodeLine *code;
    unsigned worker;
    uint32_t resident;
    uint32_t unanswered; // entries of the SM's `awaited`
    Cycle busy_since, last_access;
    double warp_cycles;
    TrafficCounts traffic;
};

struct TimedBlock {
    Block *block; // NULL while the place is free
    TimedLaunch *launch;
    struct Sm *sm;
    uint32_t unfinished;
    uint32_t open_releases; // a bit for each that is in use
    TimedWarp *warps;
    Cycle free_at; // when it starts, until it has ended
    BarrierRelease releases[MAX_WARPS];
};

enum { MOST_WARPS_PER_SCHEDULER = 256, WIDEST_VECTOR_LANES = 16, WANTS_NOTHING = 1 << 30 };

struct Scheduler {
    Cycle next; // when `chosen` can issue
    Cycle free; // of its issue slot
    Cycle unit_free[UNIT_COUNT];
    Cycle bank_free[REGISTER_BANKS];
    Server tensor_core; // as wgmma uses it, with no warp held up
    uint32_t chosen, last, count;
    uint32_t short_unit_free[WIDEST_VECTOR_LANES]; // the low halves of times, for comparing many at once
    // By place, oldest first, and padded to whole vectors: each warp's next operation.
    Cycle *ready;
    uint32_t *short_ready;
    uint32_t *ranks; // in the order that breaks ties; the oldest are first, unless a block's warps take turns
    uint8_t *places; // by rank
    struct {
        uint8_t first, last;
    } * mates;       // the neighbouring places that have the same block
    uint32_t *wants; // its unit, and above that its other unit; or WANTS_NOTHING
    TimedWarp **warps;
};

static inline void occupy_unit(Scheduler *scheduler, unsigned unit, Cycle until) {
    scheduler->unit_free[unit] = until;
    scheduler->short_unit_free[unit] = (uint32_t)until;
}

// Replies that a warp's access, or its bulk copy, is waiting for.
typedef struct {
    RequestRange requests;
    uint32_t issue; // in its launch's log of issues, from 1; else 0
    TimedWarp *warp;
    const MachineOp *op; // whose results they are; NULL for a bulk copy
    ReadyTime *copy;     // when the asynchronous copy is done, if it is one
} AwaitedReplies;

// A time that is at least so much later than one that is unanswered.
typedef struct {
    ReadyTime *later;
    const ReadyTime *earlier;
    Cycle delay;
    StallReason reason; // STALL_COUNT to keep the earlier one's
    TimedWarp *warp;    // whose time it is, or that caused it
} Dependence;

typedef struct Shard Shard;

typedef struct Sm {
    alignas(64) uint32_t index, resident, next_scheduler;
    Shard *shard;
    Scheduler *schedulers;
    Scheduler *load_store_user; // the latest. The others go first, so that all get their turn
    double load_store_free;
    Server starter, copy_engine, network; // the last is its link to other SMs
    Server barriers;
    Server releases;              // of writes, to its cluster
    Cycle next, next_reply;       // it issues nothing, and its port has no news, before then
    ARRAY(TimedWarp *) woken;     // warps that another SM, or a reply, has made ready
    ARRAY(TimedBlock *) arrivals; // that the dispatcher has given it, to start in its next turn
    ARRAY(AwaitedReplies) awaited;
    bool needs_choices; // warps of any scheduler may have become ready
    MemoryPort port;
    Cache constants;
    uint64_t configured_for; // the serial number of the launch that L1 is sized for
} Sm;

typedef ARRAY(TimedBlock *) TimedBlocks;

// Room that a block has left, and when the dispatcher learns of it.
typedef struct {
    Sm *sm;
    Cycle time;
} Vacancy;

struct Shard {
    alignas(64) uint32_t first_sm, end_sm;
    Arena arena;       // lasts as long as the chip
    TimedBlocks ended; // in this window: the last block to end of each cluster
};

typedef void SmRunner(Chip *chip, Sm *sm, Cycle until);

enum { WRITTEN_LINES = 1 << 14 };

// All but L2's contents starts afresh when a launch finds it idle.
struct Chip {
    const Machine *machine;
    SmRunner *run_sm;
    bool has_cold_caches;
    unsigned jobs;
    bool is_watched;   // some launch's spans are observed
    Crossbar crossbar; // it has the window's bounds, and the number of shards
    double share;      // of the SMs that a sample simulates: what they have in common is slowed to match
    Sm *sms;
    Shard *shards;
    uint32_t active_sms, next_sm; // the first so many are in use; the next launch's blocks start from there
    Arena arena;
    ARRAY(TimedLaunch *) launches; // most urgent first
    Server dispatcher;
    ARRAY(Vacancy) vacancies; // in order of time
    // Only launches that run on one thread use these two.
    ARRAY(Dependence) dependences;
    Cycle *written_at; // by a hash of the line: when the latest write that other blocks may wait for was sent
    ThreadPool *pool;  // NULL while windows are too short to share out
};

struct TimedLaunch {
    Chip *chip;
    Grid *grid;
    Launch *launch;
    const Machine *machine;
    TimingRequest request;
    TimingResult *result;
    Arena arena;
    bool is_admitted;
    bool notes_regions;   // for a what-if that thins them, or for the log of issues
    SmShare *shares;      // by SM
    WorkerShare *workers; // as many as the grid has
    uint32_t sm_count, code_lines, code_shift, last_code_line;
    _Atomic Cycle *code_wanted; // by line of code: the start of the window in which an SM first asked; else 0
    Sample sample;
    MachineOps
        *thinned; // for a what-if that changes code: see what_if_regions.c. By a region's first operation
    Cycle start, end;
    double busy_sm_cycles;
    double busy_before[RESOURCE_COUNT]; // what launches share had been used for, when this one started
};

static inline WorkerShare *worker_share(const TimedLaunch *timed_launch, const Block *block) {
    return &timed_launch->workers[timed_launch->shares[block->sm].worker];
}

static inline TimedBlock *timed_block(const TimedLaunch *timed_launch, const Block *block) {
    TimedBlock *timed = timed_launch->shares[block->sm].blocks;
    while (timed->block != block) timed++;
    return timed;
}

// The warp that the engine is running, on the worker that an event's warp belongs to.
static inline TimedWarp *running_warp(const TimedLaunch *timed_launch, const Warp *warp) {
    return worker_share(timed_launch, warp->block)->running;
}

// When the instruction that the engine is running issues, if it is one that starts its region.
static inline Cycle event_time(const TimedWarp *running) { return (Cycle)running->warp->block->clock; }

// windows.c
// Divides the SMs among shards, so that a launch on the first `sm_count` is spread evenly.
void make_shards(Chip *chip, unsigned count, uint32_t sm_count);
void run_window(Chip *chip, Cycle start);

// dispatcher.c
// Deals out a launch's first blocks.
void admit_launch(Chip *chip, TimedLaunch *timed_launch);
// Takes the blocks that ended in this window off their SMs.
void remove_ended_blocks(Chip *chip);
// Hands out more blocks in their place.
void refill_sms(Chip *chip);
// The least time from a block's end until another starts in its place; NEVER if none is left to.
Cycle shortest_turnaround(const Chip *chip);
// Takes a launch that has stopped off the SMs.
void evict_blocks(TimedLaunch *timed_launch);

// blocks.c
void activate_sm(Chip *chip, Sm *sm, Cycle now);
void release_sm(Sm *sm);
// Starts the blocks of a cluster that has been dispatched, given its first.
void start_dispatched(TimedBlock *first);
void retire_warp(TimedWarp *warp);
// Takes a warp off its scheduler.
void remove_warp(TimedWarp *warp);
// Makes a warp its scheduler's youngest.
void demote_warp(TimedWarp *warp);

// warps.c. For a warp with nothing left to play: gives it more, parks it, or retires it.
void refill_warp(Sm *sm, TimedWarp *warp);
void refill_woken_warps(Sm *sm);
// Has the engine run the access that it stopped before.
void run_stopped_access(Sm *sm, TimedWarp *warp, Cycle now);

// replies.c
// Marks the times that wait for some requests as unanswered.
void await_replies(Sm *sm, AwaitedReplies awaited, const RequestRanges *ranges);
// Raises one time to another, now and again once that is answered.
void depend_on(Chip *chip, Dependence dependence);
// At the start of a window.
void take_replies(Chip *chip, Sm *sm);
void settle_dependences(Chip *chip);
void drop_replies(TimedLaunch *timed_launch);

// prefetch.c
void prefetch_replies(const Sm *sm);
void prefetch_ready_warps(const Chip *chip, const Sm *sm);

// requests.c
void note_request(void *timed_launch, const RequestEvent *event);

// what_if_requests.c
void note_changed_request(void *timed_launch, const RequestEvent *event);

// what_if_regions.c
void prepare_thinning(TimedLaunch *timed_launch);
// What a warp is to play in place of its region's operations.
MachineOps thin_region(TimedWarp *warp, MachineOps ops);

// async.c
void note_async(void *timed_launch, const AsyncEvent *event);
// Where the time of the next asynchronous operation to be played goes.
ReadyTime *play_async_operation(TimedWarp *warp);
// When what a fence or a wait needs is done.
ReadyTime drain_time(const TimedWarp *warp, const MachineOp *op);
void play_async_wait(TimedWarp *warp, const MachineOp *wait);

// bulk.c
void note_bulk(void *timed_launch, const BulkEvent *event);

// phases.c
void note_phase(void *timed_launch, const PhaseEvent *event);
// When a barrier's current phase completes, as far as is known.
ReadyTime *phase_time(const TimedWarp *running, const void *identity);

// simd/issue.c
SmRunner run_sm_baseline, run_sm_avx2, run_sm_avx512;

// load_store.c
// Returns when an access's result is ready.
ReadyTime play_access(Sm *sm, TimedWarp *warp, const MachineOp *op, Cycle now);
// Takes the SM's load/store unit, and returns when that starts.
Cycle hold_load_store(Sm *sm, const TimedWarp *warp, Cycle now, double cycles);
// The load/store unit, or on a machine with none the warp, may send no more before then.
void hold_back(Sm *sm, TimedWarp *warp, Cycle until);

// issue_log.c. These do nothing for a launch or an SM that is not followed.
typedef struct {
    SmShare share;
    Cycle since;
    double load_store_free;
    size_t awaited;
} BeforeIssue;
// The engine is about to run the warp's region.
void log_region(const TimedWarp *warp);
void log_issue(Sm *sm, const Scheduler *scheduler, const TimedWarp *warp, const BeforeIssue *before,
               ReadyTime result, Cycle now);
// Those that take_replies is about to take.
void log_replies(const Chip *chip, const Sm *sm);

// totals.c
// For how long each resource that launches share has been busy so far.
void measure_shared_resources(const Chip *chip, double busy[RESOURCE_COUNT]);
SmShare sum_of_shares(const TimedLaunch *timed_launch);
// Fills in the result of a launch that has no block left.
void add_up(TimedLaunch *timed_launch);
