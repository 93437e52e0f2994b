// The contents of an argument: what follows the = of a buffer, or the : of a scalar.
#pragma once

#include "frontends/launch/element.h"
#include "frontends/library/options.h"

typedef struct {
    const ElementType *type;
    size_t count;
    char *bytes;
} Values;

static inline size_t values_bytes(const Values *values) { return values->count * values->type->bytes; }
static inline void *values_at(const Values *values, size_t index) {
    return values->bytes + index * values->type->bytes;
}

// Zeroes. The caller frees `bytes`.
bool values_create(Values *values, const ElementType *type, size_t count, Error *error);
// From one value for all, a list, "iota", "random" or "@FILE". `option` is where the text was written.
bool values_fill(Values *values, const char *text, const Option *option, uint64_t seed, Error *error);
// From text, raw little-endian bytes or NumPy's .npy. The file must hold exactly `count` values.
bool values_read_file(Values *values, const char *path, Error *error);
size_t list_length(const char *text);
