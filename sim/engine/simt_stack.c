#include "sim/engine/simt_stack.h"

#include <string.h>

void push_entry(Warp *warp, StackEntry entry) {
    if (warp->depth == warp->stack_capacity) {
        warp->stack_capacity = MAX(8, 2 * warp->stack_capacity);
        warp->stack = reallocate(warp->stack, warp->stack_capacity, sizeof entry);
    }
    warp->stack[warp->depth++] = entry;
}

void remove_entry(Warp *warp, uint32_t level) {
    for (warp->depth--; level < warp->depth; level++) warp->stack[level] = warp->stack[level + 1];
}

void split_entry(Warp *warp, const BasicBlock *reconvergence, const Fork *forks, unsigned count) {
    StackEntry *parent = top_entry(warp);
    Frame *frame = parent->frame;
    // An entry that ends there anyway need not wait for its parts, so a loop does not deepen the stack.
    if (!reconvergence || reconvergence == parent->reconvergence) {
        reconvergence = parent->reconvergence;
        warp->depth--;
    } else {
        parent->bb = reconvergence;
    }
    for (unsigned i = 0; i < count; i++)
        if (forks[i].bb != reconvergence)
            push_entry(warp, (StackEntry){forks[i].bb, reconvergence, frame, .lanes = forks[i].lanes});
}

bool raise_runnable_leaf(Warp *warp) {
    LaneMask above = 0;
    for (uint32_t level = warp->depth; level-- > 0; above |= warp->stack[level].lanes) {
        StackEntry entry = warp->stack[level];
        if (entry.state != ENTRY_RUNNABLE || entry.lanes & above) continue;
        remove_entry(warp, level);
        push_entry(warp, entry);
        return true;
    }
    return false;
}

bool release_parked(Warp *warp, LaneMask wanted) {
    LaneMask above = 0;
    for (uint32_t level = warp->depth; level-- > 0; above |= warp->stack[level].lanes) {
        StackEntry parked = warp->stack[level];
        if (!(parked.lanes & above) || !(parked.lanes & ~above & wanted)) continue;
        parked.lanes &= ~above;
        warp->stack[level].lanes &= above;
        push_entry(warp, parked);
        return true;
    }
    return false;
}

static bool is_runnable_leaf(const Warp *warp, uint32_t level) {
    for (uint32_t higher = level + 1; higher < warp->depth; higher++)
        if (warp->stack[higher].lanes & warp->stack[level].lanes) return false;
    return warp->stack[level].state == ENTRY_RUNNABLE;
}

void merge_leaves(Warp *warp) {
    for (uint32_t level = warp->depth; level-- > 0;) {
        const StackEntry *entry = &warp->stack[level];
        for (uint32_t higher = level + 1; higher < warp->depth && is_runnable_leaf(warp, level); higher++) {
            StackEntry *twin = &warp->stack[higher];
            bool same_place = twin->bb == entry->bb && twin->reconvergence == entry->reconvergence &&
                              twin->frame == entry->frame;
            if (!same_place || !is_runnable_leaf(warp, higher)) continue;
            twin->lanes |= entry->lanes;
            remove_entry(warp, level);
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
    if (!*unused) worker->stack_bytes += sizeof(Frame) + routine->frame_bytes + sizeof(StackEntry);
    Frame *frame = *unused ? *unused : allocate_aligned(sizeof *frame + routine->frame_bytes);
    *unused = frame->caller;
    *frame =
        (Frame){routine, caller, NULL, lanes, caller ? caller->depth + 1 : 0, (uint32_t)start, (uint32_t)end};
    FOR_EACH (reg, routine->unset)
        memset(frame->registers + routine->vreg_offsets[*reg], 0, vreg_bytes(body->registers[*reg].width));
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
    for (uint32_t level = warp->depth; level-- > 0;) {
        warp->stack[level].lanes &= ~lanes;
        if (!warp->stack[level].lanes) remove_entry(warp, level);
    }
    warp->live &= ~lanes;
}
