#include "isa/matrix.h"
#include "sim/engine/handlers.h"
#include "sim/timing/state.h"

#include "support/clock.h"
#include <string.h>

enum {
    WINDOW_CYCLES = 512,
    WINDOWS_PER_LOOK = 64, // at the host's clock, and for deadlock
    SAMPLED_WAVES = 3,
    MANY_WAVES = 32, // from here on, a sample uses only some of a large chip's SMs
    SAMPLED_SMS = 16,
};

void chip_release(Chip *chip) {
    for (Sm *sm = chip->sms; sm < chip->sms + chip->sm_count; sm++) {
        cache_release(&sm->port.l1);
        cache_release(&sm->constants);
    }
    free(chip->sms);
    memory_system_release(&chip->memory);
}

// Whole waves are left out of a sample, so that its last one is as full as the grid's.
static void choose_blocks(Clockwork *clockwork) {
    const Launch *launch = clockwork->launch;
    uint32_t sms = clockwork->machine->sm.count;
    uint64_t wave = (uint64_t)sms * launch->blocks_per_sm, waves = launch->block_count / wave;
    clockwork->sm_count = (uint32_t)MIN(sms, launch->block_count);
    clockwork->block_count = launch->block_count;
    if (!clockwork->request.samples || waves <= SAMPLED_WAVES) return;
    if (waves >= MANY_WAVES) clockwork->sm_count = MIN(sms, SAMPLED_SMS);
    clockwork->waves_left_out = waves - SAMPLED_WAVES;
    clockwork->block_count = (SAMPLED_WAVES * wave + launch->block_count % wave) * clockwork->sm_count / sms;
}

static void prepare_scheduler(Clockwork *clockwork, Scheduler *scheduler) {
    const Launch *launch = clockwork->launch;
    Arena *arena = &clockwork->arena;
    size_t places = round_up(
        divide_up((size_t)launch->blocks_per_sm * launch->warp_count, clockwork->machine->sm.schedulers),
        WIDEST_VECTOR_LANES);
    *scheduler = (Scheduler){.next = NEVER,
                             .free = clockwork->start,
                             .ready = arena_allocate(arena, places, sizeof(Cycle)),
                             .short_ready = arena_allocate(arena, places, sizeof(uint32_t)),
                             .wants = arena_allocate(arena, places, sizeof(uint32_t)),
                             .warps = arena_allocate(arena, places, sizeof(TimedWarp *))};
    for (size_t place = 0; place < places; place++)
        scheduler->ready[place] = NEVER, scheduler->wants[place] = WANTS_NOTHING;
    for (unsigned unit = 0; unit < UNIT_COUNT; unit++) occupy_unit(scheduler, unit, clockwork->start - 1);
}

static void prepare_sm(Clockwork *clockwork, Sm *sm) {
    const Machine *machine = clockwork->machine;
    const Launch *launch = clockwork->launch;
    Arena *arena = &clockwork->arena;
    uint64_t shared = machine->l1.holds_shared_memory
                          ? (uint64_t)launch->blocks_per_sm *
                                (launch->shared_bytes - launch->program->reserved_shared_bytes +
                                 machine->allocation.reserved_shared_bytes)
                          : 0;
    *sm = (Sm){.index = (uint32_t)(sm - clockwork->chip->sms),
               .next = NEVER,
               .port.l1 = sm->port.l1,
               .constants = sm->constants,
               .schedulers = arena_allocate(arena, machine->sm.schedulers, sizeof(Scheduler)),
               .blocks = arena_allocate(arena, launch->blocks_per_sm, sizeof(TimedBlock)),
               .code = arena_allocate(arena, clockwork->code_lines, sizeof(CodeLine))};
    sm->port.read_copy = sm->index % machine->l2.read_copies;
    cache_resize(&sm->port.l1, machine->l1.bytes - MIN(shared, machine->l1.bytes));
    cache_resize(&sm->constants, machine->constant_cache.bytes);

    for (Scheduler *scheduler = sm->schedulers; scheduler < sm->schedulers + machine->sm.schedulers;
         scheduler++)
        prepare_scheduler(clockwork, scheduler);
}

static void prepare(Clockwork *clockwork) {
    const Machine *machine = clockwork->machine;
    const __auto_type code = &machine->instruction_cache;
    Chip *chip = clockwork->chip;
    if (!chip->sms) chip->sms = allocate(chip->sm_count = machine->sm.count, sizeof *chip->sms);
    choose_blocks(clockwork);
    memory_system_start(&chip->memory, machine, clockwork->request.has_cold_caches,
                        clockwork->waves_left_out ? (double)clockwork->sm_count / machine->sm.count : 1);
    clockwork->code_shift = first_lane(code->line_bytes / code->bytes_per_instruction);
    uint32_t lines = (clockwork->request.assembly->instruction_count >> clockwork->code_shift) + 1;
    clockwork->code_lines = MIN(lines, code->bytes / code->line_bytes);
    clockwork->code_arrivals = arena_allocate(&clockwork->arena, lines, sizeof(Cycle));
    clockwork->by_op =
        arena_allocate(&clockwork->arena, clockwork->request.assembly->op_count, sizeof(Stalls));
    clockwork->seen =
        arena_allocate(&clockwork->arena, clockwork->launch->program->sites.count, sizeof(SiteTotals));
    for (uint32_t s = 0; s < clockwork->sm_count; s++) prepare_sm(clockwork, &chip->sms[s]);
    chip->memory.window = (double)clockwork->start;
}

static void supervise(Clockwork *clockwork, Supervisor *supervisor) {
    ARRAY(Block *) blocks = {0};
    bool are_stuck = true;
    for (const Sm *sm = clockwork->chip->sms; sm < clockwork->chip->sms + clockwork->sm_count; sm++) {
        for (const TimedBlock *place = sm->blocks; place < sm->blocks + clockwork->launch->blocks_per_sm;
             place++) {
            if (!place->block) continue;
            are_stuck = are_stuck && place->block->live && block_is_stuck(clockwork->worker, place->block);
            if (place->block->live) ARRAY_PUSH(blocks, place->block);
        }
    }
    double now = seconds_now();
    show_progress(supervisor, now, clockwork->finished_blocks, clockwork->block_count);
    if (blocks.count && are_stuck)
        report_deadlock(clockwork->worker, blocks.items, blocks.count,
                        clockwork->block_count - clockwork->next_block);
    else if (blocks.count && is_called_off(supervisor, now))
        report_called_off(clockwork->worker, supervisor, blocks.items, blocks.count);
    free(blocks.items);
}

static SmRunner *runner_for(__attribute__((unused)) const HandlerSet *handlers) {
#ifdef HAS_X86_VARIANTS
    if (strcmp(handlers->name, "avx512") == 0) return run_sm_avx512;
    if (strcmp(handlers->name, "avx2") == 0) return run_sm_avx2;
#endif
    return run_sm_baseline;
}

static void run_windows(Clockwork *clockwork, Supervisor *supervisor) {
    SmRunner *run_sm = runner_for(clockwork->launch->program->options.handlers);
    Sm *sms = clockwork->chip->sms;
    uint32_t count = clockwork->sm_count;
    for (uint32_t round = 0; round < clockwork->launch->blocks_per_sm; round++)
        for (uint32_t s = 0; s < count; s++) start_blocks(clockwork, &sms[s], clockwork->start, 1);
    for (uint64_t window = 1; !clockwork->worker->has_faulted; window++) {
        Cycle start = NEVER;
        for (uint32_t s = 0; s < count; s++) start = MIN(start, sms[s].next);
        if (start == NEVER) return;
        memory_system_begin_window(&clockwork->chip->memory, start);
        // Another SM goes first each time, so that none always finds the queues short.
        for (uint32_t s = scatter(window, count), left = count; left--; s = s + 1 < count ? s + 1 : 0)
            run_sm(clockwork, &sms[s], start + WINDOW_CYCLES);
        if (window % WINDOWS_PER_LOOK == 0 && !clockwork->worker->has_faulted)
            supervise(clockwork, supervisor);
    }
}

static void release_blocks(Clockwork *clockwork) {
    for (Sm *sm = clockwork->chip->sms; sm < clockwork->chip->sms + clockwork->sm_count; sm++) {
        for (TimedBlock *place = sm->blocks; place < sm->blocks + clockwork->launch->blocks_per_sm; place++) {
            for (uint32_t w = 0; place->warps && w < clockwork->launch->warp_count; w++) {
                const TimedWarp *warp = &place->warps[w];
                free(warp->transactions.items);
                if (!place->block || (!warp->warp->live && !warp->is_parked && warp->op == warp->end))
                    continue;
                clockwork->result->total.warp_cycles += (double)(warp->since - warp->started);
                clockwork->end = MAX(clockwork->end, warp->since);
            }
            if (place->block) block_end(clockwork->worker, place->block);
        }
    }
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

static double float_operations(const Launch *launch, const Worker *worker) {
    double total = 0;
    FOR_EACH_STRETCH(stretch, launch->program) {
        double each = 0;
        for (uint32_t i = stretch->node->first_instruction; i < stretch->node->end_instruction; i++)
            each += lane_float_operations(&stretch->routine->function->body->instructions[i]);
        for (size_t w = 0; w < launch->warp_count && each > 0; w++)
            total += each * (double)worker->counts[w * launch->program->stretch_count + stretch->index].lanes;
    }
    return total;
}

static void measure_resources(const Clockwork *clockwork, double sms, Timing *total) {
    const Machine *machine = clockwork->machine;
    const MemorySystem *memory = &clockwork->chip->memory;
    for (ExecutionUnit unit = UNIT_SP; unit < UNIT_COUNT; unit++)
        total->busy[unit] =
            clockwork->unit_busy[unit] / sms / (unit == UNIT_LOAD_STORE ? 1 : machine->sm.schedulers);
    total->busy[RESOURCE_ISSUE] =
        (double)clockwork->instructions * machine->sm.issue_cycles / sms / machine->sm.schedulers;
    double starting = 0;
    for (const Sm *sm = clockwork->chip->sms; sm < clockwork->chip->sms + clockwork->sm_count; sm++) {
        total->busy[RESOURCE_CROSSBAR] += MAX(sm->port.requests.busy, sm->port.replies.busy) / sms;
        starting += sm->starter.busy / sms;
    }
    total->busy[RESOURCE_DISPATCH] = MAX(starting, clockwork->dispatcher.busy);
    // One slice or partition that takes all the traffic is a bottleneck too.
    for (uint32_t i = 0; i < machine->l2.slices; i++)
        total->busy[RESOURCE_L2] = MAX(total->busy[RESOURCE_L2], memory->slices[i].busy);
    for (uint32_t i = 0; i < FLOAT_CHAINS; i++)
        total->busy[RESOURCE_L2] = MAX(total->busy[RESOURCE_L2], memory->float_chains[i].busy);
    for (uint32_t i = 0; i < machine->memory.partitions; i++)
        total->busy[RESOURCE_DRAM] = MAX(total->busy[RESOURCE_DRAM], memory->partitions[i].bus.busy);
}

static void add_up(const Clockwork *clockwork, Timing *total) {
    const Machine *machine = clockwork->machine;
    const MemorySystem *memory = &clockwork->chip->memory;
    Cycle drained = memory_system_drained(memory),
          end = MAX(MAX(clockwork->end, clockwork->last_access), MAX(drained, clockwork->start));
    double running = (double)(end - clockwork->start), cycles = running + machine->launch.cycles,
           sms = machine->sm.count * memory->share;
    total->cycles =
        (double)(uint64_t)(cycles + (double)clockwork->waves_left_out *
                                        MAX(clockwork->wave_ends[1] - clockwork->wave_ends[0], 0));
    total->time_us = total->cycles / machine->clock_mhz;
    total->simulated_cycles = cycles;
    total->simulated_us = cycles / machine->clock_mhz * memory->share;
    total->launch_cycles = machine->launch.cycles;
    total->sm_cycles = cycles * sms;
    total->idle_sm_cycles = MAX(running * sms - clockwork->busy_sm_cycles, 0);
    total->warp_slot_cycles =
        MAX(clockwork->busy_sm_cycles * machine->sm.threads / WARP_SIZE, total->warp_cycles);
    total->machine_instructions = (double)clockwork->instructions;
    total->float_operations = float_operations(clockwork->launch, clockwork->worker);
    total->peak_float_operations = 2.0 * machine->sm.scalar_processors * total->sm_cycles;
    total->dram_bytes = memory->dram_bytes;
    total->peak_dram_bytes = memory_bytes_per_cycle(machine) * memory->share * cycles;
    total->l1_sectors = memory->l1_sectors;
    total->l1_hits = memory->l1_hits;
    total->l2_sectors = memory->l2_sectors;
    total->l2_hits = memory->l2_hits;
    total->blocks_left_out = (double)(clockwork->launch->block_count - clockwork->block_count);
    measure_resources(clockwork, sms, total);
    for (uint32_t w = 0; w < MAX_WARPS; w++) stalls_add(&total->stalls, &clockwork->result->by_warp[w]);
}

static void attribute_stalls(const Clockwork *clockwork, TimingResult *result) {
    const Assembly *assembly = clockwork->request.assembly;
    result->by_statement =
        arena_allocate(&result->arena, assembly->function_count, sizeof *result->by_statement);
    for (size_t f = 0; f < assembly->function_count; f++) {
        const AssembledFunction *each = &assembly->functions[f];
        if (each->region_count)
            result->by_statement[f] =
                arena_allocate(&result->arena, each->function->body->statement_count + 1, sizeof(Stalls));
        for (const CodeRegion *region = each->regions; region < each->regions + each->region_count;
             region++) {
            for (uint32_t i = 0; i < region->ops.count + region->unrolled.count; i++) {
                const MachineOp *op = i < region->ops.count ? &region->ops.items[i]
                                                            : &region->unrolled.items[i - region->ops.count];
                stalls_add(&result->by_statement[f][op->instruction->statement],
                           &clockwork->by_op[op->index]);
            }
        }
    }
}

Outcome run_timed(Chip *chip, Launch *launch, Supervisor *supervisor, TimingRequest request,
                  TimingResult *result) {
    *result = (TimingResult){0};
    Clockwork clockwork = {chip,    launch, launch->machine,
                           request, result, .start = (Cycle)launch->start_clock + 1};
    launch->is_timed = true;
    launch_observe(launch, (Observer){&clockwork, .instruction = record_access, .texels = record_texels});
    clockwork.worker = launch_begin(launch);

    prepare(&clockwork);
    run_windows(&clockwork, supervisor);
    release_blocks(&clockwork);
    add_up(&clockwork, &result->total);
    attribute_stalls(&clockwork, result);

    arena_release(&clockwork.arena);
    return launch_end(launch, &clockwork.worker, 1);
}
