// Warp-wide matrix products: nvcuda::wmma, for half, bfloat16, tf32, double and 8-bit integers.
// clang has a builtin for each wmma instruction, which takes its registers as an array.
#pragma once

#include "cuda_bf16.h"
#include "cuda_fp16.h"

namespace nvcuda {
namespace wmma {
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision {
struct tf32;
}
enum layout_t { mem_row_major, mem_col_major };

template <class Use, int Rows, int Columns, int Depth, class Element, class Layout = void> struct fragment {
    typedef Element element_type;
    typedef typename std::conditional<std::is_same<Element, precision::tf32>::value, float, Element>::type
        storage_element_type;
    enum {
        in_matrix = std::is_same<Use, matrix_a>::value   ? Rows * Depth
                    : std::is_same<Use, matrix_b>::value ? Depth * Columns
                                                         : Rows * Columns,
        // Operands in half precision repeat, to fill eight registers.
        num_elements = std::is_same<Element, half>::value && !std::is_same<Use, accumulator>::value
                           ? 16
                           : in_matrix / 32,
        num_storage_elements = num_elements,
    };
    alignas(4) alignas(storage_element_type) storage_element_type x[num_elements];
};

template <class Fragment>
WARPSIM_DEVICE void fill_fragment(Fragment &out, typename Fragment::storage_element_type value) {
#pragma unroll
    for (int i = 0; i < Fragment::num_elements; i++) out.x[i] = value;
}

WARPSIM_DEVICE float __float_to_tf32(float x) {
    unsigned bits;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
    return __uint_as_float(bits);
}

// The builtins move whole registers. Copying through `registers` keeps that from breaking the aliasing rules.
template <class Word, class Fragment> struct Registers { Word words[sizeof(Fragment) / sizeof(Word)]; };
template <class Word, class Fragment>
WARPSIM_DEVICE Registers<Word, Fragment> registers(const Fragment &from) {
    return __warpsim::bits_as<Registers<Word, Fragment>>(from);
}

#define WARPSIM_SHAPE(rows, columns, depth) rows, columns, depth
#define WARPSIM_FRAGMENT(use, shape, ...) fragment<use, WARPSIM_SHAPE shape, __VA_ARGS__>

#define WARPSIM_OPERAND(use, shape, Element, Stored, Word, load)                                \
    template <class Layout>                                                                     \
    WARPSIM_DEVICE void load_matrix_sync(WARPSIM_FRAGMENT(use, shape, Element, Layout) & out,   \
                                         const Stored *from, unsigned stride) {                 \
        Registers<Word, WARPSIM_FRAGMENT(use, shape, Element, Layout)> loaded;                  \
        load(loaded.words, (const Word *)from, stride, std::is_same<Layout, col_major>::value); \
        __builtin_memcpy(&out, &loaded, sizeof out);                                            \
    }
#define WARPSIM_OPERANDS(shape, Element, Stored, Word, prefix, suffix)             \
    WARPSIM_OPERAND(matrix_a, shape, Element, Stored, Word, prefix##_ld_a##suffix) \
    WARPSIM_OPERAND(matrix_b, shape, Element, Stored, Word, prefix##_ld_b##suffix)

#define WARPSIM_ACCUMULATOR(shape, Element, Word, load, store)                                        \
    WARPSIM_DEVICE void load_matrix_sync(WARPSIM_FRAGMENT(accumulator, shape, Element) & out,         \
                                         const Element *from, unsigned stride, layout_t layout) {     \
        Registers<Word, WARPSIM_FRAGMENT(accumulator, shape, Element)> loaded;                        \
        if (layout == mem_row_major)                                                                  \
            load(loaded.words, (const Word *)from, stride, 0);                                        \
        else                                                                                          \
            load(loaded.words, (const Word *)from, stride, 1);                                        \
        __builtin_memcpy(&out, &loaded, sizeof out);                                                  \
    }                                                                                                 \
    WARPSIM_DEVICE void store_matrix_sync(Element *to,                                                \
                                          const WARPSIM_FRAGMENT(accumulator, shape, Element) & from, \
                                          unsigned stride, layout_t layout) {                         \
        auto stored = registers<Word>(from);                                                          \
        if (layout == mem_row_major)                                                                  \
            store((Word *)to, stored.words, stride, 0);                                               \
        else                                                                                          \
            store((Word *)to, stored.words, stride, 1);                                               \
    }

// Only integer products saturate.
#define WARPSIM_PRODUCT(shape, Element, Word, Out, OutWord, In, InWord, multiply)                           \
    template <class LayoutA, class LayoutB>                                                                 \
    WARPSIM_DEVICE void mma_sync(WARPSIM_FRAGMENT(accumulator, shape, Out) & d,                             \
                                 const WARPSIM_FRAGMENT(matrix_a, shape, Element, LayoutA) & a,             \
                                 const WARPSIM_FRAGMENT(matrix_b, shape, Element, LayoutB) & b,             \
                                 const WARPSIM_FRAGMENT(accumulator, shape, In) & c,                        \
                                 bool saturate = false) {                                                   \
        const int layout =                                                                                  \
            2 * std::is_same<LayoutA, col_major>::value + std::is_same<LayoutB, col_major>::value;          \
        Registers<OutWord, WARPSIM_FRAGMENT(accumulator, shape, Out)> out;                                  \
        auto left = registers<Word>(a);                                                                     \
        auto right = registers<Word>(b);                                                                    \
        auto sum = registers<InWord>(c);                                                                    \
        if (saturate)                                                                                       \
            multiply(out.words, left.words, right.words, sum.words, layout, std::is_same<Out, int>::value); \
        else                                                                                                \
            multiply(out.words, left.words, right.words, sum.words, layout, 0);                             \
        __builtin_memcpy(&d, &out, sizeof d);                                                               \
    }

#define WARPSIM_DEPTH_16(shape, name)                                                                 \
    WARPSIM_OPERANDS(shape, half, half, int, __hmma_##name, )                                         \
    WARPSIM_OPERANDS(shape, nv_bfloat16, nv_bfloat16, int, __mma_bf16_##name, )                       \
    WARPSIM_OPERANDS(shape, signed char, signed char, int, __imma_##name, _s8)                        \
    WARPSIM_OPERANDS(shape, unsigned char, unsigned char, int, __imma_##name, _u8)                    \
    WARPSIM_ACCUMULATOR(shape, half, int, __hmma_##name##_ld_c_f16, __hmma_##name##_st_c_f16)         \
    WARPSIM_ACCUMULATOR(shape, float, float, __hmma_##name##_ld_c_f32, __hmma_##name##_st_c_f32)      \
    WARPSIM_ACCUMULATOR(shape, int, int, __imma_##name##_ld_c, __imma_##name##_st_c_i32)              \
    WARPSIM_PRODUCT(shape, half, int, half, int, half, int, __hmma_##name##_mma_f16f16)               \
    WARPSIM_PRODUCT(shape, half, int, half, int, float, float, __hmma_##name##_mma_f16f32)            \
    WARPSIM_PRODUCT(shape, half, int, float, float, half, int, __hmma_##name##_mma_f32f16)            \
    WARPSIM_PRODUCT(shape, half, int, float, float, float, float, __hmma_##name##_mma_f32f32)         \
    WARPSIM_PRODUCT(shape, nv_bfloat16, int, float, float, float, float, __mma_bf16_##name##_mma_f32) \
    WARPSIM_PRODUCT(shape, signed char, int, int, int, int, int, __imma_##name##_mma_s8)              \
    WARPSIM_PRODUCT(shape, unsigned char, int, int, int, int, int, __imma_##name##_mma_u8)
WARPSIM_DEPTH_16((16, 16, 16), m16n16k16)
WARPSIM_DEPTH_16((32, 8, 16), m32n8k16)
WARPSIM_DEPTH_16((8, 32, 16), m8n32k16)

WARPSIM_OPERANDS((16, 16, 8), precision::tf32, float, int, __mma_tf32_m16n16k8, )
WARPSIM_ACCUMULATOR((16, 16, 8), float, float, __mma_tf32_m16n16k8_ld_c, __mma_m16n16k8_st_c_f32)
WARPSIM_PRODUCT((16, 16, 8), precision::tf32, int, float, float, float, float, __mma_tf32_m16n16k8_mma_f32)

WARPSIM_OPERANDS((8, 8, 4), double, double, double, __dmma_m8n8k4, )
WARPSIM_ACCUMULATOR((8, 8, 4), double, double, __dmma_m8n8k4_ld_c, __dmma_m8n8k4_st_c_f64)
WARPSIM_PRODUCT((8, 8, 4), double, double, double, double, double, double, __dmma_m8n8k4_mma_f64)
} // namespace wmma
} // namespace nvcuda
