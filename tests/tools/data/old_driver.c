// A driver from before CUDA 12.4, for the card that $CARD names. It is linked with warpsim's own, which does
// the work, and is as strict as NVIDIA's about a module's .target and .version.
//
// With -DPOSES it claims to be hardware, and runs no kernel: each takes a made-up time.
// $CONTEXT_ERROR, $ALLOCATION_ERROR and $LAUNCH_ERROR are codes for those calls to give; -9 is to be killed.
#define _GNU_SOURCE
#include <cuda.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DRIVER_VERSION = 11080, NEWEST_PTX = 78 };

static unsigned long long ticks; // of the latest microbenchmark: a fixed number for each turn of its loop

#define NEXT_AS(name, symbol) ((__typeof__(name) *)dlsym(dlopen(getenv("NEXT_DRIVER"), RTLD_NOW), symbol))
#define NEXT(name) NEXT_AS(name, #name)

CUresult cuInit(unsigned flags) {
    setenv("WARPSIM_GPU", getenv("CARD"), 1);
    CUresult result = NEXT(cuInit)(flags);
    unsetenv("WARPSIM_GPU");
    return result;
}

CUresult cuDriverGetVersion(int *version) {
    *version = DRIVER_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int room, CUdevice device) {
    CUresult result = NEXT(cuDeviceGetName)(name, room, device);
    *strstr(name, " (warpsim)") = '\0';
    return result;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size) {
    return CUDA_ERROR_NOT_SUPPORTED;
}

// Each module is also added to the file `loaded`.
CUresult cuModuleLoadDataEx(CUmodule *module, const void *ptx, unsigned count, CUjit_option *keys,
                            void **values) {
    int major = 0, minor = 0, target = 0;
    char letter = 0;
    const char *at = strstr(ptx, ".version");
    if (at && sscanf(at, ".version %d.%d", &major, &minor) == 2 && 10 * major + minor > NEWEST_PTX)
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
    cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
    if ((at = strstr(ptx, ".target")) && sscanf(at, ".target sm_%d%c", &target, &letter) == 2 &&
        (target > 10 * major + minor || letter == 'a'))
        return CUDA_ERROR_INVALID_PTX;
    const char *turns = "mul.lo.u32 %n, %one, ";
    if ((at = strstr(ptx, turns))) ticks = 4096 * strtoull(at + strlen(turns), NULL, 10);
    FILE *loaded = fopen("loaded", "a");
    fprintf(loaded, "%s\f", (const char *)ptx);
    fclose(loaded);
    return NEXT(cuModuleLoadDataEx)(module, ptx, count, keys, values);
}

static CUresult error_in(const char *variable) {
    int code = getenv(variable) ? atoi(getenv(variable)) : 0;
    if (code < 0) raise(-code);
    return code;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    CUresult error = error_in("CONTEXT_ERROR");
    return error ? error : NEXT(cuDevicePrimaryCtxRetain)(context, device);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    CUresult error = error_in("ALLOCATION_ERROR");
    return error ? error : NEXT_AS(cuMemAlloc, "cuMemAlloc_v2")(address, bytes);
}

CUresult cuCtxSynchronize(void) {
    CUresult error = error_in("LAUNCH_ERROR");
    return error ? error : NEXT(cuCtxSynchronize)();
}

#ifdef POSES
CUresult cuGetExportTable(const void **table, const CUuuid *id) { return CUDA_ERROR_INVALID_VALUE; }

// Like NVIDIA's, it shares the process's addresses, and soon uses those that are freed.
CUresult cuMemAddressReserve(char **start, size_t bytes, size_t alignment, char *wanted, size_t flags) {
    *start = mmap(wanted, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(void) { return CUDA_SUCCESS; }
CUresult cuMemCreate(void) { return CUDA_SUCCESS; }
CUresult cuMemMap(void) { return CUDA_SUCCESS; }
CUresult cuMemRelease(void) { return CUDA_SUCCESS; }
CUresult cuMemSetAccess(void) { return CUDA_SUCCESS; }
CUresult cuMemUnmap(void) { return CUDA_SUCCESS; }
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) { return usleep(1000); }
CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) { return CUDA_SUCCESS; }

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t bytes) { return CUDA_SUCCESS; }

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra) {
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
    memcpy(to, &ticks, bytes);
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    *milliseconds = 0.25F;
    return CUDA_SUCCESS;
}
#endif
