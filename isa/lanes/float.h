// Single- and double-precision arithmetic, in the host's current rounding mode.
//
// NaN results are chosen here, since hosts and their vector units disagree about them.
#pragma once

#include "isa/lanes/types.h"

#include <math.h>

#define F32_NAN 0x7fffffffU
#define F64_NAN UINT64_C(0xfff8000000000000)
#define F64_QUIET_BIT (UINT64_C(1) << 51)

LANE_FUNCTION float f32_result(float value) {
    return f32_from_bits(isnan(value) ? F32_NAN : f32_bits(value));
}

// A double-precision NaN source passes through, quieted; `a` wins over `b`, and `b` over `c`.
LANE_FUNCTION double f64_result(double value, double a, double b, double c) {
    uint64_t nan = isnan(c) ? f64_bits(c) : F64_NAN;
    nan = isnan(b) ? f64_bits(b) : nan;
    nan = isnan(a) ? f64_bits(a) : nan;
    return f64_from_bits(isnan(value) ? nan | F64_QUIET_BIT : f64_bits(value));
}

LANE_FUNCTION float lane_add_f32(float a, float b) { return f32_result(a + b); }
LANE_FUNCTION float lane_sub_f32(float a, float b) { return f32_result(a - b); }
LANE_FUNCTION float lane_mul_f32(float a, float b) { return f32_result(a * b); }
LANE_FUNCTION float lane_fma_f32(float a, float b, float c) { return f32_result(fmaf(a, b, c)); }
LANE_FUNCTION double lane_add_f64(double a, double b) { return f64_result(a + b, a, b, 0); }
LANE_FUNCTION double lane_sub_f64(double a, double b) { return f64_result(a - b, a, b, 0); }
LANE_FUNCTION double lane_mul_f64(double a, double b) { return f64_result(a * b, a, b, 0); }
LANE_FUNCTION double lane_fma_f64(double a, double b, double c) { return f64_result(fma(a, b, c), a, b, c); }

LANE_FUNCTION float lane_rsqrt_f32(float a) { return f32_result(1 / sqrtf(a)); }
