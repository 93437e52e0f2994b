#include "frontends/ptx/scope.h"

typedef struct Label {
    Token name;
    uint32_t scope, statement;
    const struct Label *namesake;
} Label;

void scopes_release(Scopes *scopes) {
    names_release(&scopes->symbols);
    names_release(&scopes->ranges);
    names_release(&scopes->numbered);
    names_release(&scopes->labels);
    free(scopes->visible.items);
    free(scopes->parents.items);
    free(scopes->label_uses.items);
    free(scopes->registers.items);
    arena_release(&scopes->passing);
}

static NameMap *map_of(Scopes *scopes, SymbolKind kind) {
    return kind == SYMBOL_RANGE ? &scopes->ranges : &scopes->symbols;
}

void open_scope(Scopes *scopes) {
    ARRAY_PUSH(scopes->parents, scopes->scope);
    scopes->scope = (uint32_t)scopes->parents.count - 1;
    scopes->depth++;
}

void close_scope(Scopes *scopes) {
    while (scopes->visible.count &&
           scopes->visible.items[scopes->visible.count - 1]->depth == scopes->depth) {
        Symbol *symbol = scopes->visible.items[--scopes->visible.count];
        Token name = symbol->declaration.name;
        names_set(map_of(scopes, symbol->kind), name.text, name.length, symbol->hidden);
    }
    scopes->scope = scopes->parents.items[scopes->scope];
    scopes->depth--;
}

Operand new_register(Scopes *scopes, const char *name, Width width) {
    if (scopes->registers.count == MAX_REGISTERS)
        reject(scopes->parser, scopes->parser->token.text, "a function has at most %d registers",
               MAX_REGISTERS);
    ARRAY_PUSH(scopes->registers, (Register){name, width});
    return (Operand){OPERAND_REGISTER, width, .index = (uint32_t)scopes->registers.count - 1};
}

Operand symbol_register(const Scopes *scopes, const Symbol *symbol, uint32_t which) {
    uint32_t index = symbol->first_register + which;
    return (Operand){OPERAND_REGISTER, scopes->registers.items[index].width, .index = index};
}

static Symbol *new_symbol(Scopes *scopes, SymbolKind kind, const Declaration *declaration, uint32_t depth) {
    Symbol *symbol = arena_allocate(&scopes->passing, 1, sizeof *symbol);
    *symbol = (Symbol){kind, *declaration, depth, .first_register = (uint32_t)scopes->registers.count,
                       .labels_before = scopes->label_count};
    Width width = register_width(declaration->type);
    if (kind == SYMBOL_REGISTER)
        symbol->register_count = declaration->vector * (declaration->type == PTX_B128 ? 2 : 1);
    if (kind == SYMBOL_PARAMETER) {
        symbol->register_count = (uint32_t)divide_up(MAX(declaration->bytes, 1), 8);
        width = declaration->bytes > 4 ? WIDTH_64 : WIDTH_32;
    }
    if (!symbol->register_count) return symbol;
    const char *name = arena_string(scopes->lasting, declaration->name.text, declaration->name.length);
    for (uint32_t i = 0; i < symbol->register_count; i++) new_register(scopes, name, width);
    return symbol;
}

Symbol *declare_symbol(Scopes *scopes, SymbolKind kind, const Declaration *declaration) {
    Token name = declaration->name;
    Symbol *hidden = names_find(map_of(scopes, kind), name.text, name.length);
    if (hidden && hidden->depth == scopes->depth && !token_is(name, "_"))
        reject(scopes->parser, name.text, "\"%.*s\" is declared twice", SHOWN(name));
    Symbol *symbol = new_symbol(scopes, kind, declaration, scopes->depth);
    symbol->hidden = hidden;
    names_set(map_of(scopes, kind), name.text, name.length, symbol);
    ARRAY_PUSH(scopes->visible, symbol);
    return symbol;
}

static Symbol *register_of_range(Scopes *scopes, const Symbol *range, Token name, uint64_t number) {
    uint64_t key[] = {(uintptr_t)range, number};
    Symbol *symbol = names_find(&scopes->numbered, (const char *)key, sizeof key);
    if (symbol) return symbol;
    Declaration declaration = range->declaration;
    declaration.name = name;
    symbol = new_symbol(scopes, SYMBOL_REGISTER, &declaration, range->depth);
    names_set(&scopes->numbered, arena_copy(&scopes->passing, key, 1, sizeof key), sizeof key, symbol);
    return symbol;
}

static uint32_t length_before_digits(Token name) {
    uint32_t length = name.length;
    while (length && name.text[length - 1] >= '0' && name.text[length - 1] <= '9') length--;
    return length;
}

Symbol *find_symbol(Scopes *scopes, Token name) {
    Symbol *named = names_find(&scopes->symbols, name.text, name.length);
    for (uint32_t prefix = length_before_digits(name); prefix < name.length; prefix++) {
        const Symbol *range = names_find(&scopes->ranges, name.text, prefix);
        uint64_t number = range ? strtoull(name.text + prefix, NULL, 10) : 0;
        while (range && number >= range->declaration.range) range = range->hidden;
        if (range && (!named || range->depth > named->depth))
            return register_of_range(scopes, range, name, number);
    }
    return named;
}

void reject_undeclared(Scopes *scopes, Token name) {
    const Symbol *range = names_find(&scopes->ranges, name.text, length_before_digits(name));
    if (range && length_before_digits(name) < name.length)
        reject(scopes->parser, name.text, "%.*s is not declared: %.*s<%u> ends at number %u", SHOWN(name),
               SHOWN(range->declaration.name), range->declaration.range, range->declaration.range - 1);
    Text known = {0};
    text_printf(&known, "%%tid %%ntid %%ctaid %%nctaid %%laneid %%warpid %%clock");
    FOR_EACH (symbol, scopes->visible)
        if ((*symbol)->kind != SYMBOL_RANGE) text_printf(&known, " %.*s", SHOWN((*symbol)->declaration.name));
    const char *candidates = arena_string(&scopes->passing, known.bytes, known.length);
    text_release(&known);
    reject_unknown(scopes->parser, *name.text == '%' ? "register" : "name", name, candidates);
}

void define_label(Scopes *scopes, Token name, uint32_t statement) {
    Label label = {name, scopes->scope, statement, names_find(&scopes->labels, name.text, name.length)};
    for (const Label *other = label.namesake; other && other->scope >= label.scope; other = other->namesake)
        if (other->scope == label.scope)
            reject(scopes->parser, name.text, "the label %.*s is defined twice", SHOWN(name));
    names_set(&scopes->labels, name.text, name.length, arena_copy(&scopes->passing, &label, 1, sizeof label));
    scopes->label_count++;
}

void use_label(Scopes *scopes, Token name, Operand *operand) {
    *operand = (Operand){.kind = OPERAND_LABEL};
    ARRAY_PUSH(scopes->label_uses, (LabelUse){name, scopes->scope, operand});
}

static const Label *find_label(const Scopes *scopes, const LabelUse *use) {
    const Label *latest = names_find(&scopes->labels, use->name.text, use->name.length);
    for (uint32_t scope = use->scope;; scope = scopes->parents.items[scope]) {
        for (const Label *label = latest; label; label = label->namesake)
            if (label->scope == scope) return label;
        if (!scope) return NULL;
    }
}

void resolve_labels(Scopes *scopes) {
    FOR_EACH (use, scopes->label_uses) {
        const Label *label = find_label(scopes, use);
        if (!label)
            reject(scopes->parser, use->name.text, "there is no label \"%.*s\" in reach of this branch",
                   SHOWN(use->name));
        use->operand->index = label->statement;
    }
}
