// Barrier objects in shared memory. One is 64 bits: the arrivals still awaited in the low half, above them
// the number in each phase, and the phase's parity in the top bit.
//
// A whole warp whose try_wait fails is suspended until the phase completes. PTX lets that time out, and it
// does whenever the block could otherwise stall; so the warp only ever goes on to try again.
#include "sim/engine/mbarrier.h"

#include "sim/engine/access.h"
#include "sim/engine/progress.h"

#define PARITY (UINT64_C(1) << 63)

static void wake(Block *block, WarpMask warps) {
    FOR_EACH_LANE (w, warps) block->warps[w].awaited_mbarrier = 0;
    block->at_mbarrier &= ~warps;
    block->ready |= warps;
}

void time_out_mbarrier_waits(Block *block) { wake(block, block->at_mbarrier); }

static void arrive(Block *block, uint64_t *state, uint64_t address, uint32_t count) {
    if ((uint32_t)*state > count) {
        *state -= count;
        return;
    }
    uint64_t upper = *state >> 32 << 32;
    *state = (upper ^ PARITY) | (upper & ~PARITY) >> 32;
    FOR_EACH_LANE (w, block->at_mbarrier)
        if (block->warps[w].awaited_mbarrier == address) wake(block, lane_bit(w));
}

// Returns the lane's result. A phase is complete once the barrier has moved on from it.
static uint64_t act(Block *block, MbarrierMode mode, uint64_t *state, uint64_t address, uint64_t operand) {
    uint64_t before = *state;
    switch (mode) {
    case MBARRIER_INITIALIZE: return *state = operand << 32 | operand;
    case MBARRIER_ARRIVE_AND_DROP: *state -= operand << 32; // fall through
    case MBARRIER_ARRIVE: arrive(block, state, address, (uint32_t)operand); return before;
    default: return (before >> 63 ^ operand) & 1;
    }
}

static bool operate(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    const Instruction *instruction = op->instruction;
    MbarrierMode mode = instruction->variant;
    Warp *warp = worker->warp;
    uint64_t addresses[WARP_SIZE];
    char *hosts[WARP_SIZE];
    generic_addresses(worker, op, registers, lanes, 0, instruction->access.space, addresses);
    Use use = mode == MBARRIER_INITIALIZE ? USE_WRITE : mode >= MBARRIER_TEST ? USE_READ : USE_UPDATE;
    if (!reach_memory(worker, op, lanes, addresses, sizeof(uint64_t), use, hosts)) return false;
    worker->changes += use == USE_UPDATE;
    bool all_must_wait = mode == MBARRIER_TRY_WAIT && lanes == warp->live;
    FOR_EACH_LANE (lane, lanes) {
        uint64_t result = act(warp->block, mode, (uint64_t *)hosts[lane], addresses[lane],
                              source_lane(worker, op, registers, 1, lane));
        if (instruction->result_count) set_result_lane(op, registers, 0, lane, result);
        all_must_wait &= !result && addresses[lane] == addresses[first_lane(lanes)];
    }
    if (all_must_wait) warp->awaited_mbarrier = addresses[first_lane(lanes)];
    return true;
}

const Op *run_mbarrier(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    return operate(op, registers, lanes, worker) ? run_next(op, registers, lanes, worker) : op;
}

WarpStatus wait_at_mbarrier(Warp *warp) {
    Block *block = warp->block;
    WarpStatus status = give_way(warp); // which also sees whether it will fail for ever
    block->at_mbarrier |= warp_bit(warp);
    block->ready &= ~warp_bit(warp);
    if (!block->ready) time_out_mbarrier_waits(block);
    return warp_is_ready(warp) ? status : WARP_WAITING;
}
