// Medians and ranks.
#pragma once

#include <stddef.h>

// There is at least one value.
double sort_for_median(double *values, size_t count);
// Spearman's, with ties sharing their ranks. 0 if either list is all alike.
double rank_correlation(const double *a, const double *b, size_t count);

// A share that is 0 where there is no whole.
static inline double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }
