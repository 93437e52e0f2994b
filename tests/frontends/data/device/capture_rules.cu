// The rules of stream capture, and the graphs that it builds.
#include "show.h"

#include <thread>

static const cudaStreamCaptureMode GLOBAL = cudaStreamCaptureModeGlobal, LOCAL = cudaStreamCaptureModeThreadLocal,
                                   RELAXED = cudaStreamCaptureModeRelaxed;

__global__ void set(int *p, int value) { *p = value; }
__global__ void append(int *p, int digit) { *p = *p * 10 + digit; }
static void CUDART_CB callback(cudaStream_t, cudaError_t, void *) {}

static cudaStream_t s, t, u, apart; // only the last is non-blocking
static cudaEvent_t e, f, outside;
static cudaGraph_t graph;
static cudaGraphExec_t ready;
static cudaStreamCaptureStatus status;
static int *a, *b, *pinned, host;
static void *pointer;
static float milliseconds;

template <class Call> static int elsewhere(Call call, cudaStreamCaptureMode mode = GLOBAL) {
    int result = 0;
    std::thread([&] { cudaSetDevice(0), cudaThreadExchangeStreamCaptureMode(&mode), result = call(); }).join();
    return result;
}
#define ELSEWHERE(...) elsewhere([] { return (int)(__VA_ARGS__); })
#define ELSEWHERE_IN(mode, ...) elsewhere([] { return (int)(__VA_ARGS__); }, mode)

// Shows what the calls give, what ending the capture then gives, and the graph's size.
#define DURING(stream, mode, ...) \
    (cudaStreamBeginCapture(stream, mode), end(#stream ", " #mode ": " #__VA_ARGS__, stream, (int)(__VA_ARGS__)))

static void end(const char *text, cudaStream_t stream, int result) {
    size_t nodes = 0, edges = 0;
    graph = NULL;
    int ending = cudaStreamEndCapture(stream, &graph);
    if (!ending) cudaGraphGetNodes(graph, NULL, &nodes), cudaGraphGetEdges(graph, NULL, NULL, NULL, &edges);
    printf("%s: %d, end %d, %zu nodes, %zu edges\n", text, result, ending, nodes, edges);
    fflush(stdout);
    cudaGetLastError();
}

static cudaError_t follow(cudaStream_t later, cudaStream_t earlier) {
    cudaEventRecord(e, earlier);
    return cudaStreamWaitEvent(later, e, 0);
}
static cudaError_t work(cudaStream_t stream) { return LAUNCHED(set<<<1, 1, 0, stream>>>(a, 1)); }

static void the_legacy_stream() {
    SHOW(cudaStreamBeginCapture(0, GLOBAL));
    SHOW(cudaStreamEndCapture(0, &graph));
    DURING(s, GLOBAL, work(0));
    DURING(s, RELAXED, work(0));
    DURING(s, RELAXED, ELSEWHERE_IN(RELAXED, work(0)));
    DURING(apart, GLOBAL, work(0));
    DURING(apart, GLOBAL, follow(t, apart), work(0));
    DURING(cudaStreamPerThread, GLOBAL, work(0));
    DURING(s, GLOBAL, cudaMemset(a, 0, 4));
    DURING(s, GLOBAL, cudaMemsetAsync(a, 0, 4, 0));
    DURING(s, GLOBAL, cudaEventRecord(f, 0));
    DURING(s, GLOBAL, cudaStreamWaitEvent(0, outside, 0));
    DURING(s, GLOBAL, cudaStreamSynchronize(0));
    DURING(s, RELAXED, cudaStreamSynchronize(0));
    DURING(s, RELAXED, cudaStreamQuery(0));
    DURING(s, GLOBAL, cudaStreamIsCapturing(0, &status));
    DURING(apart, GLOBAL, cudaStreamIsCapturing(0, &status));
    DURING(apart, GLOBAL, follow(0, apart));
    DURING(apart, GLOBAL, cudaMemcpy(&host, a, 4, cudaMemcpyDefault));
    DURING(apart, GLOBAL, cudaMemset(a, 0, 4));
    DURING(s, GLOBAL, work(t));
}

static void unsafe_calls() {
    static char buffer[64];
    static cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    static cudaArray_t array;
    static cudaTextureObject_t texture;
    static cudaResourceDesc resource = {cudaResourceTypeArray};
    static cudaTextureDesc reading;
    static cudaStream_t made;
    static size_t size;
    DURING(s, GLOBAL, cudaMallocHost(&pointer, 4));
    DURING(s, GLOBAL, cudaMallocManaged(&pointer, 4));
    DURING(s, GLOBAL, cudaMallocArray(&array, &format, 4, 4));
    DURING(s, GLOBAL, cudaHostRegister(buffer, 64, 0));
    DURING(s, GLOBAL, cudaFree(NULL));
    DURING(s, GLOBAL, cudaFree(b));
    DURING(s, GLOBAL, cudaFreeHost(pinned));
    cudaHostRegister(buffer, 64, 0);
    DURING(s, GLOBAL, cudaHostUnregister(buffer));
    cudaMalloc(&pointer, 4);
    DURING(s, RELAXED, cudaFree(pointer));
    cudaMallocArray(&resource.res.array.array, &format, 4, 4);
    DURING(s, GLOBAL, cudaCreateTextureObject(&texture, &resource, &reading, NULL));
    DURING(s, GLOBAL, cudaDestroyTextureObject(texture));
    DURING(s, GLOBAL, cudaFreeArray(resource.res.array.array));
    DURING(s, GLOBAL, cudaMemGetInfo(&size, &size));
    DURING(s, GLOBAL, cudaStreamCreate(&made), cudaStreamDestroy(made));
    DURING(s, GLOBAL, cudaStreamSynchronize(t));
    DURING(s, GLOBAL, cudaStreamQuery(t));
    DURING(s, RELAXED, cudaStreamSynchronize(t));
    DURING(s, GLOBAL, cudaEventSynchronize(outside));
    DURING(s, GLOBAL, cudaEventQuery(outside));
    DURING(s, RELAXED, cudaEventQuery(outside));
    DURING(s, GLOBAL, cudaEventElapsedTime(&milliseconds, outside, outside));
    DURING(s, GLOBAL, cudaMallocAsync(&pointer, 4, t));
    DURING(s, RELAXED, cudaStreamQuery(s));
    DURING(apart, RELAXED, cudaDeviceSynchronize());
    DURING(s, GLOBAL, cudaStreamAddCallback(s, callback, NULL, 0));
}

static void other_threads() {
    DURING(s, GLOBAL, ELSEWHERE(cudaMalloc(&pointer, 4)));
    DURING(s, LOCAL, ELSEWHERE(cudaMalloc(&pointer, 4)));
    DURING(s, LOCAL, cudaMalloc(&pointer, 4));
    DURING(s, GLOBAL, ELSEWHERE_IN(LOCAL, cudaMalloc(&pointer, 4)));
    DURING(s, GLOBAL, ELSEWHERE_IN(RELAXED, cudaMalloc(&pointer, 4)));
    DURING(s, LOCAL, ELSEWHERE(cudaDeviceSynchronize()));
    DURING(s, GLOBAL, ELSEWHERE(work(s)));
    DURING(s, GLOBAL, ELSEWHERE(cudaStreamEndCapture(s, &graph)));
    DURING(s, LOCAL, ELSEWHERE(cudaStreamEndCapture(s, &graph)));
    DURING(s, RELAXED, ELSEWHERE(cudaStreamEndCapture(s, &graph)));
    DURING(cudaStreamPerThread, LOCAL, work(cudaStreamPerThread), ELSEWHERE(LAUNCHED(set<<<1, 1, 0, cudaStreamPerThread>>>(b, 7))));
    SHOW(cudaDeviceSynchronize(), fetch(b));
}

static void forks_and_joins() {
    cudaEvent_t fresh;
    cudaEventCreate(&fresh);
    DURING(s, GLOBAL, cudaStreamWaitEvent(s, outside, 0));
    DURING(s, GLOBAL, cudaStreamWaitEvent(s, fresh, 0));
    DURING(s, GLOBAL, cudaStreamWaitEvent(s, outside, cudaEventWaitExternal), work(s));
    DURING(s, GLOBAL, work(s), cudaEventRecordWithFlags(f, s, cudaEventRecordExternal));
    SHOW(cudaStreamWaitEvent(s, outside, cudaEventWaitExternal));
    SHOW(cudaEventRecordWithFlags(f, s, cudaEventRecordExternal));
    DURING(s, GLOBAL, follow(t, s));
    DURING(s, GLOBAL, work(s), follow(t, s));
    DURING(s, GLOBAL, follow(t, s), cudaStreamIsCapturing(t, &status), status);
    SHOW(cudaStreamIsCapturing(t, &status), status);
    DURING(s, GLOBAL, follow(t, s), work(t), cudaEventRecord(f, t));
    DURING(s, GLOBAL, follow(t, s), work(t), follow(s, t));
    DURING(s, GLOBAL, follow(t, s), work(t), follow(s, t), work(t));
    DURING(s, GLOBAL, follow(t, s), work(t), follow(u, t), work(u), follow(s, u));
    DURING(s, GLOBAL, work(s), follow(t, s), work(s), work(t), follow(s, t), work(s));
    DURING(s, GLOBAL, work(s), follow(t, s), work(t), follow(s, t), work(s));
    DURING(s, GLOBAL, work(s), follow(s, s), work(s));
    DURING(s, GLOBAL, follow(t, s), cudaStreamEndCapture(t, &graph));
    DURING(s, GLOBAL, follow(t, s), cudaStreamBeginCapture(t, GLOBAL));
    DURING(s, GLOBAL, cudaStreamBeginCapture(t, GLOBAL), follow(s, t));
    SHOW(cudaStreamEndCapture(t, &graph));
    DURING(s, GLOBAL, cudaEventRecord(e, s), cudaEventSynchronize(e));
    DURING(s, GLOBAL, cudaEventRecord(e, s), cudaEventElapsedTime(&milliseconds, outside, e));
    DURING(s, GLOBAL, cudaEventRecord(e, s), cudaStreamQuery(s), cudaStreamWaitEvent(t, e, 0));
    DURING(s, GLOBAL, cudaStreamQuery(s), cudaEventRecord(e, s));
    // An event whose capture has ended.
    DURING(s, GLOBAL, work(s), cudaEventRecord(e, s));
    SHOW(cudaEventQuery(e));
    SHOW(cudaEventSynchronize(e));
    SHOW(cudaStreamWaitEvent(t, e, 0));
    SHOW(cudaEventElapsedTime(&milliseconds, outside, e));
    DURING(s, GLOBAL, cudaStreamWaitEvent(s, e, 0));
    SHOW(cudaEventRecord(e, s), cudaEventSynchronize(e));
}

static void captured_work() {
    DURING(s, GLOBAL, is_bad_shape(LAUNCHED(set<<<1, 2000, 0, s>>>(a, 3))));
    DURING(s, GLOBAL, is_bad_shape(LAUNCHED(set<<<0, 1, 0, s>>>(a, 3))));
    DURING(s, GLOBAL, cudaMemcpyAsync(a, pinned, 1 << 30, cudaMemcpyDefault, s));
    DURING(s, GLOBAL, cudaMemcpyAsync(a, pinned, 0, cudaMemcpyDefault, s));
    DURING(s, GLOBAL, cudaMemsetAsync(a, 0, 0, s));
    // A captured copy reads pageable memory when the graph runs.
    DURING(s, GLOBAL, cudaMemcpyAsync(a, &host, 4, cudaMemcpyDefault, s), LAUNCHED(append<<<1, 1, 0, s>>>(a, 2)));
    SHOW(cudaGraphInstantiate(&ready, graph, 0));
    SHOW(host = 4, cudaGraphLaunch(ready, t), fetch(a));
    DURING(s, GLOBAL, cudaGraphLaunch(ready, s));
    DURING(s, GLOBAL, cudaGraphLaunch(ready, 0));
}

static void built_graphs() {
    cudaGraph_t other;
    cudaGraphNode_t nodes[3], from[4] = {}, to[4] = {};
    cudaGraphExecUpdateResultInfo outcome;
    size_t count = 4;
    int digit = 1;
    void *arguments[] = {&a, &digit};
    cudaKernelNodeParams launch = {(void *)append, 1, 2000, 0, arguments};
    cudaGraphCreate(&graph, 0);
    SHOW(is_bad_shape(cudaGraphAddKernelNode(&nodes[0], graph, NULL, 0, &launch)));
    launch.blockDim = 1;
    for (; digit <= 3; digit++) cudaGraphAddKernelNode(&nodes[digit - 1], graph, NULL, 0, &launch);
    SHOW(cudaGraphClone(&other, graph));
    SHOW(cudaGraphAddDependencies(graph, &nodes[2], &nodes[0], NULL, 1));
    SHOW(cudaGraphAddDependencies(graph, &nodes[2], &nodes[0], NULL, 1));
    SHOW(cudaGraphAddDependencies(graph, &nodes[1], &nodes[1], NULL, 1));
    SHOW(cudaGraphAddDependencies(graph, &nodes[0], &nodes[1], NULL, 1));
    SHOW(cudaGraphGetEdges(graph, from, to, NULL, &count), count);
    SHOW(count = 4, cudaGraphGetRootNodes(graph, from, &count), count == 1 && from[0] == nodes[2] && !from[1]);
    SHOW(cudaGraphInstantiate(&ready, graph, 0));
    SHOW(cudaMemset(a, 0, 4), cudaGraphLaunch(ready, s), cudaGraphLaunch(ready, t), fetch(a));
    SHOW(cudaGraphExecUpdate(ready, other, &outcome));
    SHOW(outcome.result);
    SHOW(cudaGraphExecKernelNodeSetParams(ready, nodes[0], &launch));
    SHOW(cudaMemset(a, 0, 4), cudaGraphLaunch(ready, s), cudaGraphExecDestroy(ready), fetch(a));
    from[0] = from[1] = nodes[0];
    SHOW(cudaGraphAddEmptyNode(&to[0], graph, from, 2));
    SHOW(cudaGraphAddDependencies(graph, &nodes[1], &nodes[2], NULL, 1));
    SHOW(cudaGraphInstantiate(&ready, graph, 0));
}

int main() {
    cudaMalloc(&a, 4), cudaMalloc(&b, 4), cudaMallocHost(&pinned, 4);
    cudaStreamCreate(&s), cudaStreamCreate(&t), cudaStreamCreate(&u);
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaEventCreate(&e), cudaEventCreate(&f), cudaEventCreate(&outside);
    work(t), cudaEventRecord(outside, t), cudaDeviceSynchronize();
    the_legacy_stream(), unsafe_calls(), other_threads(), forks_and_joins(), captured_work(), built_graphs();
}
