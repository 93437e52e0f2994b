// Programs that use streams, contexts and graphs, which test_device_clang.c and test_device_nvcc.c each build
// with their own compiler. traces/hardware/h100-device/ holds what an H100 printed for them.
#pragma once

#include "harness/findings.h"
#include "harness/suite.h"
#include "support/alloc.h"

extern const char *const COMPILER;

static const char *const MODES[] = {"", "--timing", "--seed 7"};
#define FOR_EACH_MODE(mode) for (const char *const *mode = MODES; mode < MODES + COUNT_OF(MODES); mode++)

static void build(const char *name, const char *flags) {
    expect_status(0,
                  shell("warpsim build --compiler %s $SOURCE/tests/frontends/data/device/%s.cu %s -o program",
                        COMPILER, name, flags));
}

static void expect_recording(const char *name, int status) {
    FOR_EACH_MODE(mode) {
        Finished run = shell("warpsim run ./program %s > printed.txt", *mode);
        const char *differences =
            shell("diff $SOURCE/traces/hardware/h100-device/%s.txt printed.txt", name).out;
        ck_assert_msg(!*differences, "with '%s':\n%.3000s", *mode, differences);
        expect_status(status, run);
    }
}

START_TEST(a_context_releases_exactly_its_own) {
    build("contexts", "");
    expect_recording("contexts", 3);
    Finished stale = expect_status(0, shell("warpsim run ./program -- stale | sed 's/.*: //'"));
    ck_assert_str_eq(stale.out, "400\n400\n400\n400\n400\n");
}

START_TEST(limits_occupancy_and_versions_are_a_real_gpus) {
    build("limits", "");
    expect_recording("limits", 3);
}

START_TEST(a_refused_launch_fails_the_run_unless_it_is_empty_or_expected) {
    build("endings", "");
    FOR_EACH_MODE(mode) {
        ck_assert_str_eq(findings_in(run_for_report(0, "./program %s -- empty-grid", *mode), "findings"),
                         "launch-refused warning;");
        run_for_report(3, "./program %s --suppress all -- big-block", *mode);
        run_for_report(0, "./program %s --suppress launch-refused -- big-block", *mode);
    }
}

START_TEST(a_program_that_reuses_descriptors_keeps_its_files_and_its_report) {
    build("endings", "");
    FOR_EACH_MODE(mode) {
        const cJSON *report = run_for_report(3, "./program %s --check -- closes-descriptors", *mode);
        ck_assert_str_eq(findings_in(report, "findings"), "out-of-bounds error;");
        ck_assert_str_eq(shell("wc -c < mine.txt").out, "3\n");
    }
}

#define DEVICE_TESTS                                                                   \
    a_context_releases_exactly_its_own, limits_occupancy_and_versions_are_a_real_gpus, \
        a_refused_launch_fails_the_run_unless_it_is_empty_or_expected,                 \
        a_program_that_reuses_descriptors_keeps_its_files_and_its_report
