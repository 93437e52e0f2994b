// What CUDA adds to the math library on the host as well.
#pragma once

#include "qualifiers.h"

#include <math.h>

#define WARPSIM_EXTREMES(Result, First, Second)                                                              \
    WARPSIM_ANYWHERE Result min(First x, Second y) { return (Result)x < (Result)y ? (Result)x : (Result)y; } \
    WARPSIM_ANYWHERE Result max(First x, Second y) { return (Result)x > (Result)y ? (Result)x : (Result)y; }
#define WARPSIM_INTEGER_EXTREMES(Signed)                                \
    WARPSIM_EXTREMES(Signed, Signed, Signed)                            \
    WARPSIM_EXTREMES(unsigned Signed, unsigned Signed, unsigned Signed) \
    WARPSIM_EXTREMES(unsigned Signed, Signed, unsigned Signed)          \
    WARPSIM_EXTREMES(unsigned Signed, unsigned Signed, Signed)
#define WARPSIM_REAL_EXTREMES(Result, First, Second)                                      \
    WARPSIM_ANYWHERE Result min(First x, Second y) { return fmin((Result)x, (Result)y); } \
    WARPSIM_ANYWHERE Result max(First x, Second y) { return fmax((Result)x, (Result)y); }
#define WARPSIM_NAMED_EXTREMES(prefix, Type)                                \
    WARPSIM_ANYWHERE Type prefix##min(Type x, Type y) { return min(x, y); } \
    WARPSIM_ANYWHERE Type prefix##max(Type x, Type y) { return max(x, y); }

WARPSIM_INTEGER_EXTREMES(int)
WARPSIM_INTEGER_EXTREMES(long)
WARPSIM_INTEGER_EXTREMES(long long)
WARPSIM_REAL_EXTREMES(float, float, float)
WARPSIM_REAL_EXTREMES(double, double, double)
WARPSIM_REAL_EXTREMES(double, float, double)
WARPSIM_REAL_EXTREMES(double, double, float)
WARPSIM_NAMED_EXTREMES(u, unsigned)
WARPSIM_NAMED_EXTREMES(ll, long long)
WARPSIM_NAMED_EXTREMES(ull, unsigned long long)

// Being templates, these give way to a C library that has the same names.
#define WARPSIM_ON_HOST(name, value)                                  \
    template <int = 0> inline double name(double x) { return value; } \
    template <int = 0> inline float name##f(float x) { return (float)name((double)x); }
WARPSIM_ON_HOST(rsqrt, 1 / sqrt(x))
WARPSIM_ON_HOST(rcbrt, 1 / cbrt(x))
WARPSIM_ON_HOST(sinpi, x == trunc(x) ? 0 * x : (double)sinl(M_PIl * remainder(x, 2)))
WARPSIM_ON_HOST(cospi, sinpi(0.5 - fabs(remainder(x, 2))))
WARPSIM_ON_HOST(normcdf, erfc(-x *M_SQRT1_2) / 2)
