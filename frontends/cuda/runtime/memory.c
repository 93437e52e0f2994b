// Allocating and freeing memory of every kind.
#include "frontends/cuda/runtime/runtime.h"

// The two APIs hold the same addresses in different types.
static CUdeviceptr *as_address(void **pointer) { return (CUdeviceptr *)pointer; }

static CUresult allocate_slices(struct cudaPitchedPtr *pointer, struct cudaExtent extent) {
    size_t rows = 0;
    if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) rows = SIZE_MAX;
    TRY(GIVE(pointer, make_cudaPitchedPtr(NULL, 0, extent.width, extent.height)));
    return cuMemAllocPitch(as_address(&pointer->ptr), &pointer->pitch, extent.width, rows, 16);
}

cudaError_t cudaMalloc(void **pointer, size_t bytes) {
    return CALL(NEEDS_HEALTH, cuMemAlloc(as_address(pointer), bytes));
}
cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    return CALL(NEEDS_HEALTH, cuMemAllocPitch(as_address(pointer), pitch, width, height, 16));
}
cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent) {
    return CALL(NEEDS_HEALTH, allocate_slices(pointer, extent));
}
cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags) {
    return CALL(NEEDS_HEALTH, cuMemAllocManaged(as_address(pointer), bytes, flags));
}
cudaError_t cudaFree(void *pointer) { return CALL(NEEDS_CONTEXT, cuMemFree(address_of(pointer))); }
cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    return CALL(NEEDS_HEALTH, cuMemGetInfo(free_bytes, total_bytes));
}

// Host memory

cudaError_t cudaMallocHost(void **pointer, size_t bytes) {
    return CALL(NEEDS_HEALTH, cuMemAllocHost(pointer, bytes));
}
cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags) {
    return CALL(NEEDS_HEALTH, cuMemHostAlloc(pointer, bytes, flags));
}
cudaError_t cudaFreeHost(void *pointer) { return CALL(NEEDS_HEALTH, cuMemFreeHost(pointer)); }
cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned flags) {
    return CALL(NEEDS_HEALTH, cuMemHostRegister(pointer, bytes, flags));
}
cudaError_t cudaHostUnregister(void *pointer) { return CALL(NEEDS_HEALTH, cuMemHostUnregister(pointer)); }
cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags) {
    return CALL(NEEDS_HEALTH, cuMemHostGetDevicePointer(as_address(on_device), on_host, flags));
}
cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer) {
    return CALL(NEEDS_HEALTH, cuMemHostGetFlags(flags, pointer));
}

// Only the members that CUDA 12's shorter structure also has are written.
static CUresult describe_pointer(struct cudaPointerAttributes *attributes, const void *pointer) {
    TRY(valid_if(attributes));
    CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                    CU_POINTER_ATTRIBUTE_HOST_POINTER};
    unsigned is_managed = 0;
    void *values[] = {&attributes->type, &is_managed, &attributes->device, &attributes->devicePointer,
                      &attributes->hostPointer};
    TRY(cuPointerGetAttributes(sizeof wanted / sizeof *wanted, wanted, values, address_of(pointer)));
    if (is_managed) attributes->type = cudaMemoryTypeManaged;
    return CUDA_SUCCESS;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer) {
    return CALL(NEEDS_CONTEXT, describe_pointer(attributes, pointer));
}

// Hints about managed memory

static CUmemLocation location(struct cudaMemLocation where) {
    return (CUmemLocation){(CUmemLocationType)where.type, where.id};
}

cudaError_t cudaMemAdvise_v2(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
                             struct cudaMemLocation where) {
    return CALL(NEEDS_HEALTH, cuMemAdvise(address_of(pointer), bytes, (CUmem_advise)advice, location(where)));
}

cudaError_t cudaMemPrefetchAsync_v2(const void *pointer, size_t bytes, struct cudaMemLocation where,
                                    unsigned flags, cudaStream_t stream) {
    return CALL(NEEDS_HEALTH, cuMemPrefetchAsync(address_of(pointer), bytes, location(where), flags, stream));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t bytes, unsigned flags) {
    return CALL(NEEDS_HEALTH, cuStreamAttachMemAsync(stream, address_of(pointer), bytes, flags));
}

// Pools

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream) {
    return CALL(NEEDS_HEALTH, cuMemAllocAsync(as_address(pointer), bytes, stream));
}
cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    return CALL(NEEDS_HEALTH, cuMemAllocFromPoolAsync(as_address(pointer), bytes, pool, stream));
}
cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    return CALL(NEEDS_HEALTH, cuMemFreeAsync(address_of(pointer), stream));
}
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    return CALL(NEEDS_DEVICE, cuDeviceGetDefaultMemPool(pool, device));
}
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
    return CALL(NEEDS_DEVICE, cuDeviceGetMemPool(pool, device));
}
cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    return CALL(NEEDS_DEVICE, cuDeviceSetMemPool(device, pool));
}
cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties) {
    return CALL(NEEDS_DEVICE, cuMemPoolCreate(pool, (const CUmemPoolProps *)properties));
}
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) { return CALL(NEEDS_DEVICE, cuMemPoolDestroy(pool)); }
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value) {
    return CALL(NEEDS_DEVICE, cuMemPoolGetAttribute(pool, (CUmemPool_attribute)attribute, value));
}
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value) {
    return CALL(NEEDS_DEVICE, cuMemPoolSetAttribute(pool, (CUmemPool_attribute)attribute, value));
}
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes) {
    return CALL(NEEDS_DEVICE, cuMemPoolTrimTo(pool, bytes));
}
