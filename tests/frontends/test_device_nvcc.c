#include "frontends/device_programs.h"

const char *const COMPILER = "nvcc";

START_TEST(nvccs_option_gives_each_thread_its_own_default_stream) {
    expect_status(0, shell("nvcc -w -arch=compute_90 -cudart shared --default-stream per-thread "
                           "$SOURCE/tests/frontends/data/device/who_waits.cu "
                           "-L$BUILD/lib/warpsim -l:libcuda.so.1 -o program"));
    expect_recording("per_thread", 0);
}

int main(void) {
    if (system("command -v nvcc >/dev/null")) skip_tests("nvcc is not installed");
    return RUN_TESTS(DEVICE_TESTS, nvccs_option_gives_each_thread_its_own_default_stream);
}
