#include "sim/engine/paths.h"

#include <string.h>

void push_path(Warp *warp, Path path) {
    if (warp->depth == warp->path_capacity) {
        warp->path_capacity = MAX(8, 2 * warp->path_capacity);
        warp->paths = reallocate(warp->paths, warp->path_capacity, sizeof path);
    }
    warp->paths[warp->depth++] = path;
}

void remove_path(Warp *warp, uint32_t entry) {
    for (warp->depth--; entry < warp->depth; entry++) warp->paths[entry] = warp->paths[entry + 1];
}

void fork_path(Warp *warp, const Stretch *rejoin, const Fork *forks, unsigned count) {
    Path *parent = top_path(warp);
    Frame *frame = parent->frame;
    // A path that ends there anyway need not wait for its parts, so a loop does not deepen the stack.
    if (!rejoin || rejoin == parent->rejoin) {
        rejoin = parent->rejoin;
        warp->depth--;
    } else {
        parent->stretch = rejoin;
    }
    for (unsigned i = 0; i < count; i++)
        if (forks[i].stretch != rejoin)
            push_path(warp, (Path){forks[i].stretch, rejoin, frame, .lanes = forks[i].lanes});
}

bool raise_runnable_leaf(Warp *warp) {
    LaneMask above = 0;
    for (uint32_t entry = warp->depth; entry-- > 0; above |= warp->paths[entry].lanes) {
        Path path = warp->paths[entry];
        if (path.state != PATH_RUNNABLE || path.lanes & above) continue;
        remove_path(warp, entry);
        push_path(warp, path);
        return true;
    }
    return false;
}

bool release_parked(Warp *warp, LaneMask wanted) {
    LaneMask above = 0;
    for (uint32_t entry = warp->depth; entry-- > 0; above |= warp->paths[entry].lanes) {
        Path parked = warp->paths[entry];
        if (!(parked.lanes & above) || !(parked.lanes & ~above & wanted)) continue;
        parked.lanes &= ~above;
        warp->paths[entry].lanes &= above;
        push_path(warp, parked);
        return true;
    }
    return false;
}

static bool is_runnable_leaf(const Warp *warp, uint32_t entry) {
    for (uint32_t higher = entry + 1; higher < warp->depth; higher++)
        if (warp->paths[higher].lanes & warp->paths[entry].lanes) return false;
    return warp->paths[entry].state == PATH_RUNNABLE;
}

void merge_leaves(Warp *warp) {
    for (uint32_t entry = warp->depth; entry-- > 0;) {
        const Path *path = &warp->paths[entry];
        for (uint32_t higher = entry + 1; higher < warp->depth && is_runnable_leaf(warp, entry); higher++) {
            Path *twin = &warp->paths[higher];
            bool same_place =
                twin->stretch == path->stretch && twin->rejoin == path->rejoin && twin->frame == path->frame;
            if (!same_place || !is_runnable_leaf(warp, higher)) continue;
            twin->lanes |= path->lanes;
            remove_path(warp, entry);
            break;
        }
    }
}

// Lanes lie a cache line more than a power of two apart, so that they do not compete for one cache set.
static void grow_local_memory(Warp *warp, uint32_t bytes) {
    uint32_t stride = 64;
    while (stride + 64 < bytes) stride *= 2;
    stride += 64;
    char *local = allocate_aligned((size_t)stride * WARP_SIZE);
    for (size_t lane = 0; lane < WARP_SIZE && warp->local; lane++)
        memcpy(local + lane * stride, warp->local + lane * warp->local_stride, warp->local_stride);
    free(warp->local);
    warp->local = local;
    warp->local_stride = stride;
}

Frame *enter_frame(Worker *worker, Warp *warp, const Routine *routine, Frame *caller, LaneMask lanes) {
    const Body *body = routine->function->body;
    uint64_t start = caller ? round_up(caller->local_end, MAX(body->local_alignment, 1)) : 0,
             end = start + body->local_bytes;
    if (caller &&
        (caller->depth >= MAX_CALL_DEPTH || end > worker->launch->machine->limits.local_bytes_per_thread))
        return NULL;
    // Where many warps are resident, endless recursion would use up the host's memory before its depth.
    if (caller && caller->depth >= SHALLOW_CALL_DEPTH && worker->stack_bytes > MAX_STACK_BYTES) return NULL;
    if (end > warp->local_stride) {
        uint32_t before = warp->local_stride;
        grow_local_memory(warp, (uint32_t)end);
        worker->stack_bytes += (uint64_t)(warp->local_stride - before) * WARP_SIZE;
    }
    if (body->local_bytes)
        FOR_EACH_LANE (lane, lanes)
            memset(warp->local + (size_t)lane * warp->local_stride + start, 0, body->local_bytes);

    Frame **unused = &worker->unused_frames[routine->index];
    if (!*unused) worker->stack_bytes += sizeof(Frame) + routine->frame_bytes + sizeof(Path);
    Frame *frame = *unused ? *unused : allocate_aligned(sizeof *frame + routine->frame_bytes);
    *unused = frame->caller;
    *frame =
        (Frame){routine, caller, NULL, lanes, caller ? caller->depth + 1 : 0, (uint32_t)start, (uint32_t)end};
    FOR_EACH (reg, routine->unset)
        memset(frame->rows + routine->register_rows[*reg], 0, row_bytes(body->registers[*reg].width));
    return frame;
}

void leave_frame(Worker *worker, Frame *frame, LaneMask lanes) {
    frame->lanes &= ~lanes;
    if (frame->lanes) return;
    frame->caller = worker->unused_frames[frame->routine->index];
    worker->unused_frames[frame->routine->index] = frame;
}

void remove_lanes(Worker *worker, Warp *warp, Frame *frame, LaneMask lanes) {
    for (Frame *caller; frame; frame = caller) {
        caller = frame->caller;
        leave_frame(worker, frame, lanes);
    }
    for (uint32_t entry = warp->depth; entry-- > 0;) {
        warp->paths[entry].lanes &= ~lanes;
        if (!warp->paths[entry].lanes) remove_path(warp, entry);
    }
    warp->live &= ~lanes;
}
