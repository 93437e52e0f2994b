// --branches and advice.
#include "harness/findings.h"
#include "harness/suite.h"

#define BRANCHES \
    "$SOURCE/examples/branches/branches.cu --branches --arg 'i32[1000]' --arg 'i32[1000]' --arg 'i32[1000]'"

START_TEST(lbdiv_lands_in_its_buckets) {
    const cJSON *report = run_for_report(0, BRANCHES " -G --kernel alternate --block 1 --arg 'i32[1]'");
    ck_assert_double_eq(number_at(report, "launches.0.lbdiv256.value"), 0.5);
    ck_assert_str_eq(string_at(report, "launches.0.loops.0.lbdiv256.bucket"), "medium");
    ck_assert_str_eq(findings_in(report, "findings"), "");
    report =
        run_for_report(0, BRANCHES " -G --kernel alternate_threads --gpu h100 --block 1000 --arg 'i32[1]'");
    ck_assert_double_eq(number_at(report, "launches.0.lbdiv256.value"), 0.5);
    report = run_for_report(0, BRANCHES " -G --kernel visit --block 1 --arg 'i32[10000]=1'");
    ck_assert_double_eq_tol(number_at(report, "launches.0.lbdiv256.value"), 1000.0 / 7000, 1e-9);
    ck_assert_str_eq(string_at(report, "launches.0.lbdiv256.bucket"), "low");
    report = run_for_report(0, BRANCHES " -G --kernel visit --block 1 --arg 'i32[10000]=random'");
    ck_assert_str_eq(string_at(report, "launches.0.lbdiv256.bucket"), "high");
}

START_TEST(lines_and_windows_can_be_chosen) {
    ck_assert_double_eq(
        number_at(run_for_report(0, BRANCHES " -G --kernel alternate --block 1 --arg 'i32[1]' --lines 4"),
                  "launches.0.lbdiv256.value"),
        1);
    // The last test's one window in ten differs.
    ck_assert_double_eq(
        number_at(
            run_for_report(0, BRANCHES " -G --kernel alternate --block 1 --arg 'i32[1]' --branch-window 100"),
            "launches.0.lbdiv100.value"),
        0.55);
}

START_TEST(optimised_code_gets_a_note) {
    ck_assert_str_eq(
        findings_in(run_for_report(0, BRANCHES " --kernel alternate --block 1 --arg 'i32[1]'"), "findings"),
        "optimized note;");
}

START_TEST(idle_lanes_are_put_down_to_their_branch) {
    scratch_file("k.ptx", ".entry k() { .reg .b32 %t; .reg .pred %p;\n"
                          "mov.u32 %t, %tid.x; setp.ge.u32 %p, %t, 8;\n"
                          "@%p bra OUT;\n"
                          "add.u32 %t, %t, 1; setp.gt.u32 %p, %t, 2;\n"
                          "@%p bra OUT;\n"
                          "add.u32 %t, %t, 1;\n"
                          "OUT: ret; }\n");
    const cJSON *list = json_at(run_for_report(0, "k.ptx --block 64 --branches"), "launches.0.branch_list");
    ck_assert_double_eq(number_at(list, "0.executions"), 2);
    ck_assert_double_eq(number_at(list, "0.divergent_executions"), 1);
    ck_assert_double_eq(number_at(list, "0.taken"), 56);
    ck_assert_double_eq(number_at(list, "0.lost_lane_slots"), 24 * 4);
    ck_assert_double_eq(number_at(list, "1.lost_lane_slots"), 6 * 1);
}

START_TEST(advice_names_the_stride_the_padding_and_the_cliff) {
    const cJSON *report = run_for_report(0, "$SOURCE/examples/transpose/naive.json");
    ck_assert_str_eq(findings_in(report, "advice"), "uncoalesced note;");
    assert_contains(string_at(report, "advice.0.message"), "a stride of 4096 bytes");
    assert_contains(string_at(run_for_report(0, "$SOURCE/examples/transpose/tiled.json"), "advice.0.cure"),
                    "Pad each row from 16 to 17");
    ck_assert_str_eq(findings_in(run_for_report(0, "$SOURCE/examples/transpose/padded.json"), "advice"), "");
    ck_assert_str_eq(findings_in(run_for_report(0, "$SOURCE/examples/ladder/3_sequential.json"), "advice"),
                     "");
    assert_contains(string_at(run_for_report(0, "$SOURCE/examples/transpose/padded.json --registers 11"),
                              "advice.0.message"),
                    "with 10 registers per thread, not 11, an SM would hold 3 blocks, not 2");
    assert_contains(
        findings_in(run_for_report(0, "$SOURCE/tools/dev/bench/programs/collatz.cu -- 4096"), "advice"),
        "divergence");
    assert_contains(
        findings_in(run_for_report(0, "$SOURCE/tests/tools/data/dispatch.cu -- 2000000"), "advice"),
        "indirect-call");
}

TEST_MAIN(lbdiv_lands_in_its_buckets, lines_and_windows_can_be_chosen, optimised_code_gets_a_note,
          idle_lanes_are_put_down_to_their_branch, advice_names_the_stride_the_padding_and_the_cliff)
