// Lanes reconverge at the immediate post-dominator of the branch that split them; or in SASS, only at the
// convergence barriers that the code sets up.
//
// Invariants: leaves have no lane in common; and an entry's reconvergence point post-dominates its place, but
// for lanes that leave the kernel early (see FlowNode.meeting).
#include "sim/engine/simt_stack.h"

#include <string.h>

void grow_stack(Warp *warp) {
    StackEntry *larger = allocate(warp->stack_capacity *= 2, sizeof *larger);
    memcpy(larger, warp->stack, warp->depth * sizeof *larger);
    if (warp->stack != warp->first_entries) free(warp->stack);
    warp->stack = larger;
}

static void remove_entry(Warp *warp, uint32_t level) {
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
        parent->convergence_barrier = 0;
        parent->since = warp->progress.waiting;
    }
    for (unsigned i = 0; i < count; i++)
        if (forks[i].bb != reconvergence)
            push_entry(warp, (StackEntry){forks[i].bb, reconvergence, frame, .lanes = forks[i].lanes});
}

void start_convergence(Warp *warp, unsigned barrier, const BasicBlock *meeting, Fork members) {
    uint32_t level = warp->depth - 1;
    split_entry(warp, meeting, &members, 1);
    if (level < warp->depth && warp->stack[level].bb == meeting)
        warp->stack[level].convergence_barrier = (uint8_t)(barrier + 1);
}

void leave_convergence(Warp *warp, unsigned barrier, LaneMask lanes) {
    StackEntry leaver = *top_entry(warp);
    uint32_t level = warp->depth - 1;
    const StackEntry *parent;
    do {
        if (!level) return;
        parent = &warp->stack[--level];
    } while (!(parent->lanes & lanes) || parent->frame != leaver.frame ||
             parent->convergence_barrier != barrier + 1);
    leaver.lanes = lanes;
    leaver.reconvergence = parent->reconvergence;
    for (uint32_t left = warp->depth; left-- > level;) {
        warp->stack[left].lanes &= ~lanes;
        if (!warp->stack[left].lanes) remove_entry(warp, left);
    }
    push_entry(warp, leaver);
}

static void raise_entry(Warp *warp, uint32_t level) {
    StackEntry entry = warp->stack[level];
    remove_entry(warp, level);
    push_entry(warp, entry);
}

LaneMask runnable_lanes(const Warp *warp) {
    LaneMask above = 0, runnable = 0;
    for (uint32_t level = warp->depth; level-- > 0; above |= warp->stack[level].lanes)
        if (warp->stack[level].state <= ENTRY_SPINNING && !(warp->stack[level].lanes & above))
            runnable |= warp->stack[level].lanes;
    return runnable;
}

bool raise_runnable_leaf(Warp *warp) {
    LaneMask above = 0;
    for (uint32_t level = warp->depth; level-- > 0; above |= warp->stack[level].lanes) {
        if (warp->stack[level].state != ENTRY_RUNNABLE || warp->stack[level].lanes & above) continue;
        raise_entry(warp, level);
        return true;
    }
    return false;
}

void raise_lowest_runnable_leaf(Warp *warp) {
    LaneMask above = 0;
    uint32_t lowest = warp->depth - 1;
    for (uint32_t level = warp->depth; level-- > 0; above |= warp->stack[level].lanes)
        if (warp->stack[level].state == ENTRY_RUNNABLE && !(warp->stack[level].lanes & above)) lowest = level;
    raise_entry(warp, lowest);
}

bool wake_spinning_entries(Warp *warp) {
    bool woke = false;
    for (StackEntry *entry = warp->stack; entry < warp->stack + warp->depth; entry++) {
        woke |= entry->state == ENTRY_SPINNING;
        if (entry->state == ENTRY_SPINNING) entry->state = ENTRY_RUNNABLE;
    }
    return woke;
}

// `above` are the lanes of all higher entries.
static LaneMask parked_lanes(const StackEntry *entry, LaneMask above) {
    return entry->lanes & above ? entry->lanes & ~above : 0;
}

static void let_past(Warp *warp, uint32_t level, LaneMask parked) {
    StackEntry *parent = &warp->stack[level];
    parent->lanes &= ~parked;
    parent->since = warp->progress.waiting;
    push_entry(warp, (StackEntry){parent->bb, parent->reconvergence, parent->frame, .lanes = parked});
}

bool release_parked(Warp *warp, LaneMask wanted) {
    LaneMask above = 0;
    for (uint32_t level = warp->depth; level-- > 0; above |= warp->stack[level].lanes) {
        LaneMask parked = parked_lanes(&warp->stack[level], above);
        if (!(parked & wanted)) continue;
        let_past(warp, level, parked);
        return true;
    }
    return false;
}

bool release_overdue(Warp *warp, uint32_t patience) {
    uint32_t depth = warp->depth;
    LaneMask above = 0;
    for (uint32_t level = depth; level-- > 0;) {
        StackEntry *entry = &warp->stack[level];
        LaneMask parked = parked_lanes(entry, above);
        above |= entry->lanes;
        if (!parked || warp->progress.waiting - entry->since < patience) continue;
        entry->was_left = true;
        let_past(warp, level, parked);
    }
    return warp->depth > depth;
}

// Whether an entry is a sibling of the top one's that is sure to come to `meeting`.
static bool can_meet(const StackEntry *entry, const StackEntry *top, const BasicBlock *meeting) {
    if (entry->frame != top->frame || entry->reconvergence != top->reconvergence || entry->lanes & top->lanes)
        return false;
    const BasicBlock *place = entry->state >= ENTRY_AT_BARRIER ? entry->bb + 1 : entry->bb;
    while (place && place != meeting && place != top->reconvergence) place = place->reconvergence;
    return place == meeting;
}

// Puts a parent that waits at `meeting` below the top entry and its siblings that will come there, if any
// will.
static bool meet_at(Warp *warp, const BasicBlock *meeting) {
    StackEntry top = *top_entry(warp), parent = {meeting,
                                                 top.reconvergence,
                                                 top.frame,
                                                 .lanes = top.lanes,
                                                 .since = warp->progress.waiting,
                                                 .was_left = true};
    uint32_t lowest = warp->depth - 1;
    for (uint32_t level = lowest; level-- > 0;) {
        StackEntry *sibling = &warp->stack[level];
        if (!can_meet(sibling, &top, meeting)) continue;
        parent.lanes |= sibling->lanes;
        sibling->reconvergence = meeting;
        lowest = level;
        if (sibling->bb == meeting && sibling->state < ENTRY_AT_BARRIER) remove_entry(warp, level);
    }
    if (parent.lanes == top.lanes) return false;
    top_entry(warp)->reconvergence = meeting;
    push_entry(warp, parent);
    memmove(warp->stack + lowest + 1, warp->stack + lowest, (warp->depth - 1 - lowest) * sizeof parent);
    warp->stack[lowest] = parent;
    return true;
}

void regroup(Warp *warp) {
    StackEntry *top = top_entry(warp);
    const BasicBlock *end = top->reconvergence;
    top->was_left = false;
    for (const BasicBlock *meeting = top->bb; meeting && meeting != end; meeting = meeting->reconvergence)
        if (meet_at(warp, meeting)) return;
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
