// Matrices that a warp holds in its registers, and which lane has which element.
//
// A fragment is made of tiles of 8 lines. Each line is shared by four lanes, which hold a run of
// neighbouring elements each. A line is a row of A, C or D, and a column of B.
#pragma once

#include "isa/operation.h"

#define MATRIX_ELEMENT_WORDS "f16 bf16 tf32 f32 f64 s32 s8 u8 s4 u4 b1 e4m3 e5m2"
// clang-format off
typedef enum {
    MATRIX_F16, MATRIX_BF16, MATRIX_TF32, MATRIX_F32, MATRIX_F64, MATRIX_S32, MATRIX_S8, MATRIX_U8, MATRIX_S4,
    MATRIX_U4, MATRIX_B1, MATRIX_E4M3, MATRIX_E5M2
} MatrixElement;
// clang-format on

static inline unsigned element_bits(MatrixElement element) {
    static const uint8_t BITS[] = {16, 16, 32, 32, 64, 32, 8, 8, 4, 4, 1, 8, 8};
    return BITS[element];
}

enum { MAX_MATRIX_SIDE = 32, MAX_MATRIX_ELEMENTS = 4096, MAX_FRAGMENT_REGISTERS = 8 };

typedef struct {
    MatrixElement element;
    unsigned lines, length, run;
    unsigned registers; // wmma repeats its halves to fill eight
} Fragment;

typedef struct {
    unsigned line, place;
} MatrixPosition;

static inline unsigned elements_per_lane(const Fragment *fragment) {
    return fragment->lines * fragment->length / WARP_SIZE;
}
static inline unsigned elements_per_register(MatrixElement element) {
    return element_bits(element) < 32 ? 32 / element_bits(element) : 1;
}

static inline MatrixPosition fragment_position(const Fragment *fragment, unsigned lane, unsigned index) {
    unsigned tile = index / fragment->run, tiles_down = fragment->lines / 8;
    return (MatrixPosition){tile % tiles_down * 8 + lane / 4,
                            (tile / tiles_down * 4 + lane % 4) * fragment->run + index % fragment->run};
}

typedef struct MatrixProduct {
    Fragment a, b, c, d;
    bool saturates;
    bool counts_differences; // of bits: xor, not and
    unsigned rounding;       // of f64, as a Modifier
} MatrixProduct;

// OP_matrix_move rearranges 8 x 8 matrices of 16-bit elements. Its variant is `from | to << 2`.
typedef enum {
    LAYOUT_ROWS, // lane 8m + r has row r of matrix m, in four registers
    LAYOUT_FRAGMENTS,
    LAYOUT_TRANSPOSED_FRAGMENTS
} MatrixLayout;
