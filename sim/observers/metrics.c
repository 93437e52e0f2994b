// Efficiency is one over the instructions that the grid executes. Utilization is how much work other warps
// have while one waits: a thread's instructions between two blocking points, times the warps that can run
// meanwhile.
#include "sim/observers/metrics.h"

#include "isa/liveness.h"

#include <stdlib.h>

static bool waits_for_memory(const Instruction *instruction) {
    return instruction->opcode == OP_texture ||
           (OPERATIONS[instruction->opcode].traits & TRAIT_ACCESSES && instruction->result_count &&
            instruction->access.space <= SPACE_GLOBAL);
}

static bool waits_for_sfu(const Instruction *instruction) {
    return is_lane_operation(instruction->opcode) &&
           work_class(OPERATIONS[instruction->opcode].work) == CLASS_SFU;
}

// Loads that do not depend on each other wait together, so what counts is the longest chain of them.
// `depths` is by register, and goes on rising from `*base`, so that it needs no clearing.
static uint32_t longest_chain(const BasicBlock *bb, InstructionFilter *blocks, uint32_t *depths,
                              uint32_t *base) {
    uint32_t start = *base;
    for (uint32_t i = bb->node->first_instruction; i < bb->node->end_instruction; i++) {
        const Instruction *instruction = &bb->routine->function->body->instructions[i];
        uint32_t depth = start;
        for (uint32_t s = 0; s < read_count(instruction); s++)
            if (register_read(instruction, s))
                depth = MAX(depth, depths[register_read(instruction, s)->index]);
        depth += blocks(instruction);
        for (uint32_t r = 0; r < instruction->result_count; r++)
            depths[instruction->results[r].index] = depth;
        *base = MAX(*base, depth);
    }
    return *base - start;
}

static bool count_points(const Program *program, InstructionFilter *blocks, uint8_t *points) {
    bool has_any = false;
    FOR_EACH (routine, program->routines) {
        const Function *function = (*routine)->function;
        if (!(*routine)->basic_blocks) continue;
        uint32_t *depths = allocate(function->body->register_count, sizeof *depths), base = 0;
        for (const BasicBlock *bb = (*routine)->basic_blocks;
             bb < (*routine)->basic_blocks + function->flow->count; bb++) {
            uint32_t count = longest_chain(bb, blocks, depths, &base) + (bb->ending == END_BARRIER);
            points[bb->index] = (uint8_t)MIN(count, (uint32_t)UINT8_MAX);
            has_any |= count > 0;
        }
        free(depths);
    }
    return has_any;
}

uint8_t *blocking_points(const Program *program) {
    uint8_t *points = allocate(program->basic_block_count, 1);
    if (!count_points(program, waits_for_memory, points)) count_points(program, waits_for_sfu, points);
    return points;
}

Metrics launch_metrics(const Launch *launch, const Outcome *outcome, const uint8_t *blocking, double blocks) {
    const Machine *machine = launch->machine;
    double threads = blocks * launch->thread_count, warp_instructions = 0, bytes = 0,
           warps = launch->warp_count;
    Metrics metrics = {.regions = 1};
    FOR_EACH_BASIC_BLOCK (bb, launch->program) {
        BasicBlockCounts total = basic_block_total(launch->program, outcome, launch->warp_count, bb);
        warp_instructions += (double)total.runs * basic_block_length(bb);
        metrics.instructions += ratio((double)total.lanes * basic_block_length(bb), threads);
        metrics.regions += ratio((double)total.lanes * blocking[bb->index], threads);
    }
    for (size_t s = 0; s < launch->program->sites.count; s++)
        if (launch->program->sites.items[s]->access.space < SPACE_CONSTANT &&
            launch->program->sites.items[s]->opcode != OP_texture)
            bytes += (double)outcome->sites[s].sectors * SECTOR_BYTES;
    metrics.efficiency = ratio(1, metrics.instructions * (double)launch->block_count * launch->thread_count);
    metrics.utilization =
        metrics.instructions / metrics.regions * ((warps - 1) / 2 + (launch->blocks_per_sm - 1) * warps);
    if (machine->l2.caches != CACHES_EVERYTHING)
        metrics.least_time_us = bytes / memory_bytes_per_cycle(machine) / machine->clock_mhz *
                                ratio((double)launch->block_count, blocks);
    metrics.is_bandwidth_bound = bytes / memory_bytes_per_cycle(machine) >
                                 warp_instructions * WARP_SIZE / machine->sm.scalar_processors /
                                     MIN(machine->sm.count, (double)launch->block_count);
    return metrics;
}
