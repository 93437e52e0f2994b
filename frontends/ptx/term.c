#include "frontends/ptx/term.h"

typedef struct {
    const Unit *unit;
    Scopes *scopes;
    Parser *parser;
    bool has_lists;
} Reader;

static void name_register(const Reader *reader, Term *term, const Symbol *symbol) {
    term->type = symbol->declaration.type;
    int element = symbol->declaration.vector > 1 ? token_choice(term->selector, "x y z w r g b a") : -1;
    if (symbol->register_count == 1 || (element >= 0 && (uint32_t)element % 4 < symbol->register_count)) {
        term->kind = TERM_REGISTER;
        term->value = symbol_register(reader->scopes, symbol, element < 0 ? 0 : (uint32_t)element % 4);
        if (element >= 0) term->selector = (Token){0};
        return;
    }
    Term *items = arena_allocate(&reader->scopes->passing, symbol->register_count, sizeof *items);
    for (uint32_t i = 0; i < symbol->register_count; i++)
        items[i] = (Term){TERM_REGISTER, term->token, .value = symbol_register(reader->scopes, symbol, i),
                          .type = term->type == PTX_B128 ? PTX_B64 : term->type};
    term->kind = TERM_VECTOR;
    term->items = items;
    term->count = symbol->register_count;
}

static void name_global(const Reader *reader, Term *term, const Global *global) {
    term->function = global->function;
    term->kind = global->function ? TERM_FUNCTION : TERM_SYMBOL;
    if (!global->function)
        term->symbol =
            arena_copy(&reader->scopes->passing, &(Symbol){SYMBOL_VARIABLE, .variable = global->variable}, 1,
                       sizeof(Symbol));
}

// a[4] counts in elements.
static int64_t parse_index(Parser *parser, const Symbol *symbol) {
    if (!accept_sign(parser, '[')) return 0;
    uint64_t index = parse_count(parser, "a constant index", 0, UINT32_MAX);
    expect_sign(parser, ']');
    return (int64_t)(index * (symbol->variable ? symbol->variable->element_bytes
                                               : type_bytes(symbol->declaration.type)));
}

static void parse_name(const Reader *reader, Term *term) {
    Parser *parser = reader->parser;
    term->token = expect_token(parser, TOKEN_NAME, "an operand");
    if (parser->token.kind == TOKEN_WORD && token_start(parser->token) == parser->previous_end)
        term->selector = advance(parser);
    if (token_is(term->token, "_")) {
        term->kind = TERM_SINK;
        return;
    }
    Symbol *symbol = find_symbol(reader->scopes, term->token);
    const Global *global = symbol ? NULL : find_global(reader->unit, term->token);
    term->kind = symbol ? TERM_SYMBOL : TERM_NAME;
    term->symbol = symbol;
    if (symbol && symbol->kind == SYMBOL_REGISTER) name_register(reader, term, symbol);
    if (global) name_global(reader, term, global);
    if (term->kind == TERM_SYMBOL) term->offset = parse_index(parser, term->symbol);
    if ((at_sign(parser, '+') || at_sign(parser, '-')) && term->kind != TERM_NAME) {
        if (at_sign(parser, '+') && find_symbol(reader->scopes, peek(parser)))
            reject(parser, parser->token.text,
                   "only a constant can be added here; compute the address with add first");
        term->offset = (int64_t)((uint64_t)term->offset + (uint64_t)parse_offset(parser));
    }
}

static Terms parse_list(const Reader *reader, char closer);

static void parse_group(const Reader *reader, Term *term, TermKind kind, char closer) {
    enter_nesting(reader->parser);
    advance(reader->parser);
    Terms inner = parse_list(reader, closer);
    leave_nesting(reader->parser);
    term->kind = kind;
    term->items = inner.items;
    term->count = inner.count;
}

static Term parse_term(const Reader *reader) {
    Parser *parser = reader->parser;
    Term term = {.token = parser->token};
    bool is_prefixed = (at_sign(parser, '!') || at_sign(parser, '-')) && peek(parser).kind == TOKEN_NAME &&
                       !token_is(peek(parser), "WARP_SZ");
    term.is_inverted = is_prefixed && accept_sign(parser, '!');
    term.is_negative = is_prefixed && accept_sign(parser, '-');
    if (at_sign(parser, '{')) {
        parse_group(reader, &term, TERM_VECTOR, '}');
    } else if (at_sign(parser, '[')) {
        parse_group(reader, &term, TERM_ADDRESS, ']');
    } else if (reader->has_lists && at_sign(parser, '(')) {
        parse_group(reader, &term, TERM_LIST, ')');
    } else if (at_constant(parser)) {
        term.kind = TERM_CONSTANT;
        term.constant = parse_constant(parser);
    } else {
        parse_name(reader, &term);
    }
    if (accept_sign(parser, '|')) {
        Term *partner = arena_allocate(&reader->scopes->passing, 1, sizeof *partner);
        parse_name(reader, partner);
        term.partner = partner;
    }
    return term;
}

static Terms parse_list(const Reader *reader, char closer) {
    if (accept_sign(reader->parser, closer)) return (Terms){0};
    Arena *arena = &reader->scopes->passing;
    size_t count = 0, capacity = closer == ']' ? 1 : 3;
    Term *terms = arena_allocate(arena, capacity, sizeof *terms);
    do {
        if (count == capacity)
            terms = memcpy(arena_allocate(arena, capacity *= 2, sizeof *terms), terms, count * sizeof *terms);
        terms[count++] = parse_term(reader);
    } while (accept_sign(reader->parser, ','));
    expect_sign(reader->parser, closer);
    return (Terms){terms, count};
}

Terms parse_terms(const Unit *unit, Scopes *scopes, char closer, bool has_lists) {
    return parse_list(&(Reader){unit, scopes, scopes->parser, has_lists}, closer);
}
