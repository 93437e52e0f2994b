// What a context owns, and what its reset or destruction releases.
#include "show.h"

static const char PTX[] = ".version 7.0\n.target sm_70\n.address_size 64\n.visible .global .u32 g = 5;\n"
                          ".visible .entry k() { .reg .u32 %r; atom.global.add.u32 %r, [g], 1; ret; }\n"
                          ".visible .entry fail() { trap; }";

__device__ int variable = 3;
__global__ void add_one() { variable++; }

static CUcontext primary, other, found;
static CUdeviceptr address;
static size_t size;
static unsigned flags;
static int number;

static size_t free_megabytes() {
    size_t free, total;
    cuMemGetInfo(&free, &total);
    return free >> 20;
}

static int run(CUfunction function) {
    CUresult result = cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, NULL, NULL);
    return result ? result : cuCtxSynchronize();
}

static void reset() {
    int *mine, *pinned;
    CUmodule module;
    CUfunction function;
    CUstream stream;
    CUevent event;
    cudaMalloc(&mine, 4), cudaMallocHost(&pinned, 4), cuCtxGetCurrent(&primary);
    SHOW(add_one<<<1, 1>>>(), cudaMemcpyFromSymbol(&number, variable, 4), number);
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20);
    cuCtxCreate(&other, NULL, 0, 0);
    cuMemAlloc(&address, 4), cuStreamCreate(&stream, 0), cuEventCreate(&event, 0);
    cuModuleLoadData(&module, PTX), cuModuleGetFunction(&function, module, "k");
    SHOW(run(function));
    SHOW(cuCtxGetLimit(&size, CU_LIMIT_MALLOC_HEAP_SIZE), size);
    SHOW(cuPointerGetAttribute(&found, CU_POINTER_ATTRIBUTE_CONTEXT, (CUdeviceptr)mine), found == primary);
    SHOW(cudaMemcpyFromSymbol(&number, variable, 4), number); // the runtime's module, in this context
    SHOW(cuCtxPopCurrent(NULL));
    SHOW(run(function));
    SHOW(cuEventRecord(event, 0));
    SHOW(cuStreamWaitEvent(0, event, 0));
    SHOW(cuMemsetD8Async((CUdeviceptr)mine, 0, 4, stream));
    SHOW(cudaDeviceReset());
    SHOW(cuDevicePrimaryCtxGetState(0, &flags, &number), number);
    SHOW(cuMemAlloc(&address, 0));
    SHOW(cuCtxSynchronize());
    SHOW(cudaMemset(mine, 0, 4));
    SHOW(cudaFreeHost(pinned));
    SHOW(cuDevicePrimaryCtxGetState(0, &flags, &number), number);
    SHOW(cudaMemcpyFromSymbol(&number, variable, 4), number);
    SHOW(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize), size);
    SHOW(cuCtxPushCurrent(other));
    SHOW(cuMemAlloc(&address, 4), cudaDeviceReset(), cuMemsetD8(address, 0, 4));
    SHOW(cuCtxGetCurrent(&found), found == other);
    SHOW(cuStreamSynchronize(stream));
    SHOW(cuEventRecord(event, stream));
    SHOW(run(function), cuModuleGetGlobal(&address, NULL, module, "g"), cuMemcpyDtoH(&number, address, 4), number);
    SHOW(cuCtxDestroy(other));
}

static void destroy() {
    CUlibrary library;
    CUkernel kernel;
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaFree(0);
    size_t before = free_megabytes();
    cuCtxCreate(&other, NULL, 0, 0);
    cuMemAlloc(&address, 1 << 30), cudaMallocArray(&array, &format, 8192, 8192);
    cuLibraryLoadData(&library, PTX, NULL, NULL, 0, NULL, NULL, 0), cuLibraryGetKernel(&kernel, library, "k");
    SHOW(run((CUfunction)kernel));
    SHOW(before - free_megabytes() >= 1280);
    SHOW(cuCtxDestroy(other));
    SHOW(before - free_megabytes() < 64);
    SHOW(cuMemsetD8(address, 0, 4));
    // A library belongs to no context, and each has its own copy of its variables.
    SHOW(run((CUfunction)kernel));
    SHOW(cuLibraryGetGlobal(&address, NULL, library, "g"), cuMemcpyDtoH(&number, address, 4), number);
    SHOW(cuLibraryUnload(library));
    SHOW(cuCtxDestroy(primary));
}

static void faults() {
    CUmodule module;
    CUfunction function;
    cuCtxCreate(&other, NULL, 0, 0);
    cuModuleLoadData(&module, PTX), cuModuleGetFunction(&function, module, "fail");
    SHOW(run(function));
    SHOW(cuMemAlloc(&address, 4));
    SHOW(cuCtxDestroy(other));
    SHOW(cuCtxSynchronize());
}

// A GPU may crash on these, so they are not in its recording.
static void stale_handles() {
    cudaStream_t stream;
    cudaEvent_t event;
    cudaArray_t array;
    CUmodule module;
    CUfunction function;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaStreamCreate(&stream), cudaEventCreate(&event), cudaMallocArray(&array, &format, 4, 4);
    cuModuleLoadData(&module, PTX), cuModuleGetFunction(&function, module, "k");
    cudaDeviceReset();
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaEventQuery(event));
    SHOW(cudaGetChannelDesc(&format, array));
    SHOW(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_NUM_REGS, function));
    SHOW(cuModuleUnload(module));
}

int main(int argc, char **) { argc > 1 ? stale_handles() : (reset(), destroy(), faults()); }
