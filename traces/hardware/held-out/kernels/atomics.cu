// Kernels built on atomic operations.
#include "../../common.h"

KERNEL histogram_global(const unsigned *values, unsigned *bins, unsigned mask) {
    atomicAdd(&bins[values[thread_index()] & mask], 1);
}

KERNEL histogram_shared(const unsigned char *pixels, unsigned *bins, int n) {
    __shared__ unsigned counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = thread_index(); i < n; i += thread_count()) atomicAdd(&counts[pixels[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

KERNEL dot_product(const float *a, const float *b, float *total) {
    float sum = warp_sum(a[thread_index()] * b[thread_index()]);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

KERNEL compact(const float *values, float *kept, unsigned *count, float threshold) {
    float value = values[thread_index()];
    if (value > threshold) kept[atomicAdd(count, 1)] = value;
}

KERNEL hash_insert(const unsigned *keys, unsigned *table, unsigned mask) {
    unsigned key = keys[thread_index()] | 1;
    for (unsigned slot = scramble(key);; slot++) {
        unsigned old = atomicCAS(&table[slot & mask], 0, key);
        if (old == 0 || old == key) return;
    }
}

KERNEL cluster_points(const float2 *points, const float2 *centres, float *sums, int clusters) {
    float2 point = points[thread_index()];
    float least = 1e30f;
    int nearest = 0;
    for (int k = 0; k < clusters; k++) {
        float dx = point.x - centres[k].x, dy = point.y - centres[k].y;
        if (dx * dx + dy * dy < least) least = dx * dx + dy * dy, nearest = k;
    }
    atomicAdd(&sums[2 * nearest], point.x);
    atomicAdd(&sums[2 * nearest + 1], point.y);
}
