// Declarations of registers, variables and parameters, wherever they stand.
#pragma once

#include "frontends/ptx/constant.h"
#include "support/alloc.h"

enum { MAX_DIMENSIONS = 8, MAX_REGISTERS = 1 << 22, MAX_PARAMETER_BYTES = 1 << 16 };

#define STORAGE_WORDS "reg param local global shared const tex"
typedef enum {
    STORAGE_REGISTER,
    STORAGE_PARAMETER,
    STORAGE_LOCAL,
    STORAGE_GLOBAL,
    STORAGE_SHARED,
    STORAGE_CONSTANT,
    STORAGE_TEXTURE
} Storage;

// .reg .v2 .f32 name      .shared .align 8 .b8 name[4][16]      .reg .b32 name<range>
typedef struct {
    Token name;
    Storage storage;
    PtxType type;
    uint32_t vector; // 1 for a scalar
    uint32_t range;  // 0 unless the name is a prefix for numbered names
    uint32_t alignment;
    bool is_managed;
    uint64_t bytes; // 0 if the first dimension was left empty
} Declaration;

typedef struct {
    unsigned rank;
    uint64_t strides[MAX_DIMENSIONS]; // in bytes, of each dimension's elements
} Shape;

typedef struct {
    const Declaration *items;
    size_t count;
} Formals;

typedef struct {
    Formals returns, parameters;
} Signature;

bool at_declaration(const Parser *parser);
// Everything before the first name.
Declaration parse_specifiers(Parser *parser);
// One name and its dimensions.
void parse_declarator(Parser *parser, Declaration *declaration, Shape *shape);
// A list in parentheses, if one comes next.
Formals parse_formals(Parser *parser, Arena *arena);
