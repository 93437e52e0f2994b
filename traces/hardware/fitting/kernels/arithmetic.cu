// Everyday kernels whose time goes to arithmetic, divergence or calls.
#include "../../common.h"

#include <cuda_fp16.h>

KERNEL newton_roots(float *values, int steps) {
    float target = 1 + values[thread_index()], x = target;
    for (int step = 0; step < steps; step++) x -= (x * x * x - target) / (3 * x * x);
    values[thread_index()] = x;
}

KERNEL box_muller(float2 *normals, int rounds) {
    unsigned state = scramble(thread_index() + 1);
    float2 sum = {};
    for (int round = 0; round < rounds; round++) {
        float radius = sqrtf(-2 * logf((xorshift(state) | 1) * 0x1p-32f));
        float angle = xorshift(state) * 0x1p-32f * 6.2831853f;
        sum = {sum.x + radius * cosf(angle), sum.y + radius * sinf(angle)};
    }
    normals[thread_index()] = sum;
}

KERNEL damped_waves(float *heights, int waves) {
    float x = heights[thread_index()], sum = 0;
    for (int k = 1; k <= waves; k++) sum += __expf(-x * k) * __sinf(x * k);
    heights[thread_index()] = sum;
}

KERNEL gamma_curve(const float *in, float *out, float gamma) {
    out[thread_index()] = powf(in[thread_index()], gamma);
}

KERNEL kepler(double *anomalies, double eccentricity, int steps) {
    double mean = anomalies[thread_index()], e = mean;
    for (int step = 0; step < steps; step++)
        e -= (e - eccentricity * sin(e) - mean) / (1 - eccentricity * cos(e));
    anomalies[thread_index()] = e;
}

KERNEL nested_roots(double *values, int depth) {
    double x = values[thread_index()];
    for (int k = 0; k < depth; k++) x = sqrt(x + k);
    values[thread_index()] = x;
}

KERNEL julia(int *image, int width, int limit) {
    double x = 3.0 * thread_index() / width - 1.5, y = 3.0 * thread_row() / width - 1.5;
    int steps = 0;
    for (; steps < limit && x * x + y * y < 4; steps++) {
        double next = x * x - y * y - 0.4;
        y = 2 * x * y + 0.55;
        x = next;
    }
    image[thread_row() * width + thread_index()] = steps;
}

KERNEL digit_sums(const unsigned *values, int *sums, int bases) {
    int sum = 0;
    for (int base = 3; base < 3 + bases; base++)
        for (int rest = values[thread_index()] >> 1; rest; rest /= base) sum += rest % base;
    sums[thread_index()] = sum;
}

KERNEL lehmer(unsigned long long *states, unsigned long long modulus, int steps) {
    unsigned long long state = states[thread_index()];
    for (int step = 0; step < steps; step++) state = (state * 48271 + 11) % modulus;
    states[thread_index()] = state;
}

KERNEL crc(const unsigned *words, unsigned *sums, int count) {
    unsigned sum = ~0u;
    for (int k = 0; k < count; k++) {
        sum ^= words[k * thread_count() + thread_index()];
        for (int bit = 0; bit < 32; bit++) sum = sum >> 1 ^ (sum & 1 ? 0xedb88320 : 0);
    }
    sums[thread_index()] = sum;
}

KERNEL quantize(const float *in, int *out, int levels) {
    float x = in[thread_index()];
    int total = 0;
    for (int level = 1; level <= levels; level++) {
        int rounded = __float2int_rn(x * level);
        x += 0.01f * (x * level - rounded);
        total += rounded + __clz(rounded);
    }
    out[thread_index()] = total;
}

KERNEL half_polynomial(__half2 *values, int degree) {
    __half2 x = values[thread_index()], sum = x;
    for (int k = 0; k < degree; k++) sum = __hfma2(sum, x, x);
    values[thread_index()] = sum;
}

__device__ __noinline__ float integrand(float x) { return x * x * (1 - x) + 0.5f; }

KERNEL midpoint_calls(float *areas, int slices) {
    float start = areas[thread_index()], sum = 0;
    for (int k = 0; k < slices; k++) sum += integrand(start + 0.001f * k);
    areas[thread_index()] = sum;
}

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

KERNEL fibonacci_calls(int *out, int n) { out[thread_index()] = fibonacci(n + threadIdx.x / 32 % 2); }

KERNEL rejection_sample(float *out, int wanted) {
    unsigned state = scramble(thread_index() + 1);
    float sum = 0;
    for (int taken = 0; taken < wanted;) {
        unsigned x = xorshift(state) >> 20;
        if (x % 3 == 0) {
            sum += sqrtf(x);
            taken++;
        } else if (x & 4) {
            state = scramble(state) | 1;
        }
    }
    out[thread_index()] = sum;
}

// Each warp repeats one 16x8x16 product on the tensor cores.
KERNEL tensor_repeat(const uint4 *fragments, float4 *out, int rounds) {
    uint4 a = fragments[threadIdx.x];
    float4 c = {};
    for (int round = 0; round < rounds; round++)
        asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%4,%6}, "
            "{%0,%1,%2,%3};"
            : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)
            : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w));
    out[thread_index()] = c;
}
