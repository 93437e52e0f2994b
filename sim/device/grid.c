// The operations that every executor is built from. Blocks come from the engine, and their places from the
// block scheduler.
#include "sim/device/grid.h"

#include "sim/engine/fault.h"
#include "sim/engine/progress.h"
#include "support/clock.h"

Grid *grid_create(Launch *launch, BlockScheduler *scheduler, Supervisor supervisor, unsigned jobs) {
    Grid *grid = allocate(1, sizeof *grid);
    *grid = (Grid){launch,
                   supervisor,
                   .residents = {scheduler, launch, block_resources(launch->machine, launch->demand), NULL},
                   .workers = allocate(jobs, sizeof(Worker *)),
                   .worker_count = jobs,
                   .block_count = launch->sampled_blocks ? launch->sampled_blocks : launch->block_count};
    grid->workers[0] = worker_create(launch);
    worker_fill_pool(grid->workers[0]);
    return grid;
}

Outcome grid_finish(Grid *grid) {
    grid_end_all_blocks(grid);
    Outcome outcome = workers_finish(grid->workers, grid->worker_count);
    free(grid->residents.blocks);
    free(grid->workers);
    free(grid->watch);
    free(grid);
    return outcome;
}

void grid_forget_allocations(Grid *grid) {
    FOR_EACH_WORKER (worker, grid) worker_forget_allocations(*worker);
}

Block *grid_start_block(Grid *grid, uint64_t index, Placement placement, bool has_room) {
    Block *block = block_start(grid->workers[0], index, placement.sm, placement.first_slot);
    if (has_room) residents_add(&grid->residents, block, placement);
    grid->started_blocks++;
    return block;
}

void grid_end_block(Grid *grid, Block *block) {
    residents_remove(&grid->residents, block);
    block_end(block);
    grid->finished_blocks++;
}

void grid_end_all_blocks(Grid *grid) {
    Blocks left = residents_list(&grid->residents);
    FOR_EACH (block, left) grid_end_block(grid, *block);
    free(left.items);
}

WarpStatus warp_run(Warp *warp, uint32_t basic_blocks) {
    return warp->block->launch->program->options.handlers->run_warp(warp->block->worker, warp, basic_blocks);
}

WarpStatus warp_run_to_pause(Warp *warp) {
    warp->block->worker->must_return = true;
    return warp_run(warp, 1);
}

bool stop_if_blocked(Block *block) {
    if (!block->live || block->ready || block->worker->has_faulted) return false;
    report_deadlock(&block, 1, 0);
    return true;
}

bool is_called_off(const Supervisor *supervisor, double now) {
    return atomic_load_explicit(supervisor->is_interrupted, memory_order_relaxed) ||
           (supervisor->deadline && now > supervisor->deadline);
}

void stop_if_called_off(const Grid *grid, Worker *worker, Block *const *blocks, size_t count, double now) {
    if (worker->has_faulted || !is_called_off(&grid->supervisor, now)) return;
    const char *kernel = launch_kernel(grid->launch)->source_name;
    if (atomic_load(grid->supervisor.is_interrupted))
        stop_launch(worker, blocks, count, FINDING_INTERRUPTED, format_string("%s was interrupted", kernel));
    else
        stop_launch(
            worker, blocks, count, FINDING_TIMEOUT,
            format_string("%s was still running after %g s", kernel, grid->supervisor.timeout_seconds))
            ->fix = copy_string("Check that its loops end, or allow a longer --timeout.");
}

void grid_show_progress(Grid *grid, uint64_t blocks_done, double now) {
    const double interval = 0.25;
    ProgressListener *progress = &grid->progress;
    if (!progress->tell || now < progress->due) return;
    if (progress->due) progress->tell(progress->context, blocks_done, grid->block_count);
    progress->due = now + interval;
}

// Under timing, a block stays on its SM for a while after its last warp has exited.
static Blocks unfinished_blocks(const Grid *grid) {
    Blocks blocks = residents_list(&grid->residents);
    size_t kept = 0;
    FOR_EACH (block, blocks)
        if ((*block)->live) blocks.items[kept++] = *block;
    blocks.count = kept;
    return blocks;
}

void grid_supervise(Grid *grid) {
    double now = seconds_now();
    grid_show_progress(grid, grid->finished_blocks, now);
    if (!is_called_off(&grid->supervisor, now)) return;
    Blocks blocks = unfinished_blocks(grid);
    stop_if_called_off(grid, grid->workers[0], blocks.items, blocks.count, now);
    free(blocks.items);
}

bool grid_is_stuck(const Grid *grid) {
    Blocks blocks = residents_list(&grid->residents);
    bool are_stuck = true;
    FOR_EACH (block, blocks) {
        are_stuck &= (*block)->live != 0;
        FOR_EACH_LANE (w, (*block)->ready | (*block)->at_mbarrier) are_stuck &= is_stuck(&(*block)->warps[w]);
    }
    free(blocks.items);
    return are_stuck;
}

bool grid_report_deadlock(Grid *grid) {
    Blocks blocks = unfinished_blocks(grid);
    if (blocks.count) report_deadlock(blocks.items, blocks.count, grid->block_count - grid->started_blocks);
    free(blocks.items);
    return blocks.count;
}
