// Whole programs as the machine code that ptxas makes of them, and the tools on top of that.
#include "harness/findings.h"
#include "harness/suite.h"
#include "support/alloc.h"

#include <math.h>
#include <stdlib.h>

#define DATA "$SOURCE/tests/frontends/data/"
#define ONLY_SASS "-gencode arch=compute_90,code=sm_90"

static int launches_in(const char *isa) {
    int count = 0;
    FOR_EACH_JSON (launch, json_at(scratch_json("r.json"), "launches"))
        count += strcmp(string_at(launch, "isa"), isa) == 0;
    return count;
}

static const char *printed_by(const char *program, const char *options) {
    return expect_status(0, shell("warpsim run ./%s --json r.json %s", program, options)).out;
}

static const char *printed_from_ptx(const char *source, const char *flags) {
    expect_status(0, shell("warpsim build %s %s -o program", source, flags));
    const char *printed = printed_by("program", "");
    ck_assert_int_eq(launches_in("sass"), 0);
    return printed;
}

static void expect_as_sass(const char *program, const char *options, const char *printed) {
    ck_assert_msg(strcmp(printed_by(program, options), printed) == 0, "%s prints otherwise with '%s'",
                  program, options);
    ck_assert_int_gt(launches_in("sass"), 0);
    ck_assert_int_eq(launches_in("ptx"), 0);
}

START_TEST(programs_print_what_they_do_from_ptx) {
    static const char *const SOURCES[] = {
        DATA "features.cu",
        DATA "libraries.cu",
        DATA "determinant.cu",
        DATA "device/graph_solver.cu",
    };
    for (size_t i = 0; i < COUNT_OF(SOURCES); i++)
        expect_as_sass("program", "--isa sass", printed_from_ptx(SOURCES[i], "--compiler nvcc"));
    expect_as_sass("program", "--isa sass", printed_from_ptx(DATA "features.cu", "--compiler nvcc -G"));
    expect_as_sass("program", "--isa sass",
                   printed_from_ptx("$SOURCE/examples/dispatch/dispatch.cu", "--compiler clang"));
}

START_TEST(what_ptxas_rewrites_gives_the_same_in_every_mode_and_with_no_ptx) {
    const char *printed = printed_from_ptx(DATA "machine_code.cu", "--compiler nvcc");
    expect_as_sass("program", "--isa sass --timing", printed);
    expect_as_sass("program", "--isa sass --seed 3", printed);
    expect_as_sass("program", "--isa sass --check", printed);
    ck_assert_str_eq(findings_in(scratch_json("r.json"), "findings"), "not-checked note;");
    expect_status(0, shell("nvcc -cudart shared " ONLY_SASS " " DATA "machine_code.cu -o whole && "
                           "nvcc -cudart shared " ONLY_SASS " -rdc=true " DATA "machine_code.cu -o linked"));
    expect_as_sass("whole", "--check", printed);
    expect_as_sass("linked", "", printed);
    assert_contains(shell("WARPSIM_NVDISASM=none warpsim run ./whole").err, "pip install");
}

START_TEST(a_kernel_that_is_not_covered_runs_as_ptx_with_a_note) {
    const char *printed = printed_from_ptx("$SOURCE/examples/cluster/histogram.cu", "--compiler nvcc");
    Finished run = expect_status(0, shell("warpsim run ./program --isa sass --json r.json"));
    ck_assert_str_eq(run.out, printed);
    ck_assert_int_eq(launches_in("sass"), 0);
    assert_contains(run.err, "ran as PTX, since this SASS is not covered: UCGABAR_ARV");
    assert_contains(
        shell("warpsim run $SOURCE/examples/block_sum/barrier_sum.json --gpu h100 --isa sass").out,
        "since ptxas refused it");
}

START_TEST(a_blocks_rank_in_its_cluster_is_never_taken_for_0) {
    scratch_file(
        "rank.cu",
        "extern \"C\" __global__ void k(int *v) { v[blockIdx.x] = __clusterRelativeBlockRank(); }\n");
    const char *launch = "--gpu h100 --grid 2 --cluster 2 --block 1 --arg 'i32[2]' --expect 0=0,1";
    ck_assert_str_eq(findings_in(run_for_report(0, "rank.cu --isa sass %s", launch), "findings"),
                     "ran-as-ptx note;");
    expect_status(0, shell("nvcc -cubin -arch=sm_90 rank.cu"));
    assert_contains(findings_in(run_for_report(3, "rank.cubin %s", launch), "findings"),
                    "unsupported error;");
}

static const char ROTATE[] = "extern \"C\" __global__ void rotate(int *v) {\n"
                             "    __shared__ int s[64];\n"
                             "    s[threadIdx.x] = v[threadIdx.x];\n"
                             "    SYNC;\n"
                             "    v[threadIdx.x] = s[(threadIdx.x + 1) % 64] * 3;\n"
                             "}\n";
#define LAUNCH " --gpu h100 --block 64 --arg 'i32[64]=iota'"

START_TEST(a_cubin_runs_and_its_capture_needs_no_tools) {
    scratch_file("rotate.cu", ROTATE);
    expect_status(0, shell("nvcc -cubin -arch=sm_90 '-DSYNC=__syncthreads()' rotate.cu && "
                           "nvcc -cubin -arch=sm_80 -DSYNC rotate.cu -o old.cubin"));
    assert_contains(expect_status(0, shell("warpsim run rotate.cubin --print 0" LAUNCH)).out, "3 6 9 12");
    assert_contains(expect_status(2, shell("warpsim run old.cubin" LAUNCH)).err, "another architecture");
    double count = number_at(run_for_report(0, "rotate.cubin --capture c.capture" LAUNCH),
                             "launches.0.warp_instructions");
    expect_status(0, shell("WARPSIM_NVDISASM=none warpsim run c.capture --gpu h100 --json r.json"));
    ck_assert_double_eq(number_at(scratch_json("r.json"), "launches.0.warp_instructions"), count);
}

START_TEST(checks_the_page_and_the_debugger_know_source_lines) {
    scratch_file("rotate.cu", ROTATE);
    assert_contains(expect_status(3, shell("warpsim run rotate.cu -DSYNC --isa sass --check" LAUNCH)).out,
                    "reads it on line 5, and thread 1 writes it on line 3");
    expect_status(0,
                  shell("warpsim run rotate.cu '-DSYNC=__syncthreads()' --isa sass --html page.html" LAUNCH));
    expect_status(0, shell("grep -q 'BAR.SYNC' page.html"));
    scratch_file("commands", "break 5\nrun\nprint R1\nbreak nowhere\ncontinue\n");
    const char *said =
        shell(
            "warpsim debug rotate.cu '-DSYNC=__syncthreads()' --isa sass --commands commands --batch" LAUNCH)
            .out;
    assert_contains(said, "rotate.cu:5");
    assert_contains(said, "SASS | ");
    assert_contains(said, "R1 = ");
}

START_TEST(a_timed_report_says_what_it_makes_too_fast) {
    scratch_file("k.cu", "__global__ void k(void **p) { if (HEAP) *p = malloc(8); }\n");
    static const struct {
        const char *options, *findings;
    } CASES[] = {{"-DHEAP=0 --timing", ""},
                 {"-DHEAP=1", ""},
                 {"-DHEAP=1 --timing", "not-timed note;"},
                 {"-DHEAP=0 -G --timing", "not-timed note;"},
                 {"-DHEAP=0 -G --timing --isa sass", ""}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        ck_assert_str_eq(
            findings_in(run_for_report(0, "k.cu --gpu h100 --block 1 --arg 'u64[1]' %s", CASES[i].options),
                        "findings"),
            CASES[i].findings);
}

START_TEST(instruction_counts_are_nsight_computes) {
    expect_status(0, shell("cp $SOURCE/traces/hardware/h100-held-out.json counted.json"));
    int count = 0;
    FOR_EACH_JSON (target, json_at(scratch_json("counted.json"), "targets")) {
        // How often an insertion probes depends on which warp comes first.
        const char *order = strcmp(target->string, "hash-insert") == 0 ? "--timing --caches cold" : "";
        const cJSON *report = run_for_report(
            0, "$SOURCE/traces/hardware/held-out/%s.json --gpu h100 --isa sass %s", target->string, order);
        double ratio =
            number_at(report, "launches.0.warp_instructions") / number_at(target, "0.instructions");
        ck_assert_msg(fabs(ratio - 1) < (*order ? 0.02 : 0.01), "%s is out by %g", target->string, ratio);
        count++;
    }
    ck_assert_int_ge(count, 60);
}

int main(void) {
    if (system("command -v nvcc >/dev/null && command -v nvdisasm >/dev/null"))
        skip_tests("nvcc or nvdisasm is not installed");
    return RUN_TESTS(programs_print_what_they_do_from_ptx,
                     what_ptxas_rewrites_gives_the_same_in_every_mode_and_with_no_ptx,
                     a_kernel_that_is_not_covered_runs_as_ptx_with_a_note,
                     a_blocks_rank_in_its_cluster_is_never_taken_for_0,
                     a_cubin_runs_and_its_capture_needs_no_tools,
                     checks_the_page_and_the_debugger_know_source_lines,
                     a_timed_report_says_what_it_makes_too_fast, instruction_counts_are_nsight_computes);
}
