// The engine counts how often each stretch runs. A plan turns that into the counts that users read.
#pragma once

#include "sim/engine/worker.h"
#include "sim/observers/counts.h"
#include "sim/timing/chip.h"

typedef struct {
    uint32_t line; // in the plan's `lines`
    bool is_counted;
} StatementPlace;

typedef struct {
    const Program *program;
    const CostTable *cost;
    ARRAY(const Location *) lines; // by file and then line
    StatementPlace **statements;   // by routine, then by statement
} CountPlan;

CountPlan count_plan_create(const Program *program, const CostTable *cost, LineRange range);
void count_plan_release(CountPlan *plan);

// `timed` is NULL for a launch that was not.
LaunchCounts count_launch(const CountPlan *plan, const Outcome *outcome, uint32_t warp_count,
                          const TimingResult *timed);
void launch_counts_release(LaunchCounts *counts);
// Summed over a block's warps.
StretchCounts stretch_total(const Program *program, const Outcome *outcome, uint32_t warp_count,
                            const Stretch *stretch);

static inline uint32_t stretch_length(const Stretch *stretch) {
    return stretch->node->end_statement - stretch->node->first_statement;
}

static inline const Statement *last_statement(const Stretch *stretch) {
    return &stretch->routine->function->body->statements[stretch->node->end_statement - 1];
}

static inline bool is_conditional_branch(const Stretch *stretch) {
    const Instruction *control = stretch->node->control;
    return control &&
           (control->opcode == OP_branch_indexed || (control->opcode == OP_branch && is_guarded(control)));
}
