// Conversions among integers, f32 and f64. Those to a float round in the host's current mode; those to
// an integer truncate and clamp.
#pragma once

#include "isa/lanes/bits.h"
#include "isa/lanes/float.h"

LANE_FUNCTION uint32_t pack_fields(int32_t a, int32_t b, uint32_t rest, uint32_t bits, int32_t least) {
    uint32_t field = low_ones_32(bits);
    int32_t most = (int32_t)((uint32_t)least + field);
    uint32_t high = (uint32_t)lane_min_s32(lane_max_s32(a, least), most) & field;
    uint32_t low = (uint32_t)lane_min_s32(lane_max_s32(b, least), most) & field;
    return lane_shl_32(lane_shl_32(rest, bits) | high, bits) | low;
}
LANE_FUNCTION uint32_t lane_pack_clamped_u(int32_t a, int32_t b, uint32_t rest, uint32_t bits) {
    return pack_fields(a, b, rest, bits, 0);
}
LANE_FUNCTION uint32_t lane_pack_clamped_s(int32_t a, int32_t b, uint32_t rest, uint32_t bits) {
    return pack_fields(a, b, rest, bits, (int32_t)lane_shl_32(UINT32_MAX, bits - 1));
}

// Compilers build unsigned conversions from sums that give -0 when rounding down, hence fabs.
#define FROM_INTEGERS(name, T, fabs)                                          \
    LANE_FUNCTION T lane_##name##_from_u32(uint32_t a) { return fabs((T)a); } \
    LANE_FUNCTION T lane_##name##_from_s32(int32_t a) { return (T)a; }        \
    LANE_FUNCTION T lane_##name##_from_u64(uint64_t a) { return fabs((T)a); } \
    LANE_FUNCTION T lane_##name##_from_s64(int64_t a) { return (T)a; }
FROM_INTEGERS(f32, float, fabsf)
FROM_INTEGERS(f64, double, fabs)
#undef FROM_INTEGERS

// `beyond` is the first value too large for I.
#define TO_INTEGER(name, I, T, least, most, beyond, if_nan)                                 \
    LANE_FUNCTION I lane_##name(T a) {                                                      \
        T raised = a > (T)(least) ? a : (T)(least);                                         \
        I value = (I)(raised < (T)(beyond) ? raised : 0) | (a >= (T)(beyond) ? (most) : 0); \
        return isnan(a) ? (I)(if_nan) : value;                                              \
    }
TO_INTEGER(u32_from_f32, uint32_t, float, 0, UINT32_MAX, 0x1p32, 0)
TO_INTEGER(s32_from_f32, int32_t, float, INT32_MIN, INT32_MAX, 0x1p31, 0)
TO_INTEGER(u64_from_f32, uint64_t, float, 0, UINT64_MAX, 0x1p64, INT64_MIN)
TO_INTEGER(s64_from_f32, int64_t, float, INT64_MIN, INT64_MAX, 0x1p63, INT64_MIN)
TO_INTEGER(u32_from_f64, uint32_t, double, 0, UINT32_MAX, 0x1p32, INT32_MIN)
TO_INTEGER(s32_from_f64, int32_t, double, INT32_MIN, INT32_MAX, 0x1p31, INT32_MIN)
TO_INTEGER(u64_from_f64, uint64_t, double, 0, UINT64_MAX, 0x1p64, INT64_MIN)
TO_INTEGER(s64_from_f64, int64_t, double, INT64_MIN, INT64_MAX, 0x1p63, INT64_MIN)
#undef TO_INTEGER

#define TO_WHOLE(name, function)                                                          \
    LANE_FUNCTION float lane_##name##_f32(float a) { return f32_result(function##f(a)); } \
    LANE_FUNCTION double lane_##name##_f64(double a) { return f64_result(function(a), a, 0, 0); }
TO_WHOLE(nearest, rint)
TO_WHOLE(trunc, trunc)
TO_WHOLE(floor, floor)
TO_WHOLE(ceil, ceil)
#undef TO_WHOLE

LANE_FUNCTION float lane_same_f32(float a) { return f32_result(a); }
LANE_FUNCTION double lane_saturate_f64(double a) { return a > 1 ? 1 : a > 0 ? a : 0; }

// Like the chip, x86 and Arm quiet a NaN here and keep its sign and the top of its payload.
LANE_FUNCTION float lane_f32_from_f64(double a) { return (float)a; }
LANE_FUNCTION double lane_f64_from_f32(float a) { return a; }
