// Floating-point minimum and maximum. -0 is below +0, and a NaN loses to a number unless it is kept.
#pragma once

#include "isa/lanes/float.h"
#include "isa/lanes/narrow.h"

enum { WANTS_MIN = 0, WANTS_MAX = 1, KEEPS_NAN = 2, XORS_SIGNS = 4 };

// Rises with the value of a float whose sign is bit 31.
LANE_FUNCTION int32_t float_rank(uint32_t bits) {
    return (int32_t)(bits ^ (uint32_t)((int32_t)bits >> 31) >> 1);
}

// Works on the bits of any format that is aligned to the top of the word.
LANE_FUNCTION uint32_t extreme(uint32_t a, uint32_t b, uint32_t infinity, unsigned rule) {
    uint32_t sign = rule & XORS_SIGNS ? (a ^ b) & F32_SIGN : 0;
    bool a_is_nan = (a & ~F32_SIGN) > infinity, b_is_nan = (b & ~F32_SIGN) > infinity;
    if (rule & XORS_SIGNS) a &= ~F32_SIGN, b &= ~F32_SIGN;
    uint32_t winner = (float_rank(a) > float_rank(b)) == (rule & WANTS_MAX) ? a : b;
    if (rule & KEEPS_NAN) return a_is_nan | b_is_nan ? F32_NAN : winner | sign;
    winner = a_is_nan ? b : winner;
    winner = b_is_nan ? a : winner;
    return a_is_nan & b_is_nan ? F32_NAN : winner | sign;
}

LANE_FUNCTION uint32_t extreme_pair(uint32_t a, uint32_t b, uint32_t infinity, unsigned rule) {
    const uint32_t high = 0xffff0000;
    return extreme(a << 16, b << 16, infinity << 16, rule) >> 16 |
           (extreme(a & high, b & high, infinity << 16, rule) & high);
}

#define EXTREME(name, rule)                                                          \
    LANE_FUNCTION float lane_##name##_f32(float a, float b) {                        \
        return f32_from_bits(extreme(f32_bits(a), f32_bits(b), F32_INFINITY, rule)); \
    }                                                                                \
    LANE_FUNCTION uint32_t lane_##name##_f16x2(uint32_t a, uint32_t b) {             \
        return extreme_pair(a, b, F16_INFINITY, rule);                               \
    }                                                                                \
    LANE_FUNCTION uint32_t lane_##name##_bf16x2(uint32_t a, uint32_t b) {            \
        return extreme_pair(a, b, BF16_INFINITY, rule);                              \
    }
EXTREME(min, WANTS_MIN)
EXTREME(max, WANTS_MAX)
EXTREME(min_nan, WANTS_MIN | KEEPS_NAN)
EXTREME(max_nan, WANTS_MAX | KEEPS_NAN)
EXTREME(min_xorsign, WANTS_MIN | XORS_SIGNS)
EXTREME(max_xorsign, WANTS_MAX | XORS_SIGNS)
EXTREME(min_nan_xorsign, WANTS_MIN | KEEPS_NAN | XORS_SIGNS)
EXTREME(max_nan_xorsign, WANTS_MAX | KEEPS_NAN | XORS_SIGNS)
#undef EXTREME

LANE_FUNCTION double extreme_f64(double a, double b, bool a_wins, uint64_t if_equal) {
    double winner = a_wins | (isnan(b) != 0) ? a : b;
    return f64_result(a == b ? f64_from_bits(if_equal) : winner, b, 0, 0);
}
LANE_FUNCTION double lane_min_f64(double a, double b) {
    return extreme_f64(a, b, a < b, f64_bits(a) | f64_bits(b));
}
LANE_FUNCTION double lane_max_f64(double a, double b) {
    return extreme_f64(a, b, a > b, f64_bits(a) & f64_bits(b));
}
