#include "frontends/device_programs.h"

const char *const COMPILER = "nvcc";

int main(void) {
    if (system("command -v nvcc >/dev/null")) skip_tests("nvcc is not installed");
    return RUN_TESTS(DEVICE_TESTS);
}
