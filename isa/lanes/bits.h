// Bit fields, bit counts and byte permutations.
#pragma once

#include "isa/lanes/integer.h"
#include "isa/lanes/logic.h"

// Only the low byte of a field's position and length counts, and a field ends at the word's top.
// The 32-bit instructions read only the low byte of a position or length.
LANE_FUNCTION uint32_t field_operand(uint32_t value, unsigned bits) {
    return bits == 32 ? value & 0xff : value;
}

#define FIELDS(bits, U, S)                                                                                  \
    LANE_FUNCTION U low_ones_##bits(uint32_t count) { return ~lane_shl_##bits(~(U)0, count); }              \
    LANE_FUNCTION U lane_extract_u##bits(U a, uint32_t at, uint32_t length) {                               \
        return lane_shr_u##bits(a, field_operand(at, bits)) & low_ones_##bits(field_operand(length, bits)); \
    }                                                                                                       \
    LANE_FUNCTION U lane_extract_s##bits(U a, uint32_t at, uint32_t length) {                               \
        U field = low_ones_##bits(field_operand(length, bits)), sign = field ^ field >> 1;                  \
        return (((U)lane_shr_s##bits((S)a, field_operand(at, bits)) & field) ^ sign) - sign;                \
    }                                                                                                       \
    LANE_FUNCTION U lane_insert_##bits(U a, U into, uint32_t at, uint32_t length) {                         \
        U field = lane_shl_##bits(low_ones_##bits(field_operand(length, bits)), field_operand(at, bits));   \
        return (lane_shl_##bits(a, field_operand(at, bits)) & field) | (into & ~field);                     \
    }
FIELDS(32, uint32_t, int32_t)
FIELDS(64, uint64_t, int64_t)
#undef FIELDS

LANE_FUNCTION uint32_t lane_mask_clamp(uint32_t at, uint32_t length) {
    return lane_shl_32(low_ones_32(length), at);
}
LANE_FUNCTION uint32_t lane_mask_wrap(uint32_t at, uint32_t length) {
    return lane_mask_clamp(at & 31, length & 31);
}
LANE_FUNCTION uint32_t lane_low_bits_clamp_u(uint32_t a, uint32_t count) { return a & low_ones_32(count); }
LANE_FUNCTION uint32_t lane_low_bits_wrap_u(uint32_t a, uint32_t count) {
    return a & low_ones_32(count & 31);
}
LANE_FUNCTION uint32_t lane_low_bits_clamp_s(uint32_t a, uint32_t count) {
    return lane_extract_s32(a, 0, lane_min_u32(count, 32));
}
LANE_FUNCTION uint32_t lane_low_bits_wrap_s(uint32_t a, uint32_t count) {
    return lane_extract_s32(a, 0, count & 31);
}

LANE_FUNCTION uint32_t swap_groups(uint32_t a, uint32_t low_groups, unsigned bits) {
    return (a & low_groups) << bits | (a >> bits & low_groups);
}
LANE_FUNCTION uint32_t lane_reverse_32(uint32_t a) {
    return __builtin_bswap32(
        swap_groups(swap_groups(swap_groups(a, 0x55555555, 1), 0x33333333, 2), 0x0f0f0f0f, 4));
}
LANE_FUNCTION uint64_t lane_reverse_64(uint64_t a) {
    return lane_pack_32(lane_reverse_32(lane_high_32(a)), lane_reverse_32(lane_low_32(a)));
}

// Written out, since few processors have these for vectors.
LANE_FUNCTION uint32_t lane_count_ones_32(uint32_t a) {
    a -= a >> 1 & 0x55555555;
    a = (a & 0x33333333) + (a >> 2 & 0x33333333);
    a = (a + (a >> 4)) & 0x0f0f0f0f;
    a += a >> 8;
    return (a + (a >> 16)) & 0x3f;
}
LANE_FUNCTION uint32_t lane_leading_zeros_32(uint32_t a) {
    for (unsigned step = 0; step < 5; step++) a |= a >> (1U << step);
    return lane_count_ones_32(~a);
}
LANE_FUNCTION uint32_t lane_count_ones_64(uint64_t a) { return (uint32_t)__builtin_popcountll(a); }
LANE_FUNCTION uint32_t lane_leading_zeros_64(uint64_t a) { return a ? (uint32_t)__builtin_clzll(a) : 64; }

// The highest bit that is not a sign bit: its place, or its distance from the top. All ones if there is none.
#define TOP_BITS(bits, U, S)                                                                               \
    LANE_FUNCTION uint32_t lane_top_bit_u##bits(U a) { return (bits)-1 - lane_leading_zeros_##bits(a); }   \
    LANE_FUNCTION uint32_t lane_top_shift_u##bits(U a) {                                                   \
        return a ? lane_leading_zeros_##bits(a) : UINT32_MAX;                                              \
    }                                                                                                      \
    LANE_FUNCTION uint32_t lane_top_bit_s##bits(S a) { return lane_top_bit_u##bits((U)(a < 0 ? ~a : a)); } \
    LANE_FUNCTION uint32_t lane_top_shift_s##bits(S a) { return lane_top_shift_u##bits((U)(a < 0 ? ~a : a)); }
TOP_BITS(32, uint32_t, int32_t)
TOP_BITS(64, uint64_t, int64_t)
#undef TOP_BITS

// The place of the nth one from `base`, upwards or downwards by the sign of n.
LANE_FUNCTION uint32_t lane_nth_one(uint32_t mask, uint32_t base, int32_t n) {
    if (n == INT32_MIN) return 0;
    if (n == 0) return lane_shr_u32(mask, base) & 1 ? base : UINT32_MAX;
    uint32_t left = lane_abs_s32(n);
    for (uint32_t place = base; place<32; place += n> 0 ? 1 : UINT32_MAX)
        if (mask >> place & 1 && --left == 0) return place;
    return UINT32_MAX;
}

// Each nibble of the selector picks one of the eight bytes, or with its top bit that byte's sign.
LANE_FUNCTION uint32_t lane_permute(uint32_t a, uint32_t b, uint32_t selector) {
    uint32_t result = 0;
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint32_t byte = (selector & 4 ? b : a) >> (selector & 3) * 8;
        result |= ((selector & 8 ? 0 - (byte >> 7 & 1) : byte) & 0xff) << 8 * i;
    }
    return result;
}

#define PERMUTATION(mode, if_0, if_1, if_2, if_3)                                               \
    LANE_FUNCTION uint32_t lane_permute_##mode(uint32_t a, uint32_t b, uint32_t c) {            \
        return lane_permute(a, b, c & 2 ? (c & 1 ? (if_3) : (if_2)) : c & 1 ? (if_1) : (if_0)); \
    }
PERMUTATION(f4e, 0x3210, 0x4321, 0x5432, 0x6543)
PERMUTATION(b4e, 0x5670, 0x6701, 0x7012, 0x0123)
PERMUTATION(rc8, 0x0000, 0x1111, 0x2222, 0x3333)
PERMUTATION(ecl, 0x3210, 0x3211, 0x3222, 0x3333)
PERMUTATION(ecr, 0x0000, 0x1110, 0x2210, 0x3210)
PERMUTATION(rc16, 0x1010, 0x3232, 0x1010, 0x3232)
#undef PERMUTATION
