// Complex numbers as pairs of floats or doubles. Valid as C too.
#pragma once

#include "cuda_runtime.h"

#include <math.h>

#define WARPSIM_COMPLEX(Complex, Real, f)                                                       \
    typedef Real##2 Complex;                                                                    \
    WARPSIM_ANYWHERE Complex make_##Complex(Real real, Real imaginary) {                        \
        return make_##Real##2(real, imaginary);                                                 \
    }                                                                                           \
    WARPSIM_ANYWHERE Real cuCreal##f(Complex a) { return a.x; }                                 \
    WARPSIM_ANYWHERE Real cuCimag##f(Complex a) { return a.y; }                                 \
    WARPSIM_ANYWHERE Real cuCabs##f(Complex a) { return hypot##f(a.x, a.y); }                   \
    WARPSIM_ANYWHERE Complex cuConj##f(Complex a) { return make_##Complex(a.x, -a.y); }         \
    WARPSIM_ANYWHERE Complex cuCadd##f(Complex a, Complex b) {                                  \
        return make_##Complex(a.x + b.x, a.y + b.y);                                            \
    }                                                                                           \
    WARPSIM_ANYWHERE Complex cuCsub##f(Complex a, Complex b) {                                  \
        return make_##Complex(a.x - b.x, a.y - b.y);                                            \
    }                                                                                           \
    WARPSIM_ANYWHERE Complex cuCmul##f(Complex a, Complex b) {                                  \
        return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                    \
    }                                                                                           \
    WARPSIM_ANYWHERE Complex cuCfma##f(Complex a, Complex b, Complex c) {                       \
        return cuCadd##f(cuCmul##f(a, b), c);                                                   \
    }                                                                                           \
    WARPSIM_ANYWHERE Complex cuCdiv##f(Complex a, Complex b) {                                  \
        Real scale = fabs##f(b.x) + fabs##f(b.y); /* keeps the squares from overflowing */      \
        Complex unit = make_##Complex(b.x / scale, -b.y / scale), product = cuCmul##f(a, unit); \
        Real size = (unit.x * unit.x + unit.y * unit.y) * scale;                                \
        return make_##Complex(product.x / size, product.y / size);                              \
    }
WARPSIM_COMPLEX(cuFloatComplex, float, f)
WARPSIM_COMPLEX(cuDoubleComplex, double, )

typedef cuFloatComplex cuComplex;
WARPSIM_ANYWHERE cuComplex make_cuComplex(float real, float imaginary) {
    return make_float2(real, imaginary);
}
WARPSIM_ANYWHERE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return make_double2(a.x, a.y); }
WARPSIM_ANYWHERE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
    return make_float2((float)a.x, (float)a.y);
}
