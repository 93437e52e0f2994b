// Multiplies and adds are fused as ptxas fuses them, in every mode.
#include "harness/command.h"
#include "harness/device.h"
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

enum { REGISTERS = 5, STATEMENTS = 10, PROGRAMS = 600 };

// Few registers, so that factors are often overwritten before their product is used. Each statement runs at
// most twice and at most triples a value, so all arithmetic is exact.
static char *random_program(uint64_t *seed) {
    static const char *const FORMS[] = {
        "mul.f64 D, A, 3.0;", "mul.f64 D, A, small;",      "mul.f64 D, small, A;",  "add.f64 D, A, B;",
        "sub.f64 D, A, B;",   "add.f64 D, B, A;",          "@odd sub.f64 D, A, B;", "neg.f64 D, A;",
        "mov.f64 D, A;",      "sub.f64 small, 1.0, small;"};
    Text ptx = {0};
    text_printf(&ptx,
                ".entry k(.param .u64 out) { .reg .f64 x<%d>, small; .reg .u64 o; .reg .u32 t; .reg .pred "
                "odd, again;\n"
                "mov.u32 t, %%tid.x; setp.eq.u32 odd, t, 1; setp.eq.u32 again, t, 9; ld.param.u64 o, [out]; "
                "mad.wide.u32 o, t, 8, o;\n"
                "ld.global.f64 small, [o]; add.f64 x0, small, 5.0;\n",
                REGISTERS);
    for (int r = 1; r < REGISTERS; r++) text_printf(&ptx, "add.f64 x%d, x%d, x0;\n", r, r - 1);
    uint32_t loop = random_word(seed) % STATEMENTS, skip = random_word(seed) % STATEMENTS, latest = 0;
    for (uint32_t i = 0; i < STATEMENTS; i++) {
        if (i == loop) text_printf(&ptx, "top:\n");
        if (i == skip) text_printf(&ptx, "@odd bra over;\n");
        uint32_t result = random_word(seed) % REGISTERS;
        for (const char *at = FORMS[random_word(seed) % COUNT_OF(FORMS)]; *at; at++) {
            if (strchr("DAB", *at))
                text_printf(&ptx, "x%u",
                            *at == 'D'                            ? result
                            : *at == 'A' && random_word(seed) % 2 ? latest
                                                                  : random_word(seed) % REGISTERS);
            else
                text_append(&ptx, at, 1);
        }
        latest = result;
        if (i == MIN(skip + 1, STATEMENTS - 1U)) text_printf(&ptx, "over:\n");
        if (i == MIN(loop + 3, STATEMENTS - 1U))
            text_printf(&ptx, "not.pred again, again; @again bra top;\n");
    }
    text_printf(&ptx, "add.f64 x0, x%u, x%u; st.global.f64 [o], x0; }", latest,
                random_word(seed) % REGISTERS);
    return text_take(&ptx);
}

START_TEST(fusing_changes_nothing_where_nothing_is_rounded) {
    static const char *const MACHINES[] = {"{\"gpu\": \"g80\"}", "{\"gpu\": \"h100\"}"};
    uint64_t seed = 1;
    for (int p = 0; p < PROGRAMS; p++) {
        char *ptx = random_program(&seed);
        double answers[2][2] = {{3, -2}, {3, -2}};
        for (size_t m = 0; m < COUNT_OF(MACHINES); m++) {
            Loaded loaded = load_kernel(MACHINES[m], ptx);
            assert_done(loaded.device, launch_with(loaded, 1, 2, answers[m], sizeof answers[m]));
            warpsim_close(loaded.device);
        }
        ck_assert_msg(answers[0][0] == answers[1][0] && answers[0][1] == answers[1][1], "%s", ptx);
        free(ptx);
    }
}

TEST_MAIN(every_case_has_an_h100s_bits, every_mode_gives_the_same_bits,
          a_g80_and_unoptimised_code_round_each_product, fusing_changes_nothing_where_nothing_is_rounded)
