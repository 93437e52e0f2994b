// Two tests are used. A poll (an atomic or an ordered load) that keeps returning the same values is a quick
// hint, and only changes who runs next. Deadlock needs proof: the warp's whole state has come round again
// while no memory changed.
#include "sim/engine/progress.h"

#include "sim/engine/control.h"
#include "sim/engine/simt_stack.h"
#include "support/names.h"

// A loop that merely rereads a value gives way ever more rarely, up to the longest interval.
enum { FIRST_INTERVAL = 8, LONGEST_INTERVAL = 64 };

// Follows a poll in its chain, with the same operands.
const Op *watch_poll(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    Progress *progress = &worker->warp->progress;
    const char *values = registers + op->result;
    Width width = op->instruction->results[0].width;
    uint64_t signature = (uint64_t)op->site << 32 | lanes;
    signature = signature * 31 + source_lane(worker, op, registers, 0, first_lane(lanes));
    signature = signature * 31 + vreg_lane(values, width, first_lane(lanes));
    signature = signature * 31 + vreg_lane(values, width, last_lane(lanes));
    __auto_type poll = &progress->polls[op->site % COUNT_OF(progress->polls)];
    uint32_t repeats = poll->repeats = poll->signature == signature ? poll->repeats + 1 : 0;
    poll->signature = signature;
    progress->is_spinning =
        repeats >= FIRST_INTERVAL && (repeats % LONGEST_INTERVAL == 0 || !(repeats & (repeats - 1)));
    return run_next(op, registers, lanes, worker);
}

// A sum, so that the order of the entries does not matter.
static uint64_t hash_state(const Warp *warp) {
    uint64_t sum = 0;
    uint32_t local_bytes = 0;
    for (uint32_t level = 0; level < warp->depth; level++) {
        const StackEntry *entry = &warp->stack[level];
        uint64_t place = (uint64_t)entry->bb->index << 32 | entry->lanes;
        sum += hash_bytes(place, entry->frame->registers, entry->frame->routine->frame_bytes);
        local_bytes = MAX(local_bytes, entry->frame->local_end);
    }
    for (size_t lane = 0; lane < WARP_SIZE && local_bytes; lane++)
        sum += hash_bytes(lane, warp->local + lane * warp->local_stride, local_bytes);
    return sum;
}

// Brent's cycle test: compare with a sample that is retaken at doubling intervals.
static bool state_has_repeated(const Worker *worker, Warp *warp) {
    Progress *progress = &warp->progress;
    if (progress->changes != worker->changes) {
        progress->changes = worker->changes;
        progress->state_hash = progress->looks = progress->looks_per_sample = 0;
        return false;
    }
    uint64_t hash = hash_state(warp);
    if (hash == progress->state_hash) return true;
    if (++progress->looks > progress->looks_per_sample) {
        progress->state_hash = hash;
        progress->looks_per_sample = 2 * progress->looks;
        progress->looks = 0;
    }
    return false;
}

bool wake_spinning_entries(Warp *warp) {
    bool woke = false;
    for (uint32_t level = 0; level < warp->depth; level++) {
        if (warp->stack[level].state != ENTRY_SPINNING) continue;
        warp->stack[level].state = ENTRY_RUNNABLE;
        woke = true;
    }
    return woke;
}

WarpStatus give_way(Worker *worker, Warp *warp) {
    Progress *progress = &warp->progress;
    bool has_repeated = state_has_repeated(worker, warp), is_waiting = has_repeated || progress->is_spinning;
    progress->is_spinning = progress->is_stuck = false;
    if (!is_waiting) return WARP_READY;
    if (has_independent_threads(worker)) {
        top_entry(warp)->state = ENTRY_SPINNING;
        if (raise_runnable_leaf(warp) || release_parked(warp, ALL_LANES)) return settle_warp(worker, warp);
        wake_spinning_entries(warp);
    }
    progress->is_stuck = has_repeated;
    return WARP_SPINNING;
}

WarpStatus end_quantum(Warp *warp) { return give_way(warp->block->worker, warp); }
