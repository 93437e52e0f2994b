// The math functions that a module compiled without libdevice leaves undefined, such as __nv_sinf.
#pragma once

#include <stdint.h>

// Arguments and the result are register bits. None is a pointer, and every input has an answer.
typedef struct {
    const char *name;
    unsigned argument_count; // at most 4
    uint64_t (*evaluate)(const uint64_t *arguments);
} MathFunction;

const MathFunction *find_math_function(const char *name); // NULL if there is none
