// The state of a timed launch.
//
// The engine runs a warp through one region, which leaves a request for each memory instruction; the SM then
// plays the region's operations. So the engine is ahead of time, and a barrier that it has released stays
// shut, as a gate, until every warp has played its way there.
#pragma once

#include "sim/timing/chip.h"

#define NEVER (INT64_MAX >> 16)

// A time, above the reason for waiting until then: the later of two is the larger.
typedef int64_t ReadyTime;
enum { REASON_BITS = 4 };
static inline ReadyTime ready_time(Cycle time, StallReason reason) { return time << REASON_BITS | reason; }
static inline Cycle time_of(ReadyTime when) { return when >> REASON_BITS; }

typedef struct {
    uint32_t first;             // of its transactions, in the warp's list
    uint16_t count;             // of them
    uint16_t requests;          // under the machine's coalescing rule
    uint16_t passes, conflicts; // through shared memory's banks
    uint16_t
        repeats;    // the most lanes in one shared bank or word; in global memory, all that repeat an address
    uint16_t bytes; // that its lanes move together
} Request;

typedef struct {
    WarpMask members, pending;
    Cycle latest;
} Gate;

typedef struct TimedBlock TimedBlock;
typedef struct Scheduler Scheduler;

typedef struct {
    const MachineOp *op, *end;
    ReadyTime *scoreboard;
    Stalls *stalls;
    ReadyTime ready;
    Cycle since; // its cycles are accounted for up to here
    Scheduler *scheduler;
    uint32_t place; // among its scheduler's warps
    uint32_t code_line;
    Request *requests;
    ARRAY(Transaction) transactions;
    const CodeRegion *region;
    const LoweredFunction *function;
    uint32_t turns_left, first_request; // of a loop's body, which the engine has run already
    const MachineOp *last_op;
    Gate *gate;
    Cycle started, accesses_done, slept;
    uint32_t basic_blocks;
    bool has_diverged, is_parked;
    Warp *warp;
    TimedBlock *block;
} TimedWarp;

struct TimedBlock {
    Block *block; // NULL while the place is free
    uint32_t unfinished;
    Gate gates[MAX_WARPS];
    TimedWarp *warps;
    Cycle free_at;
};

enum { MOST_WARPS_A_SCHEDULER = 256, WIDEST_VECTOR_LANES = 16, WANTS_NOTHING = 1 << 30 };

struct Scheduler {
    Cycle next; // when `chosen` can issue
    Cycle free; // of its issue slot
    Cycle unit_free[UNIT_COUNT];
    uint32_t chosen, last, count;
    uint32_t short_unit_free[WIDEST_VECTOR_LANES]; // the low halves of times, for comparing many at once
    // By place, oldest first, and padded to whole vectors: each warp's next operation.
    Cycle *ready;
    uint32_t *short_ready;
    uint32_t *wants; // its unit, and above that its other unit; or WANTS_NOTHING
    TimedWarp **warps;
};

static inline void occupy_unit(Scheduler *scheduler, unsigned unit, Cycle until) {
    scheduler->unit_free[unit] = until;
    scheduler->short_unit_free[unit] = (uint32_t)until;
}

typedef struct {
    uint32_t line;
    Cycle ready;
} CodeLine;

typedef struct Sm {
    uint32_t index, resident, next_scheduler;
    Scheduler *schedulers;
    TimedBlock *blocks;
    double load_store_free;
    Server starter;
    Cycle next, busy_since;
    bool has_room;
    bool needs_choices; // warps of any scheduler may have become ready
    MemoryPort port;
    Cache constants;
    CodeLine *code;
} Sm;

typedef struct {
    uint64_t passes, conflicts, transactions;
} SiteTotals;

typedef struct {
    Chip *chip;
    Launch *launch;
    const Machine *machine;
    TimingRequest request;
    TimingResult *result;
    Worker *worker;

    Arena arena;
    uint32_t sm_count, code_lines, code_shift;
    Cycle *code_arrivals; // by line of code; 0 until an SM asks for it
    uint64_t instructions;
    Stalls *by_op;    // by MachineOp.index
    SiteTotals *seen; // by site
    TimedWarp *running;
    uint32_t first_site; // that the running warp's requests start from
    uint64_t next_block, block_count, finished_blocks, waves_left_out;
    Server dispatcher;
    Cycle start, end, last_access;
    double busy_sm_cycles, wave_ends[2]; // the mean end of each of the first waves' blocks
    double unit_busy[UNIT_COUNT];
} TimedLaunch;

// warps.c

void record_access(void *timed_launch, Worker *worker, const Op *op, const char *registers, LaneMask lanes);
void record_texels(void *timed_launch, Worker *worker, const Op *op);
// For a warp with nothing left to play: gives it more, parks it, or retires it.
void refill_warp(TimedLaunch *timed_launch, Sm *sm, TimedWarp *warp);

// simd/issue.c
typedef void SmRunner(TimedLaunch *timed_launch, Sm *sm, Cycle until);
SmRunner run_sm_baseline, run_sm_avx2, run_sm_avx512;

// load_store.c

// Returns when an access's result is ready.
ReadyTime play_access(TimedLaunch *timed_launch, Sm *sm, TimedWarp *warp, const MachineOp *op, Cycle now);
// Takes the SM's load/store unit, and returns when that starts.
Cycle hold_load_store(TimedLaunch *timed_launch, Sm *sm, Scheduler *scheduler, Cycle now, double cycles);

// blocks.c

void start_blocks(TimedLaunch *timed_launch, Sm *sm, Cycle now, uint32_t most);
void retire_warp(TimedLaunch *timed_launch, Sm *sm, TimedWarp *warp);
