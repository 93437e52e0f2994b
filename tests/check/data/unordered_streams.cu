// Work in different streams that nothing orders.
//
// case default: race error; | a copy reads memory that kernel set writes in another stream | The default stream does not wait for a non-blocking stream | cudaMemcpy(host, a
// case event: race error; | kernel copy reads memory that kernel set writes | cudaStreamWaitEvent | set<<<1, N, 0, s>>>(a, 2) | copy<<<1, N, 0, t>>>(b, a)
// case early_event: race error; | kernel copy reads
// case other_wait: race error; | kernel copy reads
// case loop: race error; | Streams do not wait for each other
// case interleaved: race error; | byte 62 of the 128 allocated at unordered_streams.cu
// case adjacent: race error; | byte 60 of the 128
// case memset: race error; | kernel count writes memory that a memset writes | A non-blocking stream does not wait
// case destroyed: race error; | kernel set writes memory that kernel set writes
// case graph: race error; | in another branch of the graph | copy<<<1, N, 0, t>>>(b, a)
// case free: race error; | cudaFreeAsync frees memory that kernel set writes
// case atomics: none
// case handover: none
// case legacy: none
#include <cstring>

enum { N = 32, BYTES = N * sizeof(int) };
#ifdef MENDED
const bool IS_MENDED = true;
#else
const bool IS_MENDED = false;
#endif

__global__ void set(int *p, int value) { p[threadIdx.x] = value; }
__global__ void copy(int *to, const int *from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void count(int *p) { atomicAdd(p, 1); }
__global__ void every_other(char *p) { p[2 * threadIdx.x] = 1; }
__global__ void raise_flag(volatile int *flag) { __threadfence(), *flag = 1; }
__global__ void await_flag(volatile int *flag) {
    while (!*flag) continue;
    __threadfence();
}

int main(int, char **argv) {
    auto is = [&](const char *name) { return strcmp(argv[1], name) == 0; };
    int *a, *b, *flag, host[N];
    cudaStream_t s, t, u;
    cudaEvent_t event;
    cudaMalloc(&a, BYTES), cudaMalloc(&b, BYTES), cudaMalloc(&flag, sizeof *flag);
    cudaMemset(a, 0, BYTES), cudaMemset(flag, 0, sizeof *flag), cudaDeviceSynchronize();
    cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking), cudaStreamCreate(&t), cudaEventCreate(&event);
    auto order = [&](cudaStream_t first, cudaStream_t second) {
        cudaEventRecord(event, first), cudaStreamWaitEvent(second, event, 0);
    };

    if (is("default")) {
        set<<<1, N, 0, s>>>(a, 7);
        if (IS_MENDED) cudaStreamSynchronize(s);
        cudaMemcpy(host, a, BYTES, cudaMemcpyDeviceToHost);
    } else if (is("event")) {
        set<<<1, N, 0, s>>>(a, 1);
        set<<<1, N, 0, s>>>(a, 2);
        if (IS_MENDED) order(s, t);
        copy<<<1, N, 0, t>>>(b, a);
        cudaMemcpyAsync(host, a, BYTES, cudaMemcpyDeviceToHost, t);
    } else if (is("early_event")) {
        if (!IS_MENDED) cudaEventRecord(event, s);
        set<<<1, N, 0, s>>>(a, 1);
        if (IS_MENDED) cudaEventRecord(event, s);
        cudaEventSynchronize(event);
        copy<<<1, N, 0, t>>>(b, a);
    } else if (is("other_wait")) {
        set<<<1, N, 0, s>>>(a, 1);
        while (cudaStreamQuery(IS_MENDED ? s : t) == cudaErrorNotReady) continue;
        copy<<<1, N, 0, t>>>(b, a);
    } else if (is("loop")) {
#pragma nounroll
        for (int i = 0; i < 100; i++) {
            set<<<1, N, 0, s>>>(a, i);
            if (IS_MENDED) order(s, t);
            copy<<<1, N, 0, t>>>(b, a);
            if (IS_MENDED) order(t, s);
        }
    } else if (is("interleaved")) {
        every_other<<<1, N, 0, s>>>((char *)a);
        every_other<<<1, N, 0, t>>>((char *)a + (IS_MENDED ? 1 : 62));
    } else if (is("adjacent")) {
        set<<<1, N / 2, 0, s>>>(a, 1);
        set<<<1, N / 2, 0, t>>>(a + N / 2 - !IS_MENDED, 2);
    } else if (is("memset")) {
        cudaMemsetAsync(a, 0, BYTES, IS_MENDED ? s : 0);
        count<<<1, N, 0, s>>>(a);
    } else if (is("destroyed")) {
        for (int i = 0; i < 2; i++) {
            cudaStreamCreate(&u);
            set<<<1, N, 0, u>>>(a, i);
            if (IS_MENDED) cudaStreamSynchronize(u);
            cudaStreamDestroy(u);
        }
    } else if (is("graph")) {
        cudaGraph_t graph;
        cudaGraphExec_t ready;
        cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
        order(s, t);
        set<<<1, N, 0, s>>>(a, 3);
        if (IS_MENDED) order(s, t);
        copy<<<1, N, 0, t>>>(b, a);
        order(t, s);
        cudaStreamEndCapture(s, &graph), cudaGraphInstantiate(&ready, graph, 0);
        cudaGraphLaunch(ready, s), cudaGraphLaunch(ready, t);
    } else if (is("free")) {
        int *scratch;
        cudaMallocAsync(&scratch, BYTES, s);
        set<<<1, N, 0, s>>>(scratch, 1);
        cudaFreeAsync(scratch, IS_MENDED ? s : t);
    } else if (is("atomics")) {
        count<<<1, N, 0, s>>>(a), count<<<1, N, 0, t>>>(a);
    } else if (is("handover")) {
        await_flag<<<1, 1, 0, t>>>(flag), copy<<<1, N, 0, t>>>(b, a);
        set<<<1, N, 0, s>>>(a, 1), raise_flag<<<1, 1, 0, s>>>(flag);
    } else if (is("legacy")) {
        set<<<1, N, 0, t>>>(a, 1), copy<<<1, N>>>(b, a), set<<<1, N, 0, t>>>(b, 2);
    }
    cudaFree(a), cudaFree(b), cudaFree(flag);
}
