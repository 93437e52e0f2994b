// A 16-bit float, its pair, and all their functions, on the host and the device. cuda_fp16.h and cuda_bf16.h
// each include this once, having defined:
//
//   WARPSIM_ONE, WARPSIM_TWO          the types; WARPSIM_RAW and WARPSIM_RAW_TWO are their plain bits
//   WARPSIM_NAME(before, after)       a function's name, around "half" or "bfloat16"
//   WARPSIM_PTX, WARPSIM_FORMAT       the type's name in PTX, and its __warpsim::Narrow
//   WARPSIM_IS_NATIVE                 whether the target has its instructions
#include "narrow_rounding.h"

#include <math.h>

#if WARPSIM_IS_NATIVE
#define WARPSIM_EITHER(native, portable) native
#else
#define WARPSIM_EITHER(native, portable) portable
#endif

struct __align__(2) WARPSIM_RAW {
    unsigned short x;
};
struct __align__(4) WARPSIM_RAW_TWO {
    unsigned short x, y;
};

#define WARPSIM_NARROWING(name, Source, kind, ptx, mode, rounding)       \
    WARPSIM_ANYWHERE WARPSIM_RAW WARPSIM_NAME(name, _##mode)(Source x) { \
        WARPSIM_RAW out;                                                 \
        WARPSIM_EITHER(asm("cvt." rounding WARPSIM_PTX ptx " %0, %1;"    \
                           : "=h"(out.x)                                 \
                           : kind(x)),                                   \
                       out.x = WARPSIM_FORMAT::from(x, mode));           \
        return out;                                                      \
    }
#define WARPSIM_NARROWINGS(mode, rounding)                          \
    WARPSIM_NARROWING(, float, "f", ".f32", mode, rounding)         \
    WARPSIM_NARROWING(, double, "d", ".f64", mode, rounding)        \
    WARPSIM_NARROWING(, int, "r", ".s32", mode, rounding)           \
    WARPSIM_NARROWING(, unsigned, "r", ".u32", mode, rounding)      \
    WARPSIM_NARROWING(, long, "l", ".s64", mode, rounding)          \
    WARPSIM_NARROWING(, unsigned long, "l", ".u64", mode, rounding) \
    WARPSIM_NARROWING(, long long, "l", ".s64", mode, rounding)     \
    WARPSIM_NARROWING(, unsigned long long, "l", ".u64", mode, rounding)
namespace __warpsim {
WARPSIM_ROUNDINGS(WARPSIM_NARROWINGS); // half_rn(x) and so on, for every type of x
}

#define WARPSIM_FROM(Source) \
    WARPSIM_ANYWHERE_METHOD WARPSIM_ONE(Source x) : __x(__warpsim::WARPSIM_NAME(, _rn)(x).x) {}

struct __align__(2) WARPSIM_ONE {
    unsigned short __x;

    WARPSIM_ONE() = default;
    WARPSIM_ANYWHERE_METHOD constexpr WARPSIM_ONE(WARPSIM_RAW raw) : __x(raw.x) {}
    WARPSIM_FROM(float)
    WARPSIM_FROM(double)
    WARPSIM_FROM(int)
    WARPSIM_FROM(unsigned)
    WARPSIM_FROM(long)
    WARPSIM_FROM(unsigned long)
    WARPSIM_FROM(long long)
    WARPSIM_FROM(unsigned long long)

    // Being templates, these leave the type trivially copyable.
    template <int = 0>
    WARPSIM_ANYWHERE_METHOD WARPSIM_ONE(const volatile WARPSIM_ONE &other) : __x(other.__x) {}
    template <int = 0> WARPSIM_ANYWHERE_METHOD void operator=(WARPSIM_ONE other) volatile { __x = other.__x; }

    WARPSIM_ANYWHERE_METHOD operator WARPSIM_RAW() const { return {__x}; }
    WARPSIM_ANYWHERE_METHOD operator float() const {
        float wide;
        WARPSIM_EITHER(asm("cvt.f32" WARPSIM_PTX " %0, %1;"
                           : "=f"(wide)
                           : "h"(__x)),
                       wide = WARPSIM_FORMAT::widen(__x));
        return wide;
    }
};

struct __align__(4) WARPSIM_TWO {
    WARPSIM_ONE x, y;

    WARPSIM_TWO() = default;
    WARPSIM_ANYWHERE_METHOD constexpr WARPSIM_TWO(WARPSIM_ONE low, WARPSIM_ONE high) : x(low), y(high) {}
    WARPSIM_ANYWHERE_METHOD constexpr WARPSIM_TWO(WARPSIM_RAW_TWO raw)
        : x(WARPSIM_RAW{raw.x}), y(WARPSIM_RAW{raw.y}) {}
    WARPSIM_ANYWHERE_METHOD operator WARPSIM_RAW_TWO() const { return {x.__x, y.__x}; }
};

    // Conversions

#define WARPSIM_INTEGER_CONVERSION(name, Integer, mode)                          \
    WARPSIM_ANYWHERE WARPSIM_ONE WARPSIM_NAME(__##name##2, _##mode)(Integer x) { \
        return __warpsim::WARPSIM_NAME(, _##mode)(x);                            \
    }                                                                            \
    WARPSIM_ANYWHERE Integer WARPSIM_NAME(__, 2##name##_##mode)(WARPSIM_ONE x) { \
        return __warpsim::integer_from<Integer>(x, __warpsim::mode);             \
    }
#define WARPSIM_CONVERSIONS(mode, rounding)                                 \
    WARPSIM_ANYWHERE WARPSIM_ONE WARPSIM_NAME(__float2, _##mode)(float x) { \
        return __warpsim::WARPSIM_NAME(, _##mode)(x);                       \
    }                                                                       \
    WARPSIM_INTEGER_CONVERSION(short, short, mode)                          \
    WARPSIM_INTEGER_CONVERSION(ushort, unsigned short, mode)                \
    WARPSIM_INTEGER_CONVERSION(int, int, mode)                              \
    WARPSIM_INTEGER_CONVERSION(uint, unsigned, mode)                        \
    WARPSIM_INTEGER_CONVERSION(ll, long long, mode)                         \
    WARPSIM_INTEGER_CONVERSION(ull, unsigned long long, mode)
WARPSIM_ROUNDINGS(WARPSIM_CONVERSIONS)

WARPSIM_ANYWHERE WARPSIM_ONE WARPSIM_NAME(__float2, )(float x) { return x; }
WARPSIM_ANYWHERE WARPSIM_ONE WARPSIM_NAME(__double2, )(double x) { return x; }
WARPSIM_ANYWHERE float WARPSIM_NAME(__, 2float)(WARPSIM_ONE x) { return x; }
WARPSIM_ANYWHERE short WARPSIM_NAME(__, _as_short)(WARPSIM_ONE x) { return x.__x; }
WARPSIM_ANYWHERE unsigned short WARPSIM_NAME(__, _as_ushort)(WARPSIM_ONE x) { return x.__x; }
WARPSIM_ANYWHERE WARPSIM_ONE WARPSIM_NAME(__ushort_as_, )(unsigned short bits) { return WARPSIM_RAW{bits}; }
WARPSIM_ANYWHERE WARPSIM_ONE WARPSIM_NAME(__short_as_, )(short bits) {
    return WARPSIM_RAW{(unsigned short)bits};
}

WARPSIM_ANYWHERE WARPSIM_TWO WARPSIM_NAME(make_, 2)(WARPSIM_ONE low, WARPSIM_ONE high) { return {low, high}; }
WARPSIM_ANYWHERE WARPSIM_TWO WARPSIM_NAME(__halves2, 2)(WARPSIM_ONE low, WARPSIM_ONE high) {
    return {low, high};
}
WARPSIM_ANYWHERE WARPSIM_TWO WARPSIM_NAME(__floats2, 2_rn)(float low, float high) { return {low, high}; }
WARPSIM_ANYWHERE WARPSIM_TWO WARPSIM_NAME(__float22, 2_rn)(float2 both) { return {both.x, both.y}; }
WARPSIM_ANYWHERE WARPSIM_TWO WARPSIM_NAME(__float2, 2_rn)(float x) { return {x, x}; }
WARPSIM_ANYWHERE float2 WARPSIM_NAME(__, 22float2)(WARPSIM_TWO pair) { return {pair.x, pair.y}; }
WARPSIM_ANYWHERE float __low2float(WARPSIM_TWO pair) { return pair.x; }
WARPSIM_ANYWHERE float __high2float(WARPSIM_TWO pair) { return pair.y; }
WARPSIM_ANYWHERE WARPSIM_ONE WARPSIM_NAME(__low2, )(WARPSIM_TWO pair) { return pair.x; }
WARPSIM_ANYWHERE WARPSIM_ONE WARPSIM_NAME(__high2, )(WARPSIM_TWO pair) { return pair.y; }
WARPSIM_ANYWHERE WARPSIM_TWO WARPSIM_NAME(__low2, 2)(WARPSIM_TWO pair) { return {pair.x, pair.x}; }
WARPSIM_ANYWHERE WARPSIM_TWO WARPSIM_NAME(__high2, 2)(WARPSIM_TWO pair) { return {pair.y, pair.y}; }
WARPSIM_ANYWHERE WARPSIM_TWO WARPSIM_NAME(__lows2, 2)(WARPSIM_TWO a, WARPSIM_TWO b) { return {a.x, b.x}; }
WARPSIM_ANYWHERE WARPSIM_TWO WARPSIM_NAME(__highs2, 2)(WARPSIM_TWO a, WARPSIM_TWO b) { return {a.y, b.y}; }
WARPSIM_ANYWHERE WARPSIM_TWO __lowhigh2highlow(WARPSIM_TWO pair) { return {pair.y, pair.x}; }

// Arithmetic. Each macro defines a function for one value, and for a pair.

#define WARPSIM_WORD(pair) __warpsim::bits_as<unsigned>(pair)
#define WARPSIM_EACH_1(one, two, value)                               \
    WARPSIM_ANYWHERE WARPSIM_ONE one(WARPSIM_ONE a) { return value; } \
    WARPSIM_ANYWHERE WARPSIM_TWO two(WARPSIM_TWO a) { return {one(a.x), one(a.y)}; }
#define WARPSIM_EACH_2(one, two, value)                                              \
    WARPSIM_ANYWHERE WARPSIM_ONE one(WARPSIM_ONE a, WARPSIM_ONE b) { return value; } \
    WARPSIM_ANYWHERE WARPSIM_TWO two(WARPSIM_TWO a, WARPSIM_TWO b) { return {one(a.x, b.x), one(a.y, b.y)}; }
#define WARPSIM_EACH_3(one, two, value)                                                             \
    WARPSIM_ANYWHERE WARPSIM_ONE one(WARPSIM_ONE a, WARPSIM_ONE b, WARPSIM_ONE c) { return value; } \
    WARPSIM_ANYWHERE WARPSIM_TWO two(WARPSIM_TWO a, WARPSIM_TWO b, WARPSIM_TWO c) {                 \
        return {one(a.x, b.x, c.x), one(a.y, b.y, c.y)};                                            \
    }

#define WARPSIM_NATIVE_2(one, two, instruction)                                             \
    WARPSIM_ANYWHERE WARPSIM_ONE one(WARPSIM_ONE a, WARPSIM_ONE b) {                        \
        asm(instruction WARPSIM_PTX " %0, %1, %2;" : "=h"(a.__x) : "h"(a.__x), "h"(b.__x)); \
        return a;                                                                           \
    }                                                                                       \
    WARPSIM_ANYWHERE WARPSIM_TWO two(WARPSIM_TWO a, WARPSIM_TWO b) {                        \
        unsigned out;                                                                       \
        asm(instruction WARPSIM_PTX "x2 %0, %1, %2;"                                        \
            : "=r"(out)                                                                     \
            : "r"(WARPSIM_WORD(a)), "r"(WARPSIM_WORD(b)));                                  \
        return __warpsim::bits_as<WARPSIM_TWO>(out);                                        \
    }
#define WARPSIM_NATIVE_3(one, two, instruction)                                                             \
    WARPSIM_ANYWHERE WARPSIM_ONE one(WARPSIM_ONE a, WARPSIM_ONE b, WARPSIM_ONE c) {                         \
        asm(instruction WARPSIM_PTX " %0, %1, %2, %3;" : "=h"(a.__x) : "h"(a.__x), "h"(b.__x), "h"(c.__x)); \
        return a;                                                                                           \
    }                                                                                                       \
    WARPSIM_ANYWHERE WARPSIM_TWO two(WARPSIM_TWO a, WARPSIM_TWO b, WARPSIM_TWO c) {                         \
        unsigned out;                                                                                       \
        asm(instruction WARPSIM_PTX "x2 %0, %1, %2, %3;"                                                    \
            : "=r"(out)                                                                                     \
            : "r"(WARPSIM_WORD(a)), "r"(WARPSIM_WORD(b)), "r"(WARPSIM_WORD(c)));                            \
        return __warpsim::bits_as<WARPSIM_TWO>(out);                                                        \
    }

#define WARPSIM_OPERATOR(Type, symbol, function)                                     \
    WARPSIM_ANYWHERE Type operator symbol(Type a, Type b) { return function(a, b); } \
    WARPSIM_ANYWHERE Type &operator symbol##=(Type &a, Type b) { return a = function(a, b); }
// A float has more than twice the digits, so rounding its sum or product again gives the exact answer.
#define WARPSIM_ARITHMETIC(name, symbol)                                                     \
    WARPSIM_EITHER(WARPSIM_NATIVE_2(__h##name, __h##name##2, #name ".rn"),                   \
                   WARPSIM_EACH_2(__h##name, __h##name##2, (float)a symbol(float) b))        \
    WARPSIM_EACH_2(__h##name##_rn, __h##name##2_rn, __h##name(a, b))                         \
    WARPSIM_EACH_2(__h##name##_sat, __h##name##2_sat, __warpsim::saturated(__h##name(a, b))) \
    WARPSIM_OPERATOR(WARPSIM_ONE, symbol, __h##name)                                         \
    WARPSIM_OPERATOR(WARPSIM_TWO, symbol, __h##name##2)
WARPSIM_ARITHMETIC(add, +)
WARPSIM_ARITHMETIC(sub, -)
WARPSIM_ARITHMETIC(mul, *)
WARPSIM_EACH_2(__hdiv, __h2div, (float)a / (float)b)
WARPSIM_OPERATOR(WARPSIM_ONE, /, __hdiv)
WARPSIM_OPERATOR(WARPSIM_TWO, /, __h2div)

#ifdef __CUDA_ARCH__
WARPSIM_NATIVE_3(__hfma, __hfma2, "fma.rn")
WARPSIM_NATIVE_3(__hfma_relu, __hfma2_relu, "fma.rn.relu")
WARPSIM_NATIVE_2(__hmin, __hmin2, "min")
WARPSIM_NATIVE_2(__hmax, __hmax2, "max")
#else
WARPSIM_EACH_3(__hfma, __hfma2, (double)a *(double)b + (double)c)
WARPSIM_EACH_3(__hfma_relu, __hfma2_relu, (float)__hfma(a, b, c) < 0 ? WARPSIM_ONE(0) : __hfma(a, b, c))
WARPSIM_EACH_2(__hmin, __hmin2, fminf(a, b))
WARPSIM_EACH_2(__hmax, __hmax2, fmaxf(a, b))
#endif
WARPSIM_EACH_3(__hfma_sat, __hfma2_sat, __warpsim::saturated(__hfma(a, b, c)))
WARPSIM_EACH_2(__hmin_nan, __hmin2_nan,
               __builtin_isunordered((float)a, (float)b) ? WARPSIM_ONE(NAN) : __hmin(a, b))
WARPSIM_EACH_2(__hmax_nan, __hmax2_nan,
               __builtin_isunordered((float)a, (float)b) ? WARPSIM_ONE(NAN) : __hmax(a, b))
WARPSIM_EACH_1(__hneg, __hneg2, WARPSIM_RAW{(unsigned short)(a.__x ^ 0x8000)})
WARPSIM_EACH_1(__habs, __habs2, WARPSIM_RAW{(unsigned short)(a.__x & 0x7fff)})

#define WARPSIM_UNARY_OPERATORS(Type, negate, ...)                                \
    WARPSIM_ANYWHERE Type operator+(Type a) { return a; }                         \
    WARPSIM_ANYWHERE Type operator-(Type a) { return negate(a); }                 \
    WARPSIM_ANYWHERE Type &operator++(Type &a) { return a += Type(__VA_ARGS__); } \
    WARPSIM_ANYWHERE Type &operator--(Type &a) { return a -= Type(__VA_ARGS__); } \
    WARPSIM_ANYWHERE Type operator++(Type &a, int) {                              \
        Type old = a;                                                             \
        return ++a, old;                                                          \
    }                                                                             \
    WARPSIM_ANYWHERE Type operator--(Type &a, int) {                              \
        Type old = a;                                                             \
        return --a, old;                                                          \
    }
WARPSIM_UNARY_OPERATORS(WARPSIM_ONE, __hneg, 1)
WARPSIM_UNARY_OPERATORS(WARPSIM_TWO, __hneg2, 1, 1)

// Comparisons. A name that ends in u is also true of a NaN.

#define WARPSIM_COMPARISON(name, test)                                            \
    WARPSIM_ANYWHERE bool __h##name(WARPSIM_ONE left, WARPSIM_ONE right) {        \
        float a = left, b = right;                                                \
        return test;                                                              \
    }                                                                             \
    WARPSIM_ANYWHERE WARPSIM_TWO __h##name##2(WARPSIM_TWO a, WARPSIM_TWO b) {     \
        return {(float)__h##name(a.x, b.x), (float)__h##name(a.y, b.y)};          \
    }                                                                             \
    WARPSIM_ANYWHERE unsigned __h##name##2_mask(WARPSIM_TWO a, WARPSIM_TWO b) {   \
        return __h##name(a.x, b.x) * 0xffffU | __h##name(a.y, b.y) * 0xffff0000U; \
    }                                                                             \
    WARPSIM_ANYWHERE bool __hb##name##2(WARPSIM_TWO a, WARPSIM_TWO b) {           \
        return __h##name(a.x, b.x) && __h##name(a.y, b.y);                        \
    }
#define WARPSIM_RELATION(name, symbol, test, of_operator)                                                  \
    WARPSIM_COMPARISON(name, test)                                                                         \
    WARPSIM_COMPARISON(name##u, (test) || __builtin_isunordered(a, b))                                     \
    WARPSIM_ANYWHERE bool operator symbol(WARPSIM_ONE a, WARPSIM_ONE b) { return __h##of_operator(a, b); } \
    WARPSIM_ANYWHERE bool operator symbol(WARPSIM_TWO a, WARPSIM_TWO b) { return __hb##of_operator##2(a, b); }
WARPSIM_RELATION(eq, ==, a == b, eq)
WARPSIM_RELATION(ne, !=, a<b || a> b, neu)
WARPSIM_RELATION(lt, <, a < b, lt)
WARPSIM_RELATION(le, <=, a <= b, le)
WARPSIM_RELATION(gt, >, a > b, gt)
WARPSIM_RELATION(ge, >=, a >= b, ge)
WARPSIM_ANYWHERE bool __hisnan(WARPSIM_ONE a) { return __builtin_isnan((float)a); }
WARPSIM_ANYWHERE WARPSIM_TWO __hisnan2(WARPSIM_TWO a) { return __hneu2(a, a); }
WARPSIM_ANYWHERE int __hisinf(WARPSIM_ONE a) { return __builtin_isinf_sign((float)a); }

#ifdef __CUDA__
#define WARPSIM_NARROW_MATH(name) WARPSIM_EACH_1(h##name, h2##name, name##f(a))
// clang-format off
WARPSIM_NARROW_MATH(sqrt)  WARPSIM_NARROW_MATH(rsqrt) WARPSIM_NARROW_MATH(sin)   WARPSIM_NARROW_MATH(cos)
WARPSIM_NARROW_MATH(exp)   WARPSIM_NARROW_MATH(exp2)  WARPSIM_NARROW_MATH(exp10) WARPSIM_NARROW_MATH(tanh)
WARPSIM_NARROW_MATH(log)   WARPSIM_NARROW_MATH(log2)  WARPSIM_NARROW_MATH(log10)
WARPSIM_NARROW_MATH(floor) WARPSIM_NARROW_MATH(ceil)  WARPSIM_NARROW_MATH(trunc) WARPSIM_NARROW_MATH(rint);
// clang-format on
WARPSIM_EACH_1(hrcp, h2rcp, 1 / (float)a)

#define WARPSIM_NARROW_SHUFFLE(name)                                                                    \
    WARPSIM_DEVICE WARPSIM_TWO name(unsigned mask, WARPSIM_TWO value, int lane, int width = warpSize) { \
        return __warpsim::bits_as<WARPSIM_TWO>(name(mask, WARPSIM_WORD(value), lane, width));           \
    }                                                                                                   \
    WARPSIM_DEVICE WARPSIM_ONE name(unsigned mask, WARPSIM_ONE value, int lane, int width = warpSize) { \
        return name(mask, WARPSIM_TWO(value, value), lane, width).x;                                    \
    }
WARPSIM_NARROW_SHUFFLE(__shfl_sync)
WARPSIM_NARROW_SHUFFLE(__shfl_up_sync)
WARPSIM_NARROW_SHUFFLE(__shfl_down_sync)
WARPSIM_NARROW_SHUFFLE(__shfl_xor_sync)

#define WARPSIM_NARROW_ATOMIC(Type, Word, kind, ptx)                                      \
    WARPSIM_DEVICE Type atomicAdd(Type *address, Type value) {                            \
        Word old;                                                                         \
        WARPSIM_EITHER(asm volatile("atom.add.noftz" WARPSIM_PTX ptx " %0, [%1], %2;"     \
                                    : "=" kind(old)                                       \
                                    : "l"(address), kind(__warpsim::bits_as<Word>(value)) \
                                    : "memory"),                                          \
                       old = __warpsim::add_by_swapping((Word *)address, value));         \
        return __warpsim::bits_as<Type>(old);                                             \
    }
WARPSIM_NARROW_ATOMIC(WARPSIM_ONE, unsigned short, "h", "")
WARPSIM_NARROW_ATOMIC(WARPSIM_TWO, unsigned, "r", "x2")
#endif

#undef WARPSIM_EITHER
#undef WARPSIM_ONE
#undef WARPSIM_TWO
#undef WARPSIM_RAW
#undef WARPSIM_RAW_TWO
#undef WARPSIM_NAME
#undef WARPSIM_PTX
#undef WARPSIM_FORMAT
#undef WARPSIM_IS_NATIVE
