// Which calls and streams wait for a kernel that is still running. Built with and without
// CUDA_API_PER_THREAD_DEFAULT_STREAM.
#include "show.h"

#include <atomic>
#include <thread>
#include <unistd.h>

static volatile int *gate; // in pinned memory
__global__ void hold(volatile int *gate) { while (!*gate) continue; }
__global__ void nothing() {}

static cudaStream_t s, t, apart; // only the last is non-blocking
static cudaEvent_t e, f;
static char *device, *pinned, pageable[1 << 22];
static void *pointer;
static float milliseconds;

// Makes the call while a kernel holds up a stream, until the call returns or patience runs out.
template <class Call> static void held(const char *text, cudaStream_t stream, int patience_ms, Call call) {
    std::atomic<bool> has_returned(false);
    *gate = 0;
    hold<<<1, 1, 0, stream>>>(gate);
    std::thread opener([&] {
        for (int ms = 0; ms < patience_ms && !has_returned; ms++) usleep(1000);
        *gate = 1;
    });
    int result = call();
    printf("%s: %d, %s\n", text, result, *gate ? "waited" : "did not wait");
    fflush(stdout);
    has_returned = true;
    opener.join();
    cudaDeviceSynchronize(), cudaGetLastError();
}

// Patience only sets how long the test takes: it is long where the call should return by itself.
#define WAITS(stream, ...) held(#stream ": " #__VA_ARGS__, stream, 20, [&] { return (int)(__VA_ARGS__); })
#define RETURNS(stream, ...) held(#stream ": " #__VA_ARGS__, stream, 5000, [&] { return (int)(__VA_ARGS__); })
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define WAITS_IF_LEGACY RETURNS
#else
#define WAITS_IF_LEGACY WAITS
#endif

static cudaError_t finish(cudaStream_t stream) {
    nothing<<<1, 1, 0, stream>>>();
    return cudaStreamSynchronize(stream);
}

static cudaError_t finish_elsewhere(cudaStream_t stream) {
    cudaError_t result;
    std::thread([&] { result = finish(stream); }).join();
    return result;
}

static void streams() {
    RETURNS(s, finish(t));
    WAITS(s, finish(cudaStreamLegacy));
    WAITS(cudaStreamLegacy, finish(s));
    RETURNS(apart, finish(cudaStreamLegacy));
    RETURNS(cudaStreamLegacy, finish(apart));
    WAITS(s, nothing<<<1, 1, 0, cudaStreamLegacy>>>(), finish(t));
    WAITS(s, cudaStreamSynchronize(cudaStreamLegacy));
    RETURNS(s, cudaStreamQuery(cudaStreamLegacy));
    RETURNS(cudaStreamLegacy, cudaStreamQuery(s));
    RETURNS(cudaStreamLegacy, cudaStreamSynchronize(s));
    WAITS(cudaStreamPerThread, finish(cudaStreamLegacy));
    WAITS(cudaStreamLegacy, finish(cudaStreamPerThread));
    RETURNS(cudaStreamPerThread, finish(s));
    RETURNS(cudaStreamPerThread, finish_elsewhere(cudaStreamPerThread));
    WAITS(apart, cudaDeviceSynchronize());
    cudaStream_t brief;
    cudaStreamCreate(&brief);
    RETURNS(brief, cudaStreamDestroy(brief));
    cudaStreamCreate(&brief);
    WAITS(brief, cudaStreamDestroy(brief), finish(cudaStreamLegacy));
}

static void stream_zero() {
    CUresult (*synchronize)(CUstream);
    WAITS_IF_LEGACY(s, finish(0));
    WAITS_IF_LEGACY(0, finish(s));
    WAITS_IF_LEGACY(0, finish_elsewhere(0));
    WAITS(0, cudaStreamSynchronize(cudaStreamPerThread), finish(cudaStreamPerThread));
    WAITS_IF_LEGACY(s, cudaMemcpy(pageable, device, 4, cudaMemcpyDeviceToHost));
    WAITS_IF_LEGACY(s, cuMemcpyDtoH(pageable, (CUdeviceptr)device, 4));
    WAITS_IF_LEGACY(s, cudaMemset(device, 0, 4), cudaStreamSynchronize(0));
    WAITS_IF_LEGACY(s, cudaEventRecord(e), cudaEventSynchronize(e));
    WAITS_IF_LEGACY(s, cudaLaunchKernel(nothing, 1, 1, NULL), cuStreamSynchronize(0));
    cuGetProcAddress("cuStreamSynchronize", (void **)&synchronize, 12000, 0, NULL);
    WAITS_IF_LEGACY(s, synchronize(0));
    cuGetProcAddress("cuStreamSynchronize", (void **)&synchronize, 12000, CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL);
    WAITS(s, synchronize(0));
    cuGetProcAddress("cuStreamSynchronize", (void **)&synchronize, 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, NULL);
    RETURNS(s, synchronize(0));
    cudaGraph_t graph;
    SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal), cudaStreamEndCapture(0, &graph));
}

static void events() {
    RETURNS(s, cudaStreamQuery(s));
    RETURNS(s, cudaStreamQuery(s), cudaGetLastError());
    RETURNS(s, cudaEventRecord(e, s), cudaEventQuery(e));
    RETURNS(s, cudaEventRecord(e, s), cudaEventQuery(e), cudaGetLastError());
    RETURNS(s, cudaEventRecord(e, s), cudaEventRecord(f, s), cudaEventElapsedTime(&milliseconds, e, f));
    RETURNS(s, cudaEventRecord(e, s), cudaEventElapsedTime(&milliseconds, e, f), cudaGetLastError());
    WAITS(s, cudaEventRecord(e, s), cudaEventSynchronize(e));
    RETURNS(s, cudaEventRecord(e, s), cudaEventRecord(e, t), cudaEventSynchronize(e));
    WAITS(s, cudaEventRecord(e, s), cudaStreamWaitEvent(apart, e, 0), cudaEventRecord(e, t), finish(apart));
    WAITS(s, cudaEventRecord(e, s), cudaStreamWaitEvent(t, e, 0), cudaStreamSynchronize(t));
    WAITS(s, cudaEventRecord(f, s), cudaStreamWaitEvent(t, f, 0), cudaEventDestroy(f), finish(t));
}

static void copies() {
    const cudaMemcpyKind ANY = cudaMemcpyDefault;
    RETURNS(s, cudaMemcpyAsync(device, pinned, 4, ANY, s));
    RETURNS(s, cudaMemcpyAsync(pinned, device, 4, ANY, s));
    RETURNS(s, cudaMemcpyAsync(device, pageable, 65536, ANY, s));
    WAITS(s, cudaMemcpyAsync(device, pageable, sizeof pageable, ANY, s));
    WAITS(s, cudaMemcpyAsync(pageable, device, 4, ANY, s));
    WAITS(s, cudaMemcpyAsync(pageable, pageable + 8, 4, ANY, s));
    WAITS(s, cudaMemcpyAsync(pinned, pinned + 8, 4, ANY, s));
    WAITS(s, cudaMemcpyAsync(pinned, pageable, 4, ANY, s));
    RETURNS(s, *pageable = 1, cudaMemcpyAsync(device, pageable, 1, ANY, s), *pageable = 2);
    SHOW(cudaMemcpy(pageable, device, 1, ANY), *pageable);
    WAITS(0, cudaMemcpy(device, pageable, 4, ANY));
    WAITS(0, cudaMemcpy(device, pinned, 4, ANY));
    WAITS(0, cudaMemcpy(pinned, device, 4, ANY));
    WAITS(0, cudaMemcpy(pageable, pageable + 8, 4, ANY));
    RETURNS(0, cudaMemcpy(device, device + 8, 4, ANY));
    RETURNS(0, cudaMemcpy(device, pageable, 0, ANY));
    RETURNS(0, cudaMemset(device, 0, 4));
    WAITS(0, cudaMemset(pinned, 0, 4));
    RETURNS(s, cudaMemsetAsync(pinned, 0, 4, s));
    RETURNS(apart, cudaMemcpy(pageable, device, 4, ANY));
    char *managed;
    cudaMallocManaged(&managed, 64);
    WAITS(0, cudaMemcpy(managed, device, 4, ANY));
    WAITS(0, cudaMemcpy(device, managed, 4, ANY));
    WAITS(0, cudaMemset(managed, 0, 4));
    RETURNS(s, cudaMemcpyAsync(managed, device, 4, ANY, s));
}

static void allocations() {
    static const char PTX[] = ".version 7.0\n.target sm_70\n.address_size 64\n.visible .entry k() { ret; }";
    CUmodule module;
    cudaTextureObject_t texture;
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaTextureDesc reading = {};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    RETURNS(apart, cudaMalloc(&pointer, 4));
    WAITS(apart, cudaFree(pointer));
    RETURNS(apart, cudaFree(NULL));
    RETURNS(apart, cudaMallocHost(&pointer, 4));
    WAITS(apart, cudaFreeHost(pointer));
    RETURNS(apart, cudaHostRegister(pageable, 4096, 0));
    WAITS(apart, cudaHostUnregister(pageable));
    RETURNS(s, cudaMallocAsync(&pointer, 4, s));
    RETURNS(s, cudaFreeAsync(pointer, s));
    cudaMallocArray(&resource.res.array.array, &format, 4, 4);
    RETURNS(0, cudaCreateTextureObject(&texture, &resource, &reading, NULL));
    RETURNS(0, cudaGetTextureObjectResourceDesc(&resource, texture));
    RETURNS(0, cudaDestroyTextureObject(texture));
    WAITS(apart, cudaFreeArray(resource.res.array.array));
    cuModuleLoadData(&module, PTX);
    WAITS(apart, cuModuleUnload(module));
}

static void host_functions() {
    static int results[4];
    static std::thread::id caller;
    RETURNS(s, cudaLaunchHostFunc(s, [](void *) { caller = std::this_thread::get_id(); }, NULL));
    SHOW(caller != std::this_thread::get_id() && caller != std::thread::id());
    cudaLaunchHostFunc(s, [](void *) {
        results[0] = cudaMalloc(&pointer, 4), results[1] = cudaStreamQuery(t);
        results[2] = cudaDeviceSynchronize(), results[3] = cudaGetDeviceCount(&results[3]);
    }, NULL);
    cudaStreamSynchronize(s);
    printf("calls from a host function: %d %d %d %d\n", results[0], results[1], results[2], results[3]);
}

int main() {
    cudaMalloc(&device, sizeof pageable), cudaMallocHost(&pinned, 64), cudaMallocHost((void **)&gate, 4);
    cudaStreamCreate(&s), cudaStreamCreate(&t), cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaEventCreate(&e), cudaEventCreate(&f);
    stream_zero();
#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
    streams(), events(), copies(), allocations(), host_functions();
#endif
}
