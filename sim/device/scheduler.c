// A worker runs one block to its end before it starts the next. Only when a block waits for another does it
// start more, up to what the machine would hold, and then they take turns.
#include "sim/device/scheduler.h"

#include "sim/engine/progress.h"
#include "support/clock.h"
#include "support/names.h"

#include <pthread.h>
#include <signal.h>

enum {
    WARP_QUANTUM = 4096,  // basic blocks
    ROUNDS_PER_TURN = 64, // a round runs each ready warp once
    PATIENCE = 64,        // long turns of one block, before another that it may depend on starts
    LARGEST_CLAIM = 32,   // blocks
};
// Shorter launches are over before a thread would have started.
static const double SECONDS_BEFORE_HELP = 200e-6;

typedef struct {
    Launch *launch;
    Supervisor *supervisor;
    unsigned jobs;
    Worker **workers;
    double start;
    alignas(64) atomic_uint_fast64_t next_block;
    alignas(64) atomic_uint_fast64_t end_block; // lowered to the first that faults
} Grid;

typedef struct Runner {
    Grid *grid;
    unsigned index;
    Worker *worker;
    uint64_t next, end; // the blocks that it has claimed
    ARRAY(Block *) resident;
    uint64_t random;
    unsigned turns;
    bool has_asked_for_help, has_stopped;
    struct Runner *helpers[2];
    pthread_t thread;
} Runner;

typedef enum { TURN_FINISHED, TURN_BUSY, TURN_SPINNING, TURN_BLOCKED, TURN_FAULTED } Turn;

static Turn take_turn(Worker *worker, Block *block) {
    __auto_type run_warp = worker->launch->program->options.handlers->run_warp;
    for (unsigned round = 0; round < ROUNDS_PER_TURN && block->ready; round++) {
        WarpMask spinning = 0;
        bool was_long = false;
        for (WarpMask left = block->ready; left;) {
            // Warps that a wrong barrier let go are mostly the late ones. Running those first shows the harm.
            Warp *warp = &block->warps[block->has_barrier_error ? last_lane(left) : first_lane(left)];
            left &= ~warp_bit(warp);
            WarpStatus status = run_warp(worker, warp, WARP_QUANTUM);
            if (status == WARP_READY) was_long = true, status = give_way(worker, warp);
            if (status == WARP_FAULTED) return TURN_FAULTED;
            if (status == WARP_SPINNING) spinning |= warp_bit(warp);
        }
        if (spinning && spinning == block->ready) return TURN_SPINNING;
        if (was_long) break;
    }
    return block->ready ? TURN_BUSY : block->live ? TURN_BLOCKED : TURN_FINISHED;
}

static uint64_t next_random(Runner *runner) {
    return runner->random = hash_bytes(runner->grid->launch->seed, &runner->random, sizeof runner->random);
}

// A few warps, picked at random, each run up to their next access or as far as they can.
static Turn take_shuffled_turn(Runner *runner, Block *block) {
    Worker *worker = runner->worker;
    for (uint64_t steps = next_random(runner) % ROUNDS_PER_TURN + 1; steps && block->ready; steps--) {
        uint64_t random = next_random(runner);
        WarpMask later = block->ready & UINT32_MAX << random % worker->launch->warp_count;
        Warp *warp = &block->warps[first_lane(later ? later : block->ready)];
        worker->must_return = random >> 32 & 7;
        WarpStatus status = worker->launch->program->options.handlers->run_warp(worker, warp, WARP_QUANTUM);
        if (status == WARP_READY && !warp->resume) status = give_way(worker, warp);
        if (status == WARP_FAULTED) return TURN_FAULTED;
    }
    return block->ready ? TURN_SPINNING : block->live ? TURN_BLOCKED : TURN_FINISHED;
}

static uint64_t blocks_left(Grid *grid) {
    uint64_t next = atomic_load(&grid->next_block), end = atomic_load(&grid->end_block);
    return end - MIN(next, end);
}

static Block *start_next_block(Runner *runner) {
    Grid *grid = runner->grid;
    const Launch *launch = grid->launch;
    uint32_t sms = launch->machine->sm.count;
    if (runner->resident.count >= (size_t)sms * launch->blocks_per_sm) return NULL;
    if (runner->next == runner->end) {
        uint64_t claim = runner->has_asked_for_help
                             ? MIN(blocks_left(grid) / (8 * (uint64_t)grid->jobs) + 1, LARGEST_CLAIM)
                             : 1;
        runner->next = atomic_fetch_add(&grid->next_block, claim);
        runner->end = runner->next + claim;
    }
    uint64_t index = runner->next;
    if (index >= atomic_load_explicit(&grid->end_block, memory_order_relaxed)) return NULL;
    runner->next++;
    if (launch->sampled_blocks) index = (2 * index + 1) * (launch->block_count / launch->sampled_blocks) / 2;
    return block_start(runner->worker, index, (uint32_t)(index % sms),
                       (uint32_t)(index / sms % launch->blocks_per_sm));
}

static void *run_blocks(void *argument);

// Each runner starts two more, so that none spends long on it. Signals stay with the program's own threads.
static void ask_for_help(Runner *runner) {
    runner->has_asked_for_help = true;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    for (unsigned h = 0, index = 2 * runner->index + 1;
         h < 2 && index < runner->grid->jobs && blocks_left(runner->grid); h++, index++) {
        Runner *helper = runner->helpers[h] = allocate_aligned(sizeof *helper);
        *helper = (Runner){.grid = runner->grid, .index = index};
        if (pthread_create(&helper->thread, NULL, run_blocks, helper) == 0) continue;
        free(helper);
        runner->helpers[h] = NULL;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

// Between turns. Reading the clock costs as much as a tiny block, so it is done for every few of those.
static bool may_go_on(Runner *runner, Block *block, Turn last) {
    enum { TURNS_PER_LOOK = 8 };
    Grid *grid = runner->grid;
    if (last == TURN_FINISHED && runner->has_asked_for_help && runner->turns++ % TURNS_PER_LOOK) return true;
    double now = seconds_now();
    if (!runner->has_asked_for_help && now - grid->start > SECONDS_BEFORE_HELP) ask_for_help(runner);
    if (!runner->index) show_progress(grid->supervisor, now, block->index, grid->launch->block_count);
    if (is_called_off(grid->supervisor, now)) report_called_off(runner->worker, grid->supervisor, &block, 1);
    return !runner->worker->has_faulted && (grid->jobs == 1 || block->index < atomic_load(&grid->end_block));
}

// Runs a block until it ends or needs another. Returns whether it is still resident.
static bool advance(Runner *runner, Block *block) {
    Worker *worker = runner->worker;
    Turn turn = TURN_FINISHED;
    for (unsigned turns = 0; turns < PATIENCE || !worker->launch->program->blocks_communicate; turns++) {
        if (!may_go_on(runner, block, turns ? turn : TURN_FINISHED))
            turn = TURN_FAULTED;
        else
            turn = worker->launch->seed ? take_shuffled_turn(runner, block) : take_turn(worker, block);
        if (turn != TURN_BUSY) break;
    }
    if (turn == TURN_BUSY || turn == TURN_SPINNING) return true;
    if (turn == TURN_BLOCKED) report_deadlock(worker, &block, 1, 0);
    runner->has_stopped = turn != TURN_FINISHED;
    block_end(worker, block);
    return false;
}

static bool all_are_stuck(const Runner *runner) {
    FOR_EACH (block, runner->resident)
        if (!block_is_stuck(runner->worker, *block)) return false;
    return true;
}

// Returns false once there is nothing more to do.
static bool run_pass(Runner *runner) {
    size_t kept = 0;
    FOR_EACH (block, runner->resident)
        if (runner->has_stopped || advance(runner, *block)) runner->resident.items[kept++] = *block;
    runner->resident.count = kept;
    for (Block *block; !runner->has_stopped && (block = start_next_block(runner));) {
        if (!advance(runner, block)) return !runner->has_stopped;
        ARRAY_PUSH(runner->resident, block);
    }
    if (runner->has_stopped || !runner->resident.count) return false;
    if (all_are_stuck(runner))
        report_deadlock(runner->worker, runner->resident.items, runner->resident.count,
                        blocks_left(runner->grid));
    return !runner->worker->has_faulted;
}

static void *run_blocks(void *argument) {
    Runner *runner = argument;
    Grid *grid = runner->grid;
    if (runner->index) {
        ask_for_help(runner);
        grid->workers[runner->index] = worker_create(grid->launch);
    }
    Worker *worker = runner->worker = grid->workers[runner->index];
    while (run_pass(runner)) continue;
    uint64_t end = atomic_load(&grid->end_block);
    while (worker->has_faulted && worker->fault.first_block < end &&
           !atomic_compare_exchange_weak(&grid->end_block, &end, worker->fault.first_block))
        continue;
    FOR_EACH (block, runner->resident) block_end(worker, *block);
    free(runner->resident.items);
    for (unsigned h = 0; h < 2; h++) {
        if (runner->helpers[h]) pthread_join(runner->helpers[h]->thread, NULL);
        free(runner->helpers[h]);
    }
    return NULL;
}

Outcome run_untimed(Launch *launch, Supervisor *supervisor, unsigned jobs) {
    Worker *first = launch_begin(launch);
    jobs = launch->program->blocks_communicate || launch->observer_count || launch->seed ||
                   launch->sampled_blocks
               ? 1
               : (unsigned)MIN(jobs, launch->block_count);
    Grid grid = {launch,
                 supervisor,
                 jobs,
                 allocate(jobs, sizeof(Worker *)),
                 seconds_now(),
                 0,
                 launch->sampled_blocks ? launch->sampled_blocks : launch->block_count};
    grid.workers[0] = first;
    run_blocks(&(Runner){.grid = &grid, .has_asked_for_help = jobs == 1});
    Outcome outcome = launch_end(launch, grid.workers, jobs);
    free(grid.workers);
    return outcome;
}
