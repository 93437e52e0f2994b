// Molecules, reactions and materials.
#include "../../common.h"

// Forward and reverse rates of reactions by the modified Arrhenius law, a thread for each cell.
KERNEL arrhenius_rates(const double *heat, const double *reactions, double *forward, double *reverse, int n,
                       int count) {
    int cell = thread_index();
    if (cell >= n) return;
    double T = 600 + 1800 * heat[cell];
    for (int r = 0; r < count; r++) {
        const double *p = reactions + 4 * r;
        double k = 1e9 * p[0] * pow(T, 2 * p[1] - 1) * exp(-15000 * p[2] / T);
        forward[r * n + cell] = k;
        reverse[r * n + cell] = k / fmax(exp(p[3] * log(T) - 900 / T), 1e-30);
    }
}

// Particle-mesh Ewald: spreads each charge over 4x4x4 points of a periodic mesh by cubic B-splines.
KERNEL ewald_spread(const float4 *__restrict__ atoms, float *mesh, int n, int side) {
    int i = thread_index();
    if (i >= n) return;
    float4 atom = atoms[i];
    float at[3] = {atom.x * side, atom.y * side, atom.z * side}, w[3][4];
    int first[3];
    for (int d = 0; d < 3; d++) {
        first[d] = (int)at[d];
        float t = at[d] - first[d], s = 1 - t;
        w[d][0] = s * s * s / 6, w[d][1] = 2.0f / 3 - t * t * (1 - t / 2);
        w[d][3] = t * t * t / 6, w[d][2] = 1 - w[d][0] - w[d][1] - w[d][3];
    }
    for (int a = 0; a < 4; a++)
        for (int b = 0; b < 4; b++) {
            int row = ((first[0] + a) % side * side + (first[1] + b) % side) * side;
            for (int c = 0; c < 4; c++)
                atomicAdd(&mesh[row + (first[2] + c) % side], atom.w * w[0][a] * w[1][b] * w[2][c]);
        }
}

__device__ inline float3 minus(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ inline float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ inline float3 cross(float3 a, float3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// The torsion energy of a chain's dihedral angles, summed by residue in doubles.
KERNEL dihedral_energy(const float3 *atoms, const unsigned char *types, const float2 *terms, double *energy,
                       int n) {
    int i = thread_index();
    if (i + 3 >= n) return;
    float3 u = minus(atoms[i + 1], atoms[i]), v = minus(atoms[i + 2], atoms[i + 1]);
    float3 m = cross(u, v), p = cross(v, minus(atoms[i + 3], atoms[i + 2]));
    float phi = atan2f(sqrtf(dot(v, v)) * dot(u, p), dot(m, p)), sum = 0;
    for (int order = 1; order <= 1 + types[i] % 4; order++) {
        float2 term = terms[types[i] * 4 + order - 1];
        sum += term.x * (1 + cosf(order * phi - 3.14159265f * term.y));
    }
    atomicAdd(&energy[i / 16], (double)sum);
}

// Macroscopic cross sections: interpolates five channels of each nuclide in a particle's material.
KERNEL cross_sections(const double *__restrict__ table, const double *__restrict__ density,
                      int *__restrict__ channel, int lookups, int points) {
    static constexpr int NUCLIDES[8] = {24, 5, 4, 4, 16, 12, 9, 7};
    int i = thread_index();
    if (i >= lookups) return;
    unsigned rng = scramble(i + 1);
    int material = xorshift(rng) % 8;
    double where = xorshift(rng) / 4294967296.0 * (points - 1), f = where - floor(where), total[5] = {};
    for (int k = 0; k < NUCLIDES[material]; k++) {
        const double *low = table + ((material * 5 + k) % 32 * points + (int)where) * 5;
        for (int c = 0; c < 5; c++)
            total[c] += density[material * 24 + k] * (low[c] + f * (low[c + 5] - low[c]));
    }
    int best = 0;
    for (int c = 1; c < 5; c++)
        if (total[c] > total[best]) best = c;
    channel[i] = best;
}

// The compressibility of a Peng-Robinson gas by Newton's method, and its fugacity.
KERNEL gas_fugacity(const double2 *states, double *fugacity, int n, double kappa) {
    int i = thread_index();
    if (i >= n) return;
    double T = 1.05 + states[i].x, P = 0.1 + 4 * states[i].y, alpha = 1 + kappa * (1 - sqrt(T));
    double A = 0.45724 * alpha * alpha * P / (T * T), B = 0.0778 * P / T, Z = 1;
    double c1 = A - B * (3 * B + 2), c0 = B * (B * B + B - A);
    for (int pass = 0; pass < 30; pass++) {
        double step = (((Z + B - 1) * Z + c1) * Z + c0) / ((3 * Z + 2 * (B - 1)) * Z + c1);
        Z -= step;
        if (fabs(step) < 1e-12) break;
    }
    double attraction = A / (2.828427 * B) * log((Z + 2.414214 * B) / (Z - 0.414214 * B));
    fugacity[i] = P * exp(Z - 1 - log(Z - B) - attraction);
}

// The implicit step of a stiff network: each thread solves its 10x10 system with partial pivoting.
KERNEL stiff_network(const double *jacobians, double *rates, int cells, double dt) {
    constexpr int N = 10;
    int cell = thread_index();
    if (cell >= cells) return;
    double a[N][N + 1];
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) a[i][j] = (i == j) - dt * jacobians[(i * N + j) * cells + cell];
        a[i][N] = rates[i * cells + cell];
    }
    for (int k = 0; k < N; k++) {
        int pivot = k;
        for (int i = k + 1; i < N; i++)
            if (fabs(a[i][k]) > fabs(a[pivot][k])) pivot = i;
        for (int j = k; j <= N; j++) {
            double held = a[k][j];
            a[k][j] = a[pivot][j], a[pivot][j] = held;
        }
        for (int i = k + 1; i < N; i++) {
            double factor = a[i][k] / a[k][k];
            for (int j = k + 1; j <= N; j++) a[i][j] -= factor * a[k][j];
        }
    }
    for (int i = N - 1; i >= 0; i--) {
        for (int j = i + 1; j < N; j++) a[i][N] -= a[i][j] * a[j][N];
        rates[i * cells + cell] = a[i][N] /= a[i][i];
    }
}
