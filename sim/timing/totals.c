// A timed launch's result. Instructions, stalls and traffic are the launch's own. The busy time of the
// crossbar, L2, DRAM and the block dispatcher is the chip's while the launch ran, whoever caused it.
#include "isa/matrix.h"
#include "sim/timing/state.h"

void measure_shared_resources(const Chip *chip, double busy[RESOURCE_COUNT]) {
    const Machine *machine = chip->machine;
    double sms = machine->sm.count * chip->share, starting = 0;
    for (const Sm *sm = chip->sms; sm < chip->sms + chip->active_sms; sm++) {
        busy[RESOURCE_CROSSBAR] += MAX(sm->port.requests.busy, sm->port.replies.busy) / sms;
        starting += sm->starter.busy / sms;
    }
    busy[RESOURCE_DISPATCH] = MAX(starting, chip->dispatcher.busy);
    // One slice or partition that takes all the traffic is a bottleneck too.
    for (uint32_t i = 0; i < machine->memory.partitions; i++) {
        const Partition *partition = &chip->crossbar.partitions[i];
        double l2 = partition_l2_busy(partition);
        busy[RESOURCE_L2] = MAX(busy[RESOURCE_L2], l2);
        busy[RESOURCE_DRAM] = MAX(busy[RESOURCE_DRAM], partition->dram.bus.busy);
    }
}

SmShare sum_of_shares(const TimedLaunch *timed_launch) {
    SmShare sum = {0};
    for (const SmShare *share = timed_launch->shares;
         share < timed_launch->shares + timed_launch->chip->active_sms; share++) {
        for (ExecutionUnit unit = UNIT_SP; unit < UNIT_COUNT; unit++)
            sum.unit_busy[unit] += share->unit_busy[unit];
        sum.instructions += share->instructions;
        sum.warp_cycles += share->warp_cycles;
        sum.last_access = MAX(sum.last_access, share->last_access);
#define X(name) sum.traffic.name += share->traffic.name;
        TRAFFIC_COUNTS(X)
#undef X
    }
    return sum;
}

static void measure_resources(const TimedLaunch *timed_launch, const SmShare *sum, double sms,
                              Timing *total) {
    const Machine *machine = timed_launch->machine;
    measure_shared_resources(timed_launch->chip, total->busy);
    for (TimedResource resource = RESOURCE_CROSSBAR; resource < RESOURCE_COUNT; resource++)
        total->busy[resource] -= timed_launch->busy_before[resource];
    for (ExecutionUnit unit = UNIT_SP; unit < UNIT_COUNT; unit++)
        total->busy[unit] =
            sum->unit_busy[unit] / sms / (unit == UNIT_LOAD_STORE ? 1 : machine->sm.schedulers);
    total->busy[RESOURCE_ISSUE] =
        (double)sum->instructions * machine->sm.issue_cycles / sms / machine->sm.schedulers;
}

static double lane_float_operations(const Instruction *instruction) {
    const MatrixProduct *product = instruction->product;
    if (product)
        return product->d.element == MATRIX_S32
                   ? 0
                   : 2.0 * product->a.lines * product->b.lines * product->a.length / WARP_SIZE;
    Work work = is_lane_operation(instruction->opcode) ? OPERATIONS[instruction->opcode].work : WORK_MOVE;
    return work == WORK_FLOAT_FMA ? 2 : work == WORK_FLOAT_ADD || work == WORK_FLOAT_MUL;
}

static double float_operations(const Grid *grid) {
    const Launch *launch = grid->launch;
    double total = 0;
    FOR_EACH_BASIC_BLOCK (bb, launch->program) {
        double each = 0;
        for (uint32_t i = bb->node->first_instruction; i < bb->node->end_instruction; i++)
            each += lane_float_operations(&bb->routine->function->body->instructions[i]);
        if (each > 0) total += each * (double)grid_lanes_run(grid, bb);
    }
    return total;
}

// The first worker, which need not have had a block, takes the others' stalls.
static const Stalls *gather_stalls(const TimedLaunch *timed_launch, TimingResult *result) {
    uint32_t op_count = timed_launch->request.lowered_kernel->op_count;
    WorkerShare *first = timed_launch->workers;
    if (!first->by_op) first->by_op = arena_allocate(&first->arena, op_count, sizeof(Stalls));
    for (const WorkerShare *each = first; each < first + timed_launch->grid->worker_count; each++) {
        for (uint32_t w = 0; w < timed_launch->launch->warp_count; w++) {
            stalls_add(&result->stalls.by_warp[w], &each->by_warp[w]);
            stalls_add(&result->total.stalls, &each->by_warp[w]);
        }
        for (uint32_t i = 0; each != first && each->by_op && i < op_count; i++)
            stalls_add(&first->by_op[i], &each->by_op[i]);
    }
    return first->by_op;
}

static void attribute_stalls(const TimedLaunch *timed_launch, TimingResult *result) {
    const LoweredKernel *lowered_kernel = timed_launch->request.lowered_kernel;
    const Stalls *by_op = gather_stalls(timed_launch, result);
    result->stalls.by_statement =
        arena_allocate(&result->arena, lowered_kernel->function_count, sizeof *result->stalls.by_statement);
    for (size_t f = 0; f < lowered_kernel->function_count; f++) {
        const LoweredFunction *each = &lowered_kernel->functions[f];
        if (each->region_count)
            result->stalls.by_statement[f] =
                arena_allocate(&result->arena, each->function->body->statement_count + 1, sizeof(Stalls));
        for (const CodeRegion *region = each->regions; region < each->regions + each->region_count;
             region++) {
            for (uint32_t i = 0; i < region->ops.count + region->unrolled.count; i++) {
                const MachineOp *op = i < region->ops.count ? &region->ops.items[i]
                                                            : &region->unrolled.items[i - region->ops.count];
                stalls_add(&result->stalls.by_statement[f][op->instruction->statement], &by_op[op->index]);
            }
        }
    }
}

void add_up(TimedLaunch *timed_launch) {
    Timing *total = &timed_launch->result->total;
    const Machine *machine = timed_launch->machine;
    const Chip *chip = timed_launch->chip;
    SmShare sum = sum_of_shares(timed_launch);
#define X(name) total->name = (double)sum.traffic.name;
    TRAFFIC_COUNTS(X)
#undef X
    total->warp_cycles = sum.warp_cycles;
    // What is still on its way to DRAM is this launch's only if it has the chip to itself.
    Cycle drained = chip->launches.count == 1 ? crossbar_drained(&chip->crossbar) : 0,
          end = MAX(MAX(timed_launch->end, sum.last_access), MAX(drained, timed_launch->start));
    double running = (double)(end - timed_launch->start), sms = machine->sm.count * chip->share;
    Estimate left_out = sample_estimate(&timed_launch->sample, timed_launch->grid, sum.instructions);
    total->cycles = (double)(uint64_t)(running + machine->launch.cycles + left_out.cycles);
    total->cycles_uncertainty = (double)(uint64_t)left_out.uncertainty;
    total->time_us = total->cycles / machine->clock_mhz;
    // A sample bears only its share of the launch's fixed cost, or its rates would all be too low.
    double cycles =
        running + machine->launch.cycles * (1 - ratio(left_out.cycles, running + left_out.cycles));
    total->simulated_cycles = cycles;
    total->simulated_us = cycles / machine->clock_mhz * chip->share;
    total->launch_cycles = machine->launch.cycles;
    total->sm_cycles = cycles * sms;
    total->idle_sm_cycles = MAX(running * sms - timed_launch->busy_sm_cycles, 0);
    total->warp_slot_cycles =
        MAX(timed_launch->busy_sm_cycles * machine->sm.threads / WARP_SIZE, total->warp_cycles);
    total->machine_instructions = (double)sum.instructions;
    total->float_operations = float_operations(timed_launch->grid);
    total->peak_float_operations = 2.0 * machine->sm.scalar_processors * total->sm_cycles;
    total->peak_dram_bytes = memory_bytes_per_cycle(machine) * chip->share * cycles;
    total->blocks_left_out = (double)(timed_launch->launch->block_count - timed_launch->grid->block_count);
    measure_resources(timed_launch, &sum, sms, total);
    attribute_stalls(timed_launch, timed_launch->result);
}
