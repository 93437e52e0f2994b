// The names that a function's body declares, in nested scopes.
#pragma once

#include "frontends/ptx/unit.h"

typedef enum {
    SYMBOL_REGISTER,
    SYMBOL_RANGE,     // %r<10>: each of its registers becomes a symbol when it is first used
    SYMBOL_PARAMETER, // of a device function or a call: held in registers
    SYMBOL_KERNEL_PARAMETER,
    SYMBOL_LOCAL,
    SYMBOL_VARIABLE,
    SYMBOL_TARGETS, // a list of labels
} SymbolKind;

typedef struct Symbol {
    SymbolKind kind;
    Declaration declaration;
    uint32_t depth;
    struct Symbol *hidden; // its namesake in an outer scope
    uint32_t first_register, register_count;
    uint32_t offset; // in the frame's local memory, or among a kernel's parameters
    bool has_local_copy;
    // A parameter's registers from this one on are known to be unwritten, until the next label.
    uint32_t first_blank, labels_before;
    const Variable *variable;
    const Token *targets;
    size_t target_count;
} Symbol;

typedef struct {
    Token name;
    uint32_t scope;
    Operand *operand;
} LabelUse;

typedef struct {
    Parser *parser;
    Arena *lasting, passing;
    NameMap symbols, ranges, numbered, labels;
    ARRAY(Symbol *) visible;
    ARRAY(uint32_t) parents; // by scope
    ARRAY(LabelUse) label_uses;
    ARRAY(Register) registers;
    uint32_t scope, depth, label_count;
} Scopes;

void scopes_release(Scopes *scopes);
void open_scope(Scopes *scopes);
void close_scope(Scopes *scopes);

Operand new_register(Scopes *scopes, const char *name, Width width);
Operand symbol_register(const Scopes *scopes, const Symbol *symbol, uint32_t which);
// Registers and parameters get their registers here.
Symbol *declare_symbol(Scopes *scopes, SymbolKind kind, const Declaration *declaration);
Symbol *find_symbol(Scopes *scopes, Token name); // NULL if there is none
_Noreturn void reject_undeclared(Scopes *scopes, Token name);

void define_label(Scopes *scopes, Token name, uint32_t statement);
// The operand, which may not move, gets its statement from resolve_labels.
void use_label(Scopes *scopes, Token name, Operand *operand);
void resolve_labels(Scopes *scopes);
