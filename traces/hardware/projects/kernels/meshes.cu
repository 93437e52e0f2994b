// Stencils and solvers on meshes.
#include "../../common.h"

// Multigrid's full-weighting restriction, from 27 fine points to each coarse one.
KERNEL multigrid_restrict(const double *__restrict__ fine, double *__restrict__ coarse, int n) {
    int x = thread_index(), y = thread_row(), z = blockIdx.z, side = 2 * n + 1;
    if (x >= n || y >= n) return;
    double sum = 0;
    for (int k = 0; k < 3; k++)
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < 3; i++)
                sum += (1 << (i % 2 + j % 2 + k % 2)) *
                       fine[((2 * z + k) * side + 2 * y + j) * side + 2 * x + i];
    coarse[(z * n + y) * n + x] = sum / 64;
}

// One colour of red-black over-relaxation for a pressure equation with varying coefficients.
KERNEL red_black_pressure(double *p, const double *rhs, const double *mobility, int nx, int ny, int colour,
                          double omega) {
    int y = thread_row(), x = 2 * thread_index() + ((y + colour) & 1), i = y * nx + x;
    if (x < 1 || x >= nx - 1 || y < 1 || y >= ny - 1) return;
    double west = mobility[i] + mobility[i - 1], east = mobility[i] + mobility[i + 1];
    double south = mobility[i] + mobility[i - nx], north = mobility[i] + mobility[i + nx];
    double sum = west * p[i - 1] + east * p[i + 1] + south * p[i - nx] + north * p[i + nx];
    p[i] += omega * ((sum - rhs[i]) / (west + east + south + north) - p[i]);
}

// Implicit vertical diffusion in an atmosphere's columns, by the Thomas algorithm.
KERNEL vertical_diffusion(double *field, const double *mixing, int columns, int levels) {
    int column = thread_index();
    if (column >= columns) return;
    double upper[80], value[80], below = 0;
    for (int k = 0; k < levels; k++) {
        double above = mixing[k * columns + column];
        double pivot = 1 + below + above + (k ? below * upper[k - 1] : 0);
        upper[k] = -above / pivot;
        value[k] = (field[k * columns + column] + (k ? below * value[k - 1] : 0)) / pivot;
        below = above;
    }
    double next = 0;
    for (int k = levels - 1; k >= 0; k--) field[k * columns + column] = next = value[k] - upper[k] * next;
}

// The gradient of a spectral element of 8x8x8 points, scaled by its geometry; a block for each element.
KERNEL spectral_gradient(const double *__restrict__ u, const double *__restrict__ derivative,
                         const double *__restrict__ geometry, double *__restrict__ out) {
    __shared__ double D[8][8], slab[8][8];
    int i = threadIdx.x, j = threadIdx.y, base = blockIdx.x * 512 + j * 8 + i, points = gridDim.x * 512;
    double pencil[8];
    D[j][i] = derivative[j * 8 + i];
    for (int k = 0; k < 8; k++) pencil[k] = u[base + k * 64];
#pragma unroll
    for (int k = 0; k < 8; k++) {
        __syncthreads();
        slab[j][i] = pencil[k];
        __syncthreads();
        double r = 0, s = 0, t = 0, g = geometry[base + k * 64];
        for (int m = 0; m < 8; m++)
            r += D[i][m] * slab[j][m], s += D[j][m] * slab[m][i], t += D[k][m] * pencil[m];
        out[base + k * 64] = g * r;
        out[points + base + k * 64] = g * s;
        out[2 * points + base + k * 64] = g * t;
    }
}

// Gray-Scott reaction and diffusion, from a shared tile with a halo.
KERNEL gray_scott(const float2 *__restrict__ in, float2 *__restrict__ out, int nx, int ny, float feed,
                  float kill) {
    __shared__ float2 tile[18][34];
    int tx = threadIdx.x + 1, ty = threadIdx.y + 1, x = thread_index(), y = thread_row();
    float2 c = tile[ty][tx] = in[y * nx + x];
    if (tx == 1) tile[ty][0] = in[y * nx + max(x - 1, 0)];
    if (tx == 32) tile[ty][33] = in[y * nx + min(x + 1, nx - 1)];
    if (ty == 1) tile[0][tx] = in[max(y - 1, 0) * nx + x];
    if (ty == 16) tile[17][tx] = in[min(y + 1, ny - 1) * nx + x];
    __syncthreads();
    float2 w = tile[ty][tx - 1], e = tile[ty][tx + 1], s = tile[ty - 1][tx], n = tile[ty + 1][tx];
    float reaction = c.x * c.y * c.y;
    out[y * nx + x] = {c.x + 0.2f * (w.x + e.x + s.x + n.x - 4 * c.x) - reaction + feed * (1 - c.x),
                       c.y + 0.1f * (w.y + e.y + s.y + n.y - 4 * c.y) + reaction - (feed + kill) * c.y};
}
