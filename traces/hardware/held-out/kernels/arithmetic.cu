// Kernels whose time goes to arithmetic, divergence or calls.
#include "../../common.h"

#include <cuda_fp16.h>

KERNEL chebyshev(const float *x, float *y, int degree) {
    int i = thread_index();
    float t = 2 * x[i] - 1, previous = 1, current = t, sum = 0;
    for (int k = 2; k <= degree; k++) {
        float next = 2 * t * current - previous;
        previous = current;
        current = next;
        sum = 0.5f * sum + next;
    }
    y[i] = sum;
}

__device__ float normal_cdf(float d) {
    float k = 1 / (1 + 0.2316419f * fabsf(d));
    float series = k * (0.3193815f + k * (-0.3565638f + k * (1.781478f + k * (-1.821256f + k * 1.330274f))));
    float tail = 0.3989423f * expf(-0.5f * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

KERNEL black_scholes(const float *spot, const float *strike, const float *years, float *call, float *put) {
    const float rate = 0.02f, volatility = 0.3f;
    int i = thread_index();
    float s = 5 + 25 * spot[i], x = 1 + 99 * strike[i], t = 0.25f + 10 * years[i];
    float spread = volatility * sqrtf(t);
    float d1 = (logf(s / x) + (rate + 0.5f * volatility * volatility) * t) / spread;
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread), discounted = x * expf(-rate * t);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1 - n2) - s * (1 - n1);
}

KERNEL mandelbrot(int *image, int width, int limit) {
    int px = thread_index(), py = thread_row(), steps = 0;
    float cx = 3.0f * px / width - 2, cy = 3.0f * py / width - 1.5f, x = 0, y = 0;
    while (steps < limit && x * x + y * y < 4) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        steps++;
    }
    image[py * width + px] = steps;
}

KERNEL lorenz(double *state, int steps) {
    int i = thread_index();
    double x = state[i], y = 1, z = 20;
    for (int step = 0; step < steps; step++) {
        double dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - 8.0 / 3 * z;
        x += 1e-3 * dx;
        y += 1e-3 * dy;
        z += 1e-3 * dz;
    }
    state[i] = x + y + z;
}

KERNEL monte_carlo_pi(unsigned *hits, int samples) {
    unsigned state = scramble(thread_index() + 1), inside = 0;
    for (int k = 0; k < samples; k++) {
        float x = xorshift(state) * 0x1p-32f, y = xorshift(state) * 0x1p-32f;
        inside += x * x + y * y <= 1;
    }
    hits[thread_index()] = inside;
}

KERNEL fourier(const float *signal, float2 *spectrum, int n) {
    int k = thread_index();
    float step = -6.2831853f * k / (gridDim.x * blockDim.x) / n, re = 0, im = 0;
    for (int t = 0; t < n; t++) {
        re += signal[t] * __cosf(step * t);
        im += signal[t] * __sinf(step * t);
    }
    spectrum[k] = make_float2(re, im);
}

KERNEL haversine(const float *latitude, const float *longitude, float *distance, float lat0, float lon0) {
    int i = thread_index();
    float a = sinf((latitude[i] - lat0) / 2), b = sinf((longitude[i] - lon0) / 2);
    distance[i] = 12742 * asinf(sqrtf(a * a + cosf(lat0) * cosf(latitude[i]) * b * b));
}

KERNEL gcd(const unsigned *first, const unsigned *second, unsigned *divisor) {
    int i = thread_index();
    unsigned a = first[i], b = second[i];
    while (b) {
        unsigned rest = a % b;
        a = b;
        b = rest;
    }
    divisor[i] = a;
}

KERNEL modular_power(const unsigned *bases, unsigned *powers, unsigned exponent, unsigned modulus) {
    unsigned long long base = bases[thread_index()] % modulus, result = 1;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1) result = result * base % modulus;
        base = base * base % modulus;
    }
    powers[thread_index()] = result;
}

KERNEL feistel_cipher(uint2 *blocks, unsigned key) {
    uint2 v = blocks[thread_index()];
    for (unsigned round = 0, sum = 0; round < 32; round++) {
        sum += 0x9e3779b9;
        v.x += ((v.y << 4) + key) ^ (v.y + sum) ^ ((v.y >> 5) + ~key);
        v.y += ((v.x << 4) - key) ^ (v.x + sum) ^ ((v.x >> 5) + 3 * key);
    }
    blocks[thread_index()] = v;
}

KERNEL half_recurrence(__half2 *values, int steps) {
    __half2 x = values[thread_index()], y = x;
    const __half2 decay = __float2half2_rn(0.75f), gain = __float2half2_rn(0.125f);
    for (int step = 0; step < steps; step++) {
        x = __hfma2(x, decay, gain);
        y = __hfma2(y, gain, x);
    }
    values[thread_index()] = __hadd2(x, y);
}

KERNEL arctangent_integral(double *areas, int slices) {
    double width = 1.0 / ((double)slices * gridDim.x * blockDim.x), sum = 0;
    for (int k = 0; k < slices; k++) {
        double x = ((double)thread_index() * slices + k + 0.5) * width;
        sum += 4 / (1 + x * x);
    }
    areas[thread_index()] = sum * width;
}

KERNEL coulomb(const float4 *atoms, float *potential, int count, int width) {
    float x = (float)thread_index() / width, y = (float)thread_row() / width, energy = 0;
    for (int k = 0; k < count; k++) {
        float4 atom = atoms[k];
        float dx = x - atom.x, dy = y - atom.y;
        energy += atom.w * rsqrtf(dx * dx + dy * dy + atom.z);
    }
    potential[thread_row() * width + thread_index()] = energy;
}

KERNEL primes(char *is_prime, int first) {
    int n = first + 2 * thread_index(), divisor = 3;
    while (divisor * divisor <= n && n % divisor) divisor += 2;
    is_prime[thread_index()] = divisor * divisor > n;
}

KERNEL nearest_hash(const unsigned long long *queries, const unsigned long long *known, int *best, int n) {
    unsigned long long query = queries[thread_index()];
    int least = 65, where = 0;
    for (int k = 0; k < n; k++) {
        int distance = __popcll(query ^ known[k]);
        if (distance < least) least = distance, where = k;
    }
    best[thread_index()] = where;
}

KERNEL logistic_map(float *values, int steps) {
    float x = values[thread_index()];
    for (int step = 0; step < steps; step++) x = 2.8f * x * (1 - x);
    values[thread_index()] = x;
}

__device__ int binomial(int n, int k) {
    return k == 0 || k == n ? 1 : binomial(n - 1, k - 1) + binomial(n - 1, k);
}

KERNEL recursion(int *out, int n) { out[thread_index()] = binomial(n, 2 + blockIdx.x % 3); }

KERNEL bytecode(const unsigned *programs, unsigned *out, int rounds) {
    unsigned program = programs[thread_index()], value = thread_index();
    for (int step = 0; step < rounds; step++) {
        switch (program >> step % 30 & 7) {
        case 0: value += step; break;
        case 1: value = value * 33 + 7; break;
        case 2: value ^= value >> 7; break;
        case 3: value = __brev(value) + 1; break;
        case 4: value = value / 10 + program; break;
        case 5: value = min(value, program) * 5; break;
        default: value = scramble(value);
        }
    }
    out[thread_index()] = value;
}

KERNEL gelu(const float *in, float *out, int n) {
    int i = thread_index();
    if (i >= n) return;
    float x = 6 * in[i] - 3;
    out[i] = 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
}

KERNEL ray_spheres(const float4 *spheres, float *depth, int count, int width) {
    float dx = (float)thread_index() / width, dy = (float)thread_row() / width, nearest = 1e9f;
    float scale = 1 / sqrtf(dx * dx + dy * dy + 1);
    for (int k = 0; k < count; k++) {
        float4 s = spheres[k];
        float along = (dx * s.x + dy * s.y + s.z + 1) * scale, radius = 0.1f * s.w;
        float gap = radius * radius - (s.x * s.x + s.y * s.y + (s.z + 1) * (s.z + 1) - along * along);
        if (gap > 0) nearest = fminf(nearest, along - sqrtf(gap));
    }
    depth[thread_row() * width + thread_index()] = nearest;
}
