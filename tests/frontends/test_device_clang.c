#include "frontends/device_programs.h"

const char *const COMPILER = "clang";

TEST_MAIN(DEVICE_TESTS)
