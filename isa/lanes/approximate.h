// The special function unit. The chip's tables are not published, so these are at least as accurate as
// the PTX manual promises, and exact where it lists a special case. They are series rather than calls
// to the C library, so that they vectorise and every host gives the same bits.
#pragma once

#include "isa/lanes/float.h"

LANE_FUNCTION float lane_rsqrt_f32(float a) { return f32_result(1 / sqrtf(a)); }
LANE_FUNCTION float lane_rcp_approx_f32(float a) { return lane_rcp_f32(a); }
LANE_FUNCTION float lane_sqrt_approx_f32(float a) { return lane_sqrt_f32(a); }
LANE_FUNCTION float lane_div_full_f32(float a, float b) { return lane_div_f32(a, b); }
// The chip multiplies by a reciprocal, which it flushes to zero.
LANE_FUNCTION float lane_div_approx_f32(float a, float b) {
    return lane_div_f32(a, fabsf(b) > 0x1p126F ? b * INFINITY : b);
}

// Adding this leaves a small float's nearest integer in the sum's low bits.
#define INTEGER_ANCHOR 0x1.8p23F

LANE_FUNCTION float lane_ex2_f32(float a) {
    float x = a < -160 ? -160 : a > 130 ? 130 : a, anchored = x + INTEGER_ANCHOR;
    float t = (x - (anchored - INTEGER_ANCHOR)) * (float)M_LN2;
    float tail = 1.F / 24 + t * (1.F / 120 + t * (1.F / 720 + t * (1.F / 5040)));
    float power = 1 + (t + t * t * (1.F / 2 + t * (1.F / 6 + t * tail)));
    // Two factors, since the whole power of two may be out of range.
    uint32_t exponents = f32_bits(anchored) - f32_bits(INTEGER_ANCHOR) + 2 * 127, first = exponents / 2;
    return f32_result(power * f32_from_bits(first << 23) * f32_from_bits((exponents - first) << 23));
}

LANE_FUNCTION float lane_lg2_f32(float a) {
    bool is_tiny = a < 0x1p-126F;
    uint32_t bits = f32_bits(a * (is_tiny ? 0x1p24F : 1));
    int32_t exponent = (int32_t)(bits - f32_bits((float)M_SQRT1_2)) >> 23;
    float m = f32_from_bits(bits - ((uint32_t)exponent << 23)), s = (m - 1) / (m + 1), z = s * s;
    float atanh = s + s * z * (1.F / 3 + z * (1.F / 5 + z * (1.F / 7 + z * (1.F / 9))));
    float value = (float)(exponent - (is_tiny ? 24 : 0)) + atanh * (float)(2 * M_LOG2E);
    value = a == INFINITY ? a : value;
    return f32_result(a > 0 ? value : a == 0 ? -INFINITY : NAN);
}

// The angle in turns, between -1/2 and 1/2.
LANE_FUNCTION double turns(float radians) {
    double all = radians * (M_1_PI / 2);
    return all - rint(all);
}
// For angles of at most a quarter turn.
LANE_FUNCTION float sine_of_turns(double angle) {
    double x = angle * (2 * M_PI), z = x * x;
    double tail = 1. / 362880 - z * (1. / 39916800 - z * (1. / 6227020800));
    return f32_result((float)(x * (1 - z * (1. / 6 - z * (1. / 120 - z * (1. / 5040 - z * tail))))));
}
LANE_FUNCTION float lane_sin_f32(float a) {
    double angle = turns(a);
    float sine = sine_of_turns(fabs(angle) > 0.25 ? copysign(0.5, angle) - angle : angle);
    return a == 0 ? a : sine;
}
LANE_FUNCTION float lane_cos_f32(float a) { return sine_of_turns(0.25 - fabs(turns(a))); }

LANE_FUNCTION float lane_tanh_f32(float a) {
    float x = fabsf(a), z = x * x;
    float near_zero = x - x * z * (1.F / 3 - z * (2.F / 15 - z * (17.F / 315 - z * (62.F / 2835))));
    float beyond = 1 - 2 / (lane_ex2_f32(x * (float)(2 * M_LOG2E)) + 1);
    return f32_result(copysignf(x < 0.3F ? near_zero : beyond, a));
}

LANE_FUNCTION double lane_rsqrt_f64(double a) { return f64_result(1 / sqrt(a), a, 0, 0); }

// The coarse forms see and give only a double's high word, and flush subnormals.
LANE_FUNCTION double coarse(double a) {
    uint64_t bits = f64_bits(a);
    return f64_from_bits(bits & (bits & F64_INFINITY ? UINT64_MAX << 32 : F64_SIGN));
}
LANE_FUNCTION double coarse_result(double value) {
    return isnan(value) ? f64_from_bits((uint64_t)F32_NAN << 32) : coarse(value);
}
LANE_FUNCTION double lane_rcp_coarse_f64(double a) { return coarse_result(1 / coarse(a)); }
LANE_FUNCTION double lane_rsqrt_coarse_f64(double a) { return coarse_result(1 / sqrt(coarse(a))); }
