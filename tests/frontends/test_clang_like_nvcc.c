// clang's device code gives the same answers as nvcc's, and costs about the same.
#include "harness/findings.h"
#include "harness/suite.h"

#include <stdlib.h>

#define DATA "$SOURCE/tests/frontends/data/compilers/"

static double count_of(const cJSON *report, const char *kernel, const char *field) {
    FOR_EACH_JSON (launch, json_at(report, "launches"))
        if (strcmp(string_at(launch, "kernel"), kernel) == 0) return json_at(launch, field)->valuedouble;
    ck_abort_msg("%s was not launched", kernel);
    return 0;
}

START_TEST(answers_and_counts_agree) {
    static const char *const COMPILERS[] = {"nvcc", "clang"};
    static const char *const KERNELS[] = {"copy4",  "copy_unaligned", "through_arrays", "packed",
                                          "narrow", "pairs",          "outer_product",  "math"};
    static const char *const SAME[] = {"global_load_sectors", "global_store_sectors"};
    const cJSON *reports[2];
    for (size_t i = 0; i < 2; i++) {
        Finished run = expect_status(
            0, shell("warpsim run " DATA "kernels.cu --compiler %s --json r.json", COMPILERS[i]));
        ck_assert_str_eq(run.out, "255 127 0 -2 302.5 6.25 1\n255 127 0 -2 302 6.25 1\n0 1 243\n"
                                  "6148914691236517205 -6148914691236517205 -1 -1.84467e+19 1626\n"
                                  "24 registers\n");
        reports[i] = scratch_json("r.json");
    }
    for (size_t k = 0; k < sizeof KERNELS / sizeof *KERNELS; k++) {
        for (size_t f = 0; f < sizeof SAME / sizeof *SAME; f++)
            ck_assert_double_eq(count_of(reports[0], KERNELS[k], SAME[f]),
                                count_of(reports[1], KERNELS[k], SAME[f]));
        double ratio = count_of(reports[1], KERNELS[k], "warp_instructions") /
                       count_of(reports[0], KERNELS[k], "warp_instructions");
        ck_assert_msg(ratio > 0.6 && ratio < 1.6, "%s has %g times nvcc's instructions", KERNELS[k], ratio);
    }
}

START_TEST(math_is_within_its_documented_error) {
    ck_assert_str_eq(expect_status(0, shell("warpsim run " DATA "math.cu --compiler clang")).out, "done\n");
}

int main(void) {
    if (system("command -v nvcc >/dev/null")) skip_tests("nvcc is not installed");
    return RUN_TESTS(answers_and_counts_agree, math_is_within_its_documented_error);
}
