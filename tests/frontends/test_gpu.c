#include "harness/suite.h"

#include "frontends/gpu/gpu.h"

#include <stdlib.h>
#include <string.h>

static void assert_no_device(const char *driver, const char *cause) {
    Error error;
    setenv("WARPSIM_DRIVER", driver, 1);
    ck_assert_ptr_null(gpu_open(&error));
    ck_assert(starts_with(error.message, "no CUDA device: "));
    assert_contains(error.message, cause);
    ck_assert_ptr_null(strchr(error.message, '\n'));
}

START_TEST(a_missing_driver_is_one_line) { assert_no_device("/nowhere/libcuda.so.1", "could not be loaded"); }
END_TEST

START_TEST(another_library_is_no_driver) { assert_no_device("libm.so.6", "lacks cuInit"); }
END_TEST

TEST_MAIN(a_missing_driver_is_one_line, another_library_is_no_driver)
