#include "sim/engine/control.h"

#include "sim/engine/explain.h"
#include "sim/engine/paths.h"
#include "sim/engine/progress.h"

// Which parked lanes must run on for the waiting leaves' sake.
static LaneMask lanes_waited_for(const Worker *worker, const Warp *warp) {
    LaneMask wanted = 0;
    for (uint32_t entry = 0; entry < warp->depth; entry++) {
        const Path *path = &warp->paths[entry];
        if (path->state == PATH_AT_COLLECTIVE) wanted |= path->awaited;
        if (path->state == PATH_AT_BARRIER && !path->waits_relaxed && has_independent_threads(worker))
            wanted = ALL_LANES;
    }
    return wanted;
}

static bool holds_whole_warp(const Worker *worker, const Path *path) {
    return path->state == PATH_AT_BARRIER && !has_independent_threads(worker);
}

static bool find_runnable_path(Worker *worker, Warp *warp) {
    while (warp->depth) {
        const Path *top = top_path(warp);
        if (top->state == PATH_RUNNABLE) {
            if (top->stretch != top->rejoin) return true;
            warp->depth--;
            continue;
        }
        if ((top->lanes == warp->live && top->state != PATH_SPINNING) || holds_whole_warp(worker, top))
            return false;
        if (raise_runnable_leaf(warp)) continue;
        if (release_parked(warp, lanes_waited_for(worker, warp))) continue;
        if (!wake_spinning_paths(warp)) return false;
    }
    return false;
}

WarpStatus settle_warp(Worker *worker, Warp *warp) {
    Block *block = warp->block;
    if (find_runnable_path(worker, warp)) {
        block->ready |= warp_bit(warp);
        return WARP_READY;
    }
    block->ready &= ~warp_bit(warp);
    if (!block->ready && block->live && worker->launch->relaxed_barriers)
        release_relaxed_barriers(worker, block);
    return block->ready & warp_bit(warp) ? WARP_READY : warp->depth ? WARP_WAITING : WARP_DONE;
}

static bool exit_lanes(Worker *worker, Warp *warp, LaneMask lanes) {
    remove_lanes(worker, warp, top_path(warp)->frame, lanes);
    if (!warp->live) warp->block->live &= ~warp_bit(warp);
    barriers_note_exit(worker, warp, lanes);
    return !warp->live || retry_collectives(worker, warp);
}

static bool switch_lanes(Worker *worker, Warp *warp, const Stretch *stretch, LaneMask enabled) {
    const Op *op = stretch->control;
    const Instruction *instruction = op->instruction;
    const Path *path = top_path(warp);
    Fork forks[WARP_SIZE + 1];
    unsigned count = 0;
    if (path->lanes != enabled) forks[count++] = (Fork){stretch + 1, path->lanes & ~enabled};
    FOR_EACH_LANE (lane, enabled) {
        uint64_t choice = source_lane(worker, op, path->frame->rows, 0, lane);
        if (choice >= instruction->source_count - 1) {
            raise_fault(worker, op, FINDING_BAD_CALL, "brx.idx has %u targets, but lane %u chose number %llu",
                        instruction->source_count - 1, lane, (unsigned long long)choice);
            return false;
        }
        const Routine *routine = stretch->routine;
        const Stretch *target =
            &routine->stretches[node_of_label(routine->function->flow, &instruction->sources[1 + choice])];
        unsigned f = 0;
        while (f < count && forks[f].stretch != target) f++;
        if (f == count) forks[count++] = (Fork){target, 0};
        forks[f].lanes |= lane_bit(lane);
    }
    warp->counts[stretch->index].events += count > 1;
    fork_path(warp, stretch->rejoin, forks, count);
    return true;
}

static bool stop_launch(Worker *worker, const Stretch *stretch, LaneMask lanes) {
    const Op *op = stretch->control;
    const Statement *statement = &stretch->routine->function->body->statements[op->instruction->statement];
    if (op->instruction->opcode == OP_unsupported) {
        Finding *fault = raise_fault(worker, op, FINDING_UNSUPPORTED, "%s", statement->refusal);
        fault->explanation =
            format_string("The kernel reached `%.*s`, on line %u of the PTX.",
                          (int)MIN(statement->text_length, 200), statement->text, statement->ptx_line);
        return false;
    }
    char *thread = describe_thread(worker, first_lane(lanes));
    raise_fault(worker, op, FINDING_TRAP, "%s trapped", thread);
    free(thread);
    return false;
}

static bool run_collective(Worker *worker, Warp *warp, const Stretch *stretch, LaneMask enabled) {
    Path *path = top_path(warp);
    const Op *op = stretch->control;
    LaneMask awaited = awaited_lanes(worker, warp, op, path->frame->rows, enabled);
    if (!awaited) {
        path->stretch++;
        return !op->run(op, path->frame->rows, enabled, worker);
    }
    if (enabled != path->lanes) fork_path(warp, stretch + 1, &(Fork){stretch, enabled}, 1);
    top_path(warp)->state = PATH_AT_COLLECTIVE;
    top_path(warp)->awaited = awaited;
    return join_collective(worker, warp);
}

static bool carry_out(Worker *worker, Warp *warp, const Stretch *stretch, LaneMask enabled) {
    Path *path = top_path(warp);
    switch (stretch->ending) {
    case END_BRANCH:
        warp->counts[stretch->index].events++;
        fork_path(warp, stretch->rejoin,
                  (Fork[]){{stretch + 1, path->lanes & ~enabled}, {stretch->target, enabled}}, 2);
        return true;
    case END_SWITCH: return switch_lanes(worker, warp, stretch, enabled);
    case END_COLLECTIVE: return run_collective(worker, warp, stretch, enabled);
    case END_BARRIER:
    case END_CALL:
        if (enabled != path->lanes) fork_path(warp, stretch + 1, &(Fork){stretch, enabled}, 1);
        return (stretch->ending == END_CALL ? call_routines : arrive_at_barrier)(worker, warp, stretch);
    case END_RETURN: return_from_routine(worker, warp); return true;
    case END_EXIT: path->stretch++; return exit_lanes(worker, warp, enabled);
    case END_STOP: return stop_launch(worker, stretch, enabled);
    default: path->stretch++; return true;
    }
}

WarpStatus finish_stretch(Worker *worker, Warp *warp, const Stretch *stretch) {
    Path *path = top_path(warp);
    LaneMask enabled =
        path->lanes & (operand_word(worker, path->frame->rows, stretch->guard) ^ stretch->flip);
    if (!enabled)
        path->stretch++;
    else if (!carry_out(worker, warp, stretch, enabled))
        return WARP_FAULTED;
    WarpStatus status = settle_warp(worker, warp);
    return status == WARP_READY && warp->progress.is_spinning ? give_way(worker, warp) : status;
}
