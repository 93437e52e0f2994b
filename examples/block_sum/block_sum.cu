// Four ways for a block of 512 threads to sum 512 values so that every thread knows the total. The last
// thread writes it to sums[blockIdx.x]. Any number of blocks may run.

constexpr unsigned THREADS = 512, WARPS = THREADS / 32, ALL_LANES = ~0U;

__device__ __forceinline__ float load(const float *in) { return in[blockIdx.x * THREADS + threadIdx.x]; }

__device__ __forceinline__ void store(float *sums, float total) {
    if (threadIdx.x == THREADS - 1) sums[blockIdx.x] = total;
}

// Relies on a warp's lanes running in step, as they do on the 8800 GTX.
__device__ __forceinline__ void sum_last_64(volatile float *mine) {
#pragma unroll
    for (int gap = 32; gap > 0; gap /= 2) mine[0] += mine[gap];
}

// Every warp takes every test and every barrier.
__global__ void flat(const float *in, float *sums) {
    __shared__ volatile float partial[THREADS];
    unsigned tid = threadIdx.x;
    partial[tid] = load(in);
    __syncthreads();
    if (tid < 256) partial[tid] += partial[tid + 256];
    __syncthreads();
    if (tid < 128) partial[tid] += partial[tid + 128];
    __syncthreads();
    if (tid < 64) partial[tid] += partial[tid + 64];
    __syncthreads();
    if (tid < 32) sum_last_64(partial + tid);
    __syncthreads();
    store(sums, partial[0]);
}

// Warps with nothing left to add skip to the end. This needs --barriers relaxed: a real GPU pairs their last
// barrier with the others' inner one, and they read the total too early.
__global__ void nested(const float *in, float *sums) {
    __shared__ volatile float partial[THREADS];
    unsigned tid = threadIdx.x;
    partial[tid] = load(in);
    __syncthreads();
    if (tid < 256) {
        partial[tid] += partial[tid + 256];
        __syncthreads();
        if (tid < 128) {
            partial[tid] += partial[tid + 128];
            __syncthreads();
            if (tid < 64) {
                partial[tid] += partial[tid + 64];
                __syncthreads();
                if (tid < 32) sum_last_64(partial + tid);
            }
        }
    }
    __syncthreads();
    store(sums, partial[0]);
}

template <int Barrier, int Threads> __device__ __forceinline__ void sync_some() {
    asm volatile("bar.sync %0, %1;" ::"n"(Barrier), "n"(Threads) : "memory");
}

// The same saving on real hardware: each inner barrier has its own number, and says how many it waits for.
__global__ void named(const float *in, float *sums) {
    __shared__ volatile float partial[THREADS];
    unsigned tid = threadIdx.x;
    partial[tid] = load(in);
    __syncthreads();
    if (tid < 256) {
        partial[tid] += partial[tid + 256];
        sync_some<1, 256>();
        if (tid < 128) {
            partial[tid] += partial[tid + 128];
            sync_some<2, 128>();
            if (tid < 64) {
                partial[tid] += partial[tid + 64];
                sync_some<3, 64>();
                if (tid < 32) sum_last_64(partial + tid);
            }
        }
    }
    __syncthreads();
    store(sums, partial[0]);
}

template <int Lanes> __device__ __forceinline__ float sum_lanes(float value) {
#pragma unroll
    for (int gap = Lanes / 2; gap > 0; gap /= 2) value += __shfl_xor_sync(ALL_LANES, value, gap);
    return value;
}

// Each warp sums its own values in registers, and the first warp sums the results.
__global__ void shuffle(const float *in, float *sums) {
    __shared__ float partial[WARPS], total;
    unsigned tid = threadIdx.x;
    float value = load(in);
    value = sum_lanes<32>(value);
    if (tid % 32 == 0) partial[tid / 32] = value;
    __syncthreads();
    if (tid < 32) {
        value = sum_lanes<WARPS>(partial[tid % WARPS]);
        if (tid == 0) total = value;
    }
    __syncthreads();
    store(sums, total);
}
