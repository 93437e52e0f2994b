// The device's limits, occupancy, and the versions of the driver's functions.
#include "show.h"

__global__ void plain(int *p) { if (p) *p = 1; }
__global__ void three_barriers() { asm volatile("bar.sync 2, 32;"); }
__global__ void sixteen_barriers() { asm volatile("bar.sync 15, 32;"); }
__global__ void any_barrier(int number) { asm volatile("bar.sync %0, 32;" ::"r"(number)); }
__global__ void __launch_bounds__(64) bounded() {}

template <class Kernel> static int blocks(Kernel kernel, int threads, size_t shared_bytes = 0) {
    int count = -1;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, kernel, threads, shared_bytes);
    return count;
}

static int carved(int percent, size_t shared_bytes) {
    cudaFuncSetAttribute(plain, cudaFuncAttributePreferredSharedMemoryCarveout, percent);
    return blocks(plain, 32, shared_bytes);
}

static void occupancy() {
    int grid, block;
    SHOW(blocks(three_barriers, 32));
    SHOW(blocks(sixteen_barriers, 32));
    SHOW(blocks(any_barrier, 32));
    SHOW(cudaLaunchCooperativeKernel((void *)sixteen_barriers, 132 * 4 + 1, 32, NULL, 0, 0));
    SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, bounded), block);
    SHOW(cudaFuncSetCacheConfig(plain, cudaFuncCachePreferL1), blocks(plain, 32, 7168));
    SHOW(cudaFuncSetCacheConfig(plain, cudaFuncCachePreferEqual), blocks(plain, 32, 7168));
    SHOW(carved(100, 7168));
    SHOW(cudaFuncSetCacheConfig(plain, cudaFuncCachePreferNone), carved(-1, 7168));
    SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1), blocks(plain, 32, 7168));
    SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone), carved(0, 0));
    SHOW(carved(0, 7168));
    SHOW(carved(0, 20000));
    for (int percent = 3; percent < 100; percent += 8) printf("%d%%: %d\n", percent, carved(percent, 7168));
}

#define SIZES(field) sizes(#field, (const int *)&properties.field, sizeof properties.field / sizeof(int))
static void sizes(const char *name, const int *values, size_t count) {
    printf("%s:", name);
    for (size_t i = 0; i < count; i++) printf(" %d", values[i]);
    puts("");
}

static int make_array(size_t width, size_t height, size_t depth, unsigned flags = 0) {
    cudaArray_t array = NULL;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<char>();
    cudaError_t result = cudaMalloc3DArray(&array, &format, make_cudaExtent(width, height, depth), flags);
    cudaFreeArray(array);
    return result;
}

static void textures() {
    cudaDeviceProp properties;
    int number;
    cudaGetDeviceProperties(&properties, 0);
    SIZES(concurrentKernels), SIZES(maxTexture1D), SIZES(maxTexture1DMipmap), SIZES(maxTexture2D);
    SIZES(maxTexture2DMipmap), SIZES(maxTexture2DLinear), SIZES(maxTexture2DGather), SIZES(maxTexture3D);
    SIZES(maxTexture3DAlt), SIZES(maxTextureCubemap), SIZES(maxTexture1DLayered), SIZES(maxTexture2DLayered);
    SIZES(maxTextureCubemapLayered), SIZES(maxSurface1D), SIZES(maxSurface2D), SIZES(maxSurface3D);
    SIZES(maxSurface1DLayered), SIZES(maxSurface2DLayered), SIZES(maxSurfaceCubemap), SIZES(maxSurfaceCubemapLayered);
    SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrMaxTexture1DLinearWidth, 0), number);
    SHOW(make_array(131072, 0, 0));
    SHOW(make_array(131073, 0, 0));
    SHOW(make_array(4, 65536, 0));
    SHOW(make_array(4, 65537, 0));
    SHOW(make_array(16385, 4, 4));
    SHOW(make_array(4, 4, 32768));
    SHOW(make_array(4, 4, 32769));
    SHOW(make_array(4, 0, 4));
    SHOW(make_array(4, 0, 2048, cudaArrayLayered));
    SHOW(make_array(4, 4, 2049, cudaArrayLayered));
    SHOW(make_array(4, 4, 0, cudaArrayLayered));
    SHOW(make_array(4, 4, 6, cudaArrayCubemap));
    SHOW(make_array(4, 8, 6, cudaArrayCubemap));
    SHOW(make_array(4, 4, 12, cudaArrayCubemap));
    SHOW(make_array(4, 4, 12, cudaArrayCubemap | cudaArrayLayered));
    SHOW(make_array(4, 4, 13, cudaArrayCubemap | cudaArrayLayered));
}

static void *entry(const char *name, int version, int flags = 0) {
    void *function = NULL;
    cuGetProcAddress(name, &function, version, flags, NULL);
    return function;
}

static int outcome(const char *name, int version) {
    void *function;
    CUdriverProcAddressQueryResult status;
    return cuGetProcAddress(name, &function, version, 0, &status) ? -1 : status;
}

static void entry_points() {
    void *function;
    SHOW(cuGetProcAddress("cuInit", &function, 99000, 0, NULL));
    SHOW(cuGetProcAddress("cuInit", &function, 12000, 4, NULL));
    SHOW(cuGetProcAddress("cuInit", &function, 12000, 3, NULL));
    SHOW(outcome("cuInit", 1000));
    SHOW(outcome("cuInit", 2000));
    SHOW(outcome("cuAbsent", 12000));
    SHOW(outcome("cuMemAlloc_v2", 12000));
    SHOW(outcome("cuLaunchKernel_ptsz", 12000));
    SHOW(outcome("cuLaunchKernelEx", 11000));
    SHOW(outcome("cuLaunchKernelEx", 11060));
    SHOW(outcome("cuMemAllocAsync", 11010));
    SHOW(outcome("cuLibraryLoadData", 11080));
    SHOW(outcome("cuGraphLaunch", 9020));
    SHOW(entry("cuLaunchKernelEx", 11000) == NULL);
    SHOW(entry("cuMemAlloc", 3020) == entry("cuMemAlloc", 13000));
    SHOW(entry("cuCtxCreate", 11030) == entry("cuCtxCreate", 11040));
    SHOW(entry("cuLaunchKernel", 12000, 1) == entry("cuLaunchKernel", 12000));
    SHOW(entry("cuLaunchKernel", 12000, 2) == entry("cuLaunchKernel", 12000));
    SHOW(entry("cuMemcpyHtoD", 12000, 2) == entry("cuMemcpyHtoD", 12000));
    SHOW(entry("cuMemAlloc", 12000, 2) == entry("cuMemAlloc", 12000));
}

int main() { occupancy(), textures(), entry_points(); }
