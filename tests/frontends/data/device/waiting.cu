// Kernels, host functions and host threads that wait for each other.
#include "show.h"

#include <atomic>
#include <thread>
#include <unistd.h>
#include <vector>

enum { ROUNDS = 20 };

struct Mailbox {
    volatile int asked, answered, value;
};

__global__ void serve(Mailbox *box) {
    for (int round = 1; round <= ROUNDS; round++) {
        while (box->asked != round) continue;
        box->value = box->value * 2;
        __threadfence_system();
        box->answered = round;
    }
}

// Takes every other turn.
__global__ void alternate(int *turn, int first) {
    for (int mine = first; mine < 2 * ROUNDS; mine += 2)
        while (atomicCAS(turn, mine, mine + 1) != mine) continue;
}

__global__ void await(volatile int *flag, int *out) {
    while (!*flag) continue;
    *out = *flag;
}

__global__ void set(int *p, int value) { *p = value; }
__global__ void add(int *p, int times) { while (times--) atomicAdd_system(p, 1); }
__global__ void stray(int *p) { p[1 << 28] = 1; }

static cudaStream_t s, t;
static int *flag, *out, *pinned;

static int ask(Mailbox *box) {
    int sum = 0;
    box->asked = box->answered = 0;
    serve<<<1, 1, 0, s>>>(box);
    for (int round = 1; round <= ROUNDS; round++) {
        box->value = round;
        std::atomic_thread_fence(std::memory_order_seq_cst);
        box->asked = round;
        while (box->answered != round) std::this_thread::yield();
        sum += box->value;
    }
    cudaStreamSynchronize(s);
    return sum;
}

// What a kernel in `s` sees in the flag once `release` has set it.
template <class Release> static int released(int *flag, Release release) {
    cudaMemset(flag, 0, 4), cudaDeviceSynchronize();
    await<<<1, 1, 0, s>>>(flag, out);
    release();
    cudaStreamSynchronize(s);
    return fetch(out);
}

template <class Release> static void soon_elsewhere(Release release) {
    std::thread other([=] { usleep(50000), release(); });
    cudaStreamSynchronize(s);
    other.join();
}

static void kernels() {
    Mailbox *mapped, *managed;
    cudaHostAlloc(&mapped, sizeof *mapped, cudaHostAllocMapped), cudaMallocManaged(&managed, sizeof *managed);
    SHOW(ask(mapped));
    SHOW(ask(managed));
    cudaMemset(flag, 0, 4);
    SHOW(alternate<<<1, 1, 0, s>>>(flag, 0), alternate<<<1, 1, 0, t>>>(flag, 1), fetch(flag));
    static int five = 5;
    SHOW(released(flag, [] { set<<<1, 1, 0, t>>>(flag, 4); }));
    SHOW(released(flag, [] { cudaMemcpyAsync(flag, &five, 4, cudaMemcpyDefault, t); }));
    SHOW(released(flag, [] { cudaMemsetAsync(flag, 6, 1, t); }));
    SHOW(released(pinned, [] { cudaLaunchHostFunc(t, [](void *) { *pinned = 7; }, NULL); }));
    SHOW(released(pinned, [] { soon_elsewhere([] { *pinned = 8; }); }));
    SHOW(released(flag, [] { soon_elsewhere([] { set<<<1, 1, 0, t>>>(flag, 9); }); }));
}

// The branches of a graph run at the same time.
static void branches() {
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(flag, 0, 4, s);
    cudaEventRecord(event, s), cudaStreamWaitEvent(t, event, 0);
    alternate<<<1, 1, 0, s>>>(flag, 0), alternate<<<1, 1, 0, t>>>(flag, 1);
    cudaEventRecord(event, t), cudaStreamWaitEvent(s, event, 0);
    cudaStreamEndCapture(s, &graph), cudaGraphInstantiate(&ready, graph, 0);
    SHOW(cudaGraphLaunch(ready, s), cudaGraphLaunch(ready, t), fetch(flag));
}

static void host_function_waits() {
    static std::atomic<bool> go;
    cudaLaunchHostFunc(s, [](void *) { while (!go) usleep(1000); }, NULL);
    set<<<1, 1, 0, s>>>(pinned, 2);
    SHOW(*pinned = 1, set<<<1, 1, 0, t>>>(out, 1), cudaStreamSynchronize(t), *pinned);
    go = true;
    while (cudaStreamQuery(s) == cudaErrorNotReady) continue;
    SHOW(*pinned);
}

static int updates_lost_beside_the_host() {
    std::atomic<bool> stop(false);
    int *count, mine = 0;
    cudaMallocManaged(&count, 4);
    *count = 0;
    std::thread other([&] { for (; !stop; mine++) __atomic_fetch_add(count, 1, __ATOMIC_SEQ_CST); });
    while (!*(volatile int *)count) std::this_thread::yield();
    add<<<8, 256>>>(count, 200);
    cudaDeviceSynchronize();
    stop = true;
    other.join();
    return mine + 8 * 256 * 200 - *count;
}

static int threads_at_once() {
    std::atomic<int> total(0);
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++)
        threads.emplace_back([&] {
            for (int round = 0; round < ROUNDS; round++) {
                int *sum, back = 0;
                cudaMalloc(&sum, 4), cudaMemsetAsync(sum, 0, 4, cudaStreamPerThread);
                add<<<2, 32, 0, cudaStreamPerThread>>>(sum, 1);
                cudaLaunchHostFunc(cudaStreamPerThread, [](void *) { usleep(100); }, NULL);
                cudaMemcpyAsync(&back, sum, 4, cudaMemcpyDefault, cudaStreamPerThread);
                cudaStreamSynchronize(cudaStreamPerThread), cudaFree(sum);
                total += back;
            }
        });
    for (auto &thread : threads) thread.join();
    return total;
}

// Work that is queued behind a fault is dropped, but a callback hears of it.
static void fault() {
    static std::atomic<int> heard, ran;
    static std::atomic<bool> go;
    *pinned = 0;
    cudaLaunchHostFunc(s, [](void *) { while (!go) usleep(1000); }, NULL);
    stray<<<1, 1, 0, s>>>(out), set<<<1, 1, 0, s>>>(pinned, 1);
    cudaMemsetAsync(pinned, 1, 4, s);
    cudaLaunchHostFunc(s, [](void *) { ran = 1; }, NULL);
    cudaStreamAddCallback(s, [](cudaStream_t, cudaError_t error, void *) { heard = error; }, NULL, 0);
    SHOW(cudaGetLastError());
    go = true;
    SHOW(cudaStreamSynchronize(s));
    for (int ms = 0; ms < 5000 && !heard; ms++) usleep(1000);
    SHOW(heard);
    SHOW(ran + *pinned);
    SHOW(cudaStreamQuery(t));
}

int main() {
    cudaMalloc(&flag, 4), cudaMalloc(&out, 4), cudaMallocHost(&pinned, 4);
    cudaStreamCreate(&s), cudaStreamCreate(&t);
    kernels(), branches(), host_function_waits();
    SHOW(updates_lost_beside_the_host());
    SHOW(threads_at_once());
    fault();
}
