// A matrix product on the tensor cores: each warp makes a 16x16 tile.
#include "../../common.h"

#include <mma.h>

using namespace nvcuda::wmma;

KERNEL matmul_tensor(const half *a, const half *b, float *c, int n) {
    int left = thread_index() / 32 * 16, top = thread_row() * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> rows;
    fragment<matrix_b, 16, 16, 16, half, col_major> columns;
    fragment<accumulator, 16, 16, 16, float> sums;
    fill_fragment(sums, 0);
    for (int k = 0; k < n; k += 16) {
        load_matrix_sync(rows, a + top * n + k, n);
        load_matrix_sync(columns, b + left * n + k, n);
        mma_sync(sums, rows, columns, sums);
    }
    store_matrix_sync(c + top * n + left, sums, n, mem_row_major);
}
