#include "frontends/ptx/types.h"

#include <string.h>

#define X(name, spelling, kind, bits) {spelling, sizeof(spelling) - 1, KIND_##kind, bits},
static const struct {
    const char *name;
    size_t length;
    TypeKind kind;
    unsigned bits;
} TYPES[] = {{"", 0, KIND_OPAQUE, 0}, PTX_TYPES(X)};
#undef X

PtxType find_type(const char *name, size_t length) {
    for (PtxType type = PTX_PRED; type < PTX_TYPE_COUNT; type++)
        if (TYPES[type].length == length && memcmp(TYPES[type].name, name, length) == 0) return type;
    return PTX_NO_TYPE;
}

const char *type_name(PtxType type) { return TYPES[type].name; }
TypeKind type_kind(PtxType type) { return TYPES[type].kind; }
unsigned type_bits(PtxType type) { return TYPES[type].bits; }
