// Repeated accesses take a short cut, which must move, count and refuse just as the long way does.
#include "harness/device.h"
#include "harness/machines.h"
#include "models/access.h"
#include "sim/engine/handlers.h"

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

TEST_MAIN(a_sliding_pattern_is_moved_counted_and_bounded)
