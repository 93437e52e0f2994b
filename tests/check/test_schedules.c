// Unordered work gets the same verdict whenever the simulator chooses to run it.
#include "harness/findings.h"
#include "harness/suite.h"

static void check_schedules(const char *file, const char *const *cases) {
    static const char *const SCHEDULES[] = {"--seed 1", "--seed 2", "--seed 3", "--timing"};
    expect_status(0,
                  shell("cp $SOURCE/tests/check/data/%s . && warpsim build %s --compiler clang -o buggy && "
                        "warpsim build %s --compiler clang -DMENDED -o mended",
                        file, file, file));
    for (; *cases; cases++) {
        for (size_t i = 0; i < sizeof SCHEDULES / sizeof *SCHEDULES; i++) {
            expect_status(3,
                          shell("warpsim run ./buggy --check %s --json r.json -- %s", SCHEDULES[i], *cases));
            ck_assert_str_eq(findings_in(scratch_json("r.json"), "findings"), "race error;");
            expect_status(0, shell("warpsim run ./mended --check %s -- %s", SCHEDULES[i], *cases));
        }
    }
}

START_TEST(between_streams) {
    check_schedules("unordered_streams.cu", (const char *[]){"event", "loop", "destroyed", "graph", NULL});
}

START_TEST(with_the_host) {
    check_schedules("unordered_host.cu", (const char *[]){"managed", "download", "upload", "mapped", NULL});
}

int main(void) { return RUN_TESTS(between_streams, with_the_host); }
