// How long two pieces of work take together, over the time of the longer alone: 1 if they overlap, 2 if not.
#include <cuda_runtime.h>

#include <algorithm>
#include <functional>
#include <stdio.h>

__global__ void chain(float *out, int steps) {
    float x = threadIdx.x;
    for (int i = 0; i < steps; i++) x = x * x + 0.25f;
    if (x == 3) *out = x;
}

typedef std::function<void(cudaStream_t)> Work;
static cudaStream_t s, t;
static cudaEvent_t start, end;

// Events in the legacy stream follow, and come before, all the work of blocking streams.
static float time_of(std::function<void()> enqueue) {
    float milliseconds = 0;
    for (int run = 0; run < 2; run++) { // the first warms the caches
        cudaEventRecord(start), enqueue(), cudaEventRecord(end);
        cudaEventSynchronize(end), cudaEventElapsedTime(&milliseconds, start, end);
    }
    return milliseconds;
}

static void compare(const char *name, Work first, Work second, cudaStream_t other) {
    float alone = std::max(time_of([&] { first(s); }), time_of([&] { second(s); }));
    printf("%s: %.0f\n", name, time_of([&] { first(s), second(other); }) / alone);
}

int main() {
    enum { STEPS = 50000, SHARED_BYTES = 200 << 10, COPIED_BYTES = 4 << 20 };
    float *out, *pinned;
    int sms;
    cudaGraph_t graph;
    cudaGraphExec_t forked;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaFuncSetAttribute(chain, cudaFuncAttributeMaxDynamicSharedMemorySize, SHARED_BYTES);
    cudaMalloc(&out, 2 * COPIED_BYTES), cudaMallocHost(&pinned, 2 * COPIED_BYTES);
    cudaStreamCreate(&s), cudaStreamCreate(&t), cudaEventCreate(&start), cudaEventCreate(&end);
    Work small = [=](cudaStream_t stream) { chain<<<1, 32, 0, stream>>>(out, STEPS); };
    Work filling = [=](cudaStream_t stream) { chain<<<sms, 32, SHARED_BYTES, stream>>>(out, STEPS); };
    Work up = [=](cudaStream_t stream) {
        cudaMemcpyAsync((char *)out + (stream == t) * COPIED_BYTES, pinned, COPIED_BYTES, cudaMemcpyDefault, stream);
    };
    compare("small kernels in one stream", small, small, s);
    compare("small kernels in two streams", small, small, t);
    compare("small kernels, one in the legacy stream", small, small, 0);
    compare("kernels that fill the chip", filling, filling, t);
    compare("a copy and a kernel in one stream", up, small, s);
    compare("a copy and a kernel in two streams", up, small, t);
    compare("two copies one way", up, up, t);
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    cudaEventRecord(end, s), cudaStreamWaitEvent(t, end, 0), small(s), small(t);
    cudaEventRecord(end, t), cudaStreamWaitEvent(s, end, 0);
    cudaStreamEndCapture(s, &graph), cudaGraphInstantiate(&forked, graph, 0);
    Work both = [=](cudaStream_t stream) { cudaGraphLaunch(forked, stream); };
    printf("a graph's two branches: %.0f\n", time_of([&] { both(s); }) / time_of([&] { small(s); }));
    compare("two launches of one graph", both, both, t);
}
