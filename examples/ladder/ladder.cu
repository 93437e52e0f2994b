// The seven steps of Mark Harris's "Optimizing Parallel Reduction in CUDA". Each block leaves the sum of its
// part of `in` in sums[blockIdx.x], and takes an int of dynamic shared memory for each thread.

constexpr unsigned THREADS = 128; // steps 6 and 7 know the block's size when they are compiled

extern __shared__ int partial[];

// 1. Neighbours pair up. The busy threads are scattered, so every warp diverges, and % is slow.
__global__ void interleaved(const int *in, int *sums) {
    unsigned tid = threadIdx.x;
    partial[tid] = in[blockIdx.x * blockDim.x + tid];
    __syncthreads();
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        if (tid % (2 * gap) == 0) partial[tid] += partial[tid + gap];
        __syncthreads();
    }
    if (tid == 0) sums[blockIdx.x] = partial[0];
}

// 2. The first threads take the same pairs. Their strides now conflict in the banks.
__global__ void strided(const int *in, int *sums) {
    unsigned tid = threadIdx.x;
    partial[tid] = in[blockIdx.x * blockDim.x + tid];
    __syncthreads();
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        unsigned left = 2 * gap * tid;
        if (left < blockDim.x) partial[left] += partial[left + gap];
        __syncthreads();
    }
    if (tid == 0) sums[blockIdx.x] = partial[0];
}

// Adds the upper half onto the lower until only `count` sums are left.
__device__ __forceinline__ void halve_down_to(unsigned count) {
    unsigned tid = threadIdx.x;
    for (unsigned half = blockDim.x / 2; half >= count; half /= 2) {
        if (tid < half) partial[tid] += partial[tid + half];
        __syncthreads();
    }
}

// 3. Neighbouring threads touch neighbouring words. Half of the threads still only load.
__global__ void sequential(const int *in, int *sums) {
    partial[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    halve_down_to(1);
    if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

// 4. Each thread adds two values as it loads them, so half as many blocks are needed.
__global__ void add_on_load(const int *in, int *sums) {
    unsigned i = blockIdx.x * 2 * blockDim.x + threadIdx.x;
    partial[threadIdx.x] = in[i] + in[i + blockDim.x];
    __syncthreads();
    halve_down_to(1);
    if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

// One warp sums the last 64 with no tests or barriers. This relies on its lanes running in step, as they do
// on the 8800 GTX. Since Volta that is not promised, and shuffles do this job.
__device__ __forceinline__ void sum_last_64(volatile int *mine) {
    mine[0] += mine[32];
    mine[0] += mine[16];
    mine[0] += mine[8];
    mine[0] += mine[4];
    mine[0] += mine[2];
    mine[0] += mine[1];
}

// 5. The last six rounds are unrolled.
__global__ void unroll_last_warp(const int *in, int *sums) {
    unsigned tid = threadIdx.x, i = blockIdx.x * 2 * blockDim.x + tid;
    partial[tid] = in[i] + in[i + blockDim.x];
    __syncthreads();
    halve_down_to(64);
    if (tid < 32) sum_last_64(partial + tid);
    if (tid == 0) sums[blockIdx.x] = partial[0];
}

__device__ __forceinline__ void sum_block_unrolled(int value, int *sums) {
    unsigned tid = threadIdx.x;
    partial[tid] = value;
    __syncthreads();
#pragma unroll
    for (unsigned half = THREADS / 2; half >= 64; half /= 2) {
        if (tid < half) partial[tid] += partial[tid + half];
        __syncthreads();
    }
    if (tid < 32) sum_last_64(partial + tid);
    if (tid == 0) sums[blockIdx.x] = partial[0];
}

// 6. With the block's size fixed, no loop is left.
__global__ void unroll_all(const int *in, int *sums) {
    unsigned i = blockIdx.x * 2 * THREADS + threadIdx.x;
    sum_block_unrolled(in[i] + in[i + THREADS], sums);
}

// 7. A few blocks stride over everything, so the tree's cost is paid rarely. `count` is a multiple of 256.
__global__ void many_per_thread(const int *in, int *sums, unsigned count) {
    int sum = 0;
    for (unsigned i = blockIdx.x * 2 * THREADS + threadIdx.x; i < count; i += gridDim.x * 2 * THREADS)
        sum += in[i] + in[i + THREADS];
    sum_block_unrolled(sum, sums);
}
