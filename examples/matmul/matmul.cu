// c = a * b for n x n matrices, four ways. Each thread computes one element, in blocks of 16 x 16, and n is a
// multiple of 16. Today's compilers unroll loops unasked, so the first two kernels forbid it.

constexpr int TILE = 16;
typedef float Tile[TILE][TILE];

// Every multiplication loads both of its operands from global memory.
__global__ void naive(const float *a, const float *b, float *c, int n) {
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    float sum = 0;
#pragma unroll 1
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

template <int Unrolling> __device__ __forceinline__ float add_products(float sum, Tile a, Tile b) {
#pragma unroll Unrolling
    for (int k = 0; k < TILE; k++) sum += a[threadIdx.y][k] * b[k][threadIdx.x];
    return sum;
}

template <int Unrolling>
__device__ __forceinline__ void multiply_by_tiles(const float *a, const float *b, float *c, int n) {
    __shared__ Tile a_tile, b_tile;
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    a += row * n + x;
    b += y * n + column;
    float sum = 0;
#pragma unroll 1
    for (int done = 0; done < n; done += TILE, a += TILE, b += TILE * n) {
        a_tile[y][x] = *a;
        b_tile[y][x] = *b;
        __syncthreads();
        sum = add_products<Unrolling>(sum, a_tile, b_tile);
        __syncthreads();
    }
    c[row * n + column] = sum;
}

// A block shares its loads through shared memory, and makes a sixteenth as many.
__global__ void tiled(const float *a, const float *b, float *c, int n) { multiply_by_tiles<1>(a, b, c, n); }

// The inner loop's counter, branch and address arithmetic are gone.
__global__ void unrolled(const float *a, const float *b, float *c, int n) {
    multiply_by_tiles<TILE>(a, b, c, n);
}

// The next tiles load while these are multiplied. That takes two more registers, which can cost a block.
__global__ void prefetching(const float *a, const float *b, float *c, int n) {
    __shared__ Tile a_tile, b_tile;
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    a += row * n + x;
    b += y * n + column;
    float sum = 0, next_a = *a, next_b = *b;
#pragma unroll 1
    for (int left = n - TILE; left >= 0; left -= TILE) {
        a_tile[y][x] = next_a;
        b_tile[y][x] = next_b;
        __syncthreads();
        a += TILE;
        b += TILE * n;
        if (left > 0) {
            next_a = *a;
            next_b = *b;
        }
        sum = add_products<TILE>(sum, a_tile, b_tile);
        __syncthreads();
    }
    c[row * n + column] = sum;
}
