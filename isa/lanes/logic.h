// Moves, selection, logic, shifts and comparison.
#pragma once

#include "isa/lanes/types.h"

#include <math.h>

#define BITWISE(name, T)                                        \
    LANE_FUNCTION T lane_move_##name(T a) { return a; }         \
    LANE_FUNCTION T lane_and_##name(T a, T b) { return a & b; } \
    LANE_FUNCTION T lane_or_##name(T a, T b) { return a | b; }  \
    LANE_FUNCTION T lane_xor_##name(T a, T b) { return a ^ b; } \
    LANE_FUNCTION T lane_not_##name(T a) { return ~a; }
BITWISE(32, uint32_t)
BITWISE(64, uint64_t)
BITWISE(pred, uint32_t) // on a word, so that one call serves every lane's bit
#undef BITWISE

LANE_FUNCTION uint32_t lane_cnot_16(uint16_t a) { return a == 0; }
LANE_FUNCTION uint32_t lane_cnot_32(uint32_t a) { return a == 0; }
LANE_FUNCTION uint64_t lane_cnot_64(uint64_t a) { return a == 0; }

LANE_FUNCTION uint32_t blend_bits(uint32_t where, uint32_t ones, uint32_t zeros) {
    return (where & ones) | (~where & zeros);
}
LANE_FUNCTION uint32_t lookup_1(uint32_t c, uint32_t table) {
    return blend_bits(c, 0 - (table >> 1 & 1), 0 - (table & 1));
}
LANE_FUNCTION uint32_t lookup_2(uint32_t b, uint32_t c, uint32_t table) {
    return blend_bits(b, lookup_1(c, table >> 2), lookup_1(c, table));
}
// Each result bit is bit 4a + 2b + c of the table.
LANE_FUNCTION uint32_t lane_lookup_3(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    return blend_bits(a, lookup_2(b, c, table >> 4), lookup_2(b, c, table));
}

#define CHOOSING(bits, T)                                                              \
    LANE_FUNCTION T lane_select_##bits(T a, T b, bool first) { return first ? a : b; } \
    LANE_FUNCTION T lane_exchange_##bits(T old, T fresh) { return (void)old, fresh; }  \
    LANE_FUNCTION T lane_swap_if_##bits(T old, T expected, T fresh) { return old == expected ? fresh : old; }
CHOOSING(32, uint32_t)
CHOOSING(64, uint64_t)
#undef CHOOSING
LANE_FUNCTION uint32_t lane_swap_if_16(uint16_t old, uint16_t expected, uint16_t fresh) {
    return lane_swap_if_32(old, expected, fresh);
}

LANE_FUNCTION uint32_t lane_pack_16(uint16_t low, uint16_t high) { return low | (uint32_t)high << 16; }
LANE_FUNCTION uint64_t lane_pack_32(uint32_t low, uint32_t high) { return low | (uint64_t)high << 32; }
LANE_FUNCTION uint32_t lane_low_32(uint64_t a) { return (uint32_t)a; }
LANE_FUNCTION uint32_t lane_high_32(uint64_t a) { return (uint32_t)(a >> 32); }
LANE_FUNCTION uint32_t lane_extend_u8(uint32_t a) { return a & 0xff; }
LANE_FUNCTION int32_t lane_extend_s8(uint32_t a) { return (int32_t)(a << 24) >> 24; }
LANE_FUNCTION uint32_t lane_extend_u16(uint16_t a) { return a; }
LANE_FUNCTION int32_t lane_extend_s16(int16_t a) { return a; }
LANE_FUNCTION uint64_t lane_widen_u32(uint32_t a) { return a; }
LANE_FUNCTION int64_t lane_widen_s32(int32_t a) { return a; }

// A shift by the width or more moves every bit out.
LANE_FUNCTION uint32_t lane_shl_32(uint32_t a, uint32_t by) { return by < 32 ? a << (by & 31) : 0; }
LANE_FUNCTION uint32_t lane_shr_u32(uint32_t a, uint32_t by) { return by < 32 ? a >> (by & 31) : 0; }
LANE_FUNCTION int32_t lane_shr_s32(int32_t a, uint32_t by) { return a >> (by < 31 ? by : 31); }
LANE_FUNCTION uint32_t lane_shr_u16(uint16_t a, uint32_t by) { return lane_shr_u32(a, by); }
LANE_FUNCTION int32_t lane_shr_s16(int16_t a, uint32_t by) { return lane_shr_s32(a, by); }
LANE_FUNCTION uint64_t lane_shl_64(uint64_t a, uint64_t by) { return by < 64 ? a << (by & 63) : 0; }
LANE_FUNCTION uint64_t lane_shr_u64(uint64_t a, uint64_t by) { return by < 64 ? a >> (by & 63) : 0; }
LANE_FUNCTION int64_t lane_shr_s64(int64_t a, uint64_t by) { return a >> (by < 63 ? by : 63); }

LANE_FUNCTION uint32_t lane_funnel_left_clamp(uint32_t low, uint32_t high, uint32_t by) {
    return by < 32 ? lane_shl_32(high, by) | lane_shr_u32(low, 32 - by) : low;
}
LANE_FUNCTION uint32_t lane_funnel_right_clamp(uint32_t low, uint32_t high, uint32_t by) {
    return by < 32 ? lane_shr_u32(low, by) | lane_shl_32(high, 32 - by) : high;
}
LANE_FUNCTION uint32_t lane_funnel_left_wrap(uint32_t low, uint32_t high, uint32_t by) {
    return lane_funnel_left_clamp(low, high, by & 31);
}
LANE_FUNCTION uint32_t lane_funnel_right_wrap(uint32_t low, uint32_t high, uint32_t by) {
    return lane_funnel_right_clamp(low, high, by & 31);
}

#define INTEGER_RELATIONS(bits)                                                                 \
    LANE_FUNCTION bool lane_equal_##bits(uint##bits##_t a, uint##bits##_t b) { return a == b; } \
    LANE_FUNCTION bool lane_less_u##bits(uint##bits##_t a, uint##bits##_t b) { return a < b; }  \
    LANE_FUNCTION bool lane_less_s##bits(int##bits##_t a, int##bits##_t b) { return a < b; }
INTEGER_RELATIONS(16)
INTEGER_RELATIONS(32)
INTEGER_RELATIONS(64)
#undef INTEGER_RELATIONS

// All but `unordered` are false if either source is NaN.
#define FLOAT_RELATIONS(name, T)                                                     \
    LANE_FUNCTION bool lane_equal_##name(T a, T b) { return a == b; }                \
    LANE_FUNCTION bool lane_less_##name(T a, T b) { return a < b; }                  \
    LANE_FUNCTION bool lane_at_most_##name(T a, T b) { return a <= b; }              \
    LANE_FUNCTION bool lane_differs_##name(T a, T b) { return islessgreater(a, b); } \
    LANE_FUNCTION bool lane_unordered_##name(T a, T b) { return isunordered(a, b); }
FLOAT_RELATIONS(f32, float)
FLOAT_RELATIONS(f64, double)
#undef FLOAT_RELATIONS
