// Compares the workers' counters with what they were after the slice before. So the engine does nothing for
// this as it runs, and a grid that ends within its first slice, as most do, never comes here.
#include "sim/device/activity.h"

typedef struct GridWatch {
    uint64_t basic_blocks, blocks, changes, spins;
    uint64_t requests[]; // by site
} GridWatch;

static Site site_total(const Grid *grid, size_t index) {
    Site total = {0};
    FOR_EACH_WORKER (worker, grid) {
        total.global_requests += (*worker)->sites[index].global_requests;
        total.host_can_write |= (*worker)->sites[index].host_can_write;
    }
    return total;
}

static void note_reads(const Grid *grid, Activity *activity) {
    const Program *program = grid->launch->program;
    FOR_EACH (poll, program->polls) {
        Site site = site_total(grid, *poll);
        if (site.global_requests == grid->watch->requests[*poll]) continue;
        activity->polls = true;
        activity->polls_host |= site.host_can_write;
    }
    for (size_t s = 0; s < program->sites.count; s++) {
        const Instruction *instruction = program->sites.items[s];
        Site site = site_total(grid, s);
        bool has_run = site.global_requests != grid->watch->requests[s] || instruction->opcode == OP_texture;
        if (activity->has_changed) grid->watch->requests[s] = site.global_requests;
        if (!has_run || instruction->opcode == OP_store || instruction->access.space == SPACE_PARAMETER)
            continue;
        activity->reads_global = true;
        activity->reads_host |= site.host_can_write;
    }
}

Activity grid_activity(Grid *grid) {
    if (!grid->watch)
        grid->watch = allocate(1, sizeof(GridWatch) + grid->launch->program->sites.count * sizeof(uint64_t));
    GridWatch *watch = grid->watch, now = {.blocks = grid->started_blocks + grid->finished_blocks};
    FOR_EACH_WORKER (worker, grid) {
        now.basic_blocks += (*worker)->basic_blocks_run;
        now.spins += (*worker)->spins;
        now.changes += (*worker)->changes;
    }
    Activity activity = {now.basic_blocks - watch->basic_blocks, now.blocks != watch->blocks,
                         .has_changed = now.changes != watch->changes, .has_spun = now.spins != watch->spins};
    *watch = now;
    activity.is_stuck = !activity.has_changed && grid_is_stuck(grid);
    note_reads(grid, &activity);
    return activity;
}

void grid_doubt(Grid *grid) {
    FOR_EACH_WORKER (worker, grid) {
        (*worker)->changes++;
        if (grid->watch) grid->watch->changes++; // so that this does not count as the grid's own doing
    }
}
