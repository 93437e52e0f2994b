// Multiplies and adds are fused as ptxas fuses them, in every mode.
#include "harness/command.h"
#include "harness/suite.h"
#include "support/alloc.h"

#include <string.h>

#define CASES "$SOURCE/traces/hardware/contraction/cases.json"
#define PRINTED " --print 4 | grep '^Argument 4'"

START_TEST(every_case_has_an_h100s_bits) {
    assert_contains(
        expect_status(0, shell("warpsim crosscheck " CASES
                               " --tolerance 0 --against $SOURCE/traces/hardware/h100-contraction.json"))
            .out,
        "exactly");
}

START_TEST(every_mode_gives_the_same_bits) {
    static const char *const MODES[] = {"run --timing", "run --check", "run --seed 3",
                                        "debug --batch --commands run.txt"};
    scratch_file("run.txt", "run\ncontinue\n");
    const char *plain = expect_status(0, shell("warpsim run " CASES PRINTED)).out;
    for (size_t i = 0; i < COUNT_OF(MODES); i++)
        ck_assert_msg(!strcmp(shell("warpsim %s " CASES PRINTED, MODES[i]).out, plain), "%s differs",
                      MODES[i]);
}

START_TEST(a_g80_and_unoptimised_code_round_each_product) {
    static const char *const RUNS[][3] = {
        {"sm_90", "h100", "-0.03112793"}, {"sm_90", "g80", "0"}, {"sm_90, debug", "h100", "0"}};
    for (size_t i = 0; i < COUNT_OF(RUNS); i++) {
        scratch_file(
            "k.ptx",
            keep_for_test(format_string(
                ".target %s\n.entry k(.param .u64 out, .param .f32 x) {\n"
                ".reg .u64 o; .reg .f32 a, p, q; ld.param.u64 o, [out]; ld.param.f32 a, [x];\n"
                "mul.f32 p, a, 1900.0; mul.f32 q, a, 1900.0; sub.f32 a, p, q; st.global.f32 [o], a; }",
                RUNS[i][0])));
        expect_status(0, shell("warpsim run k.ptx --gpu %s --block 1 --arg 'f32[1]=1' --arg f32:311.7291 "
                               "--expect 0=%s --json r.json",
                               RUNS[i][1], RUNS[i][2]));
        ck_assert_double_eq(number_at(scratch_json("r.json"), "launches.0.warp_ops"), 6);
    }
}

TEST_MAIN(every_case_has_an_h100s_bits, every_mode_gives_the_same_bits,
          a_g80_and_unoptimised_code_round_each_product)
