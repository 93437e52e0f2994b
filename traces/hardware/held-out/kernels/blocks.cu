// Kernels whose threads work together through shared memory, barriers and shuffles.
#include "../../common.h"

template <int PADDING> __device__ void transpose_tile(const float *in, float *out, int n) {
    __shared__ float tile[32][32 + PADDING];
    for (int row = threadIdx.y; row < 32; row += 8)
        tile[row][threadIdx.x] = in[(blockIdx.y * 32 + row) * n + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int row = threadIdx.y; row < 32; row += 8)
        out[(blockIdx.x * 32 + row) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][row];
}

KERNEL transpose_conflicts(const float *in, float *out, int n) { transpose_tile<0>(in, out, n); }
KERNEL transpose_padded(const float *in, float *out, int n) { transpose_tile<1>(in, out, n); }

KERNEL scan_tree(const unsigned *in, unsigned *out) {
    extern __shared__ unsigned tree[];
    int t = threadIdx.x, n = 2 * blockDim.x, base = blockIdx.x * n;
    tree[2 * t] = in[base + 2 * t];
    tree[2 * t + 1] = in[base + 2 * t + 1];
    for (int span = 1; span < n; span *= 2) {
        __syncthreads();
        int right = 2 * span * (t + 1) - 1;
        if (right < n) tree[right] += tree[right - span];
    }
    if (t == 0) tree[n - 1] = 0;
    for (int span = n / 2; span > 0; span /= 2) {
        __syncthreads();
        int right = 2 * span * (t + 1) - 1;
        if (right >= n) continue;
        unsigned left = tree[right - span];
        tree[right - span] = tree[right];
        tree[right] += left;
    }
    __syncthreads();
    out[base + 2 * t] = tree[2 * t];
    out[base + 2 * t + 1] = tree[2 * t + 1];
}

__device__ unsigned warp_scan(unsigned value) {
    for (int distance = 1; distance < 32; distance *= 2) {
        unsigned lower = __shfl_up_sync(ALL_LANES, value, distance);
        if (threadIdx.x % 32 >= distance) value += lower;
    }
    return value;
}

KERNEL scan_shuffles(unsigned *values) {
    __shared__ unsigned totals[32];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    unsigned value = warp_scan(values[thread_index()]);
    if (lane == 31) totals[warp] = value;
    __syncthreads();
    if (warp == 0) totals[lane] = warp_scan(lane < blockDim.x / 32 ? totals[lane] : 0);
    __syncthreads();
    values[thread_index()] = value + (warp ? totals[warp - 1] : 0);
}

KERNEL bitonic_sort(unsigned *keys) {
    extern __shared__ unsigned sorted[];
    unsigned t = threadIdx.x;
    sorted[t] = keys[thread_index()];
    __syncthreads();
    for (unsigned size = 2; size <= blockDim.x; size *= 2) {
        for (unsigned distance = size / 2; distance > 0; distance /= 2) {
            unsigned other = t ^ distance;
            if (other > t && (sorted[t] > sorted[other]) == !(t & size)) {
                unsigned kept = sorted[t];
                sorted[t] = sorted[other];
                sorted[other] = kept;
            }
            __syncthreads();
        }
    }
    keys[thread_index()] = sorted[t];
}

// A block of 16x16 threads makes a 64x64 tile, each thread 4x4 of it.
KERNEL matmul_registers(const float *a, const float *b, float *c, int n) {
    __shared__ float as[16][64], bs[16][64];
    int tx = threadIdx.x, ty = threadIdx.y, top = blockIdx.y * 64, left = blockIdx.x * 64;
    float sums[4][4] = {};
    for (int start = 0; start < n; start += 16) {
        for (int i = 0; i < 4; i++) {
            as[tx][ty + 16 * i] = a[(top + ty + 16 * i) * n + start + tx];
            bs[ty][tx + 16 * i] = b[(start + ty) * n + left + tx + 16 * i];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sums[i][j] += as[k][4 * ty + i] * bs[k][4 * tx + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(top + 4 * ty + i) * n + left + 4 * tx + j] = sums[i][j];
}

KERNEL softmax(const float *in, float *out, int columns) {
    int row = thread_index() / 32, lane = threadIdx.x % 32;
    in += row * columns;
    float largest = -1e30f, sum = 0;
    for (int k = lane; k < columns; k += 32) largest = fmaxf(largest, in[k]);
    for (int mask = 16; mask; mask /= 2) largest = fmaxf(largest, __shfl_xor_sync(ALL_LANES, largest, mask));
    for (int k = lane; k < columns; k += 32) sum += __expf(in[k] - largest);
    sum = warp_sum(sum);
    for (int k = lane; k < columns; k += 32) out[row * columns + k] = __expf(in[k] - largest) / sum;
}

KERNEL layer_norm(const float *in, const float *gain, float *out, int columns) {
    in += blockIdx.x * columns;
    float sum = 0, squares = 0;
    for (int k = threadIdx.x; k < columns; k += blockDim.x) sum += in[k];
    float mean = block_sum(sum) / columns;
    for (int k = threadIdx.x; k < columns; k += blockDim.x) squares += (in[k] - mean) * (in[k] - mean);
    float scale = rsqrtf(block_sum(squares) / columns + 1e-5f);
    for (int k = threadIdx.x; k < columns; k += blockDim.x)
        out[blockIdx.x * columns + k] = (in[k] - mean) * scale * gain[k];
}

KERNEL fft(float2 *signals, int bits) {
    extern __shared__ float2 points[];
    int t = threadIdx.x, n = 2 * blockDim.x;
    signals += blockIdx.x * n;
    for (int k = t; k < n; k += blockDim.x) points[__brev(k) >> (32 - bits)] = signals[k];
    for (int half = 1; half < n; half *= 2) {
        __syncthreads();
        int place = t & (half - 1), i = 2 * (t - place) + place;
        float s, c;
        __sincosf(-3.1415927f * place / half, &s, &c);
        float2 a = points[i], b = points[i + half], turned = {c * b.x - s * b.y, s * b.x + c * b.y};
        points[i] = {a.x + turned.x, a.y + turned.y};
        points[i + half] = {a.x - turned.x, a.y - turned.y};
    }
    __syncthreads();
    for (int k = t; k < n; k += blockDim.x) signals[k] = points[k];
}

__constant__ float TAPS[17] = {1, 2, 4, 7, 11, 16, 20, 23, 24, 23, 20, 16, 11, 7, 4, 2, 1};

KERNEL blur_rows(const float *in, float *out, int n) {
    __shared__ float line[256 + 16];
    for (int k = threadIdx.x; k < 256 + 16; k += 256) line[k] = in[clamp(blockIdx.x * 256 + k - 8, n)];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 17; k++) sum += TAPS[k] * line[threadIdx.x + k];
    out[thread_index()] = sum;
}

KERNEL cheapest_path(const unsigned char *costs, int *totals, int rows) {
    __shared__ int best[2][256];
    int t = threadIdx.x;
    best[0][t] = 0;
    for (int row = 0; row < rows; row++) {
        __syncthreads();
        const int *above = best[row & 1];
        int least = min(above[t], min(above[max(t - 1, 0)], above[min(t + 1, 255)]));
        best[~row & 1][t] = least + costs[row * thread_count() + thread_index()];
    }
    totals[thread_index()] = best[rows & 1][t];
}

KERNEL gravity_tiled(const float4 *bodies, float4 *forces, int n) {
    __shared__ float4 tile[128];
    float4 own = bodies[thread_index()], force = {};
    for (int start = 0; start < n; start += 128) {
        tile[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 128; k++) {
            float dx = tile[k].x - own.x, dy = tile[k].y - own.y, dz = tile[k].z - own.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = tile[k].w * inverse * inverse * inverse;
            force = {force.x + pull * dx, force.y + pull * dy, force.z + pull * dz, 0};
        }
        __syncthreads();
    }
    forces[thread_index()] = force;
}

// The table fills most of an SM's shared memory, so few warps are resident.
KERNEL table_lookup(const unsigned *table, unsigned *values, int entries, int rounds) {
    extern __shared__ unsigned copy[];
    for (int k = threadIdx.x; k < entries; k += blockDim.x) copy[k] = table[k];
    __syncthreads();
    unsigned value = values[thread_index()];
    for (int round = 0; round < rounds; round++) value = (value >> 3) ^ copy[(value + round) & (entries - 1)];
    values[thread_index()] = value;
}

KERNEL one_block_norm(const float *values, float *norm, int n) {
    float squares = 0;
    for (int k = threadIdx.x; k < n; k += blockDim.x) squares += values[k] * values[k];
    squares = block_sum(squares);
    if (threadIdx.x == 0) *norm = sqrtf(squares);
}

KERNEL eliminate(float *matrices) {
    __shared__ float m[16][16];
    int x = threadIdx.x, y = threadIdx.y, i = blockIdx.x * 256 + y * 16 + x;
    m[y][x] = matrices[i] + (x == y ? 16 : 0);
    for (int pivot = 0; pivot < 15; pivot++) {
        __syncthreads();
        if (x == pivot && y > pivot) m[y][x] /= m[pivot][pivot];
        __syncthreads();
        if (x > pivot && y > pivot) m[y][x] -= m[y][pivot] * m[pivot][x];
    }
    matrices[i] = m[y][x];
}
