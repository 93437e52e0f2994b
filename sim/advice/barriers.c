// Rounds of barriers in which most warps have nothing to do, as at the end of a tree reduction. A barrier
// that all warps need cannot be removed, so it gets no advice however long they wait.
#include "sim/advice/survey.h"

enum { LEAST_ROUNDS = 4 };

static void free_barrier(const Machine *machine, MachineOp *op) {
    if (op->role == ROLE_BARRIER) set_costs(machine, op, MACHINE_MOVE, 0);
}

// How often a block's warp runs the basic blocks that use shared memory.
static double shared_rounds(const Survey *survey, uint32_t warp) {
    const BasicBlock *latest = NULL;
    double rounds = 0;
    for (size_t s = 0; s < survey->program->sites.count; s++) {
        const BasicBlock *bb =
            survey->outcome->sites[s].shared_requests ? site_basic_block(survey, s) : latest;
        if (bb && bb != latest)
            rounds +=
                (double)survey->outcome->counts[(size_t)warp * survey->program->basic_block_count + bb->index]
                    .runs;
        latest = bb;
    }
    return rounds;
}

void advise_barriers(Survey *survey) {
    uint32_t warps = survey->launch->warp_count;
    if (!survey->timing || warps < 2 || launch_kernel(survey->launch)->is_from_triton) return;
    const BasicBlock *first = NULL, *busiest = NULL;
    double arrivals = 0;
    FOR_EACH_BASIC_BLOCK (bb, survey->program) {
        uint64_t runs = survey->totals[bb->index].runs;
        if (bb->ending != END_BARRIER || !runs) continue;
        if (!is_block_barrier(bb->node->control) || bb->routine->index) return;
        arrivals += (double)runs;
        if (!first) first = bb;
        if (!busiest || runs >= survey->totals[busiest->index].runs) busiest = bb;
    }
    double rounds = arrivals / survey->warps, blocks = survey->warps / warps,
           worked = shared_rounds(survey, warps / 2) / blocks;
    if (!first || rounds < LEAST_ROUNDS || 2 * worked > rounds ||
        shared_rounds(survey, 0) / blocks < rounds - 1)
        return;
    // A tree that hands over to shuffles has a round for each halving of its warps, and one before them.
    if (rounds <= last_lane(warps) + 1) return;
    const uint64_t *stalls = survey->timing->stalls.cycles;
    Prospect prospect = {
        ratio((double)(stalls[STALL_BARRIER] + stalls[STALL_BRANCH]), survey->timing->warp_cycles), false};
    if (!is_promising(survey, prospect)) return;
    Remedy *remedy = propose(
        survey, FINDING_IDLE_AT_BARRIER, prospect, last_statement(busiest)->location,
        format_string(
            "every warp comes to %.0f barriers, but half of the warps have work before only %.0f or fewer",
            rounds, worked),
        copy_string("Let the idle warps leave: once one warp's work is left, finish with __syncwarp or "
                    "shuffles, unrolled."));
    remedy->change_op = free_barrier;
    remedy->what_if.basic_blocks = arena_allocate(&survey->arena, survey->program->basic_block_count, 1);
    for (const BasicBlock *bb = first + 1;
         bb < first->routine->basic_blocks + first->routine->function->flow->count; bb++)
        if (bb->may_reach_barrier || bb->ending == END_BARRIER)
            remedy->what_if.basic_blocks[bb->index] = CODE_LEFT_TO_ONE;
}
