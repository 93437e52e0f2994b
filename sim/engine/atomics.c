// Atomic read-modify-writes, lane after lane.
//
// Mostly one host thread has the memory to itself, and a plain read and write is atomic. A site knows where
// that is not so.
#include "sim/engine/atomics.h"

#include "sim/engine/access.h"
#include "sim/engine/handlers.h"

#include <stdatomic.h>

// Stores `wanted` if the element still holds `*seen`; otherwise updates that, and returns false.
static bool compare_and_swap(char *host, unsigned bytes, uint64_t *seen, uint64_t wanted) {
    uint64_t before = *seen;
    switch (bytes) {
    case 2: *seen = __sync_val_compare_and_swap((uint16_t *)host, (uint16_t)before, (uint16_t)wanted); break;
    case 4: *seen = __sync_val_compare_and_swap((uint32_t *)host, (uint32_t)before, (uint32_t)wanted); break;
    default: *seen = __sync_val_compare_and_swap((uint64_t *)host, before, wanted);
    }
    return *seen == before;
}

bool apply_atomic(const Instruction *atomic, Space space, char *host, uint64_t values[MAX_LANE_SOURCES],
                  bool is_contended) {
    unsigned bytes = atomic->access.element_bytes;
    uint64_t fresh;
    values[0] = read_element(host, bytes, false);
    do fresh = evaluate_atomic(atomic, space, values);
    while (is_contended && !compare_and_swap(host, bytes, &values[0], fresh));
    if (!is_contended) write_element(host, bytes, fresh);
    return (fresh ^ values[0]) << (64 - 8 * bytes) != 0;
}

void update_lane(const Op *op, char *registers, unsigned lane, Worker *worker, uint64_t address, char *host) {
    const Instruction *atomic = op->instruction;
    Space space = space_of_address(address);
    bool is_contended = worker->sites[op->site].is_contended && space == SPACE_GLOBAL;
    uint64_t values[MAX_LANE_SOURCES] = {0};
    for (unsigned s = 1; s < atomic->source_count; s++)
        values[s] = source_lane(worker, op, registers, s, lane);
    if (is_buffered(worker, space)) {
        worker->changes +=
            store_buffer_reduce(&worker->stores, address, (Reduction){host, atomic, values[1], is_contended});
        return;
    }
    worker->changes += apply_atomic(atomic, space, host, values, is_contended);
    if (atomic->result_count) set_result_lane(op, registers, 0, lane, values[0]);
}

// The others are told that they found another value than they expected.
static LaneMask one_for_each_bank(const Op *op, char *registers, LaneMask lanes, const Worker *worker,
                                  const uint64_t addresses[WARP_SIZE]) {
    LaneMask banks = 0, chosen = 0;
    FOR_EACH_LANE (lane, lanes) {
        LaneMask bank =
            lane_bit(addresses[lane] / MAX(op->instruction->access.element_bytes, 4U) % WARP_SIZE);
        if (!(banks & bank))
            chosen |= lane_bit(lane);
        else if (op->instruction->result_count)
            set_result_lane(op, registers, 0, lane, ~source_lane(worker, op, registers, 1, lane));
        banks |= bank;
    }
    return chosen;
}

static bool update(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    const Instruction *instruction = op->instruction;
    unsigned bytes = instruction->access.element_bytes;
    uint64_t addresses[WARP_SIZE];
    char *hosts[WARP_SIZE];
    generic_addresses(worker, op, registers, lanes, 0, instruction->access.space, addresses);
    if (!reach_memory(worker, op, lanes, addresses, bytes, USE_UPDATE, hosts)) return false;
    if (instruction->modifiers & MOD_SPIN) lanes = one_for_each_bank(op, registers, lanes, worker, addresses);
    FOR_EACH_LANE (lane, lanes) {
        if (instruction->access.vector_bytes && addresses[lane] % instruction->access.vector_bytes) {
            report_bad_access(worker, op, lane, addresses[lane], instruction->access.vector_bytes,
                              USE_UPDATE);
            return false;
        }
        update_lane(op, registers, lane, worker, addresses[lane], hosts[lane]);
    }
    return true;
}

const Op *run_atomic(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    return update(op, registers, lanes, worker) ? run_next(op, registers, lanes, worker) : op;
}

static bool swap_128(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    unsigned fresh = op->instruction->source_count - 2;
    uint64_t addresses[WARP_SIZE];
    char *hosts[WARP_SIZE];
    generic_addresses(worker, op, registers, lanes, 0, op->instruction->access.space, addresses);
    if (!reach_memory(worker, op, lanes, addresses, 16, USE_UPDATE, hosts)) return false;
    FOR_EACH_LANE (lane, lanes) {
        uint64_t *halves = (uint64_t *)hosts[lane], old[2] = {halves[0], halves[1]};
        bool swaps = fresh == 1 || (old[0] == source_lane(worker, op, registers, 1, lane) &&
                                    old[1] == source_lane(worker, op, registers, 2, lane));
        for (unsigned half = 0; half < 2 && swaps; half++)
            halves[half] = source_lane(worker, op, registers, fresh + half, lane);
        for (unsigned half = 0; half < 2; half++) set_result_lane(op, registers, half, lane, old[half]);
        worker->changes += halves[0] != old[0] || halves[1] != old[1];
    }
    return true;
}

const Op *run_atomic_128(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    return swap_128(op, registers, lanes, worker) ? run_next(op, registers, lanes, worker) : op;
}

// Every access takes effect at once, so only the host's threads can tell a fence from nothing.
const Op *run_host_fence(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    atomic_thread_fence(memory_order_seq_cst);
    return run_next(op, registers, lanes, worker);
}
