// The rules of access.h. Most come down to counting the different lines, sectors or words among 32 lanes. The
// engine does that for every scattered access, so it is done by hashing, with no sort or comparison of all
// pairs.
#include "models/access.h"

#include "support/alloc.h"

enum { HALF_WARP = 16, WORD_BYTES = 4, MOST_BANKS = 64, HASH_BITS = 11 };

static unsigned log2_of(unsigned power_of_two) { return (unsigned)__builtin_ctz(power_of_two); }
static LaneMask lane_group(unsigned first, unsigned count) {
    return ALL_LANES >> (WARP_SIZE - count) << first;
}
// Fibonacci hashing: the top bits of a product with 2^32 over the golden ratio.
static unsigned slot_of(uint32_t key) { return key * 0x9e3779b1U >> (32 - HASH_BITS); }

// One lane for each different value of address >> shift. Every lane claims its key's slot and the last
// claim stands; the few lanes that lose to another key go round again. A slot is only read
// after it has been claimed, so the table needs no clearing.
static inline LaneMask distinct_lanes(const uint32_t *addresses, LaneMask lanes, unsigned shift) {
    uint8_t owners[1 << HASH_BITS];
    LaneMask distinct = 0;
    while (lanes) {
        FOR_EACH_LANE (lane, lanes) owners[slot_of(addresses[lane] >> shift)] = (uint8_t)lane;
        LaneMask displaced = 0;
        FOR_EACH_LANE (lane, lanes) {
            uint32_t key = addresses[lane] >> shift;
            unsigned owner = owners[slot_of(key)];
            distinct |= lane_bit(owner);
            if (addresses[owner] >> shift != key) displaced |= lane_bit(lane);
        }
        lanes = displaced;
    }
    return distinct;
}

// Whether lane k touches word k of one aligned segment.
static bool is_in_order(WarpAccess access, LaneMask half) {
    if (access.bytes < WORD_BYTES) return false;
    uint32_t start = access.addresses[first_lane(half)] - first_lane(half) % HALF_WARP * access.bytes;
    if (start & (MIN(HALF_WARP * access.bytes, (unsigned)LINE_BYTES) - 1)) return false;
    FOR_EACH_LANE (lane, half)
        if (access.addresses[lane] != start + lane % HALF_WARP * access.bytes) return false;
    return true;
}

static GlobalCost half_warp_cost(WarpAccess access) {
    unsigned transactions = 0, sectors = 0, segment_bytes = HALF_WARP * access.bytes;
    for (unsigned first = 0; first < WARP_SIZE; first += HALF_WARP) {
        LaneMask half = access.lanes & lane_group(first, HALF_WARP);
        if (!half) continue;
        bool coalesces = is_in_order(access, half);
        transactions += coalesces ? (unsigned)divide_up(segment_bytes, LINE_BYTES) : HALF_WARP;
        sectors += coalesces ? segment_bytes / SECTOR_BYTES : HALF_WARP;
    }
    return (GlobalCost){(uint16_t)transactions, (uint16_t)sectors};
}

GlobalCost global_access_cost(const Machine *machine, WarpAccess access) {
    if (machine->memory.coalescing == COALESCE_HALF_WARP_IN_ORDER) return half_warp_cost(access);
    LaneMask sectors = distinct_lanes(access.addresses, access.lanes, log2_of(SECTOR_BYTES));
    LaneMask lines = distinct_lanes(access.addresses, sectors, log2_of(LINE_BYTES));
    return (GlobalCost){(uint16_t)lane_count(lines), (uint16_t)lane_count(sectors)};
}

// Each pass broadcasts the first waiting lane's word, and serves one lane from every other bank.
static unsigned one_word_passes(const uint32_t *addresses, LaneMask waiting, unsigned banks) {
    unsigned passes = 0;
    for (; waiting; passes++) {
        uint32_t broadcast = addresses[first_lane(waiting)] / WORD_BYTES;
        uint64_t busy = 0;
        FOR_EACH_LANE (lane, waiting) {
            uint32_t word = addresses[lane] / WORD_BYTES;
            uint64_t bank = UINT64_C(1) << (word & (banks - 1));
            waiting &= ~((LaneMask)(word == broadcast || !(busy & bank)) << lane);
            busy |= bank;
        }
    }
    return passes;
}

// The most different elements in one bank. An element of 1 << shift bytes fills whole banks, which count as
// one place. Most accesses have no conflict, and are let off early: each lane leaves its element at its
// place, and finds it still there.
static unsigned any_word_passes(const uint32_t *addresses, LaneMask lanes, unsigned banks, unsigned shift) {
    unsigned places = banks * WORD_BYTES >> shift;
    uint32_t elements[MOST_BANKS], differences = 0;
    FOR_EACH_LANE (lane, lanes) elements[addresses[lane] >> shift & (places - 1)] = addresses[lane] >> shift;
    FOR_EACH_LANE (lane, lanes)
        differences |= elements[addresses[lane] >> shift & (places - 1)] ^ addresses[lane] >> shift;
    if (!differences) return 1;
    uint8_t depths[MOST_BANKS] = {0};
    unsigned deepest = 0;
    FOR_EACH_LANE (lane, distinct_lanes(addresses, lanes, shift)) {
        unsigned depth = ++depths[addresses[lane] >> shift & (places - 1)];
        deepest = MAX(deepest, depth);
    }
    return deepest;
}

// Whether each lane has the address of its partner, lane ^ distance, where that is active.
static bool lanes_pair_up(WarpAccess access, unsigned distance) {
    FOR_EACH_LANE (lane, access.lanes) {
        unsigned partner = lane ^ distance;
        if ((access.lanes & lane_bit(partner)) && access.addresses[partner] != access.addresses[lane])
            return false;
    }
    return true;
}

// Wide elements are served as many lanes at a time as fill the banks, or twice as many when every lane
// shares its element with its neighbour, or every lane with the one two away.
static unsigned lanes_served_together(const Machine *machine, WarpAccess access) {
    unsigned most = machine->shared.lanes_per_pass;
    if (access.bytes <= WORD_BYTES || machine->shared.broadcast == BROADCAST_ONE_WORD) return most;
    unsigned lanes = machine->shared.banks * WORD_BYTES >> log2_of(access.bytes);
    if (lanes_pair_up(access, 1) || lanes_pair_up(access, 2)) lanes *= 2;
    return MIN(lanes, most);
}

unsigned l1_passes(WarpAccess access) {
    unsigned element_bytes = MAX(access.bytes, (unsigned)WORD_BYTES), passes = 0,
             group_size = LINE_BYTES / element_bytes;
    for (unsigned first = 0; first < WARP_SIZE; first += group_size) {
        LaneMask group = access.lanes & lane_group(first, group_size);
        if (group)
            passes +=
                any_word_passes(access.addresses, group, LINE_BYTES / WORD_BYTES, log2_of(element_bytes));
    }
    return passes;
}

SharedCost shared_access_cost(const Machine *machine, WarpAccess access) {
    unsigned banks = machine->shared.banks, group_size = lanes_served_together(machine, access);
    unsigned element_bytes = MAX(access.bytes, (unsigned)WORD_BYTES), passes = 0, fewest = 0;
    // The older design splits a wide access into one request for each word; all conflict alike.
    bool splits = machine->shared.broadcast == BROADCAST_ONE_WORD;
    unsigned requests = splits ? element_bytes / WORD_BYTES : 1;
    for (unsigned first = 0; first < WARP_SIZE; first += group_size) {
        LaneMask group = access.lanes & lane_group(first, group_size);
        if (!group) continue;
        fewest += requests;
        passes += splits ? requests * one_word_passes(access.addresses, group, banks)
                         : any_word_passes(access.addresses, group, banks, log2_of(element_bytes));
    }
    return (SharedCost){(uint16_t)passes, (uint16_t)(passes - fewest)};
}

unsigned line_transactions(const uint64_t addresses[WARP_SIZE], LaneMask lanes, Transaction out[WARP_SIZE]) {
    uint8_t places[256] = {0}; // by hash: 1 + the index in `out` of the latest such line, or 0
    unsigned count = 0;
    FOR_EACH_LANE (lane, lanes) {
        Transaction wanted = transaction_of(addresses[lane]);
        uint8_t *place = &places[slot_of((uint32_t)(addresses[lane] / LINE_BYTES)) % sizeof places];
        if (*place && (out[*place - 1] ^ wanted) >> SECTORS_PER_LINE) { // another line has this hash: search
            *place = 0;
            for (unsigned i = 0; i < count; i++)
                if (!((out[i] ^ wanted) >> SECTORS_PER_LINE)) *place = (uint8_t)(i + 1);
        }
        if (!*place) out[count] = 0, *place = (uint8_t)++count;
        out[*place - 1] |= wanted;
    }
    return count;
}

static void low_halves(const uint64_t addresses[WARP_SIZE], LaneMask lanes, uint64_t mask,
                       uint32_t low[WARP_SIZE]) {
    FOR_EACH_LANE (lane, lanes) low[lane] = (uint32_t)(addresses[lane] & mask);
}

unsigned half_warp_transactions(const uint64_t addresses[WARP_SIZE], LaneMask lanes, unsigned bytes,
                                Transaction out[WARP_SIZE]) {
    uint32_t low[WARP_SIZE];
    unsigned count = 0;
    low_halves(addresses, lanes, UINT32_MAX, low);
    for (unsigned first = 0; first < WARP_SIZE; first += HALF_WARP) {
        LaneMask half = lanes & lane_group(first, HALF_WARP);
        if (half && is_in_order((WarpAccess){low, lanes, bytes}, half)) {
            uint64_t start = addresses[first_lane(half)] - (uint64_t)(first_lane(half) - first) * bytes;
            // The whole segment moves: two sectors of 4-byte words, or whole lines of wider ones.
            for (unsigned done = 0; done < HALF_WARP * bytes; done += LINE_BYTES)
                out[count++] =
                    transaction_of(start + done) | (bytes == WORD_BYTES ? transaction_of(start + SECTOR_BYTES)
                                                                        : (1U << SECTORS_PER_LINE) - 1);
        } else {
            FOR_EACH_LANE (lane, distinct_lanes(low, half, 0)) out[count++] = transaction_of(addresses[lane]);
        }
    }
    return count;
}

unsigned distinct_addresses(const uint64_t addresses[WARP_SIZE], LaneMask lanes) {
    uint32_t low[WARP_SIZE];
    low_halves(addresses, lanes, UINT32_MAX, low);
    return lane_count(distinct_lanes(low, lanes, 0));
}

unsigned most_alike(const uint64_t addresses[WARP_SIZE], LaneMask lanes, uint64_t mask) {
    uint32_t low[WARP_SIZE] = {0};
    unsigned most = 1;
    low_halves(addresses, lanes, mask, low);
    LaneMask distinct = distinct_lanes(low, lanes, 0);
    // Only a repeated value can beat 1. With few values, try one lane of each; with many, only the lanes that
    // repeat one.
    FOR_EACH_LANE (repeated, lane_count(distinct) < WARP_SIZE / 4 ? distinct : lanes & ~distinct) {
        LaneMask alike = 0;
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            alike |= (LaneMask)(low[lane] == low[repeated]) << lane;
        most = MAX(most, lane_count(alike & lanes));
    }
    return most;
}

unsigned sector_repeats(const uint64_t addresses[WARP_SIZE], LaneMask lanes) {
    uint32_t low[WARP_SIZE] = {0};
    unsigned repeats = 0;
    low_halves(addresses, lanes, UINT32_MAX, low);
    // Each round leaves out one lane of each address; the sectors that are left then need another.
    while ((lanes &= ~distinct_lanes(low, lanes, 0)))
        repeats += lane_count(distinct_lanes(low, lanes, log2_of(SECTOR_BYTES)));
    return repeats;
}
