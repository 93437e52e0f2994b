// Runs that are stopped, and reports that cannot be written.
#include "harness/findings.h"
#include "harness/suite.h"

#define FLAT "warpsim run $SOURCE/examples/flat.json"
#define ENDLESS "warpsim run endless.ptx --block 64 --json r.json"

static void write_endless_kernel(void) {
    scratch_file("endless.ptx", ".entry endless(.param .u64 p) {\n"
                                "  .reg .u64 %n, %p;\n"
                                "  ld.param.u64 %p, [p]; mov.u64 %n, 0;\n"
                                "AGAIN: add.u64 %n, %n, 1; st.global.u64 [%p], %n; bra AGAIN;\n"
                                "}\n");
}

static void assert_stopped_by(const char *kind) {
    const cJSON *report = scratch_json("r.json");
    ck_assert_str_eq(string_at(report, "findings.0.kind"), kind);
    ck_assert(cJSON_IsFalse(json_at(report, "launches.0.completed")));
}

START_TEST(a_timeout_ends_an_endless_kernel) {
    write_endless_kernel();
    assert_contains(expect_status(3, shell(ENDLESS " --arg 'u64[1]' --timeout 0.2")).out, "did not finish");
    assert_stopped_by("timeout");
}
END_TEST

// The signal comes twice, as it does from timeout(1), once Linux lists SIGTERM (0x4000) as caught.
START_TEST(an_interrupted_run_still_reports) {
    write_endless_kernel();
    expect_status(
        3,
        shell(ENDLESS
              " --arg 'u64[1]' &\n"
              "until grep -q '^SigCgt:.*[4-7]...$' /proc/$!/status; do kill -0 $! || exit; sleep 0.01; done\n"
              "kill -INT $!; sleep 0.001; kill -INT $! 2>/dev/null; wait $!"));
    assert_stopped_by("interrupted");
}
END_TEST

START_TEST(a_full_disk_is_an_error) {
    assert_contains(expect_status(2, shell(FLAT " >/dev/full")).err, "No space left");
    Finished outcome = expect_status(2, shell(FLAT " --json /dev/full"));
    assert_contains(outcome.err, "No space left");
    assert_contains(outcome.out, "148");
}
END_TEST

START_TEST(a_closed_pipe_is_an_error) {
    Finished outcome = shell("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; " FLAT " >&4");
    assert_contains(expect_status(2, outcome).err, "Broken pipe");
}
END_TEST

START_TEST(a_failed_save_keeps_the_earlier_report) {
    scratch_file("out/r.json", "earlier");
    assert_contains(expect_status(2, shell("ulimit -f 1; " FLAT " --json out/r.json >/dev/null")).err,
                    "too large");
    ck_assert_str_eq(shell("ls -A out; cat out/r.json").out, "r.json\nearlier");
}
END_TEST

START_TEST(a_report_never_replaces_its_input) {
    Finished outcome = shell("cp $SOURCE/examples/flat.* . && warpsim run flat.json --json flat.json");
    assert_contains(expect_status(2, outcome).err, "would overwrite the input");
    assert_contains(expect_status(2, shell(FLAT " --json absent/r.json")).err, "cannot write there");
}
END_TEST

START_TEST(a_timed_run_ends_at_its_first_fault) {
    scratch_file("k.ptx",
                 ".entry k() { .reg .u32 %t; .reg .pred %p; .shared .u32 s[1]; mov.u32 %t, %tid.x; "
                 "setp.lt.u32 %p, %t, 32; bar.sync 0;\n"
                 "@%p ld.shared.u32 %t, [s+4];\n@!%p ld.shared.u32 %t, [s+8];\nst.shared.u32 [s], %t; }");
    const cJSON *findings = json_at(run_for_report(3, "k.ptx --block 64 --timing"), "findings");
    ck_assert_int_eq(cJSON_GetArraySize(findings), 1);
    ck_assert_str_eq(string_at(findings, "0.kind"), "out-of-bounds");
    ck_assert_double_eq(number_at(findings, "0.line"), 3); // warp 1's, which leaves the barrier first
}

START_TEST(memory_that_runs_out_is_explained) {
#ifndef IS_SANITIZED // whose own reservations pass any cap
    scratch_file("k.ptx",
                 ".func f() { .local .b8 l[256]; st.local.u8 [l], 1; call f; } .entry k() { call f; }");
    const char *run = "warpsim run k.ptx --block 1024 --grid 1000 --gpu h100 --timing";
    assert_contains(expect_status(3, shell("ulimit -v 3000000; %s", run)).out, "the stack overflowed");
    assert_contains(expect_status(2, shell("ulimit -v 200000; %s", run)).err, "run out of memory");
#endif
}

TEST_MAIN(memory_that_runs_out_is_explained, a_timed_run_ends_at_its_first_fault,
          a_timeout_ends_an_endless_kernel, an_interrupted_run_still_reports, a_full_disk_is_an_error,
          a_closed_pipe_is_an_error, a_failed_save_keeps_the_earlier_report,
          a_report_never_replaces_its_input)
