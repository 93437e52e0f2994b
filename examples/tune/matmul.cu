// C = A B, for N x N matrices. A block of TILE x TILE threads computes ROWS x COLUMNS tiles of C.
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)

__global__ void matmul(const float *a, const float *b, float *c) {
    __shared__ float left[ROWS * TILE][TILE], above[TILE][COLUMNS * TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * ROWS * TILE + y, column = blockIdx.x * COLUMNS * TILE + x;
    float sums[ROWS][COLUMNS] = {}, next_a[ROWS], next_b[COLUMNS];
    a += row * N + x;
    b += y * N + column;
    auto fetch = [&] {
        for (int r = 0; r < ROWS; r++) next_a[r] = a[r * TILE * N];
        for (int j = 0; j < COLUMNS; j++) next_b[j] = b[j * TILE];
        a += TILE;
        b += TILE * N;
    };

    if (PREFETCH) fetch();
    UNROLL_BY(1)
    for (int tiles_left = N / TILE; tiles_left > 0; tiles_left--) {
        if (!PREFETCH) fetch();
        for (int r = 0; r < ROWS; r++) left[r * TILE + y][x] = next_a[r];
        for (int j = 0; j < COLUMNS; j++) above[y][j * TILE + x] = next_b[j];
        __syncthreads();
        if (PREFETCH && tiles_left > 1) fetch();
        UNROLL_BY(UNROLL)
        for (int k = 0; k < TILE; k++)
            for (int r = 0; r < ROWS; r++)
                for (int j = 0; j < COLUMNS; j++) sums[r][j] += left[r * TILE + y][k] * above[k][j * TILE + x];
        __syncthreads();
    }
    for (int r = 0; r < ROWS; r++)
        for (int j = 0; j < COLUMNS; j++) c[(row + r * TILE) * N + column + j * TILE] = sums[r][j];
}

__global__ void reference(const float *a, const float *b, float *c) {
    int row = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < N; k++) sum += a[row * N + k] * b[k * N + column];
    c[row * N + column] = sum;
}
