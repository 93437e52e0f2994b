// The runtime and driver APIs at their edges. traces/hardware/h100-api.txt is this program's output on an H100.
#include "device/show.h"

__device__ int table[16];
__constant__ int constants[4];
__global__ void nothing() {}
__global__ void add_one(int *p) { *p += 1; }
__global__ void __launch_bounds__(64) bounded() {}
static void CUDART_CB host_work(void *) {}

static char host[4096];
static char *device;
static int number;
static unsigned flags;
static size_t size;
static void *pointer;

static void devices() {
    cudaDeviceProp properties;
    SHOW(cudaGetDeviceCount(NULL));
    SHOW(cudaGetDevice(NULL));
    SHOW(cudaSetDevice(1));
    SHOW(cudaSetDevice(-1));
    SHOW(cudaGetDeviceProperties(&properties, 1));
    SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 1));
    SHOW(cudaDeviceGetAttribute(&number, (cudaDeviceAttr)9999, 0));
    SHOW(cudaDeviceCanAccessPeer(&number, 0, 0));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceEnablePeerAccess(1, 0));
    SHOW(cudaSetDeviceFlags(0xffff));
    SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize), size);
    SHOW(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize), size);
    SHOW(cudaDeviceGetLimit(&size, (cudaLimit)99));
    SHOW(cudaDeviceSetLimit((cudaLimit)99, 1));
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1ull << 40));
    SHOW(cudaDeviceSetCacheConfig((cudaFuncCache)9));
    SHOW(cudaSetDevice(1), cudaPeekAtLastError(), cudaGetLastError());
    SHOW(cudaSetDevice(1), cudaSetDevice(0), cudaGetLastError());
    SHOW(cudaSetDevice(1), cudaGetLastError(), cudaGetLastError());
}

static void allocations() {
    cudaPointerAttributes about;
    SHOW(cudaMalloc(NULL, 4));
    SHOW(cudaMalloc(&pointer, 0));
    SHOW(pointer == NULL);
    SHOW(cudaMalloc(&pointer, 1ull << 50));
    SHOW(cudaMalloc(&pointer, ~0ull));
    SHOW(cudaMallocManaged(&pointer, 0));
    SHOW(cudaMallocManaged(&pointer, 4, 0));
    SHOW(cudaMallocHost(&pointer, 0));
    SHOW(cudaHostAlloc(&pointer, 4, 0x100));
    SHOW(cudaMallocPitch(&pointer, &size, 0, 4));
    SHOW(cudaMallocPitch(&pointer, &size, 100, 4), size);
    SHOW(cudaFree(pointer));
    SHOW(cudaFree(pointer));
    SHOW(cudaFree(NULL));
    SHOW(cudaFree(host));
    SHOW(cudaFree(device + 4));
    SHOW(cudaFreeHost(NULL));
    SHOW(cudaFreeHost(host));
    SHOW(cudaFreeHost(device));
    SHOW(cudaFreeAsync(NULL, 0));
    SHOW(cudaMallocAsync(&pointer, 0, 0));
    SHOW(cudaMallocAsync(&pointer, 64, 0), cudaFree(pointer));
    SHOW(cudaMalloc(&pointer, 64), cudaFreeAsync(pointer, 0));
    SHOW(cudaHostRegister(NULL, 4, 0));
    SHOW(cudaHostRegister(host, 0, 0));
    SHOW(cudaHostRegister(host, 64, 0x100));
    SHOW(cudaHostRegister(host, 64, 0));
    SHOW(cudaHostRegister(host, 64, 0));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaHostUnregister(NULL));
    SHOW(cudaHostGetDevicePointer(&pointer, host, 0));
    SHOW(cudaHostGetFlags(&flags, host));
    SHOW(cudaHostAlloc(&pointer, 4, cudaHostAllocPortable), cudaHostGetFlags(&flags, pointer), flags);
    SHOW(cudaPointerGetAttributes(&about, pointer), about.type);
    SHOW(cudaFreeHost(pointer));
    SHOW(cudaPointerGetAttributes(&about, host));
    SHOW(about.type);
    SHOW(cudaPointerGetAttributes(&about, NULL));
    SHOW(cudaPointerGetAttributes(&about, device + 8), about.type);
    SHOW(about.devicePointer == device + 8 && !about.hostPointer);
}

static cudaError_t copy_3d(size_t pitch, size_t x, size_t width, size_t height) {
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(host, 64, 64, 4), copy.dstPtr = make_cudaPitchedPtr(device, pitch, pitch, 4);
    copy.dstPos.x = x, copy.extent = make_cudaExtent(width, height, 1), copy.kind = cudaMemcpyHostToDevice;
    return cudaMemcpy3D(&copy);
}

static CUresult driver_copy_2d(size_t pitch, size_t x, size_t width, size_t height) {
    CUDA_MEMCPY2D copy = {};
    copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = host, copy.srcPitch = 64;
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE, copy.dstDevice = (CUdeviceptr)device, copy.dstPitch = pitch;
    copy.dstXInBytes = x, copy.WidthInBytes = width, copy.Height = height;
    return cuMemcpy2D(&copy);
}

static void copies() {
    SHOW(cudaMemcpy(NULL, NULL, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(NULL, host, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, NULL, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, host, 2048, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, device + 1000, 100, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, host, 4, (cudaMemcpyKind)9));
    SHOW(cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(device, device + 8, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, host, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(host, host + 8, 4, cudaMemcpyDefault));
    SHOW(cudaMemcpy2D(device, 8, host, 16, 16, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 16, host, 16, 0, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 512, host, 16, 16, 3, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 8, host, 16, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 16, host, 8, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 0, host, 0, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 8, host, 16, 16, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 1ull << 31, host, 16, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 16, host, 1ull << 31, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 1ull << 31, host, 16, 16, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DAsync(host, 8, device, 16, 16, 1, cudaMemcpyDeviceToHost));
    SHOW(cudaMemset2D(device, 8, 0, 16, 1));
    SHOW(copy_3d(8, 0, 16, 1));
    SHOW(copy_3d(8, 0, 16, 2));
    SHOW(copy_3d(16, 8, 16, 1));
    SHOW(copy_3d(16, 8, 16, 2));
    SHOW(driver_copy_2d(8, 0, 16, 1));
    SHOW(driver_copy_2d(8, 0, 16, 2));
    SHOW(driver_copy_2d(16, 8, 16, 2));
    SHOW(cudaMemcpyPeer(device, 0, device + 8, 1, 4));
    SHOW(cudaMemset(NULL, 0, 0));
    SHOW(cudaMemset(NULL, 0, 4));
    SHOW(cudaMemset(host, 0, 4));
    SHOW(cudaMemset(device, 0, 2048));
    SHOW(cudaMemset(device, 0x1234, 4), cudaMemcpy(&number, device, 4, cudaMemcpyDefault), number);
    SHOW(cudaMemset2D(device, 8, 0, 16, 2));
    SHOW(cudaMemcpyToSymbol(table, host, 68));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 64));
    SHOW(cudaMemcpyToSymbol(table, host, 0, 64));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyToSymbol(number, host, 4));
    SHOW(cudaMemcpyFromSymbol(host, constants, 4, 0, cudaMemcpyHostToDevice));
    SHOW(cudaGetSymbolSize(&size, constants), size);
    SHOW(cudaGetSymbolAddress(&pointer, number));
    SHOW(cudaGetSymbolAddress(&pointer, table), cudaFree(pointer));
}

static void launches() {
    cudaFuncAttributes about;
    SHOW(is_bad_shape(LAUNCHED(nothing<<<0, 1>>>())));
    SHOW(is_bad_shape(LAUNCHED(nothing<<<1, 0>>>())));
    SHOW(is_bad_shape(LAUNCHED(nothing<<<1, 1025>>>())));
    SHOW(is_bad_shape(LAUNCHED(nothing<<<1, dim3(1, 1, 65)>>>())));
    SHOW(is_bad_shape(LAUNCHED(nothing<<<1, dim3(64, 32)>>>())));
    SHOW(is_bad_shape(LAUNCHED(nothing<<<dim3(1, 65536), 1>>>())));
    SHOW(is_bad_shape(LAUNCHED(bounded<<<1, 128>>>())));
    SHOW(LAUNCHED(nothing<<<1, 1, 49153>>>()));
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
    SHOW(LAUNCHED(nothing<<<1, 1, 65536>>>()));
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    SHOW(cudaFuncSetCacheConfig(nothing, (cudaFuncCache)9));
    SHOW(cudaFuncGetAttributes(&about, bounded), about.maxThreadsPerBlock);
    SHOW(about.maxDynamicSharedSizeBytes);
    SHOW(about.preferredShmemCarveout);
    SHOW(cudaFuncGetAttributes(&about, (void *)devices) != cudaSuccess);
    SHOW(cudaLaunchKernel((void *)devices, 1, 1, NULL, 0, 0) != cudaSuccess);
    SHOW(cudaLaunchKernel((void *)NULL, 1, 1, NULL, 0, 0));
    SHOW(cudaLaunchKernel((void *)add_one, 1, 1, NULL, 0, 0));
    SHOW(cudaLaunchCooperativeKernel((void *)nothing, 100000, 1024, NULL, 0, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, nothing, 0, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, nothing, 2048, 0));
    SHOW(number);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, nothing, 96, 20000), number);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, bounded, 64, 60000), number);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, bounded, 128, 0));
    SHOW(number);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, bounded, 1024, 0), number);
}

static void streams_and_events() {
    cudaStream_t stream;
    cudaEvent_t event, untimed;
    float milliseconds;
    SHOW(cudaStreamCreate(NULL));
    SHOW(cudaStreamCreateWithFlags(&stream, 2));
    SHOW(cudaStreamDestroy(0));
    SHOW(cudaStreamCreateWithPriority(&stream, 1, -99), cudaStreamGetPriority(stream, &number), number);
    SHOW(cudaStreamGetFlags(stream, &flags), flags);
    SHOW(cudaStreamAddCallback(stream, NULL, NULL, 0));
    SHOW(cudaLaunchHostFunc(stream, NULL, NULL));
    SHOW(cudaEventCreateWithFlags(&event, 0x100));
    SHOW(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
    SHOW(cudaEventCreate(&event), cudaEventQuery(event));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaStreamWaitEvent(stream, event, 0));
    SHOW(cudaStreamWaitEvent(stream, event, 8));
    SHOW(cudaStreamWaitEvent(stream, NULL, 0));
    SHOW(cudaEventRecordWithFlags(event, stream, 8));
    SHOW(cudaEventElapsedTime(&milliseconds, event, event));
    SHOW(cudaEventRecord(event), cudaEventSynchronize(event), cudaEventElapsedTime(NULL, event, event));
    SHOW(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming), cudaEventRecord(untimed));
    SHOW(cudaEventSynchronize(untimed), cudaEventElapsedTime(&milliseconds, event, untimed));
    SHOW(cudaEventRecord(NULL));
    SHOW(cudaEventDestroy(NULL));
    SHOW(cudaStreamDestroy(stream));
}

static void graphs() {
    const cudaStreamCaptureMode GLOBAL = cudaStreamCaptureModeGlobal;
    cudaStream_t stream, other;
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamCaptureStatus status;
    cudaStreamCreate(&stream), cudaStreamCreate(&other), cudaEventCreate(&event);
    SHOW(cudaGraphCreate(&graph, 1));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(cudaStreamLegacy, GLOBAL));
    SHOW(cudaStreamBeginCapture(stream, (cudaStreamCaptureMode)9));
    SHOW(cudaStreamBeginCapture(stream, GLOBAL), cudaStreamBeginCapture(stream, GLOBAL));
    SHOW(cudaStreamIsCapturing(stream, &status), status);
    SHOW(cudaMemsetAsync(device, 0, 4, stream));
    SHOW(LAUNCHED(add_one<<<1, 1, 0, stream>>>((int *)device)));
    SHOW(cudaLaunchHostFunc(stream, host_work, NULL));
    SHOW(cudaStreamEndCapture(stream, &graph), cudaGraphGetNodes(graph, NULL, &size), size);
    SHOW(cudaGraphInstantiateWithFlags(&ready, graph, 0));
    SHOW(cudaGraphDestroy(graph), cudaGraphLaunch(ready, stream));
    SHOW(cudaStreamSynchronize(stream), cudaMemcpy(&number, device, 4, cudaMemcpyDefault), number);
    SHOW(cudaGraphExecDestroy(ready));
    SHOW(cudaStreamBeginCapture(stream, GLOBAL), cudaStreamSynchronize(stream));
    SHOW(cudaStreamIsCapturing(stream, &status), status);
    SHOW(cudaMemsetAsync(device, 0, 4, stream));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(stream, GLOBAL), cudaDeviceSynchronize());
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(stream, GLOBAL), cudaMalloc(&pointer, 4));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), cudaMalloc(&pointer, 4));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(stream, GLOBAL), cudaMemcpy(host, device, 4, cudaMemcpyDefault));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(stream, GLOBAL), cudaEventRecord(event, stream), cudaEventQuery(event));
    SHOW(cudaStreamEndCapture(stream, &graph));
    cudaStreamBeginCapture(stream, GLOBAL), cudaEventRecord(event, stream);
    SHOW(cudaStreamWaitEvent(other, event, 0), cudaMemsetAsync(device, 0, 4, other));
    SHOW(cudaStreamEndCapture(stream, &graph));
}

static void arrays() {
    cudaArray_t array;
    cudaTextureObject_t texture;
    cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>(),
                          triples = cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat);
    cudaResourceDesc resource = {};
    cudaTextureDesc reading = {};
    SHOW(cudaMallocArray(&array, &triples, 4, 4));
    SHOW(cudaMallocArray(&array, &floats, 1 << 20, 4));
    SHOW(cudaFreeArray(NULL));
    SHOW(cudaMallocArray(&array, &floats, 4, 4));
    SHOW(cudaMemcpy2DToArray(array, 0, 1, host, 16, 16, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 8, 0, host, 16, 16, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 32, 32, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 32, 32, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 8, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 8, 16, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 2, 0, host, 16, 4, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 16, 6, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DFromArray(host, 16, array, 8, 0, 16, 2, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyToArray(array, 8, 0, host, 56, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToArray(array, 8, 0, host, 60, cudaMemcpyHostToDevice));
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.devPtr = device + 4, resource.res.linear.desc = floats;
    resource.res.linear.sizeInBytes = 64;
    SHOW(cudaCreateTextureObject(&texture, &resource, &reading, NULL));
    resource.resType = cudaResourceTypeArray, resource.res.array.array = array;
    reading.readMode = cudaReadModeNormalizedFloat;
    SHOW(cudaCreateTextureObject(&texture, &resource, &reading, NULL));
    SHOW(cudaDestroyTextureObject(0));
}

static void driver() {
    const char *ptx = ".version 7.0\n.target sm_70\n.address_size 64\n.visible .global .u32 g[3];\n"
                      ".visible .entry k(.param .u32 p) { ret; }";
    CUdevice chosen;
    CUcontext context;
    CUmodule module;
    CUfunction function;
    CUdeviceptr address;
    const char *name;
    void *arguments[] = {&number};
    SHOW(cuInit(1));
    SHOW(cuDeviceGet(&chosen, 1));
    SHOW(cuGetErrorName((CUresult)9999, &name));
    SHOW(cuMemAlloc(&address, 0));
    SHOW(cuMemAllocManaged(&address, 0, CU_MEM_ATTACH_GLOBAL));
    SHOW(cuMemAllocHost(&pointer, 0));
    SHOW(cuMemAllocPitch(&address, &size, 4, 4, 3));
    SHOW(cuMemFree(0));
    SHOW(cuMemGetAddressRange(&address, &size, (CUdeviceptr)device + 9), size);
    SHOW(cuMemGetAddressRange(&address, &size, (CUdeviceptr)host));
    SHOW(cuMemsetD32((CUdeviceptr)device + 2, 0, 1));
    SHOW(cuMemcpyHtoD((CUdeviceptr)host, host + 8, 4));
    SHOW(cuPointerGetAttribute(&flags, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)host));
    SHOW(cuModuleLoad(&module, "absent.ptx"));
    SHOW(cuModuleLoadData(&module, NULL));
    SHOW(cuModuleLoadData(&module, ".version 7.0\n.target sm_70\n.entry k( {"));
    SHOW(cuModuleLoadData(&module, "garbage"));
    SHOW(cuModuleLoadData(&module, "not a module, but long enough to be taken for one: 0123456789"));
    SHOW(cuModuleLoadData(&module, "\x01\x02\x03\xff\xfe\xfd"));
    SHOW(cuModuleLoadData(&module, ""));
    SHOW(cuModuleLoadData(&module, "// only a comment\n"));
    SHOW(cuModuleLoadData(&module, "// a comment\ngarbage"));
    SHOW(cuModuleLoadData(&module, " \n.version garbage"));
    SHOW(cuModuleLoadData(&module, ".garbage"));
    SHOW(cuModuleLoadData(&module, ptx));
    SHOW(cuModuleGetFunction(&function, module, "absent"));
    SHOW(cuModuleGetGlobal(&address, &size, module, "absent"));
    SHOW(cuModuleGetGlobal(NULL, &size, module, "g"), size);
    SHOW(cuModuleGetFunction(&function, module, "k"));
    SHOW(cuLaunchKernel(function, 1, 1, 1, 2048, 1, 1, 0, 0, arguments, NULL));
    SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, NULL, NULL));
    SHOW(cuLaunchKernel(NULL, 1, 1, 1, 1, 1, 1, 0, 0, arguments, NULL));
    SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS, 8));
    SHOW(cuModuleUnload(module));
    SHOW(cuModuleUnload(NULL));
    SHOW(cuCtxPopCurrent(&context));
    SHOW(cuMemAlloc(&address, 4));
    SHOW(cuCtxSynchronize());
    SHOW(cuCtxPopCurrent(NULL));
    SHOW(cuCtxPushCurrent(NULL));
    SHOW(cuCtxPushCurrent(context));
}

int main() {
    cudaMalloc(&device, 1024);
    devices(), allocations(), copies(), launches(), streams_and_events(), graphs(), arrays(), driver();
}
