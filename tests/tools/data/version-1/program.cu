// The program that program.capture was taken from.
#include <cooperative_groups.h>
#include <cstdio>

enum { THREADS = 64, BLOCKS = 2, COUNT = THREADS * BLOCKS };

__constant__ int scale;
__device__ int offset = 5;

__global__ void fill(int *values) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    values[i] += i * scale + offset;
}

__global__ void reverse(const int *in, int *out) {
    extern __shared__ int tile[];
    tile[threadIdx.x] = in[blockIdx.x * THREADS + threadIdx.x];
    __syncthreads();
    out[blockIdx.x * THREADS + threadIdx.x] += tile[THREADS - 1 - threadIdx.x];
}

__global__ void total(const int *values, int *sums) {
    __shared__ int sum;
    if (threadIdx.x == 0) sum = 0;
    __syncthreads();
    atomicAdd(&sum, values[blockIdx.x * THREADS + threadIdx.x]);
    __syncthreads();
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
    cooperative_groups::this_grid().sync();
    if (blockIdx.x == 0 && threadIdx.x == 0) printf("first %d, sums %d %d\n", values[0], sums[0], sums[1]);
}

int main() {
    int *filled, *copied, *managed, *sums, three = 3;
    cudaStream_t first, second;
    cudaEvent_t ready;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEventCreate(&ready);
    cudaMalloc(&filled, COUNT * sizeof(int));
    cudaMalloc(&copied, COUNT * sizeof(int));
    cudaMallocManaged(&managed, COUNT * sizeof(int));
    cudaMallocHost(&sums, BLOCKS * sizeof(int));
    for (int i = 0; i < COUNT; i++) managed[i] = 1000;
    cudaMemcpyToSymbol(scale, &three, sizeof three);

    cudaMemsetAsync(filled, 0, COUNT * sizeof(int), first);
    fill<<<BLOCKS, THREADS, 0, first>>>(filled);
    cudaEventRecord(ready, first);
    cudaStreamWaitEvent(second, ready, 0);
    cudaMemcpyAsync(copied, filled, COUNT * sizeof(int), cudaMemcpyDeviceToDevice, second);
    reverse<<<BLOCKS, THREADS, THREADS * sizeof(int), second>>>(copied, managed);
    cudaStreamSynchronize(second);

    managed[0] += 7;
    void *arguments[] = {&managed, &sums};
    cudaLaunchCooperativeKernel((void *)total, BLOCKS, THREADS, arguments, 0, first);
    cudaError_t status = cudaDeviceSynchronize();
    cudaFree(filled), cudaFree(copied), cudaFree(managed), cudaFreeHost(sums);
    return status;
}
