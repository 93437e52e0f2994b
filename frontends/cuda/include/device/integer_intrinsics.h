// Integer intrinsics: bit counts, wide and narrow products, shifts, byte selection and dot products.
#pragma once

#include "../vector_types.h"
#include "float_intrinsics.h"

WARPSIM_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
WARPSIM_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
WARPSIM_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
WARPSIM_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
WARPSIM_DEVICE int __ffs(int x) { return 32 - __clz((int)(x & (0U - x))); }
WARPSIM_DEVICE int __ffsll(long long x) { return 64 - __clzll((long long)(x & (0ULL - x))); }
WARPSIM_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
WARPSIM_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
WARPSIM_PTX_3(__fns, "fns.b32", unsigned, "r")

WARPSIM_PTX_2(__mul24, "mul24.lo.s32", int, "r")
WARPSIM_PTX_2(__umul24, "mul24.lo.u32", unsigned, "r")
WARPSIM_PTX_2(__mulhi, "mul.hi.s32", int, "r")
WARPSIM_PTX_2(__umulhi, "mul.hi.u32", unsigned, "r")
WARPSIM_PTX_2(__mul64hi, "mul.hi.s64", long long, "l")
WARPSIM_PTX_2(__umul64hi, "mul.hi.u64", unsigned long long, "l")

WARPSIM_DEVICE unsigned __sad(int x, int y, unsigned sum) { return __nvvm_sad_i(x, y, sum); }
WARPSIM_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned sum) { return __nvvm_sad_ui(x, y, sum); }
WARPSIM_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
WARPSIM_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
WARPSIM_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
WARPSIM_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

WARPSIM_DEVICE unsigned __byte_perm(unsigned x, unsigned y, unsigned selectors) {
    return __nvvm_prmt(x, y, selectors & 0x7777);
}
WARPSIM_PTX_3(__funnelshift_l, "shf.l.wrap.b32", unsigned, "r")
WARPSIM_PTX_3(__funnelshift_lc, "shf.l.clamp.b32", unsigned, "r")
WARPSIM_PTX_3(__funnelshift_r, "shf.r.wrap.b32", unsigned, "r")
WARPSIM_PTX_3(__funnelshift_rc, "shf.r.clamp.b32", unsigned, "r")

#define WARPSIM_DOT_PRODUCT(name, instruction, Word, First, Second)                 \
    WARPSIM_PTX_3(name, instruction, Word, "r")                                     \
    WARPSIM_DEVICE Word name(First x, Second y, Word sum) {                         \
        return name(__warpsim::bits_as<Word>(x), __warpsim::bits_as<Word>(y), sum); \
    }
WARPSIM_DOT_PRODUCT(__dp4a, "dp4a.s32.s32", int, char4, char4)
WARPSIM_DOT_PRODUCT(__dp4a, "dp4a.u32.u32", unsigned, uchar4, uchar4)
WARPSIM_DOT_PRODUCT(__dp2a_lo, "dp2a.lo.s32.s32", int, short2, char4)
WARPSIM_DOT_PRODUCT(__dp2a_lo, "dp2a.lo.u32.u32", unsigned, ushort2, uchar4)
WARPSIM_DOT_PRODUCT(__dp2a_hi, "dp2a.hi.s32.s32", int, short2, char4)
WARPSIM_DOT_PRODUCT(__dp2a_hi, "dp2a.hi.u32.u32", unsigned, ushort2, uchar4)
