// crosscheck and calibrate on cards before Hopper, through data/old_driver.c; and with a stand-in profiler.
#include "harness/command.h"
#include "harness/machines.h"
#include "support/alloc.h"
#include "tools/old_driver.h"

#include <string.h>

// It prints what this shell command does, with `row METRIC VALUE` for a line of CSV.
static void install_profiler(const char *command) {
    scratch_file("ncu",
                 keep_for_test(format_string(
                     "#!/bin/sh\nrow() { echo \"\\\"0\\\",\\\"k\\\",\\\"$1\\\",\\\"\\\",\\\"$2\\\"\"; }\n"
                     "while [ \"$1\" != --metrics ]; do shift; done; metrics=$(echo \"$2\" | tr , ' ')\n%s\n",
                     command)));
    expect_status(0, shell("chmod +x ncu"));
}

#define STORE_ARCHITECTURE \
    "__global__ void k(int *p) {\n#ifdef __CUDA_ARCH__\n*p = __CUDA_ARCH__;\n#endif\n}\n"

START_TEST(source_is_compiled_for_the_card_and_compared_with_its_machine) {
    build_driver("");
    scratch_file("k.cu", STORE_ARCHITECTURE);
    Finished run =
        expect_status(0, shell(ON("t4") "warpsim crosscheck k.cu --kernel k --block 1 --arg 'i32[1]' "
                                        "--record t4.json"));
    assert_contains(run.out, "against the machine t4");
    assert_contains(run.out, "The data agrees");
    ck_assert_ptr_null(strstr(run.err, "stands in"));
    assert_contains(shell("cat loaded").out, " 750;");
    assert_contains(
        expect_status(0,
                      shell("warpsim crosscheck k.cu --kernel k --block 1 --arg 'i32[1]' --against t4.json"))
            .out,
        "against the machine t4");
}

START_TEST(ptx_for_hopper_is_retargeted_for_a_card_that_has_no_machine) {
    build_driver("");
    scratch_file("sm86.json", "{\"extends\": \"rtx4090\", \"architecture\": 86, \"description\": \"A10\"}");
    scratch_file("k.cu", "__global__ void k(int *p) { *p = 1; }\n");
    assert_contains(
        expect_status(0, shell("warpsim build k.cu -o k.ptx && sed -i 's/^.version .*/.version 9.0/; "
                               "s/^.target .*/.target sm_90a/' k.ptx && cat k.ptx"))
            .out,
        "sm_90a");
    Finished run =
        expect_status(0, shell(ON("sm86.json") "warpsim crosscheck k.ptx --block 1 --arg 'i32[1]'"));
    assert_contains(run.out, "The data agrees");
    assert_contains(run.err, "rtx4090 stands in for this device");
    assert_contains(shell("cat loaded").out, ".version 7.8\n.target sm_86\n");
}

START_TEST(a_cooperative_launch_gets_its_arguments) {
    build_driver("");
    scratch_file("sum.cu",
                 "#include <cuda_runtime.h>\n"
                 "__global__ void k(char a, double b, short c, int *p) { *p = a + b + c; }\n"
                 "int main() { char a = 1; double b = 20; short c = 300; int *p; cudaMalloc(&p, 4);\n"
                 "  void *all[] = {&a, &b, &c, &p}; cudaLaunchCooperativeKernel((void *)k, 1, 1, all);\n"
                 "  return cudaFree(p); }\n");
    assert_contains(expect_status(0, shell(ON("a100") "warpsim crosscheck sum.cu")).out,
                    "The data agrees: 4 bytes");
}

START_TEST(memory_is_placed_for_one_program_after_another_and_where_it_is_managed) {
    build_driver("-DPOSES");
    scratch_file("a.cu", "#include <cuda_runtime.h>\n"
                         "__global__ void k(int *p, int *q) { *p = *q; }\n"
                         "int main() { int *p, *q; cudaMalloc(&p, 4); cudaMallocManaged(&q, 4);\n"
                         "  k<<<1, 1>>>(p, q); return cudaDeviceSynchronize(); }\n");
    assert_contains(expect_status(0, shell("cp a.cu b.cu && " ON(
                                         "a100") "warpsim crosscheck a.cu b.cu --no-data --no-profiler"))
                        .out,
                    "\n  b       250 ");
}

START_TEST(calibration_starts_from_the_nearest_machine_and_fits_a_small_l2) {
    build_driver("-DPOSES");
    scratch_file("small.json", "{\"extends\": \"t4\", \"description\": \"GTX 1650\", \"l2.bytes\": 1048576}");
    expect_status(0, shell(ON("small.json") "warpsim calibrate --no-profiler -o mine.json"));
    ck_assert_str_eq(string_at(scratch_json("mine.json"), "extends"), "t4");
    Machine mine = machine_named(scratch_path("mine.json"));
    ck_assert_uint_eq(mine.architecture, 75);
    ck_assert_uint_eq(mine.l2.bytes, 1 << 20);
    ck_assert_uint_le(mine.l2.dirty_bytes, mine.l2.bytes / 2);
    ck_assert(!mine.unchecked);
    // The masks of the spans that its loads go round: a line's, those of the SM's caches, and two each of L2
    // and DRAM.
    ck_assert_str_eq(
        shell("grep -aoE 'and.b32 %%[ab]32, %%[ab]32, [0-9]+' loaded | cut -d' ' -f4 | sort -nu").out,
        "127\n511\n4095\n16383\n262143\n268435455\n1073741823\n");
}

static Finished calibrate_with(const char *profiler) {
    install_profiler(profiler);
    return expect_status(0, shell(ON("a100") "LC_ALL=de_DE warpsim calibrate -o mine.json"));
}

// calibrate profiles four launches, three times each.
#define GIVE(value) \
    "for i in 1 2 3 4 5 6 7 8 9 10 11 12; do for m in $metrics; do row $m " value "; done; done"

START_TEST(the_profilers_numbers_are_read_in_any_locale) {
    static const char *const PROFILERS[] = {GIVE("91586"),
                                            GIVE("91,586"),
                                            GIVE("91.586"),
                                            GIVE("91.586,00"),
                                            GIVE("\"91'586\""),
                                            GIVE("91\u202f586"),

                                            "[ $LC_ALL = C ] && " GIVE("91586")};
    build_driver("-DPOSES");
    Machine a100 = machine_named("a100");
    for (size_t i = 0; i < COUNT_OF(PROFILERS); i++) {
        ck_assert_str_eq(calibrate_with(PROFILERS[i]).err, "");
        ck_assert_double_eq(machine_named(scratch_path("mine.json")).launch.cycles,
                            91586 - a100.launch.block_latency - a100.launch.sm_cycles_per_block);
    }
}

START_TEST(calibrate_says_why_the_profiler_was_not_used) {
    static const char *const CASES[][2] = {
        {"echo '==ERROR== ERR_NVGPUCTRPERM - no permission'; echo bye; exit 1",
         "ERR_NVGPUCTRPERM - no permission"},
        {"echo 'ncu: libfoo.so: not found' >&2; exit 127", "libfoo.so: not found"},
        {"exit 9", "exit status 9"},
        {GIVE("n/a"), "no number for gpc__cycles_elapsed.max"},
        {GIVE("12abc"), "no number for gpc__cycles_elapsed.max"},
        {GIVE("0"), "counted no cycles"},
        {"true", "saw 0 launches"}};
    build_driver("-DPOSES");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_contains(calibrate_with(CASES[i][0]).err, CASES[i][1]);
        assert_contains(shell("cat mine.json").out, "an empty kernel between events");
    }
}

START_TEST(a_counter_with_no_number_is_not_recorded_as_zero) {
    build_driver("-DPOSES");
    install_profiler(
        "for i in 1 2 3; do for m in $metrics; do case $m in *op_ld*) row $m n/a;; *) row $m 1.491.586;; "
        "esac; done; done");
    scratch_file("k.ptx", ".visible .entry k() { ret; }");
    assert_contains(
        expect_status(
            0, shell(ON(
                   "a100") "warpsim crosscheck k.ptx --block 1 --caches warm --record r.json --json c.json"))
            .err,
        "no number for l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum");
    ck_assert_ptr_null(json_at(scratch_json("r.json"), "targets.k.0.load_sectors"));
    const cJSON *compared = json_at(scratch_json("c.json"), "kernels.0");
    ck_assert_double_eq(number_at(compared, "cycles"), 1491586);
    ck_assert(cJSON_IsNull(json_at(compared, "sectors")));
}

TEST_MAIN(memory_is_placed_for_one_program_after_another_and_where_it_is_managed,
          source_is_compiled_for_the_card_and_compared_with_its_machine,
          ptx_for_hopper_is_retargeted_for_a_card_that_has_no_machine,
          a_cooperative_launch_gets_its_arguments,
          calibration_starts_from_the_nearest_machine_and_fits_a_small_l2,
          the_profilers_numbers_are_read_in_any_locale, calibrate_says_why_the_profiler_was_not_used,
          a_counter_with_no_number_is_not_recorded_as_zero)
