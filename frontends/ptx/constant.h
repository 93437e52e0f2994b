// Literals and constant expressions.
#pragma once

#include "frontends/ptx/lexer.h"
#include "frontends/ptx/types.h"

typedef struct {
    PtxType type; // PTX_S64, PTX_U64, PTX_F64, or PTX_F32 for a 0f literal
    uint64_t bits;
} Constant;

bool at_constant(const Parser *parser);
Constant parse_constant(Parser *parser);
// The rest of an expression whose first operand has been read.
Constant parse_constant_after(Parser *parser, Constant first);
// A literal with no operators, so that a ">" or "(" may follow it.
Constant parse_literal(Parser *parser);
uint64_t parse_count(Parser *parser, const char *what, uint64_t least, uint64_t most);
// Any "+ 4" or "- 4" after a name.
int64_t parse_offset(Parser *parser);

// As a value of `type`. `at` is where it was written.
uint64_t constant_bits(Parser *parser, const char *at, Constant constant, PtxType type);
