// A timed launch's result. Instructions, stalls and traffic are the launch's own. The busy time of the
// crossbar, L2, DRAM and the block dispatcher is the chip's while the launch ran, whoever caused it.
#include "isa/matrix.h"
#include "sim/timing/state.h"

void charge_traffic_to(Chip *chip, TimedLaunch *timed_launch) {
    MemorySystem *memory = &chip->memory;
    if (chip->memory_user) {
        Timing *total = &chip->memory_user->result->total;
        total->dram_bytes += memory->dram_bytes;
        total->l1_sectors += memory->l1_sectors;
        total->l1_hits += memory->l1_hits;
        total->l2_sectors += memory->l2_sectors;
        total->l2_hits += memory->l2_hits;
    }
    memory->dram_bytes = memory->l1_sectors = memory->l1_hits = memory->l2_sectors = memory->l2_hits = 0;
    chip->memory_user = timed_launch;
}

void measure_shared_resources(const Chip *chip, double busy[RESOURCE_COUNT]) {
    const Machine *machine = chip->machine;
    const MemorySystem *memory = &chip->memory;
    double sms = machine->sm.count * memory->share, starting = 0;
    for (const Sm *sm = chip->sms; sm < chip->sms + chip->active_sms; sm++) {
        busy[RESOURCE_CROSSBAR] += MAX(sm->port.requests.busy, sm->port.replies.busy) / sms;
        starting += sm->starter.busy / sms;
    }
    busy[RESOURCE_DISPATCH] = MAX(starting, chip->dispatcher.busy);
    // One slice or partition that takes all the traffic is a bottleneck too.
    for (uint32_t i = 0; i < machine->l2.slices; i++)
        busy[RESOURCE_L2] = MAX(busy[RESOURCE_L2], memory->slices[i].busy);
    for (uint32_t i = 0; i < FLOAT_CHAINS; i++)
        busy[RESOURCE_L2] = MAX(busy[RESOURCE_L2], memory->float_chains[i].busy);
    for (uint32_t i = 0; i < machine->memory.partitions; i++)
        busy[RESOURCE_DRAM] = MAX(busy[RESOURCE_DRAM], memory->partitions[i].bus.busy);
}

static void measure_resources(const TimedLaunch *timed_launch, double sms, Timing *total) {
    const Machine *machine = timed_launch->machine;
    measure_shared_resources(timed_launch->chip, total->busy);
    for (TimedResource resource = RESOURCE_CROSSBAR; resource < RESOURCE_COUNT; resource++)
        total->busy[resource] -= timed_launch->busy_before[resource];
    for (ExecutionUnit unit = UNIT_SP; unit < UNIT_COUNT; unit++)
        total->busy[unit] =
            timed_launch->unit_busy[unit] / sms / (unit == UNIT_LOAD_STORE ? 1 : machine->sm.schedulers);
    total->busy[RESOURCE_ISSUE] =
        (double)timed_launch->instructions * machine->sm.issue_cycles / sms / machine->sm.schedulers;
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
        for (size_t w = 0; w < launch->warp_count && each > 0; w++)
            total +=
                each * (double)grid_counts(grid)[w * launch->program->basic_block_count + bb->index].lanes;
    }
    return total;
}

static void attribute_stalls(const TimedLaunch *timed_launch, TimingResult *result) {
    const LoweredKernel *lowered_kernel = timed_launch->request.lowered_kernel;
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
                stalls_add(&result->stalls.by_statement[f][op->instruction->statement],
                           &timed_launch->by_op[op->index]);
            }
        }
    }
}

void add_up(TimedLaunch *timed_launch) {
    Timing *total = &timed_launch->result->total;
    charge_traffic_to(timed_launch->chip, NULL);
    const Machine *machine = timed_launch->machine;
    const MemorySystem *memory = &timed_launch->chip->memory;
    // What is still on its way to DRAM is this launch's only if it has the chip to itself.
    Cycle drained = timed_launch->chip->launches.count == 1 ? memory_system_drained(memory) : 0,
          end = MAX(MAX(timed_launch->end, timed_launch->last_access), MAX(drained, timed_launch->start));
    double running = (double)(end - timed_launch->start), cycles = running + machine->launch.cycles,
           sms = machine->sm.count * memory->share;
    total->cycles =
        (double)(uint64_t)(cycles + (double)timed_launch->waves_left_out *
                                        MAX(timed_launch->wave_ends[1] - timed_launch->wave_ends[0], 0));
    total->time_us = total->cycles / machine->clock_mhz;
    total->simulated_cycles = cycles;
    total->simulated_us = cycles / machine->clock_mhz * memory->share;
    total->launch_cycles = machine->launch.cycles;
    total->sm_cycles = cycles * sms;
    total->idle_sm_cycles = MAX(running * sms - timed_launch->busy_sm_cycles, 0);
    total->warp_slot_cycles =
        MAX(timed_launch->busy_sm_cycles * machine->sm.threads / WARP_SIZE, total->warp_cycles);
    total->machine_instructions = (double)timed_launch->instructions;
    total->float_operations = float_operations(timed_launch->grid);
    total->peak_float_operations = 2.0 * machine->sm.scalar_processors * total->sm_cycles;
    total->peak_dram_bytes = memory_bytes_per_cycle(machine) * memory->share * cycles;
    total->blocks_left_out = (double)(timed_launch->launch->block_count - timed_launch->grid->block_count);
    measure_resources(timed_launch, sms, total);
    for (uint32_t w = 0; w < MAX_WARPS; w++)
        stalls_add(&total->stalls, &timed_launch->result->stalls.by_warp[w]);
    attribute_stalls(timed_launch, timed_launch->result);
}
