#include "frontends/device_programs.h"

const char *const COMPILER = "nvcc";

START_TEST(nvccs_option_gives_each_thread_its_own_default_stream) {
    expect_status(0, shell("nvcc -w -arch=compute_90 -cudart shared --default-stream per-thread "
                           "$SOURCE/tests/frontends/data/device/who_waits.cu "
                           "-L$BUILD/lib/warpsim -l:libcuda.so.1 -o program"));
    expect_recording("per_thread", 0);
}

START_TEST(a_managed_variable_is_the_same_in_every_context) {
    scratch_file("k.cu", "#include <cuda.h>\n__managed__ int n;\n__global__ void k() { n += 2; }\n"
                         "int main() { CUcontext c; n = 5; cuCtxCreate(&c, 0, 0, 0); k<<<1, 1>>>(); "
                         "cuCtxDestroy(c); return n; }\n");
    expect_status(7, shell("warpsim run --compiler nvcc k.cu"));
}

int main(void) {
    if (system("command -v nvcc >/dev/null")) skip_tests("nvcc is not installed");
    return RUN_TESTS(DEVICE_TESTS, a_managed_variable_is_the_same_in_every_context,
                     nvccs_option_gives_each_thread_its_own_default_stream);
}
