// Arithmetic and logic over a configuration's parameters, with the operators that docs/tuning.md lists.
#pragma once

#include "support/error.h"

#include <stddef.h>

typedef struct {
    const char *name, *value;
} Binding;

// True is 1 and false is 0. `/` divides exactly, and `//` rounds down.
bool evaluate_expression(const char *text, const Binding *bindings, size_t count, double *value,
                         Error *error);
