// Markets, statistics and networks.
#include "../../common.h"

// The implied volatility of calls, by Newton's method on a price made with the error function.
KERNEL implied_volatility(const float *strikes, const float *terms, const float *premiums, float *out,
                          int n) {
    int i = thread_index();
    if (i >= n) return;
    float strike = 0.8f + 0.4f * strikes[i], root = sqrtf(0.1f + 2 * terms[i]), sigma = 0.5f;
    float target = fmaxf(1 - strike, 0) + 0.01f + 0.15f * premiums[i];
    for (int pass = 0; pass < 20; pass++) {
        float d1 = -logf(strike) / (sigma * root) + sigma * root / 2, d2 = d1 - sigma * root;
        float error = (1 + erff(d1 * 0.707107f) - strike * (1 + erff(d2 * 0.707107f))) / 2 - target;
        if (fabsf(error) < 1e-5f) break;
        sigma = fminf(fmaxf(sigma - error / (0.398942f * root * expf(-d1 * d1 / 2)), 0.01f), 4);
    }
    out[i] = sigma;
}

// Paths of the LIBOR market model, with 40 forward rates in each thread, and the value of a cap.
KERNEL libor_paths(const float *__restrict__ shocks, const float *__restrict__ volatility, float *values,
                   int paths, int resets, int maturities) {
    int p = thread_index();
    if (p >= paths) return;
    float rate[40], discount = 1, value = 0;
    for (int i = 0; i < maturities; i++) rate[i] = 0.05f;
    for (int n = 0; n < resets; n++) {
        float z = 1.732f * (shocks[n * paths + p] - 0.5f), drift = 0;
        for (int i = n + 1; i < maturities; i++) {
            float sigma = 0.3f * volatility[i - n - 1];
            drift += 0.25f * sigma * rate[i] / (1 + 0.25f * rate[i]);
            rate[i] *= __expf(0.25f * sigma * (drift - sigma / 2) + sigma * z);
        }
        discount /= 1 + 0.25f * rate[n];
        value += discount * fmaxf(rate[n] - 0.05f, 0);
    }
    values[p] = value;
}

// Scores rows with a forest of complete trees, whose nodes hold a feature and a threshold.
KERNEL forest_predict(const float *__restrict__ rows, const unsigned char *__restrict__ features,
                      const float *__restrict__ thresholds, float *scores, int n, int trees, int depth) {
    int i = thread_index();
    if (i >= n) return;
    float score = 0;
    for (int tree = 0; tree < trees; tree++) {
        int base = tree << (depth + 1), node = 1;
        for (int level = 0; level < depth; level++)
            node = 2 * node + (rows[i * 32 + features[base + node] % 32] > thresholds[base + node]);
        score += thresholds[base + node] - 0.5f;
    }
    scores[i] = 1 / (1 + expf(-score));
}

// Gradient boosting's sums of gradients and Hessians, in 64 bins of each of eight features.
KERNEL boosting_bins(const unsigned char *__restrict__ bins, const float2 *__restrict__ gradients,
                     double *totals, int n) {
    __shared__ double sums[8 * 64 * 2];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) sums[i] = 0;
    __syncthreads();
    for (int i = thread_index(); i < n * 8; i += thread_count()) {
        int slot = (i % 8 * 64 + bins[i] % 64) * 2;
        atomicAdd(&sums[slot], (double)gradients[i / 8].x);
        atomicAdd(&sums[slot + 1], (double)gradients[i / 8].y);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) atomicAdd(&totals[i], sums[i]);
}

// The last phase of blocked Floyd-Warshall: min-plus products of 64x64 tiles, 4x4 for each thread.
KERNEL floyd_warshall(const unsigned short *__restrict__ column, const unsigned short *__restrict__ row,
                      int *distance, int n) {
    __shared__ int to[64][65], from[64][64];
    int tx = threadIdx.x, ty = threadIdx.y, top = blockIdx.y * 64, left = blockIdx.x * 64, best[4][4];
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            int y = ty + 16 * i, x = tx + 16 * j;
            to[y][x] = column[(top + y) * 64 + x], from[y][x] = row[y * n + left + x];
            best[i][j] = distance[(top + y) * n + left + x];
        }
    __syncthreads();
#pragma unroll 8
    for (int k = 0; k < 64; k++)
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++)
                best[i][j] = min(best[i][j], to[ty + 16 * i][k] + from[k][tx + 16 * j]);
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) distance[(top + ty + 16 * i) * n + left + tx + 16 * j] = best[i][j];
}

// A round of Boruvka's spanning forest: each component keeps its lightest edge, packed with its weight.
KERNEL lightest_edges(const uint2 *edges, const unsigned short *weights, const unsigned short *component,
                      unsigned long long *lightest, int count, unsigned vertices) {
    int e = thread_index();
    if (e >= count) return;
    unsigned a = component[edges[e].x % vertices], b = component[edges[e].y % vertices];
    if (a == b) return;
    unsigned long long offer = (unsigned long long)weights[e] << 32 | e;
    atomicMin(&lightest[a], offer);
    atomicMin(&lightest[b], offer);
}

// A sampled dense product for graph attention: eight lanes multiply the features at an edge's two ends.
KERNEL edge_scores(const uint2 *__restrict__ edges, const float4 *__restrict__ features,
                   float *__restrict__ scores, int quads, unsigned mask) {
    int e = thread_index() / 8, lane = threadIdx.x % 8;
    const float4 *u = features + (edges[e].x & mask) * quads, *v = features + (edges[e].y & mask) * quads;
    float sum = 0;
    for (int k = lane; k < quads; k += 8) {
        float4 a = u[k], b = v[k];
        sum += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
    }
    for (int step = 4; step; step /= 2) sum += __shfl_down_sync(ALL_LANES, sum, step, 8);
    if (lane == 0) scores[e] = sum > 0 ? sum : 0.2f * sum;
}
