// The SIMD intrinsics, which treat a word as two halves or four bytes: __vadd2, __vmaxu4 and the rest.
// Like today's GPUs, these take the word apart.
#pragma once

#include "qualifiers.h"

namespace __warpsim {
// `operation` sees each part as an int. Its results are packed again, or else summed.
template <class Part, bool Sums, class Operation>
WARPSIM_DEVICE unsigned on_parts(unsigned left, unsigned right, Operation operation) {
    const unsigned bits = 8 * sizeof(Part), mask = (1U << bits) - 1;
    unsigned out = 0;
#pragma unroll
    for (unsigned shift = 0; shift < 32; shift += bits) {
        unsigned part =
            operation((Part)(left >> shift), (Part)(right >> shift), (Part)-1 < 0 ? mask / 2 : mask);
        out += Sums ? part : (part & mask) << shift;
    }
    return out;
}
WARPSIM_DEVICE int within(int x, int least, int most) { return x < least ? least : x > most ? most : x; }
} // namespace __warpsim

// `value` is in terms of the parts x and y, and `most`, the largest that a part can hold.
#define WARPSIM_VIDEO_FORM(name, Part, sums, parameters, right, value)                             \
    WARPSIM_DEVICE unsigned name parameters {                                                      \
        return __warpsim::on_parts<Part, sums>(                                                    \
            left, right,                                                                           \
            [](int x, int y, int most) __attribute__((always_inline, nodebug)) { return value; }); \
    }
#define WARPSIM_VIDEO_1(name, value)                                          \
    WARPSIM_VIDEO_FORM(__v##name##2, short, false, (unsigned left), 0, value) \
    WARPSIM_VIDEO_FORM(__v##name##4, signed char, false, (unsigned left), 0, value)
#define WARPSIM_VIDEO_2(name, sign, sums, value)                                                      \
    WARPSIM_VIDEO_FORM(__v##name##2, sign short, sums, (unsigned left, unsigned right), right, value) \
    WARPSIM_VIDEO_FORM(__v##name##4, sign char, sums, (unsigned left, unsigned right), right, value)
#define WARPSIM_VIDEO_BOTH_SIGNS(name, sums, value) \
    WARPSIM_VIDEO_2(name##s, signed, sums, value)   \
    WARPSIM_VIDEO_2(name##u, unsigned, sums, value)
#define WARPSIM_VIDEO_ORDER(name, relation)                     \
    WARPSIM_VIDEO_BOTH_SIGNS(cmp##name, false, -(x relation y)) \
    WARPSIM_VIDEO_BOTH_SIGNS(set##name, false, x relation y)

WARPSIM_VIDEO_1(abs, x < 0 ? -x : x)
WARPSIM_VIDEO_1(absss, __warpsim::within(x < 0 ? -x : x, 0, most))
WARPSIM_VIDEO_1(neg, -x)
WARPSIM_VIDEO_1(negss, __warpsim::within(-x, ~most, most))
WARPSIM_VIDEO_2(add, unsigned, false, x + y)
WARPSIM_VIDEO_2(sub, unsigned, false, x - y)
WARPSIM_VIDEO_2(addss, signed, false, __warpsim::within(x + y, ~most, most))
WARPSIM_VIDEO_2(subss, signed, false, __warpsim::within(x - y, ~most, most))
WARPSIM_VIDEO_2(addus, unsigned, false, __warpsim::within(x + y, 0, most))
WARPSIM_VIDEO_2(subus, unsigned, false, __warpsim::within(x - y, 0, most))
WARPSIM_VIDEO_2(haddu, unsigned, false, (x + y) >> 1)
WARPSIM_VIDEO_2(cmpeq, unsigned, false, -(x == y))
WARPSIM_VIDEO_2(cmpne, unsigned, false, -(x != y))
WARPSIM_VIDEO_2(seteq, unsigned, false, x == y)
WARPSIM_VIDEO_2(setne, unsigned, false, x != y)
WARPSIM_VIDEO_BOTH_SIGNS(avg, false, (x + y + (x + y >= 0)) >> 1)
WARPSIM_VIDEO_BOTH_SIGNS(min, false, x < y ? x : y)
WARPSIM_VIDEO_BOTH_SIGNS(max, false, x > y ? x : y)
WARPSIM_VIDEO_BOTH_SIGNS(absdiff, false, x > y ? x - y : y - x)
WARPSIM_VIDEO_BOTH_SIGNS(sad, true, x > y ? x - y : y - x)
WARPSIM_VIDEO_ORDER(lt, <)
WARPSIM_VIDEO_ORDER(le, <=)
WARPSIM_VIDEO_ORDER(gt, >)
WARPSIM_VIDEO_ORDER(ge, >=)
