// Every thread that can run gets turns, and being fair changes nothing for threads that wait for nothing.
#include "harness/device.h"
#include "harness/scratch.h"
#include "support/alloc.h"

// %d points at four words of zeros, and %first is true in lane 0.
#define KERNEL(body)                                                                                \
    ".entry k(.param .u64 data) { .reg .b32 %a, %b, %n; .reg .b64 %d; .reg .pred %p, %q, %first;\n" \
    "ld.param.u64 %d, [data]; setp.eq.u32 %first, %laneid, 0; mov.u32 %n, 0; mov.u32 %b, 0;\n" body "}"
#define AGAIN(label, times) "add.u32 %n, %n, 1; setp.lt.u32 %p, %n, " #times "; @%p bra " #label ";\n"
#define WAIT "WAIT: ld.volatile.global.u32 %a, [%d]; setp.eq.u32 %p, %a, 0; @%p bra WAIT;\n"
#define SIGNAL "st.volatile.global.u32 [%d], 1;\n"

static const char *const MODES[] = {"\"timing\": false", "\"timing\": true", "\"seed\": 3"};

typedef struct {
    uint32_t words[4];
    double warp_instructions, cycles;
} Result;

static Result run_grid(const char *mode, const char *ptx, uint32_t blocks, uint32_t threads) {
    Loaded loaded =
        load_kernel(keep_for_test(format_string("{\"gpu\": \"h100\", \"timeout\": 60, %s}", mode)), ptx);
    Result result = {0};
    ck_assert_msg(launch_with(loaded, blocks, threads, result.words, sizeof result.words) == WARPSIM_OK,
                  "%s: %s", mode, warpsim_error(loaded.device));
    result.warp_instructions = count_of(loaded, "warp_instructions");
    result.cycles = count_of(loaded, "cycles");
    warpsim_close(loaded.device);
    return result;
}

static Result run_warp(const char *mode, const char *ptx) { return run_grid(mode, ptx, 1, 32); }

// Neither side reads anything in its loop. Each notes, half way, whether the other has begun.
START_TEST(the_sides_of_a_branch_take_turns) {
#define SIDE(label, own, others)                                                                      \
    "st.volatile.global.u32 [%d+" #own "], 1;\n" #label                                               \
    ": " AGAIN(label, 20000) "ld.volatile.global.u32 %a, [%d+" #others "]; st.global.u32 [%d+8+" #own \
                             "], %a; bra END;\n"
    for (size_t m = 0; m < COUNT_OF(MODES); m++) {
        Result result =
            run_warp(MODES[m], KERNEL("@%first bra OTHER;" SIDE(A, 0, 4) "OTHER:" SIDE(B, 4, 0) "END: ret;"));
        ck_assert_msg(result.words[2] && result.words[3], "%s", MODES[m]);
    }
}

// The waiting lane counts its tries, so its state never repeats.
#define WAIT_FOR_PARKED_LANES                                                      \
    "@!%first bra JOIN; WAIT: add.u32 %b, %b, 1; ld.volatile.global.u32 %a, [%d];" \
    "setp.eq.u32 %p, %a, 0; @%p bra WAIT; st.global.u32 [%d+4], %b; JOIN:" SIGNAL

START_TEST(parked_lanes_go_ahead_of_a_lane_that_polls) {
    for (size_t m = 0; m < COUNT_OF(MODES); m++)
        ck_assert_uint_gt(run_warp(MODES[m], KERNEL(WAIT_FOR_PARKED_LANES)).words[1], 1);
}

START_TEST(lanes_that_went_ahead_merge_again) {
#define LONG_LOOP "LOOP: " AGAIN(LOOP, 100000) "st.global.u32 [%d+8], %n;"
    for (size_t m = 0; m < COUNT_OF(MODES); m++) {
        double converged = run_warp(MODES[m], KERNEL(LONG_LOOP)).warp_instructions;
        Result result = run_warp(MODES[m], KERNEL(WAIT_FOR_PARKED_LANES LONG_LOOP));
        ck_assert_double_eq_tol(result.warp_instructions / converged, 1, 0.1);
    }
}

// The atomic's result decides nothing, so it is no poll.
START_TEST(parked_lanes_wait_out_a_long_loop_that_does_not_poll) {
#define LONE_LOOP(times)                                                                         \
    KERNEL("@!%first bra JOIN; LOOP: atom.global.or.b32 %a, [%d], 0; add.u32 %b, %b, %a;" AGAIN( \
        LOOP, times) "JOIN: activemask.b32 %a; st.global.u32 [%d+4], %a; st.global.u32 [%d+8], %b;")
    for (size_t m = 0; m < COUNT_OF(MODES); m++) {
        Result once = run_warp(MODES[m], LONE_LOOP(1)), often = run_warp(MODES[m], LONE_LOOP(50001));
        ck_assert_uint_eq(often.words[1], UINT32_MAX);
        ck_assert_double_eq(often.warp_instructions - once.warp_instructions, 5 * 50000);
    }
}

// Lanes leave the loop one at a time, a thousand turns apart.
START_TEST(a_long_divergent_loop_keeps_its_counts) {
    const char *ptx = KERNEL("mad.lo.u32 %b, %laneid, 1000, 1000;\n"
                             "LOOP: add.u32 %n, %n, 1; setp.lt.u32 %p, %n, %b; @%p bra LOOP;\n"
                             "red.global.add.u32 [%d], %n; ret;");
    for (size_t m = 0; m < COUNT_OF(MODES); m++) {
        Result result = run_warp(MODES[m], ptx);
        ck_assert_uint_eq(result.words[0], 1000 * 32 * 33 / 2);
        ck_assert_double_eq(result.warp_instructions, 5 + 3 * 32000 + 2);
    }
}

// One side's state repeats at once; the other gives up after a while, and only then lets the first go.
START_TEST(a_bounded_wait_is_no_deadlock) {
#define BOUNDED_WAIT \
    "TRY: ld.volatile.global.u32 %a, [%d+4]; setp.ne.u32 %q, %a, 0; @%q bra END;" AGAIN(TRY, 30000) SIGNAL
    static const char *const KERNELS[] = {
        KERNEL("@%first bra WAIT;" BOUNDED_WAIT "bra END;" WAIT "END: ret;"),
        KERNEL("@%first bra TRY;" WAIT "bra END;" BOUNDED_WAIT "END: ret;"),
        KERNEL("@%first bra WAIT; setp.eq.u32 %q, %laneid, 1; @%q bra TRY;\n"
               "ALSO: ld.volatile.global.u32 %a, [%d]; setp.eq.u32 %p, %a, 0; @%p bra ALSO; bra END;" WAIT
               "bra END;" BOUNDED_WAIT "END: ret;")};
    for (size_t m = 0; m < COUNT_OF(MODES); m++)
        for (size_t k = 0; k < COUNT_OF(KERNELS); k++)
            ck_assert_uint_eq(run_warp(MODES[m], KERNELS[k]).words[0], 1);
}

// The time is overwritten by its own high bits, so the registers are the same turn after turn.
START_TEST(a_wait_that_the_clock_will_end_is_no_deadlock) {
    const char *ptx =
        KERNEL(".reg .b64 %time, %high; LOOP: mov.u64 %time, %globaltimer; shr.u64 %high, %time, 22;\n"
               "ld.volatile.global.u32 %a, [%d]; setp.eq.u32 %q, %a, 0;\n"
               "setp.eq.and.u64 %p, %high, 0, %q; @%p bra LOOP;" SIGNAL);
    for (size_t m = 0; m < COUNT_OF(MODES); m++) ck_assert_uint_eq(run_warp(MODES[m], ptx).words[0], 1);
}

// Two warps hand a flag back and forth, so each wait reads what the one before did.
START_TEST(a_new_wait_gives_way_as_soon_as_the_first_did) {
    const char *ptx = KERNEL("shr.u32 %b, %tid.x, 5;\n"
                             "WAIT: ld.volatile.global.u32 %a, [%d]; setp.ne.u32 %p, %a, %b; @%p bra WAIT;\n"
                             "xor.b32 %a, %a, 1; st.volatile.global.u32 [%d], %a;" AGAIN(WAIT, 100));
    double tries_per_wait = run_grid(MODES[0], ptx, 1, 64).warp_instructions / 3 / 200;
    ck_assert_double_lt(tries_per_wait, 16);
}

// All but the last warp spin, with arithmetic enough to fill every issue slot.
START_TEST(old_warps_that_spin_do_not_starve_a_young_one) {
#define FOUR(text) text text text text
    const char *ptx = KERNEL(
        ".shared .u32 flag; .reg .f32 %x, %y; mov.f32 %x, 1.0; mov.f32 %y, 2.0;\n"
        "setp.ge.u32 %p, %tid.x, 992; @%p bra WORK;\n"
        "SPIN: ld.volatile.shared.u32 %a, [flag];" FOUR(FOUR(
            "fma.rn.f32 %x, %x, %x, %x; fma.rn.f32 %y, %y, %y, %y;")) "setp.eq.u32 %p, %a, 0; @%p bra SPIN; "
                                                                      "st.global.f32 [%d+4], %x; "
                                                                      "st.global.f32 [%d+8], %y; ret;\n"
                                                                      "WORK: " AGAIN(
                                                                          WORK, 100) "st.volatile.shared.u32 "
                                                                                     "[flag], %n;");
    ck_assert_double_lt(run_grid("\"timing\": true", ptx, 1, 1024).cycles, 100000);
}

// Nothing in the code says that the blocks communicate, and the counter keeps their state from repeating.
START_TEST(long_blocks_may_wait_for_each_other_with_plain_loads) {
    const char *ptx =
        KERNEL("setp.eq.u32 %q, %ctaid.x, 1; @%q bra LAST;\n"
               "WAIT: add.u32 %b, %b, 1; ld.global.u32 %a, [%d]; setp.eq.u32 %p, %a, 0; @%p bra WAIT;\n"
               "st.global.u32 [%d+4], %b; ret;\n"
               "LAST: " AGAIN(LAST, 20000) "st.global.u32 [%d], %n;");
    static const char *const THREADS[] = {"\"jobs\": 1", "\"jobs\": 2", "\"timing\": true", "\"seed\": 3"};
    for (size_t m = 0; m < COUNT_OF(THREADS); m++)
        ck_assert_uint_eq(run_grid(THREADS[m], ptx, 2, 32).words[0], 20000);
}

TEST_MAIN(the_sides_of_a_branch_take_turns, parked_lanes_go_ahead_of_a_lane_that_polls,
          lanes_that_went_ahead_merge_again, parked_lanes_wait_out_a_long_loop_that_does_not_poll,
          a_long_divergent_loop_keeps_its_counts, a_bounded_wait_is_no_deadlock,
          a_wait_that_the_clock_will_end_is_no_deadlock, a_new_wait_gives_way_as_soon_as_the_first_did,
          old_warps_that_spin_do_not_starve_a_young_one, long_blocks_may_wait_for_each_other_with_plain_loads)
