// Motion search: for each 4 x 4 patch of a frame, the sum of absolute differences at each of 16 x 16 places
// in the frame before. A block takes PATCHES patches, and a thread takes PLACES places at a time.
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)

enum { WIDTH = 256, PITCH = WIDTH + 32, SEARCH = 16, WINDOW_ROWS = SEARCH + 3, WINDOW_COLUMNS = 32 };

__global__ void sad(const unsigned *frame, const unsigned *before, unsigned *sums) {
    __shared__ unsigned window[WINDOW_ROWS][WINDOW_COLUMNS], patches[4][16];
    int left = blockIdx.x * PATCHES * 4, top = blockIdx.y * 4, aligned = left & ~15, skipped = left & 15;
    UNROLL_BY(1)
    for (unsigned i = threadIdx.x; i < WINDOW_ROWS * WINDOW_COLUMNS; i += THREADS)
        window[i / WINDOW_COLUMNS][i % WINDOW_COLUMNS] = before[(top + i / WINDOW_COLUMNS) * PITCH + aligned + i % WINDOW_COLUMNS] & 255;
    UNROLL_BY(1)
    for (unsigned i = threadIdx.x; i < 64; i += THREADS) patches[i / 16][i % 16] = frame[(top + i / 16) * WIDTH + aligned + i % 16] & 255;
    __syncthreads();

    sums += (blockIdx.y * (WIDTH / 4) + blockIdx.x * PATCHES) * SEARCH * SEARCH;
    UNROLL_BY(1)
    for (unsigned i = threadIdx.x; i < PATCHES * SEARCH * SEARCH / PLACES; i += THREADS) {
        unsigned x = i % SEARCH, y = i / SEARCH * PLACES % SEARCH, patch = i / (SEARCH * SEARCH / PLACES);
        unsigned own[PLACES] = {}, start = skipped + 4 * patch;
        UNROLL_BY(UNROLL_ROWS)
        for (int r = 0; r < 4; r++) {
            UNROLL_BY(UNROLL_COLUMNS)
            for (int c = 0; c < 4; c++)
                for (int p = 0; p < PLACES; p++) own[p] = __usad(patches[r][start + c], window[y + p + r][start + x + c], own[p]);
        }
        for (int p = 0; p < PLACES; p++) sums[(patch * SEARCH + y + p) * SEARCH + x] = own[p];
    }
}

__global__ void reference(const unsigned *frame, const unsigned *before, unsigned *sums) {
    int left = blockIdx.x * 4, top = blockIdx.y * 4, x = threadIdx.x % SEARCH, y = threadIdx.x / SEARCH, sum = 0;
    for (int r = 0; r < 4; r++)
        for (int c = 0; c < 4; c++)
            sum += abs((int)(frame[(top + r) * WIDTH + left + c] & 255) - (int)(before[(top + y + r) * PITCH + left + x + c] & 255));
    sums[(blockIdx.y * gridDim.x + blockIdx.x) * SEARCH * SEARCH + threadIdx.x] = sum;
}
