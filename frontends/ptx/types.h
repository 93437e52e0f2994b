// PTX's types, as declarations and instructions name them.
#pragma once

#include "isa/operation.h"

#include <stddef.h>

// X(NAME, spelling, kind, bits)
// clang-format off
#define PTX_TYPES(X) \
    X(PRED, "pred", PREDICATE, 1) \
    X(B8, "b8", BITS, 8) X(B16, "b16", BITS, 16) X(B32, "b32", BITS, 32) X(B64, "b64", BITS, 64) \
    X(B128, "b128", BITS, 128) \
    X(U8, "u8", UNSIGNED, 8) X(U16, "u16", UNSIGNED, 16) X(U32, "u32", UNSIGNED, 32) X(U64, "u64", UNSIGNED, 64) \
    X(S8, "s8", SIGNED, 8) X(S16, "s16", SIGNED, 16) X(S32, "s32", SIGNED, 32) X(S64, "s64", SIGNED, 64) \
    X(F32, "f32", FLOAT, 32) X(F64, "f64", FLOAT, 64) \
    X(F16, "f16", HALF, 16) X(BF16, "bf16", HALF, 16) X(F16X2, "f16x2", HALF, 32) X(BF16X2, "bf16x2", HALF, 32) \
    X(U16X2, "u16x2", BITS, 32) X(S16X2, "s16x2", BITS, 32) X(TF32, "tf32", BITS, 32) \
    X(E4M3X2, "e4m3x2", BITS, 16) X(E5M2X2, "e5m2x2", BITS, 16) \
    X(TEXREF, "texref", OPAQUE, 64) X(SAMPLERREF, "samplerref", OPAQUE, 64) X(SURFREF, "surfref", OPAQUE, 64)
// clang-format on

typedef enum {
    PTX_NO_TYPE,
#define X(name, ...) PTX_##name,
    PTX_TYPES(X)
#undef X
        PTX_TYPE_COUNT
} PtxType;

typedef enum {
    KIND_PREDICATE,
    KIND_BITS,
    KIND_UNSIGNED,
    KIND_SIGNED,
    KIND_FLOAT,
    KIND_HALF,
    KIND_OPAQUE
} TypeKind;

PtxType find_type(const char *name, size_t length); // PTX_NO_TYPE if there is none
const char *type_name(PtxType type);
TypeKind type_kind(PtxType type);
unsigned type_bits(PtxType type);

static inline unsigned type_bytes(PtxType type) { return (type_bits(type) + 7) / 8; }
static inline bool type_is_signed(PtxType type) { return type_kind(type) == KIND_SIGNED; }
static inline bool type_is_integer(PtxType type) {
    return type_is_signed(type) || type_kind(type) == KIND_UNSIGNED;
}
// Of the register that holds it. A .b128 takes two.
static inline Width register_width(PtxType type) {
    return type == PTX_PRED ? WIDTH_PREDICATE : type_bits(type) > 32 ? WIDTH_64 : WIDTH_32;
}
