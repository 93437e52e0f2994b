// Kernels that each strain one part of the machine, launched at several sizes.
#include "../../common.h"

KERNEL empty() {}

KERNEL copy(const float4 *in, float4 *out) { out[thread_index()] = in[thread_index()]; }

KERNEL copy_words(const float *in, float *out) { out[thread_index()] = in[thread_index()]; }

KERNEL read(const float4 *in, float *out) {
    float4 v = in[thread_index()];
    if (v.x + v.y + v.z + v.w < 0) *out = 1;
}

KERNEL write(float4 *out) { out[thread_index()] = {1, 2, 3, 4}; }

KERNEL read_strided(const float *in, float *out, int stride) {
    out[thread_index()] = in[thread_index() * stride];
}

KERNEL write_strided(float *out, int stride) { out[thread_index() * stride] = 1; }

KERNEL read_random(const float *in, float *out, int count, unsigned mask) {
    float sum = 0;
    for (int k = 0; k < count; k++) sum += in[scramble(thread_index() * count + k) & mask];
    out[thread_index()] = sum;
}

KERNEL write_random(float *out, unsigned mask) { out[scramble(thread_index()) & mask] = 1; }

KERNEL reread(const float4 *in, float *out, int count, unsigned mask) {
    float sum = 0;
    for (int k = 0; k < count; k++) {
        float4 v = in[(thread_index() + k * 37 * 1024) & mask];
        sum += v.x + v.y + v.z + v.w;
    }
    out[thread_index()] = sum;
}

KERNEL chase(const unsigned *zeros, unsigned *out, int steps, unsigned stride, unsigned mask) {
    unsigned place = 0;
    for (int step = 0; step < steps; step++) place = (place + zeros[place] + stride) & mask;
    *out = place;
}

KERNEL shared_strided(float *out, int stride, int rounds) {
    __shared__ float words[2048];
    for (int k = threadIdx.x; k < 2048; k += blockDim.x) words[k] = k;
    __syncthreads();
    float sum = 0;
    for (int round = 0; round < rounds; round++) sum += words[(threadIdx.x * stride + round) & 2047];
    out[thread_index()] = sum;
}

KERNEL barriers(unsigned *out, int rounds) {
    unsigned value = threadIdx.x;
    for (int round = 0; round < rounds; round++) {
        value = value * 5 + round;
        __syncthreads();
    }
    out[thread_index()] = value;
}

KERNEL add_global(unsigned *counters, unsigned mask) {
    atomicAdd(&counters[scramble(thread_index()) & mask], 1);
}

KERNEL add_global_floats(float *sums, unsigned mask) { atomicAdd(&sums[thread_index() & mask], 1); }

KERNEL take_tickets(unsigned *counters, unsigned *tickets, unsigned mask) {
    tickets[thread_index()] = atomicAdd(&counters[scramble(thread_index()) & mask], 1);
}

template <class T> __device__ void add_in_shared(T *out, int rounds, unsigned mask) {
    __shared__ T sums[1024];
    for (int k = threadIdx.x; k < 1024; k += blockDim.x) sums[k] = 0;
    __syncthreads();
    unsigned state = scramble(thread_index() + 1);
    for (int round = 0; round < rounds; round++) atomicAdd(&sums[xorshift(state) & mask], (T)(round & 3));
    __syncthreads();
    out[thread_index()] = sums[threadIdx.x];
}

KERNEL add_shared(unsigned *out, int rounds, unsigned mask) { add_in_shared(out, rounds, mask); }
KERNEL add_shared_floats(float *out, int rounds, unsigned mask) { add_in_shared(out, rounds, mask); }

template <class T> __device__ void multiply_add_chains(T *values, int rounds) {
    T a = values[thread_index()], b = a + 1, c = a + 2, d = a + 3, factor = a / 2;
    for (int round = 0; round < rounds; round++) {
        a = a * factor + 1;
        b = b * factor + 1;
        c = c * factor + 1;
        d = d * factor + 1;
    }
    values[thread_index()] = a + b + c + d;
}

KERNEL fma_f32(float *values, int rounds) { multiply_add_chains(values, rounds); }
KERNEL fma_f64(double *values, int rounds) { multiply_add_chains(values, rounds); }
KERNEL mad_u32(unsigned *values, int rounds) { multiply_add_chains(values, rounds); }
KERNEL mad_u64(unsigned long long *values, int rounds) { multiply_add_chains(values, rounds); }

KERNEL diverge(unsigned *out, int ways, int rounds) {
    unsigned state = thread_index() + 1;
    for (int way = 0; way < ways; way++)
        if (threadIdx.x % ways == way)
            for (int round = 0; round < rounds + way; round++) xorshift(state);
    out[thread_index()] = state;
}
