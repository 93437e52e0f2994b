// What the validation kernels share.
#pragma once

#define KERNEL extern "C" __global__ void

constexpr unsigned ALL_LANES = 0xffffffff;

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int thread_row() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ inline int thread_count() { return gridDim.x * blockDim.x; }
__device__ inline int clamp(int index, int count) { return min(max(index, 0), count - 1); }

__device__ inline unsigned scramble(unsigned x) {
    x = (x ^ x >> 16) * 0x45d9f3b;
    x = (x ^ x >> 16) * 0x45d9f3b;
    return x ^ x >> 16;
}

__device__ inline unsigned xorshift(unsigned &state) {
    state ^= state << 13;
    state ^= state >> 17;
    return state ^= state << 5;
}

// Every thread receives these sums.
__device__ inline float warp_sum(float value) {
    for (int mask = 16; mask; mask /= 2) value += __shfl_xor_sync(ALL_LANES, value, mask);
    return value;
}

__device__ inline float block_sum(float value) {
    __shared__ float partial[32];
    value = warp_sum(value);
    __syncthreads();
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
    __syncthreads();
    return warp_sum(threadIdx.x % 32 < blockDim.x / 32 ? partial[threadIdx.x % 32] : 0);
}
