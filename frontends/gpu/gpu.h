// A real CUDA device, reached through a driver that is opened at run time: no toolkit is needed to build.
//
// $WARPSIM_DRIVER names another library than libcuda.so.1. Only that way is warpsim's own stand-in accepted,
// and `is_hardware` is then false.
#pragma once

#include "frontends/cuda/include/cuda.h"
#include "frontends/library/warpsim.h"
#include "isa/module.h"
#include "support/alloc.h"
#include "support/error.h"

typedef struct {
// The driver's functions, under their own names.
#define CALL(name, revision) __typeof__(name) *(name);
#include "frontends/gpu/calls.def"
#undef CALL
    void *library;
    CUdevice device;
    CUevent start, end;
    char name[256];
    bool is_hardware;
    int architecture;           // 90 for compute capability 9.0
    int driver_version;         // 13000 for CUDA 13.0
    ARRAY(uint64_t) * reserved; // the regions of addresses that placed_memory.c holds
} Gpu;

// The first visible device, current on this thread. Otherwise NULL, and one line that says why.
Gpu *gpu_open(Error *error);
void gpu_close(Gpu *gpu);

bool gpu_succeeded(const Gpu *gpu, CUresult result, const char *call, Error *error);
// GPU_CALL(gpu, error, cuMemAlloc, &address, bytes) is true if the call succeeded.
#define GPU_CALL(gpu, error, name, ...) gpu_succeeded(gpu, (gpu)->name(__VA_ARGS__), #name, error)

int gpu_attribute(const Gpu *gpu, CUdevice_attribute attribute); // 0 if the driver does not know it

// Assembles and links PTX, each text followed by a NUL. The error holds ptxas's messages.
bool gpu_load(const Gpu *gpu, const WarpsimSource *given, size_t count, CUmodule *module, Error *error);

typedef struct {
    CUfunction function;
    uint32_t grid[3], block[3], dynamic_shared_bytes;
    void *parameters; // laid out as the kernel declares them
    size_t parameter_bytes;
    // The kernel's declaration, or NULL for an ordinary launch. The driver wants a cooperative launch's
    // parameters one by one, and before CUDA 12.4 cannot say where they lie.
    const Function *cooperative;
    uint32_t cluster[3]; // zeros if it names no shape
} GpuLaunch;

// Launches and waits. Unless it is NULL, `microseconds` receives the time between events on either side.
bool gpu_launch(const Gpu *gpu, const GpuLaunch *launch, double *microseconds, Error *error);
