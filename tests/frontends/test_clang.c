// The clang route, with a PATH on which there is no CUDA toolkit.
#include "frontends/programs.h"

const char *const WARPSIM_RUN =
    "env -u CUDA_HOME -u CUDA_PATH PATH=/usr/bin:/bin $BUILD/bin/warpsim run --compiler clang";

START_TEST(the_driver_library_runs_ptx) {
    scratch_file("driver.cu", "#include <cuda.h>\n#include <cstdio>\n"
                              "int main() { CUdevice d; CUcontext c; CUmodule m; CUfunction f; CUdeviceptr "
                              "p; int v = 0; void *args[] = {&p};\n"
                              "  if (cuMemAlloc(&p, 4) != CUDA_ERROR_NOT_INITIALIZED) return 1;\n"
                              "  if (cuInit(0) || cuDeviceGet(&d, 0) || cuDevicePrimaryCtxRetain(&c, d) || "
                              "cuCtxSetCurrent(c) || cuMemAlloc(&p, 4)) return 1;\n"
                              "  cuModuleLoadData(&m, \".entry k(.param .u64 p) { .reg .u64 %p; ld.param.u64 "
                              "%p, [p]; st.global.u32 [%p], 42; }\");\n"
                              "  if (cuModuleGetFunction(&f, m, \"other\") != CUDA_ERROR_NOT_FOUND || "
                              "cuModuleGetFunction(&f, m, \"k\")) return 1;\n"
                              "  cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, args, 0); cuMemcpyDtoH(&v, p, 4); "
                              "printf(\"%d\\n\", v); }\n");
    ck_assert_str_eq(expect_status(0, shell("%s driver.cu", WARPSIM_RUN)).out, "42\n");
}

TEST_MAIN(PROGRAM_TESTS, the_driver_library_runs_ptx)
