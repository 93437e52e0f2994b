// Everyday kernels whose threads work together through shared memory, barriers and shuffles.
#include "../../common.h"

KERNEL sum_interleaved(const unsigned *in, unsigned *out) {
    extern __shared__ unsigned words[];
    words[threadIdx.x] = in[thread_index()];
    for (unsigned span = 1; span < blockDim.x; span *= 2) {
        __syncthreads();
        if (threadIdx.x % (2 * span) == 0) words[threadIdx.x] += words[threadIdx.x + span];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = words[0];
}

KERNEL sum_atomic(const float *in, float *total, int n) {
    float sum = 0;
    for (int i = thread_index(); i < n; i += thread_count()) sum += in[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0) atomicAdd(total, sum);
}

KERNEL scan_doubling(unsigned *values) {
    extern __shared__ unsigned words[];
    unsigned value = values[thread_index()];
    for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
        words[threadIdx.x] = value;
        __syncthreads();
        if (threadIdx.x >= distance) value += words[threadIdx.x - distance];
        __syncthreads();
    }
    values[thread_index()] = value;
}

KERNEL odd_even_sort(unsigned *keys) {
    extern __shared__ unsigned words[];
    unsigned n = 2 * blockDim.x;
    for (unsigned k = threadIdx.x; k < n; k += blockDim.x) words[k] = keys[blockIdx.x * n + k];
    for (unsigned phase = 0; phase < n; phase++) {
        __syncthreads();
        unsigned i = 2 * threadIdx.x + phase % 2;
        if (i + 1 >= n) continue;
        unsigned a = words[i], b = words[i + 1];
        if (a > b) words[i] = b, words[i + 1] = a;
    }
    __syncthreads();
    for (unsigned k = threadIdx.x; k < n; k += blockDim.x) keys[blockIdx.x * n + k] = words[k];
}

KERNEL warp_ranks(const unsigned *keys, unsigned *ranks) {
    unsigned key = keys[thread_index()], rank = 0;
    for (int lane = 0; lane < 32; lane++) rank += __shfl_sync(ALL_LANES, key, lane) < key;
    ranks[thread_index()] = rank + __popc(__ballot_sync(ALL_LANES, key & 1));
}

KERNEL min_plus_tiled(const float *in, float *out, int n) {
    __shared__ float left[32][32], above[32][32];
    int x = threadIdx.x, y = threadIdx.y;
    float least = 1e30f;
    for (int start = 0; start < n; start += 32) {
        left[y][x] = in[thread_row() * n + start + x];
        above[y][x] = in[(start + y) * n + thread_index()];
        __syncthreads();
        for (int k = 0; k < 32; k++) least = fminf(least, left[y][k] + above[k][x]);
        __syncthreads();
    }
    out[thread_row() * n + thread_index()] = least;
}

// Each thread keeps a column of 16 sums in registers.
KERNEL matmul_columns(const float *a, const float *b, float *c, int n) {
    __shared__ float tile[16][16];
    int top = blockIdx.y * 16;
    float sums[16] = {};
    for (int start = 0; start < n; start += 16) {
        for (int k = threadIdx.x; k < 256; k += blockDim.x)
            tile[k % 16][k / 16] = a[(top + k / 16) * n + start + k % 16];
        __syncthreads();
        for (int k = 0; k < 16; k++) {
            float value = b[(start + k) * n + thread_index()];
            for (int row = 0; row < 16; row++) sums[row] += tile[k][row] * value;
        }
        __syncthreads();
    }
    for (int row = 0; row < 16; row++) c[(top + row) * n + thread_index()] = sums[row];
}

KERNEL diffuse_tile(float *cells, int steps) {
    __shared__ float tile[18][18];
    int x = threadIdx.x + 1, y = threadIdx.y + 1, i = thread_row() * thread_count() + thread_index();
    for (int k = threadIdx.y * 16 + threadIdx.x; k < 18 * 18; k += 256) tile[k / 18][k % 18] = 0;
    float value = cells[i];
    for (int step = 0; step < steps; step++) {
        __syncthreads();
        tile[y][x] = value;
        __syncthreads();
        value = 0.2f * (value + tile[y][x - 1] + tile[y][x + 1] + tile[y - 1][x] + tile[y + 1][x]);
    }
    cells[i] = value;
}

KERNEL haar(double *signals) {
    __shared__ double samples[512];
    int t = threadIdx.x;
    signals += blockIdx.x * 512;
    samples[t] = signals[t];
    samples[t + 256] = signals[t + 256];
    for (int half = 256; half > 0; half /= 2) {
        __syncthreads();
        double a = t < half ? samples[2 * t] : 0, b = t < half ? samples[2 * t + 1] : 0;
        __syncthreads();
        if (t < half) samples[t] = (a + b) / 2, signals[half + t] = (a - b) / 2;
    }
    if (t == 0) signals[0] = samples[0];
}

__constant__ float KNOTS[64] = {1, 3, 2, 5, 4, 7, 6, 9};

KERNEL constant_lookup(const unsigned *keys, float *out, int rounds, unsigned mask) {
    unsigned key = keys[thread_index()] & mask;
    float sum = 0;
    for (int round = 0; round < rounds; round++) sum += KNOTS[(key + round) & 63];
    out[thread_index()] = sum;
}
