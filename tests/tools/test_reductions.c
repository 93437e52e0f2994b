// The barrier examples, through the real program. data/barriers.ptx is from `nvcc -lineinfo -ptx`,
// release 13.0.
#include "harness/command.h"
#include "harness/suite.h"
#include "support/alloc.h"

#include <string.h>

#define COMPILED "$SOURCE/tests/tools/data/barriers.ptx --block 512 --arg 'f32[512]=1' --arg 'f32[512]'"

static const char *const GPUS[] = {"g80", "h100"};

PRINTF_LIKE(1) static const cJSON *report_of(const char *format, ...) {
    Text arguments = {0};
    va_list list;
    va_start(list, format);
    text_vprintf(&arguments, format, list);
    va_end(list);
    expect_status(0, shell("warpsim run %s --json r.json", arguments.bytes));
    text_release(&arguments);
    return scratch_json("r.json");
}

static void assert_totals(const cJSON *report, int warp_ops, int arrivals) {
    ck_assert_double_eq(number_at(report, "launches.0.warp_ops"), warp_ops);
    ck_assert_double_eq(number_at(report, "launches.0.barrier_arrivals"), arrivals);
}

static double seen_by(const cJSON *report, int thread) {
    return cJSON_GetNumberValue(cJSON_GetArrayItem(json_at(report, "buffers.0.values"), thread));
}

static void assert_right_sum_without_findings(const cJSON *report) {
    for (int thread = 0; thread < 512; thread++) ck_assert_double_eq(seen_by(report, thread), 512);
    FOR_EACH_JSON (finding, json_at(report, "findings"))
        ck_assert_str_eq(string_at(finding, "kind"), "newer-instruction");
}

START_TEST(the_comparison_shows_each_warp_and_the_saving) {
    const char *out =
        expect_status(0,
                      shell("warpsim compare $SOURCE/examples/flat.json $SOURCE/examples/nested.json >text &&"
                            " tr -s ' ' <text"))
            .out;
    assert_contains(out, "\n 0 17 4 17 4\n 1 11 4 11 4\n 2 10 4 8 3\n 3 10 4 8 3\n 4 9 4 5 2\n");
    assert_contains(out, "\n 15 8 4 2 1\n Total 148 64 80 30\n");
    assert_contains(out, "46% fewer");
}
END_TEST

START_TEST(compiled_kernels_give_the_same_counts) {
    static const struct {
        const char *kernel, *lines;
        int warp_ops, arrivals;
    } CASES[] = {{"flat", "13-20", 148, 64},
                 {"nested", "barriers.cu:29-42", 80, 30},
                 {"flat", "all", 164, 80},
                 {"_Z6nestedPKfPf", "all", 96, 46}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_totals(report_of(COMPILED " --cost test-add-barrier --kernel %s --lines %s", CASES[i].kernel,
                                CASES[i].lines),
                      CASES[i].warp_ops, CASES[i].arrivals);
}
END_TEST

// The ifs on 256, 128 and 64 admit up to 8, 4 and 2 warps, and each adds once; warp 0 then adds six times.
// Flat has four tests and four barriers in every warp. Nested has one of each, and one more in each if.
START_TEST(other_shapes_match_counts_derived_on_paper) {
    static const int THREADS[] = {1, 32, 33, 64, 100, 128, 256, 300, 512};
    for (size_t i = 0; i < COUNT_OF(THREADS); i++) {
        int warps = (THREADS[i] + 31) / 32, blocks = 1 + (int)i % 3;
        int admitted = MIN(warps, 8) + MIN(warps, 4) + MIN(warps, 2), adds = admitted + 6;
        const char *shape = keep_for_test(format_string(
            "--block %d --grid %d --gpu %s --expect none --jobs 1", THREADS[i], blocks, GPUS[i % 2]));
        assert_totals(report_of("$SOURCE/examples/flat.json %s", shape), blocks * (8 * warps + adds),
                      blocks * 4 * warps);
        assert_totals(report_of("$SOURCE/examples/nested.json %s", shape),
                      blocks * (2 * (warps + admitted) + adds), blocks * (warps + admitted));
    }
}
END_TEST

START_TEST(nested_is_right_only_with_relaxed_barriers) {
    for (size_t i = 0; i < COUNT_OF(GPUS); i++) {
        const cJSON *report = report_of(COMPILED " --kernel nested --print 1 --gpu %s", GPUS[i]);
        for (int warp = 0; warp < 16; warp++) ck_assert_int_eq(seen_by(report, 32 * warp) == 512, warp < 2);
        ck_assert_str_eq(string_at(report, "findings.0.kind"), "barrier-divergence");
        ck_assert_str_eq(string_at(report, "findings.0.severity"), "error");
        ck_assert_double_eq(number_at(report, "findings.0.line"), 31);
        assert_right_sum_without_findings(
            report_of(COMPILED " --kernel nested --print 1 --gpu %s --barriers relaxed", GPUS[i]));
    }
    const char *out =
        expect_status(3, shell("warpsim run $SOURCE/examples/nested.json --barriers hardware")).out;
    assert_contains(out, "barrier reached by warps 0-7 only");
    assert_contains(out, "but 512 was expected");
}
END_TEST

START_TEST(named_is_right_under_both_rules) {
    for (size_t i = 0; i < 4; i++) {
        const char *how = keep_for_test(
            format_string("--print 1 --gpu %s --barriers %s", GPUS[i / 2], i % 2 ? "relaxed" : "hardware"));
        const cJSON *report = report_of("$SOURCE/examples/named.json %s", how);
        assert_right_sum_without_findings(report);
        assert_totals(report, 80, 30);
        assert_right_sum_without_findings(report_of(COMPILED " --kernel named %s", how));
    }
}
END_TEST

START_TEST(half_warp_finishes_with_a_finding) {
    for (size_t i = 0; i < COUNT_OF(GPUS); i++) {
        const cJSON *report = report_of(COMPILED " --kernel half_warp --print 1 --gpu %s", GPUS[i]);
        ck_assert(seen_by(report, 0) == 512 && seen_by(report, 511) == 512);
        ck_assert_str_eq(string_at(report, "findings.0.kind"), "barrier-divergence");
        report = report_of("$SOURCE/examples/half_warp.json --gpu %s", GPUS[i]);
        ck_assert_str_eq(string_at(report, "findings.0.kind"), "barrier-divergence");
    }
}
END_TEST

START_TEST(each_thread_adds_its_left_neighbour) {
    assert_contains(expect_status(0, shell("warpsim run $SOURCE/examples/left_neighbour.json")).out,
                    ": 1 3 5 7 9 11 13 15\n");
}
END_TEST

TEST_MAIN(the_comparison_shows_each_warp_and_the_saving, compiled_kernels_give_the_same_counts,
          other_shapes_match_counts_derived_on_paper, nested_is_right_only_with_relaxed_barriers,
          named_is_right_under_both_rules, half_warp_finishes_with_a_finding,
          each_thread_adds_its_left_neighbour)
