#include "harness/suite.h"
#include "sim/engine/device_math.h"
#include "support/alloc.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static double call(const char *name, double x, double y) {
    char full[64];
    (void)snprintf(full, sizeof full, "__nv_%s", name);
    const MathFunction *function = find_math_function(full);
    ck_assert_msg(function, "%s is missing", full);
    uint64_t arguments[2];
    memcpy(arguments, (double[]){x, y}, sizeof arguments);
    uint64_t bits = function->evaluate(arguments);
    memcpy(&x, &bits, sizeof x);
    return x;
}

static const struct {
    const char *name;
    double x, y, expected;
} VALUES[] = {
    {"sinpi", 1e15 + 0.5, 0, 1},
    {"sinpi", -7, 0, -0.0},
    {"sinpi", -0.25, 0, -M_SQRT1_2},
    {"cospi", 2.5, 0, 0},
    {"cospi", 3, 0, -1},
    {"exp10", 3, 0, 1000},
    {"rcbrt", -8, 0, -0.5},
    {"rhypot", 3, 4, 0.2},
    {"erfinv", 0.5, 0, 0.4769362762044699},
    {"erfinv", -1, 0, -INFINITY},
    {"erfcinv", 0, 0, INFINITY},
    {"erfcx", 100, 0, 0.005641613782989433},
    {"normcdf", 0, 0, 0.5},
    {"normcdfinv", 0.975, 0, 1.959963984540054},
    {"cyl_bessel_i0", 1, 0, 1.2660658777520084},
    {"cyl_bessel_i1", -1, 0, -0.565159103992485},
    {"remquo_quotient", -7, 2, -4},
};

START_TEST(functions_that_the_c_library_lacks_have_their_known_values) {
    for (size_t i = 0; i < COUNT_OF(VALUES); i++) {
        double got = call(VALUES[i].name, VALUES[i].x, VALUES[i].y), expected = VALUES[i].expected;
        bool is_close = got == expected || fabs(got / expected - 1) < 1e-15;
        ck_assert_msg(is_close && !signbit(got) == !signbit(expected), "%s gave %.17g", VALUES[i].name, got);
    }
}
END_TEST

START_TEST(inverses_undo_their_functions_far_into_the_tails) {
    for (int sixteenths = 1; sixteenths < 26 * 16; sixteenths += 5) {
        double x = sixteenths / 16.0, tiny = ldexp(1, -sixteenths);
        ck_assert_double_eq_tol(call("erfcinv", erfc(x), 0) / x, 1, 1e-14);
        ck_assert_double_eq_tol(call("erfinv", erf(tiny), 0) / tiny, 1, 1e-14);
    }
    ck_assert_double_nan(call("erfinv", 1.5, 0));
    ck_assert_double_nan(call("erfcinv", -1, 0));
}
END_TEST

START_TEST(single_precision_works_on_register_bits) {
    const uint64_t one_and_three[] = {0xdead00003f800000, 3}, minus_one[] = {0xbf800000};
    ck_assert_uint_eq(find_math_function("__nv_ldexpf")->evaluate(one_and_three), 0x41000000);
    ck_assert_uint_eq(find_math_function("__nv_nextafterf")->evaluate(one_and_three), 0x3f7fffff);
    ck_assert_uint_eq(find_math_function("__nv_logf")->evaluate(minus_one), 0x7fffffff);
    ck_assert_ptr_null(find_math_function("sinf"));
}
END_TEST

TEST_MAIN(functions_that_the_c_library_lacks_have_their_known_values,
          inverses_undo_their_functions_far_into_the_tails, single_precision_works_on_register_bits)
