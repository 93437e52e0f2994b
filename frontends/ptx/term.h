// An instruction's operands, as they were written.
#pragma once

#include "frontends/ptx/constant.h"
#include "frontends/ptx/scope.h"

typedef enum {
    TERM_REGISTER,
    TERM_CONSTANT,
    TERM_SYMBOL, // something with an address, or a list of labels
    TERM_FUNCTION,
    TERM_NAME,    // undeclared: a label, a special register or a mistake
    TERM_SINK,    // _
    TERM_VECTOR,  // {a, b}, a vector register or a .b128 one
    TERM_ADDRESS, // [a + 4], or [texture, {x, y}]
    TERM_LIST,    // (a, b)
} TermKind;

typedef struct Term {
    TermKind kind;
    Token token;    // its first
    Token selector; // what follows a dot, as in %tid.x; empty if nothing does
    bool is_inverted, is_negative;
    Operand value; // a register, and its declared type
    PtxType type;
    Constant constant;
    Symbol *symbol;
    Function *function;
    int64_t offset;
    const struct Term *items;
    size_t count;
    const struct Term *partner; // the p of a|p
} Term;

typedef struct {
    const Term *items;
    size_t count;
} Terms;

// Reads terms, with commas between them, up to the sign `closer`. Only a call has lists.
Terms parse_terms(const Unit *unit, Scopes *scopes, char closer, bool has_lists);
