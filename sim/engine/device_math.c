// Device math on the host's C library. Single precision is computed in double and rounded once, so it is
// within the error that CUDA documents, though its last bit may differ from a GPU's.
#include "sim/engine/device_math.h"

#include "support/alloc.h"

#include <math.h>
#include <string.h>

typedef union {
    uint32_t bits;
    float value;
} Single;
typedef union {
    uint64_t bits;
    double value;
} Double;

static float f32(uint64_t bits) { return (Single){.bits = (uint32_t)bits}.value; }
static double f64(uint64_t bits) { return (Double){.bits = bits}.value; }
static int s32(uint64_t bits) { return (int32_t)(uint32_t)bits; }
// Hosts differ in the NaN that they produce.
static uint64_t f32_bits(double x) { return isnan(x) ? 0x7fffffff : (Single){.value = (float)x}.bits; }
static uint64_t f64_bits(double x) { return isnan(x) ? 0xfff8000000000000 : (Double){.value = x}.bits; }

static double sine_pi(double x) {
    double turn = remainder(x, 2), size = fabs(turn);
    if (size == 0 || size == 1) return copysign(0, x);
    return copysign((double)sinl(M_PIl * fmin(size, 1 - size)), turn);
}

static double cosine_pi(double x) { return (double)sinl(M_PIl * (0.5L - fabs(remainder(x, 2)))); }

static double log_gamma(double x) {
    int sign = 0; // lgamma keeps it in a global, which threads would share
    return lgamma_r(x, &sign);
}

// exp(x * x) * erfc(x). Where those overflow and vanish, a continued fraction converges quickly.
static long double scaled_erfc(long double x) {
    if (x < 20) return expl(x * x) * erfcl(x);
    long double tail = x;
    for (int k = 12; k > 0; k--) tail = x + k / (2 * tail);
    return M_2_SQRTPIl / 2 / tail;
}

// For y in (0, 1]. Newton's method on log erfc, which is concave, descends to the root from above.
static long double solve_erfc(long double y) {
    long double target = logl(y), x = sqrtl(-target);
    for (int step = 0; step < 8; step++) {
        long double scaled = scaled_erfc(x);
        x += (logl(scaled) - x * x - target) * scaled / M_2_SQRTPIl;
    }
    return x;
}

static long double inverse_erf(long double y) {
    if (fabsl(y) == 1) return y * INFINITY;
    if (fabsl(y) > 0.5L) return copysignl(solve_erfc(1 - fabsl(y)), y);
    long double x = y;
    for (int step = 0; step < 6 && y != 0; step++) x -= (erfl(x) - y) * expl(x * x) / M_2_SQRTPIl;
    return x;
}

static long double inverse_erfc(long double y) {
    if (y == 0) return INFINITY;
    return y < 0.5L ? solve_erfc(y) : inverse_erf(1 - y);
}

// The modified Bessel function of the first kind, by its series, whose terms all have one sign.
static double bessel_i(int order, double x) {
    if (fabs(x) > 800) return order ? x * INFINITY : INFINITY;
    long double term = order ? x / 2.0L : 1, sum = term;
    for (int k = 1; fabsl(term) > fabsl(sum) * 0x1p-64L; k++) {
        term *= (long double)x * x / (4.0L * k * (k + order));
        sum += term;
    }
    return (double)sum;
}

static long double length(double a, double b, double c, double d) {
    return hypotl(hypotl(a, b), hypotl(c, d));
}

// The low bits of the quotient that remquo reports beside its remainder.
static int quotient_bits(double x, double y) {
    int quotient = 0;
    (void)remquo(x, y, &quotient);
    return quotient;
}

// X(name, argument count, value): each has a double form, and a float form whose name ends in f.
// REAL(n) is argument n in the form's own precision, and WHOLE(n) is one that is an int.
#define MATH_FUNCTIONS(X)                                                                             \
    X(sin, 1, sin(REAL(0)))                                                                           \
    X(cos, 1, cos(REAL(0)))                                                                           \
    X(tan, 1, tan(REAL(0)))                                                                           \
    X(sinpi, 1, sine_pi(REAL(0)))                                                                     \
    X(cospi, 1, cosine_pi(REAL(0)))                                                                   \
    X(asin, 1, asin(REAL(0)))                                                                         \
    X(acos, 1, acos(REAL(0)))                                                                         \
    X(atan, 1, atan(REAL(0)))                                                                         \
    X(atan2, 2, atan2(REAL(0), REAL(1)))                                                              \
    X(sinh, 1, sinh(REAL(0)))                                                                         \
    X(cosh, 1, cosh(REAL(0)))                                                                         \
    X(tanh, 1, tanh(REAL(0)))                                                                         \
    X(asinh, 1, asinh(REAL(0)))                                                                       \
    X(acosh, 1, acosh(REAL(0)))                                                                       \
    X(atanh, 1, atanh(REAL(0)))                                                                       \
    X(exp, 1, exp(REAL(0)))                                                                           \
    X(exp2, 1, exp2(REAL(0)))                                                                         \
    X(exp10, 1, pow(10, REAL(0)))                                                                     \
    X(expm1, 1, expm1(REAL(0)))                                                                       \
    X(log, 1, log(REAL(0)))                                                                           \
    X(log2, 1, log2(REAL(0)))                                                                         \
    X(log10, 1, log10(REAL(0)))                                                                       \
    X(log1p, 1, log1p(REAL(0)))                                                                       \
    X(logb, 1, logb(REAL(0)))                                                                         \
    X(pow, 2, pow(REAL(0), REAL(1)))                                                                  \
    X(cbrt, 1, cbrtl(REAL(0)))                                                                        \
    X(rcbrt, 1, 1 / cbrtl(REAL(0)))                                                                   \
    X(hypot, 2, hypot(REAL(0), REAL(1)))                                                              \
    X(rhypot, 2, 1 / length(REAL(0), REAL(1), 0, 0))                                                  \
    X(norm3d, 3, length(REAL(0), REAL(1), REAL(2), 0))                                                \
    X(rnorm3d, 3, 1 / length(REAL(0), REAL(1), REAL(2), 0))                                           \
    X(norm4d, 4, length(REAL(0), REAL(1), REAL(2), REAL(3)))                                          \
    X(rnorm4d, 4, 1 / length(REAL(0), REAL(1), REAL(2), REAL(3)))                                     \
    X(erf, 1, erf(REAL(0)))                                                                           \
    X(erfc, 1, erfc(REAL(0)))                                                                         \
    X(erfcx, 1, scaled_erfc(REAL(0)))                                                                 \
    X(erfinv, 1, inverse_erf(REAL(0)))                                                                \
    X(erfcinv, 1, inverse_erfc(REAL(0)))                                                              \
    X(normcdf, 1, erfcl(-REAL(0) * M_SQRT1_2l) / 2)                                                   \
    X(normcdfinv, 1, 0 - M_SQRT2l * inverse_erfc(2 * REAL(0)))                                        \
    X(lgamma, 1, log_gamma(REAL(0)))                                                                  \
    X(tgamma, 1, tgamma(REAL(0)))                                                                     \
    X(j0, 1, j0(REAL(0)))                                                                             \
    X(j1, 1, j1(REAL(0)))                                                                             \
    X(jn, 2, WHOLE(0) < 0 ? NAN : jn(WHOLE(0), REAL(1)))                                              \
    X(y0, 1, y0(REAL(0)))                                                                             \
    X(y1, 1, y1(REAL(0)))                                                                             \
    X(yn, 2, WHOLE(0) < 0 ? NAN : yn(WHOLE(0), REAL(1)))                                              \
    X(cyl_bessel_i0, 1, bessel_i(0, REAL(0)))                                                         \
    X(cyl_bessel_i1, 1, bessel_i(1, REAL(0)))                                                         \
    X(fmod, 2, fmod(REAL(0), REAL(1)))                                                                \
    X(remainder, 2, remainder(REAL(0), REAL(1)))                                                      \
    X(remquo_quotient, 2, quotient_bits(REAL(0), REAL(1))) /* not libdevice's, which has a pointer */ \
    X(ldexp, 2, ldexp(REAL(0), WHOLE(1)))                                                             \
    X(nextafter, 2, NEXT_AFTER(REAL(0), REAL(1)))

#define WHOLE(n) s32(arguments[n])

#define REAL(n) (double)f32(arguments[n])
#define NEXT_AFTER(x, y) nextafterf((float)(x), (float)(y))
#define DEFINE_SINGLE(name, count, value) \
    static uint64_t single_##name(const uint64_t *arguments) { return f32_bits((double)(value)); }
MATH_FUNCTIONS(DEFINE_SINGLE)
#undef REAL
#undef NEXT_AFTER

#define REAL(n) f64(arguments[n])
#define NEXT_AFTER(x, y) nextafter(x, y)
#define DEFINE_DOUBLE(name, count, value) \
    static uint64_t double_##name(const uint64_t *arguments) { return f64_bits((double)(value)); }
MATH_FUNCTIONS(DEFINE_DOUBLE)

#define ROWS(name, count, value) \
    {"__nv_" #name "f", count, single_##name}, {"__nv_" #name, count, double_##name},
static const MathFunction FUNCTIONS[] = {MATH_FUNCTIONS(ROWS)};

const MathFunction *find_math_function(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        if (strcmp(FUNCTIONS[i].name, name) == 0) return &FUNCTIONS[i];
    return NULL;
}
