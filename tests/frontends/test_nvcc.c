// The nvcc route, and executables that nvcc built by itself.
#include "frontends/programs.h"

#include <stdlib.h>

const char *const WARPSIM_RUN = "warpsim run --compiler nvcc";

static Finished run_built_with(const char *flags) {
    scratch_file("hello.cu", "#include <cstdio>\n__global__ void k() { printf(\"%d\\n\", threadIdx.x); "
                             "}\nint main() { k<<<1, 2>>>(); return cudaDeviceSynchronize(); }\n");
    expect_status(0, shell("nvcc %s hello.cu", flags));
    return shell("warpsim run ./a.out");
}

START_TEST(executables_run_however_their_ptx_is_packed) {
    ck_assert_str_eq(expect_status(0, run_built_with("-cudart shared")).out, "0\n1\n");
    ck_assert_str_eq(
        expect_status(0, run_built_with("-cudart shared -rdc=true -Xfatbin -compress=false")).out, "0\n1\n");
}

START_TEST(one_that_cannot_be_simulated_gets_the_flag_to_use) {
    assert_contains(expect_status(2, run_built_with("")).err, "-cudart shared");
    Finished without_ptx = run_built_with("-cudart shared -gencode arch=compute_90,code=sm_90");
    ck_assert_int_ne(without_ptx.status, 0);
    assert_contains(without_ptx.err, "-arch");
}

int main(void) {
    if (system("command -v nvcc >/dev/null")) skip_tests("nvcc is not installed");
    return RUN_TESTS(PROGRAM_TESTS, executables_run_however_their_ptx_is_packed,
                     one_that_cannot_be_simulated_gets_the_flag_to_use);
}
