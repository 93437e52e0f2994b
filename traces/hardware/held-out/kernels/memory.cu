// Kernels whose time goes to global or local memory.
#include "../../common.h"

KERNEL saxpy(int n, float a, const float *x, float *y) {
    int i = thread_index();
    if (i < n) y[i] = a * x[i] + y[i];
}

KERNEL triad(double *a, const double *b, const double *c, double scale, int n) {
    for (int i = thread_index(); i < n; i += thread_count()) a[i] = b[i] + scale * c[i];
}

KERNEL relu4(float4 *values) {
    float4 v = values[thread_index()];
    values[thread_index()] = {fmaxf(v.x, 0.5f), fmaxf(v.y, 0.5f), fmaxf(v.z, 0.5f), fmaxf(v.w, 0.5f)};
}

KERNEL grayscale(const unsigned char *rgb, unsigned char *gray, int width) {
    int i = thread_row() * width + thread_index();
    gray[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

struct Particle {
    float position[3], velocity[3], mass;
};

KERNEL move_particles(Particle *particles, float dt) {
    Particle &p = particles[thread_index()];
    for (int axis = 0; axis < 3; axis++) p.position[axis] += dt * p.velocity[axis];
}

KERNEL transpose_naive(const float *in, float *out, int n) {
    out[thread_index() * n + thread_row()] = in[thread_row() * n + thread_index()];
}

KERNEL gather(const unsigned *indices, const float *table, float *out, unsigned mask) {
    out[thread_index()] = table[indices[thread_index()] & mask];
}

KERNEL bit_reverse(const float *in, float *out, int bits) {
    out[__brev(thread_index()) >> (32 - bits)] = in[thread_index()];
}

KERNEL autocorrelation(const float *signal, float *out, int lags, int spacing, unsigned mask) {
    int i = thread_index();
    float sum = 0;
    for (int lag = 1; lag <= lags; lag++) sum += signal[i] * signal[(i + lag * spacing) & mask];
    out[i] = sum;
}

KERNEL random_walk(const unsigned *edges, unsigned *ends, int steps, unsigned mask) {
    unsigned node = scramble(thread_index()) & mask;
    for (int step = 0; step < steps; step++) node = (edges[node] + step) & mask;
    ends[thread_index()] = node;
}

KERNEL binary_search(const unsigned *sorted, const unsigned *keys, int *places, int n) {
    unsigned key = keys[thread_index()] & (n - 1);
    int low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[thread_index()] = low;
}

KERNEL gemv_thread_rows(const float *matrix, const float *x, float *y, int columns) {
    int row = thread_index();
    float sum = 0;
    for (int k = 0; k < columns; k++) sum += matrix[row * columns + k] * x[k];
    y[row] = sum;
}

KERNEL gemv_warp_rows(const float *matrix, const float *x, float *y, int columns) {
    int row = thread_index() / 32, lane = threadIdx.x % 32;
    float sum = 0;
    for (int k = lane; k < columns; k += 32) sum += matrix[row * columns + k] * x[k];
    sum = warp_sum(sum);
    if (lane == 0) y[row] = sum;
}

KERNEL matmul_naive(const float *a, const float *b, float *c, int n) {
    int row = thread_row(), column = thread_index();
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

KERNEL convolve_5x5(const float *in, const float *weights, float *out, int n) {
    int x = thread_index(), y = thread_row();
    float sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += weights[(dy + 2) * 5 + dx + 2] * in[clamp(y + dy, n) * n + clamp(x + dx, n)];
    out[y * n + x] = sum;
}

KERNEL heat_3d(const float *in, float *out, int n, int depth) {
    int x = thread_index(), y = thread_row(), plane = n * n;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
    for (int z = 1; z < depth - 1; z++) {
        int i = z * plane + y * n + x;
        out[i] = 0.4f * in[i] +
                 0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - plane] + in[i + plane]);
    }
}

KERNEL embedding_bag(const unsigned *tokens, const float *table, float *out, int bag, unsigned mask) {
    float sum = 0;
    for (int k = 0; k < bag; k++)
        sum += table[(tokens[blockIdx.x * bag + k] & mask) * blockDim.x + threadIdx.x];
    out[thread_index()] = sum;
}

KERNEL local_median(const float *in, float *median, int count) {
    float window[32];
    for (int k = 0; k < count; k++) {
        float value = in[k * thread_count() + thread_index()];
        int place = k;
        for (; place > 0 && window[place - 1] > value; place--) window[place] = window[place - 1];
        window[place] = value;
    }
    median[thread_index()] = window[count / 2];
}

KERNEL column_prefix(float *matrix, int rows) {
    float sum = 0;
    for (int row = 0; row < rows; row++) {
        float *cell = &matrix[row * thread_count() + thread_index()];
        *cell = sum += *cell;
    }
}

KERNEL vector_add(const float *a, const float *b, float *c, int n) {
    int i = thread_index();
    if (i < n) c[i] = a[i] + b[i];
}

KERNEL spmv_banded(const float *values, const unsigned *offsets, const float *x, float *y, int per_row) {
    int row = thread_index(), rows = thread_count();
    float sum = 0;
    for (int k = 0; k < per_row; k++) {
        int column = clamp(row + (int)(offsets[k * rows + row] & 1023) - 512, rows);
        sum += values[k * rows + row] * x[column];
    }
    y[row] = sum;
}

KERNEL life(const unsigned char *in, unsigned char *out, int n) {
    int x = thread_index(), y = thread_row(), neighbours = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (dx || dy) neighbours += in[((y + dy) & (n - 1)) * n + ((x + dx) & (n - 1))] & 1;
    out[y * n + x] = neighbours == 3 || (neighbours == 2 && (in[y * n + x] & 1));
}

KERNEL adam(float *weights, float *mean, float *variance, const float *gradients, float rate) {
    int i = thread_index();
    float g = gradients[i];
    mean[i] = 0.9f * mean[i] + 0.1f * g;
    variance[i] = 0.999f * variance[i] + 0.001f * g * g;
    weights[i] -= rate * mean[i] / (sqrtf(variance[i]) + 1e-8f);
}
