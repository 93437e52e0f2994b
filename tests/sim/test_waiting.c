// Locks, spin-waits and deadlock, with and without timing.
#include "harness/device.h"
#include "harness/scratch.h"
#include "support/alloc.h"

#define KERNEL(body)                                                                                \
    ".entry k(.param .u64 data) { .reg .b32 %a, %b; .reg .b64 %d; .reg .pred %p; ld.param.u64 %d, " \
    "[data];\n" body "}"

static const char *const MODES[] = {"\"timing\": false", "\"timing\": true", "\"seed\": 3"};

static void expect_ending(const char *gpu, const char *ptx, uint32_t blocks, WarpsimStatus status,
                          uint32_t second_word) {
    for (size_t m = 0; m < COUNT_OF(MODES); m++) {
        Loaded loaded = load_kernel(
            keep_for_test(format_string("{\"gpu\": \"%s\", \"timeout\": 100, %s}", gpu, MODES[m])), ptx);
        uint32_t data[2] = {0};
        ck_assert_msg(launch_with(loaded, blocks, 64, data, sizeof data) == status, "%s: %s", MODES[m],
                      warpsim_error(loaded.device));
        if (status == WARPSIM_OK) ck_assert_uint_eq(data[1], second_word);
        warpsim_close(loaded.device);
    }
}

#define LOCKED_INCREMENT                                                                        \
    "TRY: atom.global.cas.b32 %a, [%d], 0, 1; setp.ne.u32 %p, %a, 0; @%p bra TRY;\n"            \
    "ld.volatile.global.u32 %b, [%d+4]; add.u32 %b, %b, 1; st.volatile.global.u32 [%d+4], %b; " \
    "atom.global.exch.b32 %a, [%d], 0;\n"

START_TEST(a_lock_within_a_warp_needs_independent_threads) {
    expect_ending("h100", KERNEL(LOCKED_INCREMENT), 2, WARPSIM_OK, 128);
    expect_ending("g80", KERNEL(LOCKED_INCREMENT), 1, WARPSIM_DEADLOCK, 0);
}

START_TEST(a_lane_spins_on_after_the_others_have_exited) {
    const char *ptx =
        KERNEL("mov.u32 %a, %laneid; setp.ne.u32 %p, %a, 0; @%p bra OUT;\n" LOCKED_INCREMENT "OUT: ret;");
    expect_ending("h100", ptx, 5, WARPSIM_OK, 10);
    expect_ending("g80", ptx, 5, WARPSIM_OK, 10);
}

START_TEST(blocks_may_wait_for_others_that_are_resident) {
    const char *ptx =
        KERNEL("red.global.add.u32 [%d+4], 1; mov.u32 %b, %nctaid.x; mul.lo.u32 %b, %b, 64;\n"
               "WAIT: ld.volatile.global.u32 %a, [%d+4]; setp.lt.u32 %p, %a, %b; @%p bra WAIT;");
    expect_ending("g80", ptx, 128, WARPSIM_OK, 128 * 64);
    expect_ending("g80", ptx, 129, WARPSIM_DEADLOCK, 0);
}

START_TEST(a_barrier_that_cannot_fill_is_a_deadlock) {
    expect_ending("h100", KERNEL("bar.sync 1, 96;"), 1, WARPSIM_DEADLOCK, 0);
    expect_ending("g80", KERNEL("mov.u32 %a, %tid.x; shr.u32 %a, %a, 5; bar.sync %a;"), 1, WARPSIM_DEADLOCK,
                  0);
}

START_TEST(a_loop_that_changes_nothing_is_a_deadlock) {
    expect_ending("h100", KERNEL("FOREVER: bra FOREVER;"), 1, WARPSIM_DEADLOCK, 0);
}

TEST_MAIN(a_lock_within_a_warp_needs_independent_threads, a_lane_spins_on_after_the_others_have_exited,
          blocks_may_wait_for_others_that_are_resident, a_barrier_that_cannot_fill_is_a_deadlock,
          a_loop_that_changes_nothing_is_a_deadlock)
