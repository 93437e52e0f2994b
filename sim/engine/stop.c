#include "sim/engine/stop.h"

#include "sim/engine/explain.h"
#include "sim/engine/progress.h"

bool is_called_off(const Supervisor *supervisor, double now) {
    return atomic_load_explicit(supervisor->is_interrupted, memory_order_relaxed) ||
           (supervisor->deadline && now > supervisor->deadline);
}

void show_progress(Supervisor *supervisor, double now, uint64_t blocks_done, uint64_t blocks) {
    const double interval = 0.25;
    if (!supervisor->progress || now < supervisor->next_progress) return;
    if (supervisor->next_progress) supervisor->progress(supervisor->context, blocks_done, blocks);
    supervisor->next_progress = now + interval;
}

bool block_is_stuck(const Worker *worker, const Block *block) {
    FOR_EACH_LANE (w, block->ready)
        if (!is_stuck(worker, &block->warps[w])) return false;
    return true;
}

static const Warp *warp_to_blame(const Block *block) {
    return &block->warps[first_lane(block->ready ? block->ready : block->live)];
}

static Finding *stop_at(Worker *worker, Block *const *blocks, size_t count, FindingKind kind, char *message) {
    enum { MOST_BLOCKS = 2 };
    const StackEntry *entry = top_entry(warp_to_blame(blocks[0]));
    const Location *location = entry->state >= ENTRY_AT_BARRIER
                                   ? basic_block_location(entry->frame, entry->bb)
                                   : user_location(entry->frame, entry->bb->node->first_statement);
    Text whereabouts = {0};
    for (size_t b = 0; b < MIN(count, MOST_BLOCKS); b++) describe_whereabouts(&whereabouts, blocks[b]);
    if (count > MOST_BLOCKS)
        text_printf(&whereabouts, "\n%zu more block%s had started.", count - MOST_BLOCKS,
                    plural(count - MOST_BLOCKS));
    worker->fault = block_finding(worker, blocks[0], kind, SEVERITY_ERROR, location, message);
    worker->fault.explanation = text_take(&whereabouts);
    worker->fault.blocks = 0;
    worker->fault.is_fatal = worker->has_faulted = true;
    return &worker->fault;
}

void report_called_off(Worker *worker, const Supervisor *supervisor, Block *const *blocks, size_t count) {
    const char *kernel = worker->launch->program->routines.items[0]->function->source_name;
    if (atomic_load(supervisor->is_interrupted))
        stop_at(worker, blocks, count, FINDING_INTERRUPTED, format_string("%s was interrupted", kernel));
    else
        stop_at(worker, blocks, count, FINDING_TIMEOUT,
                format_string("%s was still running after %g s", kernel, supervisor->timeout_seconds))
            ->fix = copy_string("Check that its loops end, or allow a longer --timeout.");
}

void report_deadlock(Worker *worker, Block *const *blocks, size_t count, uint64_t waiting_blocks) {
    const char *cause = "every warp waits for threads that will never come";
    const char *fix =
        "Make each barrier's thread count, and each *_sync mask, name only the threads that reach it.";
    const Warp *warp = warp_to_blame(blocks[0]);
    if (blocks[0]->ready && !has_independent_threads(worker) && top_entry(warp)->lanes != warp->live) {
        cause = "some lanes spin for ever, and the rest of their warp never gets a turn";
        fix = "This GPU runs one side of a branch to its end first. Release a lock inside the loop that "
              "takes it, or run with --gpu h100.";
    } else if (blocks[0]->ready && waiting_blocks && worker->launch->program->blocks_communicate) {
        cause = "every block on the machine spins for ever, and the others cannot start";
        fix =
            "A block may wait only for blocks that are resident with it: launch fewer, or split the kernel.";
    } else if (blocks[0]->ready) {
        cause = "a loop repeats for ever, and nothing that it reads can change";
        fix = "Check the loop's condition. A flag that another thread sets must be volatile or atomic.";
    }
    stop_at(worker, blocks, count, FINDING_DEADLOCK, format_string("deadlock: %s", cause))->fix =
        copy_string(fix);
}
