// The video instructions. Their operands' selectors are applied first; a control word says the rest.
#pragma once

#include "isa/lanes/types.h"

// clang-format off
typedef enum {
    VIDEO_ADD, VIDEO_SUB, VIDEO_ABSDIFF, VIDEO_MIN, VIDEO_MAX, VIDEO_AVERAGE, VIDEO_SHL, VIDEO_SHR,
    VIDEO_EQ, VIDEO_NE, VIDEO_LT, VIDEO_LE, VIDEO_GT, VIDEO_GE
} VideoAction;
// clang-format on
typedef enum { VIDEO_MERGES, VIDEO_THEN_ADD, VIDEO_THEN_MIN, VIDEO_THEN_MAX } VideoSequel;

typedef union {
    uint32_t bits;
    struct {
        unsigned action : 4, sequel : 2, saturates : 1;
        unsigned d_is_signed : 1, a_is_signed : 1, b_is_signed : 1;
        unsigned part_bytes : 3; // of the result: 1, 2 or 4
        unsigned parts : 4;      // those that are written
    };
} VideoControl;

static inline int64_t video_part(uint32_t word, unsigned part, unsigned bits, bool is_signed) {
    uint32_t top = word << (32 - bits - part * bits);
    return is_signed ? (int32_t)top >> (32 - bits) : (int64_t)(top >> (32 - bits));
}

static inline int64_t video_act(VideoAction action, int64_t a, int64_t b) {
    switch (action) {
    case VIDEO_ADD: return a + b;
    case VIDEO_SUB: return a - b;
    case VIDEO_ABSDIFF: return a > b ? a - b : b - a;
    case VIDEO_MIN: return a < b ? a : b;
    case VIDEO_MAX: return a > b ? a : b;
    case VIDEO_AVERAGE: return (a + b + (a + b >= 0)) >> 1;
    case VIDEO_SHL: return (int64_t)((uint64_t)a << (b & 63) << 30) >> 30; // the chip keeps 34 bits
    case VIDEO_SHR: return a >> (b & 63);
    case VIDEO_EQ: return a == b;
    case VIDEO_NE: return a != b;
    case VIDEO_LT: return a < b;
    case VIDEO_LE: return a <= b;
    case VIDEO_GT: return a > b;
    default: return a >= b;
    }
}

// Gives `c` with one part's value merged or accumulated into it.
static inline uint32_t video_deliver(VideoControl control, int64_t value, uint32_t c, unsigned part,
                                     unsigned bits) {
    int64_t most = (INT64_C(1) << (bits - control.d_is_signed)) - 1, least = control.d_is_signed ? ~most : 0;
    if (control.saturates) value = value > most ? most : value < least ? least : value;
    int64_t other = video_part(c, 0, 32, control.d_is_signed);
    uint32_t mask = UINT32_MAX >> (32 - bits) << part * bits;
    if (control.sequel == VIDEO_MERGES) return (c & ~mask) | ((uint32_t)value << part * bits & mask);
    return (uint32_t)video_act(control.sequel == VIDEO_THEN_ADD   ? VIDEO_ADD
                               : control.sequel == VIDEO_THEN_MIN ? VIDEO_MIN
                                                                  : VIDEO_MAX,
                               value, other);
}

static inline uint32_t video(uint32_t a, uint32_t b, uint32_t c, VideoControl control, bool is_packed) {
    unsigned bits = control.part_bytes == 1   ? 8
                    : control.part_bytes == 2 ? 16
                                              : 32,
             source_bits = is_packed ? bits : 32;
    for (unsigned part = 0; part < 32 / bits; part++) {
        if (!(control.parts >> part & 1)) continue;
        int64_t first = video_part(a, is_packed ? part : 0, source_bits, control.a_is_signed);
        int64_t second = video_part(b, is_packed ? part : 0, source_bits, control.b_is_signed);
        c = video_deliver(control, video_act(control.action, first, second), c, part, bits);
    }
    return c;
}

LANE_FUNCTION uint32_t lane_video_scalar(uint32_t a, uint32_t b, uint32_t c, uint32_t control) {
    return video(a, b, c, (VideoControl){control}, false);
}
LANE_FUNCTION uint32_t lane_video_packed(uint32_t a, uint32_t b, uint32_t c, uint32_t control) {
    return video(a, b, c, (VideoControl){control}, true);
}
