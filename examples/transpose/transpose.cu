// Transposes an n x n matrix, three ways. Each thread moves one element, in blocks of 16 x 16, and n is a
// multiple of 16. A row of a tile is a half-warp, which the 8800 GTX coalesces and spreads over 16 banks.

constexpr int TILE = 16;

// Reads rows and writes columns, so no store coalesces.
__global__ void naive(const float *in, float *out, int n) {
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    out[column * n + row] = in[row * n + column];
}

template <int Padding> __device__ __forceinline__ void through_tile(const float *in, float *out, int n) {
    __shared__ float tile[TILE][TILE + Padding];
    int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    out[(left + y) * n + top + x] = tile[x][y];
}

// Turns the tile in shared memory, so both sides move rows. But a column of the tile lies in one bank.
__global__ void tiled(const float *in, float *out, int n) { through_tile<0>(in, out, n); }

// A spare word in each row puts a column in 16 different banks.
__global__ void padded(const float *in, float *out, int n) { through_tile<1>(in, out, n); }
