// Conversions to and from the formats narrower than f32: f16, bf16, tf32, e4m3 and e5m2.
//
// To round in the host's current mode, a value is added to a power of two so large that the sum keeps
// only the wanted bits, which are then read from the sum.
#pragma once

#include "isa/lanes/float.h"
#include "isa/lanes/integer.h"

enum { HALF_SIGN = 0x8000, HALF_NAN = 0x7fff, F16_INFINITY = 0x7c00, BF16_INFINITY = 0x7f80 };

LANE_FUNCTION uint32_t f32_size(float a) { return f32_bits(a) & ~F32_SIGN; }

// How many last places of `anchor` the size rounds to, when both have the sign of `a`.
LANE_FUNCTION uint32_t places_above(uint32_t anchor, uint32_t size, float a) {
    uint32_t sign = f32_bits(a) & F32_SIGN;
    return f32_size(f32_from_bits(size | sign) + f32_from_bits(anchor | sign)) - anchor;
}

// The exponent and fraction of `a`, limited to `largest`, in a format with a smaller range than f32's.
LANE_FUNCTION uint32_t encode_small(float a, uint32_t largest, unsigned bias, unsigned fraction_bits) {
    uint32_t size = lane_min_u32(f32_size(a), largest), lowest = 128 - bias;
    uint32_t exponent = lane_max_u32(size >> 23, lowest);
    return ((exponent - lowest) << fraction_bits) +
           places_above((exponent + 23 - fraction_bits) << 23, size, a);
}

// The same for a format with f32's range. The fraction is rounded as if the exponent were that of 1.
LANE_FUNCTION uint32_t encode_short(float a, unsigned fraction_bits) {
    uint32_t significand = (f32_bits(a) & 0x7fffff) | 127U << 23;
    return (((f32_size(a) >> 23) - 1) << fraction_bits) +
           places_above((150 - fraction_bits) << 23, significand, a);
}

LANE_FUNCTION float decode_small(uint32_t size, unsigned bias, unsigned fraction_bits) {
    float subnormal = (float)(int32_t)size * f32_from_bits((128 - bias - fraction_bits) << 23);
    uint32_t normal = (size << (23 - fraction_bits)) + ((127 - bias) << 23);
    return f32_from_bits(size >> fraction_bits ? normal : f32_bits(subnormal));
}

LANE_FUNCTION uint32_t signed_half(uint32_t size, float a) {
    return f32_size(a) > F32_INFINITY ? HALF_NAN : size | (f32_bits(a) >> 16 & HALF_SIGN);
}

LANE_FUNCTION uint32_t lane_f16_from_f32(float a) {
    uint32_t size = encode_small(a, f32_bits(0x1p16F) - 1, 15, 10);
    return signed_half(f32_size(a) == F32_INFINITY ? F16_INFINITY : size, a);
}
LANE_FUNCTION uint32_t lane_bf16_from_f32(float a) { return signed_half(encode_short(a, 7), a); }

LANE_FUNCTION float lane_f32_from_f16(uint32_t a) {
    uint32_t size = a & HALF_NAN;
    uint32_t wide = size == F16_INFINITY ? F32_INFINITY : f32_bits(decode_small(size, 15, 10));
    return f32_from_bits(size > F16_INFINITY ? F32_NAN : wide | (a & HALF_SIGN) << 16);
}
LANE_FUNCTION float lane_f32_from_bf16(uint32_t a) { return f32_from_bits(a << 16); }

// Rounding to odd keeps what a second rounding, to fewer bits, needs to be right.
LANE_FUNCTION float odd_f32_from_f64(double a) {
    float near = (float)a;
    uint32_t toward_zero = f32_bits(near) - (fabs((double)near) > fabs(a));
    return f32_from_bits(toward_zero | ((double)near != a));
}
// To and from f64, a NaN keeps its sign and the top of its payload.
LANE_FUNCTION uint32_t short_nan(double a, unsigned fraction_bits) {
    uint32_t quiet = 0x7fffU >> (fraction_bits - 1) << (fraction_bits - 1);
    return (uint32_t)(f64_bits(a) >> 48 & 0x8000) | quiet |
           (uint32_t)(f64_bits(a) << 12 >> (64 - fraction_bits));
}
LANE_FUNCTION uint32_t lane_f16_from_f64(double a) {
    return isnan(a) ? short_nan(a, 10) : lane_f16_from_f32(odd_f32_from_f64(a));
}
LANE_FUNCTION uint32_t lane_bf16_from_f64(double a) {
    return isnan(a) ? short_nan(a, 7) : lane_bf16_from_f32(odd_f32_from_f64(a));
}
LANE_FUNCTION double lane_f64_from_f16(uint32_t a) {
    uint64_t nan = (uint64_t)(a & 0x8000) << 48 | UINT64_C(0x7ff8) << 48 | (uint64_t)(a & 0x3ff) << 42;
    return (a & 0x7fff) > F16_INFINITY ? f64_from_bits(nan) : lane_f32_from_f16(a);
}

LANE_FUNCTION double odd_f64_from_u64(uint64_t a) {
    const uint64_t lost = 0x7ff;
    return (double)(a >> 53 ? (a | ((a & lost) + lost)) & ~lost : a);
}
LANE_FUNCTION uint32_t lane_bf16_from_u64(uint64_t a) { return lane_bf16_from_f64(odd_f64_from_u64(a)); }
LANE_FUNCTION uint32_t lane_bf16_from_s64(int64_t a) {
    double size = odd_f64_from_u64(lane_abs_s64(a));
    return lane_bf16_from_f64(a < 0 ? -size : size);
}

#define TF32_BITS 0xffffe000U
LANE_FUNCTION uint32_t lane_tf32_from_f32(float a) {
    return isnan(a) ? F32_NAN & TF32_BITS : encode_short(a, 10) << 13 | (f32_bits(a) & F32_SIGN);
}
LANE_FUNCTION uint32_t lane_tf32_away(float a) {
    return (f32_bits(a) + (f32_size(a) < F32_INFINITY ? 0x1000 : 0)) & TF32_BITS;
}
LANE_FUNCTION uint32_t lane_finite_tf32(uint32_t a) {
    return (a & ~F32_SIGN) >= F32_INFINITY ? a - 0x2000 : a;
}

// The 8-bit formats always stop at their largest finite value.
LANE_FUNCTION uint32_t encode_byte(float a, float largest, unsigned bias, unsigned fraction_bits) {
    return signed_half(encode_small(a, f32_bits(largest), bias, fraction_bits) << 8, a) >> 8;
}
LANE_FUNCTION uint32_t lane_e4m3x2_from_f32(float high, float low) {
    return encode_byte(high, 448, 7, 3) << 8 | encode_byte(low, 448, 7, 3);
}
LANE_FUNCTION uint32_t lane_e5m2x2_from_f32(float high, float low) {
    return encode_byte(high, 57344, 15, 2) << 8 | encode_byte(low, 57344, 15, 2);
}

LANE_FUNCTION uint32_t f16_from_e4m3(uint32_t a) {
    return (a & 0x7f) == 0x7f ? HALF_NAN : lane_f16_from_f32(decode_small(a & 0x7f, 7, 3)) | (a & 0x80) << 8;
}
LANE_FUNCTION uint32_t f16_from_e5m2(uint32_t a) {
    return (a & 0x7f) << 8 > F16_INFINITY ? HALF_NAN : (a & 0xff) << 8;
}
LANE_FUNCTION uint32_t lane_f16x2_from_e4m3x2(uint32_t a) {
    return f16_from_e4m3(a) | f16_from_e4m3(a >> 8) << 16;
}
LANE_FUNCTION uint32_t lane_f16x2_from_e5m2x2(uint32_t a) {
    return f16_from_e5m2(a) | f16_from_e5m2(a >> 8) << 16;
}
