// Loops whose inner tests a warp finds easy or hard to agree on. Build with -G to keep them as written.
__global__ void alternate(const int *a, const int *b, int *sums, int *is_done) {
    for (int i = 0; i < 1000; i++) {
        if (i % 2 == 0) sums[i] = a[i] + b[i];
        if (i == 999) *is_done = 1;
    }
}

// The same, with a thread for each turn of the loop.
__global__ void alternate_threads(const int *a, const int *b, int *sums, int *is_done) {
    int i = threadIdx.x;
    if (i % 2 == 0) sums[i] = a[i] + b[i];
    if (i == 999) *is_done = 1;
}

__global__ void visit(const int *a, const int *b, int *sums, int *marks) {
    for (int i = 0; i < 1000; i++) {
        if (i % 2 == 0) {
            for (int j = 0; j < 10; j++)
                if (marks[10 * i + j] & 1) sums[i] = a[i] + b[i];
        }
        if (i == 999) sums[i] = -1;
    }
}
