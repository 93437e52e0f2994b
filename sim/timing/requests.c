// Turns the engine's request events into the cache lines and bank passes that an SM will play. Each goes to
// its instruction's place among the running warp's requests.
#include "sim/timing/state.h"

#include <string.h>

enum { LOCAL_BYTES_PER_WARP = 1 << 24 };

static Transaction *room_for_transactions(TimedWarp *warp, Request *request) {
    __auto_type list = &warp->transactions;
    if (list->count + WARP_SIZE > list->capacity) {
        Arena *arena = &warp->launch->workers[warp->share->worker].arena;
        Transaction *larger =
            arena_allocate(arena, list->capacity = 2 * list->count + 2 * WARP_SIZE, sizeof *larger);
        list->items = list->count ? memcpy(larger, list->items, list->count * sizeof *larger) : larger;
    }
    request->first = (uint32_t)list->count;
    return list->items + list->count;
}

static void note_range(TimedWarp *warp, Request *request, uint64_t first, uint32_t bytes) {
    Transaction *out = room_for_transactions(warp, request);
    uint64_t sector = first / SECTOR_BYTES, last = (first + bytes - 1) / SECTOR_BYTES;
    unsigned count = 0;
    for (; sector <= last; sector = (sector | (SECTORS_PER_LINE - 1)) + 1) {
        unsigned wanted = (unsigned)MIN(last - sector + 1, SECTORS_PER_LINE),
                 mask = ((1U << wanted) - 1) << sector % SECTORS_PER_LINE;
        out[count++] = sector / SECTORS_PER_LINE << SECTORS_PER_LINE | (mask & ALL_SECTORS);
    }
    warp->transactions.count += request->count = (uint16_t)count;
    request->passes = (uint16_t)divide_up(request->bytes, LINE_BYTES);
}

// Whether a whole warp's lanes are all at one address, or `bytes` apart.
static bool is_range(const uint64_t addresses[WARP_SIZE], unsigned bytes) {
    uint64_t step = addresses[1] - addresses[0], differences = 0, expected = addresses[0];
    if (step && step != bytes) return false;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++, expected += step)
        differences |= addresses[lane] ^ expected;
    return !differences;
}

// `bytes` is 0 for an access that goes through a cache, and so knows no half-warp rule.
static void note_lines(const Machine *machine, TimedWarp *warp, Request *request,
                       const uint64_t addresses[WARP_SIZE], LaneMask lanes, unsigned bytes) {
    bool is_by_half_warp = machine->memory.coalescing == COALESCE_HALF_WARP_IN_ORDER && bytes;
    if (!is_by_half_warp && lanes == ALL_LANES && is_range(addresses, bytes)) {
        note_range(warp, request, addresses[0], (uint32_t)(addresses[WARP_SIZE - 1] - addresses[0]) + 1);
        return;
    }
    Transaction *out = room_for_transactions(warp, request);
    request->count = (uint16_t)(is_by_half_warp ? half_warp_transactions(addresses, lanes, bytes, out)
                                                : line_transactions(addresses, lanes, out));
    warp->transactions.count += request->count;
    if (machine->l1.caches != CACHES_EVERYTHING) return;
    uint32_t low[WARP_SIZE];
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) low[lane] = (uint32_t)addresses[lane];
    request->passes = (uint16_t)l1_passes((WarpAccess){.addresses = low, .lanes = lanes, .bytes = bytes});
}

// A warp's local memory is interleaved word by word, so that lanes at one offset coalesce. Each warp slot
// has its own range of made-up addresses, far from any allocation.
static void interleave_local(const RequestEvent *event, uint64_t bytes, uint64_t addresses[WARP_SIZE]) {
    const Block *block = event->warp->block;
    uint64_t slot = (uint64_t)block->sm * block->launch->machine->sm.threads / WARP_SIZE + event->warp->slot;
    memset(addresses, 0, WARP_SIZE * sizeof *addresses);
    FOR_EACH_LANE (lane, event->lanes)
        addresses[lane] = LOCAL_WINDOW * 2 + slot * LOCAL_BYTES_PER_WARP +
                          ((uint32_t)event->addresses[lane] / bytes * WARP_SIZE + lane) * bytes;
}

static unsigned atomic_repeats(const Machine *machine, const Instruction *atomic,
                               const uint64_t addresses[WARP_SIZE], LaneMask lanes, Space space) {
    if (space != SPACE_SHARED) return sector_repeats(addresses, lanes);
    return most_alike(addresses, lanes, MAX(atomic->access.element_bytes, 4U) * (machine->shared.banks - 1));
}

void note_request(void *self, const RequestEvent *event) {
    const TimedLaunch *timed_launch = self;
    const Machine *machine = timed_launch->machine;
    const WorkerShare *worker = worker_share(timed_launch, event->warp->block);
    TimedWarp *warp = worker->running;
    Request *request = &warp->requests[event->op->site - worker->first_site];
    request->passes = (uint16_t)event->passes;
    request->conflicts = (uint16_t)event->conflicts;
    request->remote_sectors = (uint16_t)event->remote_sectors;
    request->requests = (uint16_t)event->transactions;
    if (event->bytes) {
        request->bytes = (uint16_t)(WARP_SIZE * access_bytes(&event->op->instruction->access));
        note_range(warp, request, event->first, event->bytes);
        cache_prefetch(&warp->block->sm->port.l1, event->first / LINE_BYTES);
    }
    if (!event->addresses) return;

    const Instruction *instruction = event->op->instruction;
    const uint64_t *addresses = event->addresses;
    LaneMask lanes = event->lanes;
    if (instruction->opcode == OP_texture) {
        note_lines(machine, warp, request, addresses, lanes, 0);
        return;
    }
    unsigned bytes = access_bytes(&instruction->access);
    Space space = space_of_address(addresses[first_lane(lanes)]);
    bool is_constant = instruction->access.space >= SPACE_CONSTANT;
    if (instruction->opcode == OP_atomic)
        request->repeats = (uint16_t)atomic_repeats(machine, instruction, addresses, lanes, space);
    if (is_constant) request->repeats = (uint16_t)distinct_addresses(addresses, lanes);
    if (space == SPACE_SHARED) return;
    request->bytes = (uint16_t)(lane_count(lanes) * bytes);
    uint64_t interleaved[WARP_SIZE];
    if (space == SPACE_LOCAL) {
        bytes = MAX(bytes, 4);
        interleave_local(event, bytes, interleaved);
        addresses = interleaved;
    }
    note_lines(machine, warp, request, addresses, lanes, is_constant ? 0 : bytes);
}
