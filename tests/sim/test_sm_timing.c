// One test for each mechanism of an SM, and of the dispatch of blocks to SMs. Each is a difference between
// two runs, or between two warps, so that the costs of starting and ending drop out.
#include "harness/findings.h"
#include "harness/suite.h"
#include "support/alloc.h"

// One scheduler issues one instruction in each cycle, a cycle is a nanosecond, and nothing else takes time.
static const char PLAIN[] =
    "{\"extends\": \"h100\", \"clock_mhz\": 1000, \"sm.schedulers\": 1,\n"
    " \"operations.float_fma.latency\": 1, \"instruction_cache.miss_latency\": 0,\n"
    " \"lines_fetched_ahead\": 0, \"block_release_latency\": 0,\n"
    " \"launch\": {\"cycles\": 0, \"cycles_per_block\": 0, \"sm_cycles_per_block\": 0,\n"
    "            \"sm_cycles_per_warp\": 0, \"block_latency\": 0}}";

#define FMA(x) "fma.rn.f32 " x ", " x ", " x ", " x ";\n"
#define FIRST_WARP_SLEEPS(ns) "setp.lt.u32 %p, %tid.x, 32; selp.u32 %a, " ns ", 0, %p; nanosleep.u32 %a;\n"

static const char *times(unsigned count, const char *text) {
    Text all = {0};
    while (count--) text_printf(&all, "%s", text);
    return keep_for_test(text_take(&all));
}

// The body may compute in %w, %x, %y and %z, and in %a, which starts at 0. They are stored at the end under a
// predicate that is false, so that they are not dead code.
static void write_kernel(const char *start, const char *body) {
    scratch_file("plain.json", PLAIN);
    scratch_file(
        "k.ptx",
        keep_for_test(format_string(
            ".const .u32 table[4096];\n"
            ".entry k(.param .u64 data) { .reg .f32 %%w, %%x, %%y, %%z; .reg .b32 %%a, %%b, %%n; .reg .b64 "
            "%%d;\n"
            ".reg .pred %%p; ld.param.u64 %%d, [data]; mov.u32 %%a, %%tid.z;\n"
            "mov.b32 %%w, %%tid.x; mov.b32 %%x, %%tid.y; mov.b32 %%y, %%laneid; mov.b32 %%z, %%ctaid.x;\n"
            "%s%s"
            "setp.eq.u32 %%p, %%tid.z, 1; @%%p st.global.v4.f32 [%%d], {%%w, %%x, %%y, %%z};\n"
            "@%%p st.global.u32 [%%d], %%a; }",
            start, body)));
}

static const cJSON *run(const char *options) {
    return json_at(run_for_report(0, "k.ptx --gpu plain.json --timing --block 32 --arg 'u32[4]' %s", options),
                   "launches.0");
}

static double cycles(const char *options) { return number_at(run(options), "cycles"); }

static double stall(const cJSON *owner, const char *reason) {
    const cJSON *count = json_at(json_at(owner, "stalls"), reason);
    return count ? count->valuedouble : 0;
}

static const cJSON *warp_of(const cJSON *launch, int warp) {
    return cJSON_GetArrayItem(json_at(launch, "warps"), warp);
}

static double lifetime(const cJSON *launch, int warp) {
    double sum = 0;
    FOR_EACH_JSON (reason, json_at(warp_of(launch, warp), "stalls")) sum += reason->valuedouble;
    return sum;
}

// Scheduling policies

// Four warps have 1,000 instructions each, and are always ready. They end at these multiples of 1,000 cycles.
static void expect_endings(const char *options, const double thousands[4]) {
    write_kernel("", times(1000, FMA("%x")));
    const cJSON *launch = run(keep_for_test(format_string("--block 128 %s", options)));
    double endings[4];
    for (int w = 0; w < 4; w++) {
        int place = w;
        for (; place && endings[place - 1] > lifetime(launch, w); place--)
            endings[place] = endings[place - 1];
        endings[place] = lifetime(launch, w);
    }
    for (int i = 0; i < 4; i++) ck_assert_double_eq_tol(endings[i] / 1000, thousands[i], 0.2);
}

START_TEST(round_robin_lets_every_warp_advance) {
    expect_endings("--set sm.policy=round-robin", (double[]){4, 4, 4, 4});
}

START_TEST(greedy_then_oldest_runs_one_warp_until_it_stalls) {
    expect_endings("--set sm.policy=greedy-then-oldest", (double[]){1, 2, 3, 4});
}

// Two warps would fill each other's stalls. A lifetime is summed over the blocks.
START_TEST(the_oldest_blocks_warps_take_turns_while_younger_blocks_wait) {
    write_kernel("", times(1000, FMA("%x")));
    const char *options = "--set sm.count=1 --set operations.float_fma.latency=2 --block 96";
    const cJSON *one = run(options), *two = run(keep_for_test(format_string("%s --grid 2", options)));
    for (int w = 0; w < 3; w++) {
        ck_assert_double_eq_tol(lifetime(one, w), 3000, 100);
        ck_assert_double_eq_tol(lifetime(two, w), 3000 + 6000, 200);
    }
}

START_TEST(schedulers_take_turns_at_the_load_store_unit) {
    write_kernel("",
                 times(250, "shfl.sync.bfly.b32 %w, %w, 1, 31, -1; shfl.sync.bfly.b32 %x, %x, 1, 31, -1;\n"));
    const cJSON *launch = run("--block 128 --set sm.schedulers=4 --set operations.shuffle.passes=40");
    ck_assert_double_eq_tol(lifetime(launch, 0) / lifetime(launch, 3), 1, 0.02);
}

START_TEST(two_level_takes_turns_within_one_group_until_it_stalls) {
    expect_endings("--set sm.policy=two-level --set sm.warps_per_group=2", (double[]){2, 2, 4, 4});
}

// Warp 0 wakes while warp 1 is issuing. It does not take over, but it does go before warp 2.
START_TEST(greedy_then_oldest_turns_to_the_oldest_only_after_a_stall) {
    write_kernel(FIRST_WARP_SLEEPS("500"), times(1000, FMA("%x")));
    const cJSON *launch = run("--block 96 --set sm.policy=greedy-then-oldest");
    ck_assert_double_lt(lifetime(launch, 1), lifetime(launch, 0));
    ck_assert_double_lt(lifetime(launch, 0), lifetime(launch, 2));
}

START_TEST(each_scheduler_issues_for_its_own_warps) {
    write_kernel("", times(1000, FMA("%x")));
    ck_assert_double_eq_tol(cycles("--block 128 --set sm.schedulers=4") / cycles("--block 128"), 0.25, 0.03);
}

// The scoreboard

// The cycles of one more round of four independent instructions, each of which needs its own last result.
static double cycles_for_a_round(const char *options) {
    const char *round = FMA("%w") FMA("%x") FMA("%y") FMA("%z");
    write_kernel("", times(50, round));
    double fewer = cycles(options);
    write_kernel("", times(150, round));
    return (cycles(options) - fewer) / 100;
}

START_TEST(an_operand_that_is_on_time_costs_nothing) {
    ck_assert_double_eq(cycles_for_a_round("--set operations.float_fma.latency=4"), 4);
}

START_TEST(an_instruction_that_is_one_cycle_early_waits_one_cycle) {
    ck_assert_double_eq(cycles_for_a_round("--set operations.float_fma.latency=5"), 5);
}

START_TEST(a_narrow_unit_holds_up_independent_instructions) {
    ck_assert_double_eq(cycles_for_a_round("--set sm.scalar_processors=32"), 4);
    ck_assert_double_eq(cycles_for_a_round("--set sm.scalar_processors=16"), 8);
}

// Barriers

START_TEST(a_barrier_holds_a_warp_until_the_last_arrives) {
    write_kernel(FIRST_WARP_SLEEPS("1000"), "bar.sync 0;\n");
    const cJSON *early = run("--block 64");
    write_kernel(FIRST_WARP_SLEEPS("1001"), "bar.sync 0;\n");
    const cJSON *late = run("--block 64");
    ck_assert_double_gt(stall(warp_of(early, 1), "barrier"), 950);
    ck_assert_double_eq(stall(warp_of(late, 1), "barrier"), stall(warp_of(early, 1), "barrier") + 1);
    ck_assert_double_eq(stall(warp_of(late, 0), "barrier"), stall(warp_of(early, 0), "barrier"));
}

START_TEST(a_barrier_opens_its_latency_after_the_last_arrival) {
    write_kernel(FIRST_WARP_SLEEPS("1000"), "bar.sync 0;\n");
    ck_assert_double_eq(cycles("--block 64 --set operations.barrier.latency=101") -
                            cycles("--block 64 --set operations.barrier.latency=100"),
                        1);
}

START_TEST(barriers_take_turns_but_leave_shared_memory_free) {
    write_kernel("bar.sync 0;\n", "");
    const cJSON *slow = run("--block 128 --set operations.barrier.passes=100");
    ck_assert_double_eq_tol(number_at(slow, "cycles") - cycles("--block 128"), 3 * 100, 50);
    ck_assert_double_eq(stall(slow, "memory_busy"), 0);
}

START_TEST(a_warp_that_only_arrives_goes_on) {
    write_kernel(FIRST_WARP_SLEEPS("1000"), "@%p bar.sync 1, 64;\n@!%p bar.arrive 1, 64;\n");
    const cJSON *launch = run("--block 64");
    ck_assert_double_gt(lifetime(launch, 0), 1000);
    ck_assert_double_lt(lifetime(launch, 1), 300);
}

// The constant and instruction caches

// How many misses a run has, as what 1,000 more cycles for each would add.
static double misses(const char *cache, const char *options) {
    const char *format = "%s --set %s.miss_latency=%d";
    return (cycles(keep_for_test(format_string(format, options, cache, 2000))) -
            cycles(keep_for_test(format_string(format, options, cache, 1000)))) /
           1000;
}

START_TEST(the_constant_cache_misses_once_for_each_line_while_they_fit) {
    // Each load gives the zero that the next one's address needs. They go three times round four lines.
    write_kernel("", times(12, "mov.u32 %b, table; add.u32 %b, %b, %a; ld.const.u32 %b, [%b];\n"
                               "add.u32 %a, %a, %b; add.u32 %a, %a, 128; and.b32 %a, %a, 511;\n"));
    ck_assert_double_eq(misses("constant_cache", "--set constant_cache.bytes=512"), 4);
    ck_assert_double_eq(misses("constant_cache", "--set constant_cache.bytes=384"), 12);
}

START_TEST(the_instruction_cache_misses_once_for_each_line_while_a_loop_fits) {
    // Ten trips through five lines of 64 instructions. The first line comes with the launch.
    write_kernel(
        "mov.u32 %n, 0;\nAGAIN:\n",
        keep_for_test(format_string("%sadd.u32 %%n, %%n, 1; setp.lt.u32 %%p, %%n, 10; @%%p bra AGAIN;\n",
                                    times(280, FMA("%x")))));
    ck_assert_double_eq(misses("instruction_cache", "--set instruction_cache.bytes=8192"), 4);
    ck_assert_double_eq(misses("instruction_cache", "--set instruction_cache.bytes=2048"), 40);
}

// Six lines of 64 instructions. With a line fetched ahead, each miss has a line's time to hide in.
START_TEST(fetching_ahead_hides_as_much_of_a_miss_as_the_lines_take_to_run) {
    write_kernel("", times(340, FMA("%x")));
    ck_assert_double_eq(stall(run("--set instruction_cache.miss_latency=40"), "fetch"), 5 * 40);
    ck_assert_double_eq(
        stall(run("--set instruction_cache.miss_latency=40 --set lines_fetched_ahead=1"), "fetch"), 0);
    ck_assert_double_gt(
        stall(run("--set instruction_cache.miss_latency=100 --set lines_fetched_ahead=1"), "fetch"), 0);
}

// Dispatch

START_TEST(a_blocks_room_is_free_only_some_time_after_its_end) {
    write_kernel("", "");
    ck_assert_double_eq(cycles("--grid 4 --set sm.count=1 --set sm.blocks=1 --set block_release_latency=90") -
                            cycles("--grid 4 --set sm.count=1 --set sm.blocks=1"),
                        3 * 90);
}

START_TEST(blocks_go_to_idle_sms_and_then_wait_for_room) {
    write_kernel("nanosleep.u32 10000;\n", "");
    double one = cycles("");
    ck_assert_double_eq(cycles("--grid 4 --set sm.count=4 --set sm.blocks=1"), one);
    ck_assert_double_eq_tol(cycles("--grid 5 --set sm.count=4 --set sm.blocks=1") / one, 2, 0.01);
    ck_assert_double_eq_tol(cycles("--grid 8 --set sm.count=4 --set sm.blocks=2") / one, 1, 0.01);
    ck_assert_double_eq_tol(cycles("--grid 9 --set sm.count=4 --set sm.blocks=2") / one, 2, 0.01);
}

START_TEST(every_sm_gets_a_block_before_any_gets_two) {
    write_kernel("", times(1000, FMA("%x")));
    ck_assert_double_eq(cycles("--grid 4 --set sm.count=4"), cycles(""));
}

START_TEST(the_chip_sends_out_one_block_at_a_time) {
    write_kernel("", "");
    ck_assert_double_eq(cycles("--grid 11 --set launch.cycles_per_block=500") -
                            cycles("--grid 6 --set launch.cycles_per_block=500"),
                        2500);
}

START_TEST(an_sm_takes_time_to_set_up_a_block_and_each_warp) {
    write_kernel("", "");
    double at_once = cycles("--block 96");
    ck_assert_double_eq(cycles("--block 96 --set launch.sm_cycles_per_block=50") - at_once, 50);
    ck_assert_double_eq(cycles("--block 96 --set launch.sm_cycles_per_warp=50") - at_once, 150);
    ck_assert_double_eq(cycles("--block 96 --set launch.block_latency=70") - at_once, 70);
}

// From instructions to the memory system

// What eleven dependent accesses to one word lose when L1 is 1 cycle slower, and L2 100. The first goes to
// DRAM.
static double chain_loses(const char *access) {
    write_kernel("", times(11, keep_for_test(format_string("%s; mad.wide.u32 %%d, %%a, 4, %%d;\n", access))));
    return cycles("--block 1 --set l1.latency=31 --set l2.latency=300") -
           cycles("--block 1 --set l1.latency=30 --set l2.latency=200");
}

START_TEST(plain_loads_use_l1_and_the_others_go_to_l2) {
    ck_assert_double_eq(chain_loses("ld.global.u32 %a, [%d]"), 10);
    ck_assert_double_eq(chain_loses("ld.global.cg.u32 %a, [%d]"), 1000);
    ck_assert_double_eq(chain_loses("ld.volatile.global.u32 %a, [%d]"), 1000);
    ck_assert_double_eq(chain_loses("atom.global.or.b32 %a, [%d], 0"), 1000);
}

// Sweeps so many kilobytes twice, and returns the share of loads that hit.
static double l1_hit_rate(unsigned kilobytes, const char *options) {
    write_kernel(
        "mad.wide.u32 %d, %tid.x, 4, %d; mov.u32 %n, 0; .reg .b64 %at;\nAGAIN:\n",
        keep_for_test(format_string("rem.u32 %%b, %%n, %u; mad.wide.u32 %%at, %%b, 128, %%d;\n"
                                    "ld.global.u32 %%b, [%%at]; add.u32 %%a, %%a, %%b;\n"
                                    "add.u32 %%n, %%n, 1; setp.lt.u32 %%p, %%n, %u; @%%p bra AGAIN;\n",
                                    kilobytes * 8, kilobytes * 16)));
    const cJSON *report =
        run_for_report(0, "k.ptx --gpu plain.json --timing --block 32 --arg 'u32[65536]' %s", options);
    return number_at(report, "launches.0.timing.l1_hits") / number_at(report, "launches.0.timing.l1_sectors");
}

START_TEST(l1_is_what_the_carve_out_leaves) {
    const char *small = "--set l1.bytes=33792 --set sm.blocks=1";
    ck_assert_double_eq(l1_hit_rate(1, small), 0.5);
    ck_assert_double_lt(l1_hit_rate(8, small), 0.05);
    ck_assert_double_eq(
        l1_hit_rate(8, "--set l1.bytes=33792 --set sm.blocks=1 --set carve_out.least_bytes=0"), 0.5);
}

// Passes through L1 and shared memory

// What 100 of these add to one warp's time, with its lanes `stride` bytes apart in %d and in the shared %n.
static double hundred_take(const char *instruction, unsigned stride, const char *options) {
    double taken[2];
    for (unsigned i = 0; i < 2; i++) {
        write_kernel(keep_for_test(format_string(
                         ".shared .align 16 .u32 s[2048]; mov.u32 %%n, s; "
                         "mad.lo.u32 %%n, %%tid.x, %u, %%n; mad.wide.u32 %%d, %%tid.x, %u, %%d;\n",
                         stride, stride)),
                     times(100 * (i + 1), instruction));
        taken[i] = number_at(
            run_for_report(0, "k.ptx --gpu plain.json --timing --advice none --block 32 --arg 'u32[2048]' %s",
                           options),
            "launches.0.cycles");
    }
    return (taken[1] - taken[0]) / 100;
}

#define GLOBAL_CHAIN "ld.global.u32 %a, [%d]; mad.wide.u32 %d, %a, 4, %d;\n"

START_TEST(each_further_pass_adds_two_cycles_to_a_load) {
    const char *shared = "ld.volatile.shared.u32 %a, [%n]; add.u32 %n, %n, %a;\n";
    ck_assert_double_eq(hundred_take(shared, 128, "") - hundred_take(shared, 4, ""), 31 * 2);
    ck_assert_double_eq(hundred_take(GLOBAL_CHAIN, 128, "") - hundred_take(GLOBAL_CHAIN, 4, ""), 31 * 2);
}

START_TEST(l1s_banks_are_a_word_wide) {
    const char *free_lookups = "--set l1.cycles_per_line=0";
    ck_assert_double_eq(hundred_take(GLOBAL_CHAIN, 132, free_lookups),
                        hundred_take(GLOBAL_CHAIN, 4, free_lookups));
}

START_TEST(a_float_atomic_in_shared_memory_holds_its_warp_for_a_round_of_each_lane_in_a_bank) {
    const char *add = "red.shared.add.f32 [%n], %x;\n", *round = "--set operations.shared_swap.latency=100";
    ck_assert_double_eq_tol(hundred_take(add, 4, round), 100, 6);
    ck_assert_double_eq_tol(hundred_take(add, 8, round), 200, 6);
}

// Division

START_TEST(a_zero_in_one_lane_sends_a_division_down_its_slow_path) {
    const char *format = "setp.eq.u32 %%p, %%tid.x, 5; selp.f32 %%x, %s, 2.0, %%p; mov.f32 %%y, 1.0;\n";
    double taken[2];
    for (int has_zero = 0; has_zero < 2; has_zero++) {
        write_kernel(keep_for_test(format_string(format, has_zero ? "0.0" : "3.0")),
                     times(10, "div.rn.f32 %x, %x, %y;\n"));
        taken[has_zero] = cycles("--set operations.call.latency=100 --set operations.call_return.latency=30 "
                                 "--set operations.float_div.latency=60");
    }
    ck_assert_double_eq(taken[1] - taken[0], 10 * (100 + 60 + 30));
}

START_TEST(divisions_by_one_divisor_share_its_reciprocal) {
    const char *latency = "--set operations.uint_div.latency=200";
    ck_assert_double_eq(hundred_take("div.u32 %a, %a, %w;\n", 4, latency), 100);
    ck_assert_double_eq(hundred_take("div.u32 %a, %n, %a;\n", 4, latency), 200);
}

START_TEST(a_branch_through_a_register_takes_longer) {
    write_kernel("", "WAYS: .branchtargets FIRST, SECOND;\nbrx.idx %a, WAYS;\nFIRST: " FMA("%x") "SECOND:\n");
    ck_assert_double_eq(cycles("--set indirect_latency=100") - cycles("--set indirect_latency=0"), 100);
}

TEST_MAIN(the_oldest_blocks_warps_take_turns_while_younger_blocks_wait,
          schedulers_take_turns_at_the_load_store_unit, each_further_pass_adds_two_cycles_to_a_load,
          l1s_banks_are_a_word_wide,
          a_float_atomic_in_shared_memory_holds_its_warp_for_a_round_of_each_lane_in_a_bank,
          a_zero_in_one_lane_sends_a_division_down_its_slow_path,
          divisions_by_one_divisor_share_its_reciprocal, a_branch_through_a_register_takes_longer,
          l1_is_what_the_carve_out_leaves, fetching_ahead_hides_as_much_of_a_miss_as_the_lines_take_to_run,
          a_blocks_room_is_free_only_some_time_after_its_end,
          barriers_take_turns_but_leave_shared_memory_free, round_robin_lets_every_warp_advance,
          greedy_then_oldest_runs_one_warp_until_it_stalls,
          two_level_takes_turns_within_one_group_until_it_stalls,
          greedy_then_oldest_turns_to_the_oldest_only_after_a_stall, each_scheduler_issues_for_its_own_warps,
          an_operand_that_is_on_time_costs_nothing, an_instruction_that_is_one_cycle_early_waits_one_cycle,
          a_narrow_unit_holds_up_independent_instructions, a_barrier_holds_a_warp_until_the_last_arrives,
          a_barrier_opens_its_latency_after_the_last_arrival, a_warp_that_only_arrives_goes_on,
          the_constant_cache_misses_once_for_each_line_while_they_fit,
          the_instruction_cache_misses_once_for_each_line_while_a_loop_fits,
          blocks_go_to_idle_sms_and_then_wait_for_room, every_sm_gets_a_block_before_any_gets_two,
          the_chip_sends_out_one_block_at_a_time, an_sm_takes_time_to_set_up_a_block_and_each_warp,
          plain_loads_use_l1_and_the_others_go_to_l2)
