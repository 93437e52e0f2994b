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
static void choose_blocks(TimedLaunch *timed_launch) {
    const Launch *launch = timed_launch->launch;
    uint32_t sms = timed_launch->machine->sm.count;
    uint64_t wave = (uint64_t)sms * launch->blocks_per_sm, waves = launch->block_count / wave;
    timed_launch->sm_count = (uint32_t)MIN(sms, launch->block_count);
    timed_launch->block_count = launch->block_count;
    if (!timed_launch->request.samples || waves <= SAMPLED_WAVES) return;
    if (waves >= MANY_WAVES) timed_launch->sm_count = MIN(sms, SAMPLED_SMS);
    timed_launch->waves_left_out = waves - SAMPLED_WAVES;
    timed_launch->block_count =
        (SAMPLED_WAVES * wave + launch->block_count % wave) * timed_launch->sm_count / sms;
}

static void prepare_scheduler(TimedLaunch *timed_launch, Scheduler *scheduler) {
    const Launch *launch = timed_launch->launch;
    Arena *arena = &timed_launch->arena;
    size_t places = round_up(
        divide_up((size_t)launch->blocks_per_sm * launch->warp_count, timed_launch->machine->sm.schedulers),
        WIDEST_VECTOR_LANES);
    *scheduler = (Scheduler){.next = NEVER,
                             .free = timed_launch->start,
                             .ready = arena_allocate(arena, places, sizeof(Cycle)),
                             .short_ready = arena_allocate(arena, places, sizeof(uint32_t)),
                             .wants = arena_allocate(arena, places, sizeof(uint32_t)),
                             .warps = arena_allocate(arena, places, sizeof(TimedWarp *))};
    for (size_t place = 0; place < places; place++)
        scheduler->ready[place] = NEVER, scheduler->wants[place] = WANTS_NOTHING;
    for (unsigned unit = 0; unit < UNIT_COUNT; unit++) occupy_unit(scheduler, unit, timed_launch->start - 1);
}

static void prepare_sm(TimedLaunch *timed_launch, Sm *sm) {
    const Machine *machine = timed_launch->machine;
    const Launch *launch = timed_launch->launch;
    Arena *arena = &timed_launch->arena;
    uint64_t shared = machine->l1.holds_shared_memory
                          ? (uint64_t)launch->blocks_per_sm *
                                (launch->shared_bytes - launch->program->reserved_shared_bytes +
                                 machine->allocation.reserved_shared_bytes)
                          : 0;
    *sm = (Sm){.index = (uint32_t)(sm - timed_launch->chip->sms),
               .next = NEVER,
               .port.l1 = sm->port.l1,
               .constants = sm->constants,
               .schedulers = arena_allocate(arena, machine->sm.schedulers, sizeof(Scheduler)),
               .blocks = arena_allocate(arena, launch->blocks_per_sm, sizeof(TimedBlock)),
               .code = arena_allocate(arena, timed_launch->code_lines, sizeof(CodeLine))};
    sm->port.read_copy = sm->index % machine->l2.read_copies;
    cache_resize(&sm->port.l1, machine->l1.bytes - MIN(shared, machine->l1.bytes));
    cache_resize(&sm->constants, machine->constant_cache.bytes);

    for (Scheduler *scheduler = sm->schedulers; scheduler < sm->schedulers + machine->sm.schedulers;
         scheduler++)
        prepare_scheduler(timed_launch, scheduler);
}

static void prepare(TimedLaunch *timed_launch) {
    const Machine *machine = timed_launch->machine;
    const __auto_type code = &machine->instruction_cache;
    Chip *chip = timed_launch->chip;
    if (!chip->sms) chip->sms = allocate(chip->sm_count = machine->sm.count, sizeof *chip->sms);
    choose_blocks(timed_launch);
    memory_system_start(&chip->memory, machine, timed_launch->request.has_cold_caches,
                        timed_launch->waves_left_out ? (double)timed_launch->sm_count / machine->sm.count
                                                     : 1);
    timed_launch->code_shift = first_lane(code->line_bytes / code->bytes_per_instruction);
    uint32_t lines =
        (timed_launch->request.lowered_kernel->instruction_count >> timed_launch->code_shift) + 1;
    timed_launch->code_lines = MIN(lines, code->bytes / code->line_bytes);
    timed_launch->code_arrivals = arena_allocate(&timed_launch->arena, lines, sizeof(Cycle));
    timed_launch->by_op =
        arena_allocate(&timed_launch->arena, timed_launch->request.lowered_kernel->op_count, sizeof(Stalls));
    timed_launch->seen =
        arena_allocate(&timed_launch->arena, timed_launch->launch->program->sites.count, sizeof(SiteTotals));
    for (uint32_t s = 0; s < timed_launch->sm_count; s++) prepare_sm(timed_launch, &chip->sms[s]);
    chip->memory.window = (double)timed_launch->start;
}

static void supervise(TimedLaunch *timed_launch, Supervisor *supervisor) {
    ARRAY(Block *) blocks = {0};
    bool are_stuck = true;
    for (const Sm *sm = timed_launch->chip->sms; sm < timed_launch->chip->sms + timed_launch->sm_count;
         sm++) {
        for (const TimedBlock *place = sm->blocks; place < sm->blocks + timed_launch->launch->blocks_per_sm;
             place++) {
            if (!place->block) continue;
            are_stuck = are_stuck && place->block->live && block_is_stuck(timed_launch->worker, place->block);
            if (place->block->live) ARRAY_PUSH(blocks, place->block);
        }
    }
    double now = seconds_now();
    show_progress(supervisor, now, timed_launch->finished_blocks, timed_launch->block_count);
    if (blocks.count && are_stuck)
        report_deadlock(timed_launch->worker, blocks.items, blocks.count,
                        timed_launch->block_count - timed_launch->next_block);
    else if (blocks.count && is_called_off(supervisor, now))
        report_called_off(timed_launch->worker, supervisor, blocks.items, blocks.count);
    free(blocks.items);
}

static SmRunner *runner_for(__attribute__((unused)) const HandlerSet *handlers) {
#ifdef HAS_X86_VARIANTS
    if (strcmp(handlers->name, "avx512") == 0) return run_sm_avx512;
    if (strcmp(handlers->name, "avx2") == 0) return run_sm_avx2;
#endif
    return run_sm_baseline;
}

static void run_windows(TimedLaunch *timed_launch, Supervisor *supervisor) {
    SmRunner *run_sm = runner_for(timed_launch->launch->program->options.handlers);
    Sm *sms = timed_launch->chip->sms;
    uint32_t count = timed_launch->sm_count;
    for (uint32_t round = 0; round < timed_launch->launch->blocks_per_sm; round++)
        for (uint32_t s = 0; s < count; s++) start_blocks(timed_launch, &sms[s], timed_launch->start, 1);
    for (uint64_t window = 1; !timed_launch->worker->has_faulted; window++) {
        Cycle start = NEVER;
        for (uint32_t s = 0; s < count; s++) start = MIN(start, sms[s].next);
        if (start == NEVER) return;
        memory_system_begin_window(&timed_launch->chip->memory, start);
        // Another SM goes first each time, so that none always finds the queues short.
        for (uint32_t s = scatter(window, count), left = count; left--; s = s + 1 < count ? s + 1 : 0)
            run_sm(timed_launch, &sms[s], start + WINDOW_CYCLES);
        if (window % WINDOWS_PER_LOOK == 0 && !timed_launch->worker->has_faulted)
            supervise(timed_launch, supervisor);
    }
}

static void release_blocks(TimedLaunch *timed_launch) {
    for (Sm *sm = timed_launch->chip->sms; sm < timed_launch->chip->sms + timed_launch->sm_count; sm++) {
        for (TimedBlock *place = sm->blocks; place < sm->blocks + timed_launch->launch->blocks_per_sm;
             place++) {
            for (uint32_t w = 0; place->warps && w < timed_launch->launch->warp_count; w++) {
                const TimedWarp *warp = &place->warps[w];
                free(warp->transactions.items);
                if (!place->block || (!warp->warp->live && !warp->is_parked && warp->op == warp->end))
                    continue;
                timed_launch->result->total.warp_cycles += (double)(warp->since - warp->started);
                timed_launch->end = MAX(timed_launch->end, warp->since);
            }
            if (place->block) block_end(timed_launch->worker, place->block);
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
    FOR_EACH_BASIC_BLOCK (bb, launch->program) {
        double each = 0;
        for (uint32_t i = bb->node->first_instruction; i < bb->node->end_instruction; i++)
            each += lane_float_operations(&bb->routine->function->body->instructions[i]);
        for (size_t w = 0; w < launch->warp_count && each > 0; w++)
            total += each * (double)worker->counts[w * launch->program->basic_block_count + bb->index].lanes;
    }
    return total;
}

static void measure_resources(const TimedLaunch *timed_launch, double sms, Timing *total) {
    const Machine *machine = timed_launch->machine;
    const MemorySystem *memory = &timed_launch->chip->memory;
    for (ExecutionUnit unit = UNIT_SP; unit < UNIT_COUNT; unit++)
        total->busy[unit] =
            timed_launch->unit_busy[unit] / sms / (unit == UNIT_LOAD_STORE ? 1 : machine->sm.schedulers);
    total->busy[RESOURCE_ISSUE] =
        (double)timed_launch->instructions * machine->sm.issue_cycles / sms / machine->sm.schedulers;
    double starting = 0;
    for (const Sm *sm = timed_launch->chip->sms; sm < timed_launch->chip->sms + timed_launch->sm_count;
         sm++) {
        total->busy[RESOURCE_CROSSBAR] += MAX(sm->port.requests.busy, sm->port.replies.busy) / sms;
        starting += sm->starter.busy / sms;
    }
    total->busy[RESOURCE_DISPATCH] = MAX(starting, timed_launch->dispatcher.busy);
    // One slice or partition that takes all the traffic is a bottleneck too.
    for (uint32_t i = 0; i < machine->l2.slices; i++)
        total->busy[RESOURCE_L2] = MAX(total->busy[RESOURCE_L2], memory->slices[i].busy);
    for (uint32_t i = 0; i < FLOAT_CHAINS; i++)
        total->busy[RESOURCE_L2] = MAX(total->busy[RESOURCE_L2], memory->float_chains[i].busy);
    for (uint32_t i = 0; i < machine->memory.partitions; i++)
        total->busy[RESOURCE_DRAM] = MAX(total->busy[RESOURCE_DRAM], memory->partitions[i].bus.busy);
}

static void add_up(const TimedLaunch *timed_launch, Timing *total) {
    const Machine *machine = timed_launch->machine;
    const MemorySystem *memory = &timed_launch->chip->memory;
    Cycle drained = memory_system_drained(memory),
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
    total->float_operations = float_operations(timed_launch->launch, timed_launch->worker);
    total->peak_float_operations = 2.0 * machine->sm.scalar_processors * total->sm_cycles;
    total->dram_bytes = memory->dram_bytes;
    total->peak_dram_bytes = memory_bytes_per_cycle(machine) * memory->share * cycles;
    total->l1_sectors = memory->l1_sectors;
    total->l1_hits = memory->l1_hits;
    total->l2_sectors = memory->l2_sectors;
    total->l2_hits = memory->l2_hits;
    total->blocks_left_out = (double)(timed_launch->launch->block_count - timed_launch->block_count);
    measure_resources(timed_launch, sms, total);
    for (uint32_t w = 0; w < MAX_WARPS; w++)
        stalls_add(&total->stalls, &timed_launch->result->stalls.by_warp[w]);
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

Outcome run_timed(Chip *chip, Launch *launch, Supervisor *supervisor, TimingRequest request,
                  TimingResult *result) {
    *result = (TimingResult){0};
    TimedLaunch timed_launch = {chip,    launch, launch->machine,
                                request, result, .start = (Cycle)launch->start_clock + 1};
    launch->is_timed = true;
    launch_observe(launch, (Observer){&timed_launch, .instruction = record_access, .texels = record_texels});
    timed_launch.worker = launch_begin(launch);

    prepare(&timed_launch);
    run_windows(&timed_launch, supervisor);
    release_blocks(&timed_launch);
    add_up(&timed_launch, &result->total);
    attribute_stalls(&timed_launch, result);

    arena_release(&timed_launch.arena);
    return launch_end(launch, &timed_launch.worker, 1);
}
