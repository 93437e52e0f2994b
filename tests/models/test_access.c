#include "harness/machines.h"
#include "models/access.h"
#include "support/alloc.h"

#include <stdlib.h>

// Lane k uses the element at `start` + k / `sharers` * `stride`.
typedef struct {
    const char *gpu;
    unsigned bytes, start, stride, sharers;
    LaneMask lanes;
    unsigned first, second; // transactions and sectors, or passes and conflicts
} Case;

static WarpAccess access_of(const Case *pattern, uint32_t *addresses) {
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        addresses[lane] = (pattern->start + lane / pattern->sharers * pattern->stride) * pattern->bytes;
    return (WarpAccess){addresses, pattern->lanes, pattern->bytes};
}

START_TEST(global_accesses_follow_the_programming_guide) {
    static const Case CASES[] = {
        {"g80", 4, 0, 1, 1, ALL_LANES, 2, 4},      {"g80", 8, 0, 1, 1, ALL_LANES, 2, 8},
        {"g80", 16, 0, 1, 1, ALL_LANES, 4, 16},    {"g80", 4, 16, 1, 1, 0x0000a0a0, 1, 2},
        {"g80", 4, 1, 1, 1, ALL_LANES, 32, 32},    {"g80", 4, 0, 0, 1, ALL_LANES, 32, 32},
        {"g80", 2, 0, 1, 1, 0xffff, 16, 16},       {"g80", 4, 0, 2, 1, ALL_LANES, 32, 32},
        {"h100", 4, 0, 1, 1, ALL_LANES, 1, 4},     {"h100", 4, 1, 1, 1, ALL_LANES, 2, 5},
        {"h100", 4, 5, 0, 1, ALL_LANES, 1, 1},     {"h100", 1, 0, 1, 1, ALL_LANES, 1, 1},
        {"h100", 4, 0, 8, 1, ALL_LANES, 8, 32},    {"h100", 16, 0, 1, 1, ALL_LANES, 4, 16},
        {"h100", 4, 0, 4096, 1, 0x80000001, 2, 2},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        uint32_t addresses[WARP_SIZE];
        Machine machine = machine_named(CASES[i].gpu);
        GlobalCost cost = global_access_cost(&machine, access_of(&CASES[i], addresses));
        ck_assert_msg(cost.transactions == CASES[i].first && cost.sectors == CASES[i].second,
                      "case %zu: %u transactions, %u sectors", i, cost.transactions, cost.sectors);
    }
}
END_TEST

START_TEST(shared_accesses_conflict_by_bank) {
    static const Case CASES[] = {
        {"g80", 4, 3, 1, 1, ALL_LANES, 2, 0},     {"g80", 4, 0, 0, 1, ALL_LANES, 2, 0},
        {"g80", 4, 0, 2, 1, ALL_LANES, 4, 2},     {"g80", 4, 0, 16, 1, 0xffff, 16, 15},
        {"g80", 4, 0, 17, 1, ALL_LANES, 2, 0},    {"g80", 1, 0, 1, 1, ALL_LANES, 8, 6},
        {"g80", 8, 0, 1, 1, ALL_LANES, 8, 4},     {"h100", 1, 0, 1, 1, ALL_LANES, 1, 0},
        {"h100", 4, 0, 32, 1, ALL_LANES, 32, 31}, {"h100", 4, 0, 33, 1, ALL_LANES, 1, 0},
        {"h100", 4, 0, 32, 16, ALL_LANES, 2, 1},  {"h100", 8, 0, 1, 1, ALL_LANES, 2, 0},
        {"h100", 8, 0, 1, 2, ALL_LANES, 1, 0},    {"h100", 8, 0, 2, 1, ALL_LANES, 4, 2},
        {"h100", 16, 0, 1, 1, ALL_LANES, 4, 0},   {"h100", 16, 0, 0, 1, ALL_LANES, 2, 0},
        {"h100", 16, 0, 1, 1, 0xff, 1, 0},        {"h100", 16, 0, 8, 1, ALL_LANES, 32, 28},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        uint32_t addresses[WARP_SIZE];
        Machine machine = machine_named(CASES[i].gpu);
        SharedCost cost = shared_access_cost(&machine, access_of(&CASES[i], addresses));
        ck_assert_msg(cost.passes == CASES[i].first && cost.conflicts == CASES[i].second,
                      "case %zu: %u passes, %u conflicts", i, cost.passes, cost.conflicts);
    }
}
END_TEST

static unsigned count_by_comparing(const uint32_t *addresses, LaneMask lanes, unsigned unit) {
    unsigned count = 0;
    FOR_EACH_LANE (lane, lanes) {
        bool is_new = true;
        FOR_EACH_LANE (earlier, lanes & (lane_bit(lane) - 1))
            is_new &= addresses[earlier] / unit != addresses[lane] / unit;
        count += is_new;
    }
    return count;
}

static unsigned deepest_bank(const uint32_t *addresses, LaneMask lanes) {
    LaneMask users[32] = {0};
    unsigned deepest = 0;
    FOR_EACH_LANE (lane, lanes) users[addresses[lane] / 4 % 32] |= lane_bit(lane);
    for (unsigned bank = 0; bank < 32; bank++)
        deepest = MAX(deepest, count_by_comparing(addresses, users[bank], 4));
    return deepest;
}

START_TEST(random_addresses_cost_what_comparing_all_pairs_gives) {
    Machine h100 = machine_named("h100");
    unsigned short seed[3] = {1, 2, 3};
    for (unsigned trial = 0; trial < 5000; trial++) {
        uint32_t addresses[WARP_SIZE];
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            addresses[lane] = (uint32_t)jrand48(seed) >> trial % 28 & ~3U;
        LaneMask lanes = trial % 3 ? ALL_LANES : (LaneMask)jrand48(seed) | 1;
        GlobalCost cost = global_access_cost(&h100, (WarpAccess){addresses, lanes, 4});
        ck_assert_uint_eq(cost.sectors, count_by_comparing(addresses, lanes, 32));
        ck_assert_uint_eq(cost.transactions, count_by_comparing(addresses, lanes, 128));
        ck_assert_uint_eq(shared_access_cost(&h100, (WarpAccess){addresses, lanes, 4}).passes,
                          deepest_bank(addresses, lanes));
    }
}
END_TEST

START_TEST(an_atomic_repeats_each_sector_as_often_as_its_commonest_address) {
    uint64_t addresses[WARP_SIZE] = {0, 0, 0, 4, 4, 8, 32, 32, 64};
    ck_assert_uint_eq(sector_repeats(addresses, 0x1ff), 2 + 1);
    ck_assert_uint_eq(sector_repeats(addresses, 0x169), 0);
}

START_TEST(l1_takes_a_pass_for_each_word_of_a_wide_load_even_if_all_lanes_share_it) {
    uint32_t addresses[WARP_SIZE] = {0};
    ck_assert_uint_eq(l1_passes((WarpAccess){addresses, ALL_LANES, 4}), 1);
    ck_assert_uint_eq(l1_passes((WarpAccess){addresses, ALL_LANES, 16}), 4);
}

TEST_MAIN(an_atomic_repeats_each_sector_as_often_as_its_commonest_address,
          l1_takes_a_pass_for_each_word_of_a_wide_load_even_if_all_lanes_share_it,
          global_accesses_follow_the_programming_guide, shared_accesses_conflict_by_bank,
          random_addresses_cost_what_comparing_all_pairs_gives)
