// Microbenchmarks recover the 8800 GTX. Each takes the difference between two lengths, to leave out the
// launch.
#include "harness/device.h"
#include "harness/scratch.h"
#include "support/alloc.h"

#include <stdlib.h>

enum { SHORT = 16, MORE = 480 };

static double cycles_of(const char *options, const char *setup, const char *instruction, unsigned repeats,
                        uint32_t blocks, uint32_t threads) {
    Text ptx = {0};
    text_printf(&ptx,
                ".entry k(.param .u64 data) { .reg .f32 %%x, %%y; .reg .b32 %%t, %%a; .reg .b64 %%d, %%own; "
                ".shared .f32 s[1024];\n"
                "ld.param.u64 %%d, [data]; mov.u32 %%t, %%tid.x; cvt.rn.f32.u32 %%x, %%t; mov.f32 %%y, %%x; "
                "mad.wide.u32 %%own, %%t, 4, %%d; %s\n",
                setup);
    for (unsigned i = 0; i < repeats; i++) text_printf(&ptx, "%s\n", instruction);
    text_printf(&ptx, "st.global.f32 [%%own], %%x; }");
    Loaded loaded =
        load_kernel(keep_for_test(format_string(
                        "{\"timing\": true, \"set\": [\"instruction_cache.miss_latency=0\"%s]}", options)),
                    ptx.bytes);
    enum { BYTES = 1 << 21 };
    void *data = allocate(BYTES, 1);
    assert_done(loaded.device, launch_with(loaded, blocks, threads, data, BYTES));
    double cycles = count_of(loaded, "cycles");
    warpsim_close(loaded.device);
    text_release(&ptx);
    free(data);
    return cycles;
}

// What one more such instruction in every warp adds.
static double added_cycles(const char *options, const char *setup, const char *instruction, uint32_t blocks,
                           uint32_t warps) {
    return (cycles_of(options, setup, instruction, SHORT + MORE, blocks, warps * 32) -
            cycles_of(options, setup, instruction, SHORT, blocks, warps * 32)) /
           MORE;
}

#define MAD "fma.rn.f32 %x, %x, %y, %y;"

START_TEST(six_warps_hide_24_cycles_of_latency) {
    for (uint32_t warps = 1; warps <= 8; warps++)
        ck_assert_double_eq_tol(added_cycles("", "", MAD, 1, warps), MAX(24, 4 * warps), 0.2);
}

START_TEST(a_warp_takes_4_cycles_on_the_sps_and_16_on_the_sfus) {
    ck_assert_double_eq_tol(added_cycles("", "", MAD, 1, 16) / 16, 4, 0.01);
    ck_assert_double_eq_tol(added_cycles("", "", "rsqrt.approx.f32 %x, %x;", 1, 16) / 16, 16, 0.05);
}

START_TEST(the_chip_does_345_gflops_of_mad) {
    ck_assert_double_eq_tol(16 * 512 * 2 * 1.35 / added_cycles("", "", MAD, 16, 16), 345.6, 3);
}

START_TEST(a_field_changes_the_result_for_its_own_reason) {
    ck_assert_double_eq_tol(added_cycles(", \"sm.scalar_processors=16\"", "", MAD, 1, 16) / 16, 2, 0.01);
    ck_assert_double_eq_tol(added_cycles(", \"operations.float_fma.latency=40\"", "", MAD, 1, 1), 40, 0.01);
    ck_assert_double_eq_tol(
        added_cycles(", \"sm.count=8\"", "", MAD, 16, 8) / added_cycles("", "", MAD, 16, 8), 2, 0.05);
}

START_TEST(a_16_way_conflict_is_replayed) {
    const char *read = "ld.volatile.shared.f32 %x, [%a];";
    const char *own = "mov.u32 %a, s; mad.lo.u32 %a, %laneid, 4, %a;",
               *one_bank = "mov.u32 %a, s; mad.lo.u32 %a, %laneid, 64, %a;";
    ck_assert_double_eq_tol(added_cycles("", own, read, 1, 16) / 16, 4, 0.1);
    ck_assert_double_ge(added_cycles("", one_bank, read, 1, 16) / 16, 16 * 4);
}

START_TEST(bandwidth_is_bounded_and_scattering_costs_about_ten_times) {
    const char *read = "ld.volatile.global.f32 %y, [%d]; add.f32 %x, %x, %y; add.u64 %d, %d, 3328;";
    double coalesced = added_cycles("", "mov.u64 %d, %own;", read, 48, 8),
           scattered = added_cycles("", "mad.wide.u32 %d, %t, 8, %d;", read, 48, 8);
    double gigabytes_per_second = 48 * 256 * 4 * 1.35 / coalesced;
    ck_assert_msg(gigabytes_per_second > 60 && gigabytes_per_second <= 86.4, "%g GB/s", gigabytes_per_second);
    ck_assert_msg(scattered / coalesced > 8 && scattered / coalesced < 12, "%g times", scattered / coalesced);
}

static double second_launch_saves(const char *options) {
    Loaded loaded =
        load_kernel(options, ".entry k(.param .u64 data) { .reg .b64 %d; .reg .b32 %a; "
                             "ld.param.u64 %d, [data]; ld.global.u32 %a, [%d]; st.global.u32 [%d], %a; }");
    WarpsimAddress data;
    double cycles[2];
    assert_done(loaded.device, warpsim_allocate(loaded.device, WARPSIM_MEMORY_DEVICE, 4, &data));
    for (int i = 0; i < 2; i++) {
        assert_done(
            loaded.device,
            warpsim_launch(loaded.kernel, &(WarpsimLaunch){{1, 1, 1}, {1, 1, 1}, .parameters = &data}));
        cycles[i] = count_of(loaded, "cycles");
    }
    warpsim_close(loaded.device);
    return cycles[0] - cycles[1];
}

#define FIXED_LATENCIES                                                                                    \
    "\"gpu\": \"h100\", \"timing\": true, \"set\": [\"memory.latency=600\", \"memory.latency_spread=0\", " \
    "\"refresh.interval=0\", \"l2.read_copies=1\", "                                                       \
    "\"l2.latency=200\"]"

START_TEST(an_h100s_second_launch_finds_its_data_in_l2_unless_caches_are_cold) {
    ck_assert_double_eq_tol(second_launch_saves("{" FIXED_LATENCIES "}"), 600 - 200, 2);
    ck_assert_double_eq(second_launch_saves("{" FIXED_LATENCIES ", \"caches\": \"cold\"}"), 0);
}

TEST_MAIN(six_warps_hide_24_cycles_of_latency, a_warp_takes_4_cycles_on_the_sps_and_16_on_the_sfus,
          the_chip_does_345_gflops_of_mad, a_field_changes_the_result_for_its_own_reason,
          a_16_way_conflict_is_replayed, bandwidth_is_bounded_and_scattering_costs_about_ten_times,
          an_h100s_second_launch_finds_its_data_in_l2_unless_caches_are_cold)
