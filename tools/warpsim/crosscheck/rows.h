// Sets the device's figures beside the simulator's, and scores the models.
#pragma once

#include "tools/warpsim/crosscheck/crosscheck.h"

// One for each kernel and shape of a subject, summed over its launches.
typedef struct {
    const char *subject, *kernel;
    const LaunchRecord *first;
    uint64_t launches;
    double cycles, simulated_cycles; // measured by the profiler if it ran, else from events
    double time_us, fastest_us, slowest_us;
    double sectors, simulated_sectors, instructions, simulated_instructions;
    double registers, blocks_per_sm;
    uint64_t mix[CLASS_COUNT];
    bool is_profiled;
} Row;

typedef ARRAY(Row) Rows;

typedef struct {
    double mean_error, worst_factor, rank_correlation;
} Score;

Rows gather_rows(const Crosscheck *crosscheck);
// Of the simulated cycles, or of a table's warp-ops at the one scale that fits them best.
Score score_model(const Rows *rows, const CostTable *cost);
double warp_ops_under(const Row *row, const CostTable *cost);
