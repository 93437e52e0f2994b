// Round robin: each ready warp runs until it waits or has used its quantum. So no warp can keep another from
// running, whatever it does. With a seed, warps are picked at random and run from access to access.
#include "sim/device/turns.h"

#include "sim/engine/mbarrier.h"
#include "sim/engine/progress.h"
#include "support/names.h"

enum {
    ROUNDS_PER_TURN = 64, // a round runs each ready warp once
    // Chance alone promises no warp a turn, so every so many seeded turns there is an ordinary one.
    SHUFFLED_TURNS = 256,
};

static Turn turn_in_order(Block *block) {
    for (unsigned round = 0; round < ROUNDS_PER_TURN && block->ready; round++) {
        WarpMask spinning = 0;
        bool was_long = false;
        for (WarpMask left = block->ready; left;) {
            // Warps that a wrong barrier let go are mostly the late ones. Running those first shows the harm.
            Warp *warp = &block->warps[block->has_barrier_error ? last_lane(left) : first_lane(left)];
            left &= ~warp_bit(warp);
            WarpStatus status = warp_run(warp, WARP_QUANTUM);
            if (status == WARP_READY) was_long = true, status = end_quantum(warp);
            if (status == WARP_FAULTED) return TURN_FAULTED;
            if (status == WARP_SPINNING) spinning |= warp_bit(warp);
        }
        if (spinning && spinning == block->ready) return TURN_YIELDED;
        if (was_long) break;
    }
    return TURN_BUSY;
}

static uint64_t next_random(uint64_t *state, uint64_t seed) {
    return *state = hash_bytes(seed, state, sizeof *state);
}

// A few warps each run up to their next access or, one time in eight, as far as they can.
static Turn turn_at_random(Block *block, uint64_t *state) {
    const Launch *launch = block->launch;
    Worker *worker = block->worker;
    for (uint64_t steps = next_random(state, launch->seed) % ROUNDS_PER_TURN + 1; steps && block->ready;
         steps--) {
        uint64_t random = next_random(state, launch->seed);
        WarpMask later = block->ready & UINT32_MAX << random % launch->warp_count;
        Warp *warp = &block->warps[first_lane(later ? later : block->ready)];
        worker->must_return = random >> 32 & 7;
        WarpStatus status = warp_run(warp, WARP_QUANTUM);
        if (status == WARP_READY && !warp->resume) status = end_quantum(warp);
        if (status == WARP_FAULTED) return TURN_FAULTED;
    }
    worker->must_return = false;
    return TURN_YIELDED;
}

Turn take_turn(Block *block, uint64_t *random) {
    bool is_shuffled = block->launch->seed && ++block->turns % SHUFFLED_TURNS;
    Turn turn = is_shuffled ? turn_at_random(block, random) : turn_in_order(block);
    if (turn == TURN_FAULTED || stop_if_blocked(block)) return TURN_FAULTED;
    time_out_mbarrier_waits(block);
    return block->live ? turn : TURN_FINISHED;
}
