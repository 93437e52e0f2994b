// The loop that takes a warp from stretch to stretch. It deals with undivided branches itself, and leaves
// every other ending to finish_stretch.
#include "sim/engine/control.h"
#include "sim/engine/simd/row.h"

// Runs the top path until it needs more than a jump, and returns the stretch that it stopped in, whose
// ending is still to do. Returns NULL if it has rejoined, used up its stretches, paused or faulted.
INLINE const Stretch *run_path(Worker *worker, Warp *warp, uint32_t *stretches_left) {
    Path *path = top_path(warp);
    const Stretch *stretch = path->stretch;
    char *rows = path->frame->rows;
    LaneMask lanes = path->lanes;
    const Op *op = warp->resume;
    worker->frame = path->frame;
    warp->resume = NULL;
    for (;;) {
        if (!op) {
            StretchCounts *counts = &warp->counts[stretch->index];
            counts->runs++;
            counts->lanes += lane_count(lanes);
            warp->strayed |= lanes & stretch->strays;
            op = stretch->ops;
        }
        while (__builtin_expect((op = op->run(op, rows, lanes, worker)) != NULL, 0)) {
            if (!worker->must_return) continue;
            path->stretch = stretch;
            warp->resume = op;
            *stretches_left = 0;
            return NULL;
        }
        --*stretches_left;
        if (stretch->ending > END_BRANCH) return path->stretch = stretch;
        LaneMask taken = stretch->ending == END_BRANCH
                             ? lanes & (operand_word(worker, rows, stretch->guard) ^ stretch->flip)
                             : 0;
        if (taken && taken != lanes) return path->stretch = stretch;
        stretch = taken ? stretch->target : stretch + 1;
        if (stretch == path->rejoin || !*stretches_left) {
            path->stretch = stretch;
            return NULL;
        }
    }
}

static WarpStatus run_warp(Worker *worker, Warp *warp, uint32_t stretches) {
    worker->warp = warp;
    worker->shared = warp->block->shared;
    WarpStatus status = WARP_READY;
    while (status == WARP_READY && stretches) {
        const Stretch *unfinished = run_path(worker, warp, &stretches);
        if (unfinished)
            status = finish_stretch(worker, warp, unfinished);
        else if (warp->resume)
            status = worker->has_faulted ? WARP_FAULTED : WARP_READY;
        else if (top_path(warp)->stretch == top_path(warp)->rejoin)
            status = settle_warp(worker, warp);
    }
    return status;
}

static void copy_lanes(char *to, const char *from, Width width, LaneMask lanes) {
    write_row(to, from, width, lanes);
}

#define QUOTE(name) #name
#define NAME_OF(variant) QUOTE(variant)
const HandlerSet SIMD(handlers) = {
    .name = NAME_OF(SIMD_VARIANT),
    .lane = SIMD(lane_handlers),
    .modified = SIMD(run_modified),
    .load = &SIMD(load_handlers),
    .store = &SIMD(store_handlers),
    .atomic_add = SIMD(run_atomic_add),
    .thread_id = SIMD(read_thread_id),
    .block_id = SIMD(read_block_id),
    .shuffle = SIMD(run_shuffle),
    .matrix = SIMD(run_matrix),
    .run_warp = run_warp,
    .copy_lanes = copy_lanes,
};
