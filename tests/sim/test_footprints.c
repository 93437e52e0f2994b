// Repeated accesses take a short cut, which must move, count and refuse just as the long way does.
#include "harness/device.h"
#include "harness/machines.h"
#include "models/access.h"
#include "sim/engine/handlers.h"
#include "support/names.h"

#include <stdlib.h>

enum { WORDS = 2048, TURNS = 40 };

// Each turn, lane k reads word pattern[k] + turn. The pattern lies in the last 32 words, and the sums replace
// it.
static const char SLIDING[] =
    ".entry k(.param .u64 data) { .reg .b32 %t, %i, %sum, %word; .reg .b64 %base, %own, %at; .reg .pred %p;\n"
    "ld.param.u64 %base, [data]; mov.u32 %t, %tid.x; mad.wide.u32 %own, %t, 4, %base; ld.global.u32 %i, "
    "[%own+8064];\n"
    "mad.wide.u32 %at, %i, 4, %base; mov.u32 %i, 0; mov.u32 %sum, 0;\n"
    "TURN: ld.global.u32 %word, [%at]; mad.lo.u32 %sum, %sum, 3, %word; add.u64 %at, %at, 4; add.u32 %i, %i, "
    "1; setp.lt.u32 %p, %i, 40; @%p bra TURN;\n"
    "st.global.u32 [%own+8064], %sum; }";

static uint32_t pattern(unsigned kind, unsigned lane) {
    const uint32_t all[] = {7,
                            lane,
                            31 - lane,
                            lane / 4,
                            lane % 16 + lane / 16 * 100,
                            lane * 2,
                            lane * 33,
                            lane * lane * 7 % 500};
    return all[kind];
}

static void check_pattern(const char *gpu, unsigned kind) {
    Machine machine = machine_named(gpu);
    char *options = format_string("{\"gpu\": \"%s\"}", gpu);
    Loaded loaded = load_kernel(options, SLIDING);
    uint32_t data[WORDS], sums[WARP_SIZE] = {0}, addresses[WARP_SIZE], sectors = 4;
    for (unsigned i = 0; i < WORDS; i++)
        data[i] = i < WORDS - WARP_SIZE ? i * i : pattern(kind, i % WARP_SIZE);
    for (unsigned turn = 0; turn < TURNS; turn++) {
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            addresses[lane] = 4 * (pattern(kind, lane) + turn),
            sums[lane] = 3 * sums[lane] + data[addresses[lane] / 4];
        sectors += global_access_cost(&machine, (WarpAccess){addresses, ALL_LANES, 4}).sectors;
    }
    assert_done(loaded.device, launch_with(loaded, 1, WARP_SIZE, data, sizeof data));
    ck_assert_mem_eq(data + WORDS - WARP_SIZE, sums, sizeof sums);
    ck_assert_double_eq(count_of(loaded, "global_load_sectors"), sectors);

    // The furthest lane ends on the last word, and then one beyond it.
    uint32_t furthest = 0;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) furthest = MAX(furthest, pattern(kind, lane));
    for (unsigned beyond = 0; beyond < 2; beyond++) {
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            data[WORDS - WARP_SIZE + lane] = pattern(kind, lane) + WORDS - TURNS - furthest + beyond;
        ck_assert_int_eq(launch_with(loaded, 1, WARP_SIZE, data, sizeof data),
                         beyond ? WARPSIM_ILLEGAL_ADDRESS : WARPSIM_OK);
    }
    warpsim_close(loaded.device);
    free(options);
}

START_TEST(a_sliding_pattern_is_moved_counted_and_bounded) {
    for (unsigned variant = 0; available_handlers(variant); variant++) {
        setenv("WARPSIM_SIMD", available_handlers(variant)->name, true);
        for (unsigned kind = 0; kind < 8; kind++) check_pattern("g80", kind), check_pattern("h100", kind);
    }
}

// Each lane whose word of `data` is under 256 adds its number to that bin, and keeps what it found there.
static const char BINNING[] = ".entry k(.param .u64 data) { .reg .b32 %t, %i, %at; .reg .b64 %own; .reg "
                              ".pred %p; .shared .u32 bins[256];\n"
                              "ld.param.u64 %own, [data]; mov.u32 %t, %tid.x; mad.wide.u32 %own, %t, 4, "
                              "%own; ld.global.u32 %i, [%own];\n"
                              "setp.lt.u32 %p, %i, 256; mov.u32 %at, bins; mad.lo.u32 %at, %i, 4, %at; @%p "
                              "atom.shared.add.u32 %i, [%at], %t; st.global.u32 [%own], %i; }";

static void check_bins(const char *gpu, const char *options) {
    Machine machine = machine_named(gpu);
    Loaded loaded = load_kernel(options, BINNING);
    for (uint32_t seed = 1; seed < 400; seed++) {
        uint32_t data[WARP_SIZE], found[WARP_SIZE], addresses[WARP_SIZE], bins[256] = {0};
        LaneMask lanes = 0;
        for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
            uint32_t bin = found[lane] = data[lane] =
                lane ? (uint32_t)hash_bytes(seed, &lane, sizeof lane) % seed : 0;
            addresses[lane] = 4 * bin;
            if (bin < 256) lanes |= lane_bit(lane), found[lane] = bins[bin], bins[bin] += lane;
        }
        assert_done(loaded.device, launch_with(loaded, 1, WARP_SIZE, data, sizeof data));
        ck_assert_mem_eq(data, found, sizeof found);
        ck_assert_double_eq(count_of(loaded, "shared_bank_conflicts"),
                            shared_access_cost(&machine, (WarpAccess){addresses, lanes, 4}).conflicts);
    }
    warpsim_close(loaded.device);
}

START_TEST(scattered_atomics_add_in_lane_order_and_conflict_as_the_model_says) {
    for (unsigned variant = 0; available_handlers(variant); variant++) {
        setenv("WARPSIM_SIMD", available_handlers(variant)->name, true);
        check_bins("g80", "{\"gpu\": \"g80\"}");
        check_bins("h100", "{\"gpu\": \"h100\"}");
    }
}

TEST_MAIN(a_sliding_pattern_is_moved_counted_and_bounded,
          scattered_atomics_add_in_lane_order_and_conflict_as_the_model_says)
