// Everyday kernels whose time goes to global or local memory.
#include "../../common.h"

KERNEL blend(const float *a, const float *b, const float *weight, float *out, int n) {
    for (int i = thread_index(); i < n; i += thread_count()) out[i] = a[i] + weight[i] * (b[i] - a[i]);
}

KERNEL invert_bytes(unsigned char *pixels) { pixels[thread_index()] = 255 - pixels[thread_index()]; }

KERNEL split_channels(const float *pixels, float *planes, int channels) {
    for (int c = 0; c < channels; c++)
        planes[c * thread_count() + thread_index()] = pixels[thread_index() * channels + c];
}

KERNEL chunk_sums(const int *values, int *sums, int chunk) {
    int sum = 0;
    for (int k = 0; k < chunk; k++) sum += values[thread_index() * chunk + k];
    sums[thread_index()] = sum;
}

KERNEL column_means(const float *matrix, float *means, int rows) {
    float sum = 0;
    for (int row = 0; row < rows; row++) sum += matrix[row * thread_count() + thread_index()];
    means[thread_index()] = sum / rows;
}

KERNEL jacobi(const double *in, double *out, int n) {
    int x = thread_index(), y = thread_row(), i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = 0.25 * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

KERNEL max_pool(const float *in, float *out, int n) {
    const float *corner = in + 4 * thread_row() * n + 2 * thread_index();
    out[thread_row() * n + thread_index()] =
        fmaxf(fmaxf(corner[0], corner[1]), fmaxf(corner[2 * n], corner[2 * n + 1]));
}

KERNEL rotate_image(const float *in, float *out, int n, float sine, float cosine) {
    float x = thread_index() - n / 2, y = thread_row() - n / 2;
    int u = cosine * x - sine * y + n / 2, v = sine * x + cosine * y + n / 2;
    out[thread_row() * n + thread_index()] = u >= 0 && v >= 0 && u < n && v < n ? in[v * n + u] : 0;
}

KERNEL fir(const float *__restrict__ in, const float *__restrict__ taps, float *__restrict__ out, int count) {
    float sum = 0;
    for (int k = 0; k < count; k++) sum += taps[k] * in[thread_index() + k];
    out[thread_index()] = sum;
}

KERNEL gram_matrix(const float *rows, float *out, int length) {
    float sum = 0;
    for (int k = 0; k < length; k++)
        sum += rows[thread_row() * length + k] * rows[thread_index() * length + k];
    out[thread_row() * thread_count() + thread_index()] = sum;
}

// The sum stays in memory, since the output may be one of the inputs.
KERNEL accumulate_in_place(const float *matrix, const float *x, float *y, int rows) {
    for (int row = 0; row < rows; row++)
        y[thread_index()] += matrix[row * thread_count() + thread_index()] * x[row];
}

KERNEL decision_tree(const float *features, const float *thresholds, int *leaves, int depth) {
    int node = 1;
    for (int level = 0; level < depth; level++)
        node = 2 * node + (features[level * thread_count() + thread_index()] > thresholds[node]);
    leaves[thread_index()] = node;
}

KERNEL local_counts(const unsigned *values, unsigned *modes, int count) {
    unsigned bins[64] = {}, most = 0;
    for (int k = 0; k < count; k++)
        most = max(most, ++bins[values[k * thread_count() + thread_index()] & 63]);
    modes[thread_index()] = most;
}

KERNEL tridiagonal(const float *diagonal, float *solution, int n) {
    float factors[64], carried = 0, factor = 0;
    for (int k = 0; k < n; k++) {
        int i = k * thread_count() + thread_index();
        factors[k] = factor = 1 / (3 + diagonal[i] - factor);
        solution[i] = carried = (solution[i] - carried) * factor;
    }
    for (int k = n - 2; k >= 0; k--) {
        int i = k * thread_count() + thread_index();
        solution[i] = carried = solution[i] - factors[k] * carried;
    }
}

KERNEL relax_edges(const unsigned *targets, const unsigned *weights, unsigned *distances, unsigned mask) {
    atomicMin(&distances[targets[thread_index()] & mask], weights[thread_index()]);
}
