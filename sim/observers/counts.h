// What a launch executed, in total, by warp, by source line and by class.
#pragma once

#include "isa/operation.h"
#include "models/cost.h"
#include "sim/timing/timing.h"
#include "support/alloc.h"

// The members' names are the report's keys. A request is one warp's execution of a memory instruction.
#define COUNTERS(X)                    \
    X(warp_instructions)               \
    X(thread_instructions)             \
    X(barrier_arrivals)                \
    X(branches) /* conditional ones */ \
    X(divergent_branches)              \
    X(calls)                           \
    X(indirect_calls)                  \
    X(global_load_requests)            \
    X(global_load_transactions)        \
    X(global_load_sectors)             \
    X(global_store_requests)           \
    X(global_store_transactions)       \
    X(global_store_sectors)            \
    X(global_atomic_requests)          \
    X(global_atomic_sectors)           \
    X(shared_requests)                 \
    X(shared_bank_conflicts)

typedef struct {
#define X(name) uint64_t name;
    COUNTERS(X)
#undef X
    double warp_ops;
} Counts;

static inline void counts_add(Counts *sum, const Counts *more) {
#define X(name) sum->name += more->name;
    COUNTERS(X)
#undef X
    sum->warp_ops += more->warp_ops;
}

typedef struct {
    double warp_ops;
    uint64_t barrier_arrivals;
    Stalls stalls;
} WarpCounts;

typedef struct {
    const char *file;
    uint32_t line;
    Counts counts;
    Stalls stalls;
} LineCounts;

typedef struct {
    Counts total;
    uint64_t mix[CLASS_COUNT]; // warp instructions
    ARRAY(WarpCounts) warps;   // by place in the block, summed over blocks
    ARRAY(LineCounts) lines;   // those that ran, by file and then line
} LaunchCounts;

// --lines. With `last` 0, everything counts. `file` matches a path's end, at a slash; NULL matches any
// file that is not a library header.
typedef struct {
    const char *file;
    uint32_t first, last;
} LineRange;
