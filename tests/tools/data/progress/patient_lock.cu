// A lock whose waiters count their tries and give up. The lane that holds it must run while they do.
#include <cstdio>
__device__ __noinline__ bool take(int *lock) {
    for (int tries = 0; tries < 100000; tries++)
        if (!atomicExch(lock, 1)) return true;
    return false;
}
__global__ void add(int *p) {
    if (!take(p)) { atomicAdd(p + 2, 1); return; }
    __threadfence();
    ((volatile int *)p)[1] += 1;
    __threadfence();
    atomicExch(p, 0);
}
int main() {
    int *p, h[3];
    cudaMalloc(&p, sizeof h); cudaMemset(p, 0, sizeof h);
    add<<<1, 64>>>(p);
    cudaMemcpy(h, p, sizeof h, cudaMemcpyDeviceToHost);
    printf("sum %d, gave up %d\n", h[1], h[2]);
    cudaFree(p);
}
