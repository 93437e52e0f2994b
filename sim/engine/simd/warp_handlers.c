// A thread's place in the grid, and shuffles.
//
// A shuffle is one permutation of a vector register. It runs once all its members have come: see
// collectives.c.
#include "sim/engine/simd/vreg.h"

const Op *SIMD(read_thread_id)(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    const uint32_t *ids =
        worker->warp->thread_ids + (size_t)(op->instruction->variant - SPECIAL_TID_X) * WARP_SIZE;
    write_vreg(registers + op->result, ids, WIDTH_32, lanes | op->spare);
    return run_next(op, registers, lanes, worker);
}

const Op *SIMD(read_block_id)(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    VectorRegister id = broadcast(worker->warp->block->id[op->instruction->variant - SPECIAL_CTAID_X]);
    write_vreg(registers + op->result, &id, WIDTH_32, lanes | op->spare);
    return run_next(op, registers, lanes, worker);
}

// shuffle_source for many lanes at once. It sets all bits of `out_of_range` where a lane has none.
INLINE Vector shuffle_sources(ShuffleMode mode, Vector lane, Vector b, Vector c, Vector *out_of_range) {
    Vector segment = c >> 8 & 31, bound = (lane & segment) | (c & 31 & ~segment), source;
    b &= 31;
    switch (mode) {
    case SHUFFLE_UP: *out_of_range = (Vector)(lane < bound + b); return lane - b;
    case SHUFFLE_DOWN: source = lane + b; break;
    case SHUFFLE_BUTTERFLY: source = lane ^ b; break;
    default: source = (lane & segment) | (b & ~segment);
    }
    *out_of_range = (Vector)(source > bound);
    return source;
}

// PTX leaves the value of a lane that takes no part undefined. Zero keeps runs repeatable.
const Op *SIMD(run_shuffle)(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    const Vector *b = (const Vector *)SOURCE_VREG(2), *c = (const Vector *)SOURCE_VREG(3);
    VectorRegister offered = broadcast(0), taken, out_of_range;
    choose_lanes(&offered, lanes, SOURCE_VREG(1), &offered, WIDTH_32);
    FOR_VECTORS (v, VREG_VECTORS) {
        Vector lane = lane_numbers(v), *outside = &out_of_range.part[v];
        Vector source = shuffle_sources(op->instruction->variant, lane, b[v], c[v], outside);
        taken.part[v] = vector_pick((const char *)&offered, (lane & *outside) | (source & ~*outside));
    }
    write_vreg(registers + op->result, &taken, WIDTH_32, lanes);
    if (op->instruction->result_count > 1)
        write_word(registers + op->operands[1], ~nonzero_lanes(&out_of_range, WIDTH_32), lanes);
    return run_next(op, registers, lanes, worker);
}
