#include "support/statistics.h"

#include <math.h>
#include <stdlib.h>

static int compare_reals(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double sort_for_median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_reals);
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

// Twice its distance from the middle rank.
static double centred_rank(const double *values, size_t count, size_t which) {
    double rank = 0;
    for (size_t i = 0; i < count; i++) rank += compare_reals(&values[which], &values[i]);
    return rank;
}

double rank_correlation(const double *a, const double *b, size_t count) {
    double both = 0, first = 0, second = 0;
    for (size_t i = 0; i < count; i++) {
        double x = centred_rank(a, count, i), y = centred_rank(b, count, i);
        both += x * y;
        first += x * x;
        second += y * y;
    }
    return first > 0 && second > 0 ? both / sqrt(first * second) : 0;
}
