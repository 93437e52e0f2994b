#include "frontends/gpu/gpu.h"

#include "frontends/cuda/bridge.h"
#include "frontends/ptx/ptx.h"
#include "support/alloc.h"

#include <dlfcn.h>
#include <string.h>

enum { DEFAULT_SHARED_BYTES = 48 << 10 }; // a kernel must ask for more than this

bool gpu_succeeded(const Gpu *gpu, CUresult result, const char *call, Error *error) {
    if (result == CUDA_SUCCESS) return true;
    const char *name = NULL;
    gpu->cuGetErrorName(result, &name);
    return fail(error, "%s gave %s (%d)", call, name ? name : "an unknown error", (int)result);
}

int gpu_attribute(const Gpu *gpu, CUdevice_attribute attribute) {
    int value = 0;
    return gpu->cuDeviceGetAttribute(&value, attribute, gpu->device) == CUDA_SUCCESS ? value : 0;
}

static bool find_calls(Gpu *gpu, const char *path, Error *error) {
    static const struct {
        const char *symbol, *name;
        size_t offset;
    } CALLS[] = {
#define CALL(name, revision) {#name revision, #name, offsetof(Gpu, name)},
#include "frontends/gpu/calls.def"
#undef CALL
    };
    for (size_t i = 0; i < COUNT_OF(CALLS); i++) {
        void *function = dlsym(gpu->library, CALLS[i].symbol);
        if (!function) function = dlsym(gpu->library, CALLS[i].name);
        bool is_recent = strcmp(CALLS[i].name, "cuLaunchKernelEx") == 0; // only clusters need it
        if (!function && !is_recent)
            return fail(error, "%s is not a CUDA driver: it lacks %s", path, CALLS[i].name);
        memcpy((char *)gpu + CALLS[i].offset, &function, sizeof function);
    }
    return true;
}

// The library is never closed: a driver leaves threads running in it.
static bool open_driver(Gpu *gpu, Error *error) {
    const char *chosen = getenv("WARPSIM_DRIVER");
    bool is_chosen = chosen && *chosen;
    const char *path = is_chosen ? chosen : "libcuda.so.1";
    gpu->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!gpu->library) return fail(error, "the NVIDIA driver could not be loaded (%s)", dlerror());
    if (!find_calls(gpu, path, error)) return false;
    const void *bridge = NULL;
    gpu->is_hardware = gpu->cuGetExportTable(&bridge, &BRIDGE_ID) != CUDA_SUCCESS;
    return gpu->is_hardware || is_chosen ||
           fail(error, "the libcuda.so.1 on the library path is warpsim's own, not NVIDIA's");
}

static bool start_device(Gpu *gpu, Error *error) {
    CUcontext context = NULL;
    if (!GPU_CALL(gpu, error, cuInit, 0) || !GPU_CALL(gpu, error, cuDeviceGet, &gpu->device, 0) ||
        !GPU_CALL(gpu, error, cuDeviceGetName, gpu->name, (int)sizeof gpu->name, gpu->device) ||
        !GPU_CALL(gpu, error, cuDriverGetVersion, &gpu->driver_version) ||
        !GPU_CALL(gpu, error, cuDevicePrimaryCtxRetain, &context, gpu->device))
        return false;
    gpu->architecture = 10 * gpu_attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                        gpu_attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    return GPU_CALL(gpu, error, cuCtxSetCurrent, context) &&
           GPU_CALL(gpu, error, cuEventCreate, &gpu->start, 0) &&
           GPU_CALL(gpu, error, cuEventCreate, &gpu->end, 0);
}

Gpu *gpu_open(Error *error) {
    Gpu *gpu = allocate(1, sizeof *gpu);
    Error cause;
    if (open_driver(gpu, &cause) && start_device(gpu, &cause)) {
        gpu->reserved = allocate(1, sizeof *gpu->reserved);
        return gpu;
    }
    error_set(error, "no CUDA device: %s", cause.message);
    free(gpu);
    return NULL;
}

void gpu_close(Gpu *gpu) {
    if (!gpu) return;
    gpu->cuEventDestroy(gpu->start);
    gpu->cuEventDestroy(gpu->end);
    gpu->cuDevicePrimaryCtxRelease(gpu->device);
    free(gpu->reserved->items);
    free(gpu->reserved);
    free(gpu);
}

// Where ptxas leaves its messages. The driver takes the size in place of a pointer.
typedef struct {
    char text[1024];
    CUjit_option keys[2];
    void *values[2];
} JitLog;

static bool link_sources(const Gpu *gpu, const WarpsimSource *sources, size_t count, JitLog *log,
                         CUmodule *module, Error *error) {
    CUlinkState link = NULL;
    if (!GPU_CALL(gpu, error, cuLinkCreate, COUNT_OF(log->keys), log->keys, log->values, &link)) return false;
    bool ok = true;
    for (const WarpsimSource *source = sources; ok && source < sources + count; source++)
        ok = GPU_CALL(gpu, error, cuLinkAddData, link, CU_JIT_INPUT_PTX, (void *)source->text,
                      source->length + 1, source->name, 0, NULL, NULL);
    void *image = NULL;
    size_t bytes = 0;
    ok = ok && GPU_CALL(gpu, error, cuLinkComplete, link, &image, &bytes) &&
         GPU_CALL(gpu, error, cuModuleLoadDataEx, module, image, 0, NULL, NULL);
    gpu->cuLinkDestroy(link);
    return ok;
}

// The manual's release history: CUDA 11.N reads PTX 7.N, and so on, but 12.6 brought no new version.
static unsigned newest_ptx(int driver_version) {
    int major = driver_version / 1000, minor = driver_version % 1000 / 10;
    return (unsigned)MAX(10 * (major - 4) + minor - (major == 12 && minor >= 6), 70);
}

bool gpu_load(const Gpu *gpu, const WarpsimSource *given, size_t count, CUmodule *module, Error *error) {
    WarpsimSource *sources = allocate(count, sizeof *sources);
    for (size_t i = 0; i < count; i++) {
        const char *text =
            ptx_retargeted(given[i].text, (unsigned)gpu->architecture, newest_ptx(gpu->driver_version));
        sources[i] = (WarpsimSource){given[i].name, text, strlen(text)};
    }
    JitLog log = {.keys = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES}};
    log.values[0] = log.text;
    log.values[1] = (void *)(sizeof log.text - 1); // NOLINT(performance-no-int-to-ptr)
    bool ok = count == 1 ? GPU_CALL(gpu, error, cuModuleLoadDataEx, module, sources->text, COUNT_OF(log.keys),
                                    log.keys, log.values)
                         : link_sources(gpu, sources, count, &log, module, error);
    if (!ok) error_append(error, " for %s%s%s", sources->name, *log.text ? ":\n" : "", log.text);
    for (size_t i = 0; i < count; i++) free((char *)sources[i].text);
    free(sources);
    return ok;
}

static bool enqueue_clusters(const Gpu *gpu, const GpuLaunch *launch, void **packed, Error *error) {
    const uint32_t *grid = launch->grid, *block = launch->block, *cluster = launch->cluster;
    if (!gpu->cuLaunchKernelEx || !gpu_attribute(gpu, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH))
        return fail(error, "%s has no thread-block clusters", gpu->name);
    CUlaunchAttribute attributes[] = {
        {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, {.clusterDim = {cluster[0], cluster[1], cluster[2]}}},
        {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = launch->cooperative != NULL}}};
    CUlaunchConfig config = {grid[0],
                             grid[1],
                             grid[2],
                             block[0],
                             block[1],
                             block[2],
                             launch->dynamic_shared_bytes,
                             NULL,
                             attributes,
                             COUNT_OF(attributes)};
    return GPU_CALL(gpu, error, cuFuncSetAttribute, launch->function,
                    CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1) &&
           GPU_CALL(gpu, error, cuLaunchKernelEx, &config, launch->function, NULL, packed);
}

static bool enqueue(const Gpu *gpu, const GpuLaunch *launch, Error *error) {
    const uint32_t *grid = launch->grid, *block = launch->block;
    size_t bytes = launch->parameter_bytes;
    void *packed[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, launch->parameters, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                      NULL};
    if (launch->cluster[0]) return enqueue_clusters(gpu, launch, bytes ? packed : NULL, error);
    if (!launch->cooperative)
        return GPU_CALL(gpu, error, cuLaunchKernel, launch->function, grid[0], grid[1], grid[2], block[0],
                        block[1], block[2], launch->dynamic_shared_bytes, NULL, NULL, bytes ? packed : NULL);
    const Function *declared = launch->cooperative;
    void **arguments = allocate(declared->parameter_count + 1, sizeof *arguments);
    for (uint32_t i = 0; i < declared->parameter_count; i++)
        arguments[i] = (char *)launch->parameters + declared->parameters[i].offset;
    bool ok = GPU_CALL(gpu, error, cuLaunchCooperativeKernel, launch->function, grid[0], grid[1], grid[2],
                       block[0], block[1], block[2], launch->dynamic_shared_bytes, NULL, arguments);
    free(arguments);
    return ok;
}

static bool allow_shared_bytes(const Gpu *gpu, const GpuLaunch *launch, Error *error) {
    int static_bytes = 0;
    gpu->cuFuncGetAttribute(&static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, launch->function);
    return launch->dynamic_shared_bytes + (uint32_t)static_bytes <= DEFAULT_SHARED_BYTES ||
           GPU_CALL(gpu, error, cuFuncSetAttribute, launch->function,
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)launch->dynamic_shared_bytes);
}

bool gpu_launch(const Gpu *gpu, const GpuLaunch *launch, double *microseconds, Error *error) {
    float milliseconds = 0;
    bool ok = allow_shared_bytes(gpu, launch, error) &&
              GPU_CALL(gpu, error, cuEventRecord, gpu->start, NULL) && enqueue(gpu, launch, error) &&
              GPU_CALL(gpu, error, cuEventRecord, gpu->end, NULL) &&
              gpu_succeeded(gpu, gpu->cuCtxSynchronize(), "the kernel", error) &&
              GPU_CALL(gpu, error, cuEventElapsedTime, &milliseconds, gpu->start, gpu->end);
    if (microseconds) *microseconds = 1e3 * milliseconds;
    return ok;
}
