#include "harness/reports.h"
#include "harness/scratch.h"
#include "harness/suite.h"
#include "traces/report_json.h"
#include "traces/summary.h"

static const char *json_of(const Report *report) {
    Text text = {0};
    report_to_json(report, &text);
    return keep_for_test(text_take(&text));
}

// The report written out again, or why it could not be read.
static const char *reread(const char *json) {
    JsonFile file;
    Error error;
    Report report;
    report_init(&report);
    bool ok = json_parse(&file, "r.json", json, &error) && report_from_json(&report, &file, &error);
    const char *result = ok ? json_of(&report) : keep_for_test(copy_string(error.message));
    json_release(&file);
    report_release(&report);
    return result;
}

START_TEST(a_report_survives_being_saved) {
    Report report;
    report_init(&report);
    report.gpu = "g80";
    add_launch(&report, "sum<\"a\\b\">\n", 3, UINT64_C(1) << 40);
    report_add_finding(&report, &(Finding){.kind = FINDING_DEADLOCK,
                                           .severity = SEVERITY_WARNING,
                                           .is_fatal = true,
                                           .file = "a.cu",
                                           .line = 3,
                                           .other_line = 9,
                                           .message = "stuck",
                                           .fix = "move",
                                           .first_block = 4,
                                           .blocks = 2});
    const char *json = json_of(&report);
    assert_contains(json, "\"warp_instructions\": 1099511627776");
    ck_assert_str_eq(reread(json), json);
    report_release(&report);
}
END_TEST

START_TEST(a_damaged_report_is_refused_at_the_damage) {
    assert_contains(reread("{\"launches\": [{\"kernel\": \"k\",\n\"warp_ops\": -1}]}"),
                    "r.json:2:13: error: a report has a count here");
    assert_contains(reread("{\"launches\": [7]}"), "r.json:1:15: error: a report has a launch");
    assert_contains(reread("{\"schema\": 2, \"launches\": []}"), "r.json:1:12: error:");
}
END_TEST

START_TEST(values_that_json_cannot_hold_are_strings) {
    Report report;
    report_init(&report);
    report_add_buffer(&report, (PrintedBuffer){0, "f32", "1.5 nan -inf"});
    report_add_buffer(&report, (PrintedBuffer){1, "u64", "9007199254740993"});
    assert_contains(json_of(&report), "[1.5, \"nan\", \"-inf\"]");
    assert_contains(json_of(&report), "[\"9007199254740993\"]");
    report_release(&report);
}
END_TEST

START_TEST(launches_are_summed_by_kernel_and_line) {
    Report report;
    report_init(&report);
    add_launch(&report, "b", 9, 10);
    add_launch(&report, "a", 2, 100);
    add_launch(&report, "b", 9, 30);
    Summaries kernels = summarise_by_kernel(&report);
    ck_assert_uint_eq(kernels.count, 2);
    ck_assert_uint_eq(kernels.items[0].launches, 2);
    ck_assert_double_eq(kernels.items[0].counts.warps.items[0].warp_ops, 38);
    Summary all = summarise_all(&report);
    ck_assert(all.kernels_vary && !all.shapes_vary);
    ck_assert_uint_eq(all.counts.lines.count, 2);
    ck_assert_uint_eq(all.counts.lines.items[0].line, 2);
    ck_assert_uint_eq(all.counts.lines.items[1].counts.warp_instructions, 40);
    ck_assert_double_eq(simd_efficiency(&all.counts.total), 0.5);
    summary_release(&all);
    summaries_release(&kernels);
    report_release(&report);
}
END_TEST

TEST_MAIN(a_report_survives_being_saved, a_damaged_report_is_refused_at_the_damage,
          values_that_json_cannot_hold_are_strings, launches_are_summed_by_kernel_and_line)
