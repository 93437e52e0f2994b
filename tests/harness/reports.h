// Made-up launches, for tests of what is done with a report.
#pragma once

#include "traces/report.h"

// A launch of two warps, which ran `instructions` in all on one line of a.cu with half their lanes active.
static inline void add_launch(Report *report, const char *kernel, uint32_t line, uint64_t instructions) {
    Counts counts = {.warp_instructions = instructions,
                     .thread_instructions = 16 * instructions,
                     .barrier_arrivals = 2,
                     .warp_ops = (double)instructions};
    WarpCounts warps[] = {{counts.warp_ops - 1, .barrier_arrivals = 1}, {1, .barrier_arrivals = 1}};
    LaunchRecord record = {
        .kernel = kernel,
        .mangled_name = kernel,
        .grid = {1, 1, 1},
        .block = {32, 2, 1},
        .registers_per_thread = 5,
        .occupancy = {8, 16, 24, LIMITED_BY_SHARED},
        .completed = true,
        .counts = {.total = counts,
                   .mix[CLASS_INTEGER] = instructions,
                   .warps = {warps, 2, 2},
                   .lines = {&(LineCounts){"a.cu", line, .counts = counts}, 1, 1}},
    };
    report_add_launch(report, &record);
}
