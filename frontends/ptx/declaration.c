#include "frontends/ptx/declaration.h"

enum { MAX_ALIGNMENT = 1 << 24 };
#define MAX_VARIABLE_BYTES (UINT64_C(1) << 40)

bool at_declaration(const Parser *parser) {
    return parser->token.kind == TOKEN_WORD && token_choice(parser->token, STORAGE_WORDS) >= 0;
}

static uint32_t parse_alignment(Parser *parser) {
    const char *at = parser->token.text;
    uint64_t alignment = parse_count(parser, "an alignment", 1, MAX_ALIGNMENT);
    if (alignment & (alignment - 1)) reject(parser, at, "an alignment must be a power of two");
    return (uint32_t)alignment;
}

static void parse_attributes(Parser *parser, Declaration *declaration) {
    expect_sign(parser, '(');
    do {
        if (!accept_word(parser, "managed")) reject_expected(parser, "the attribute .managed");
        declaration->is_managed = true;
    } while (accept_sign(parser, ','));
    expect_sign(parser, ')');
}

// What a pointer parameter points to makes no difference to how it is passed.
static void skip_pointer_attributes(Parser *parser) {
    accept_choice(parser, "global shared const local");
    if (accept_word(parser, "align")) parse_alignment(parser);
}

static PtxType parse_type(Parser *parser) {
#define X(name, spelling, ...) " " spelling
    static const char SPECIFIERS[] = "align v2 v4 ptr attribute" PTX_TYPES(X);
#undef X
    Token word = advance(parser);
    PtxType type = find_type(word.text, word.length);
    if (!type) reject_unknown(parser, "type", word, SPECIFIERS);
    return type;
}

Declaration parse_specifiers(Parser *parser) {
    int storage = accept_choice(parser, STORAGE_WORDS);
    if (storage < 0) reject_expected(parser, "a declaration, such as .param .u64 name");
    Declaration declaration = {.storage = (Storage)storage, .vector = 1};
    while (parser->token.kind == TOKEN_WORD) {
        int vector = accept_choice(parser, "v2 v4 v8");
        if (vector >= 0)
            declaration.vector = 2U << vector;
        else if (accept_word(parser, "align"))
            declaration.alignment = parse_alignment(parser);
        else if (accept_word(parser, "attribute"))
            parse_attributes(parser, &declaration);
        else if (accept_word(parser, "ptr"))
            skip_pointer_attributes(parser);
        else if (!declaration.type)
            declaration.type = parse_type(parser);
        else
            break;
    }
    if (!declaration.type) reject_expected(parser, "a type, such as .u32 or .f32");
    if (declaration.type == PTX_PRED && storage != STORAGE_REGISTER)
        reject(parser, parser->token.text, "only a register can be a .pred");
    declaration.alignment = MAX(declaration.alignment, declaration.vector * type_bytes(declaration.type));
    return declaration;
}

static uint32_t parse_range(Parser *parser) {
    const char *at = parser->token.text;
    Constant count = parse_literal(parser);
    if (!type_is_integer(count.type) || count.bits < 1 || count.bits > MAX_REGISTERS)
        reject(parser, at, "the number of names must be from 1 to %d", MAX_REGISTERS);
    expect_sign(parser, '>');
    return (uint32_t)count.bits;
}

static void parse_dimensions(Parser *parser, Declaration *declaration, Shape *shape) {
    uint64_t lengths[MAX_DIMENSIONS];
    for (shape->rank = 0; at_sign(parser, '['); shape->rank++) {
        const char *at = advance(parser).text;
        if (shape->rank == MAX_DIMENSIONS)
            reject(parser, at, "an array has at most %d dimensions", MAX_DIMENSIONS);
        if (declaration->storage == STORAGE_REGISTER)
            reject(parser, at, "registers cannot form an array; %.*s<N> declares N numbered ones",
                   SHOWN(declaration->name));
        bool is_empty = !shape->rank && at_sign(parser, ']');
        lengths[shape->rank] =
            is_empty ? 0 : parse_count(parser, "a length", !!shape->rank, MAX_VARIABLE_BYTES);
        expect_sign(parser, ']');
    }
    uint64_t bytes = declaration->vector * type_bytes(declaration->type);
    for (unsigned i = shape->rank; i--;) {
        shape->strides[i] = bytes;
        if (__builtin_mul_overflow(bytes, lengths[i], &bytes) || bytes > MAX_VARIABLE_BYTES)
            reject(parser, declaration->name.text, "this array is larger than any GPU's memory");
    }
    declaration->bytes = bytes;
}

void parse_declarator(Parser *parser, Declaration *declaration, Shape *shape) {
    declaration->name = expect_token(parser, TOKEN_NAME, "a name to declare");
    declaration->range = accept_sign(parser, '<') ? parse_range(parser) : 0;
    parse_dimensions(parser, declaration, shape);
    if (declaration->storage == STORAGE_PARAMETER && declaration->bytes > MAX_PARAMETER_BYTES)
        reject(parser, declaration->name.text, "a parameter has at most %d bytes", MAX_PARAMETER_BYTES);
}

static Declaration parse_formal(Parser *parser) {
    if (!at_word(parser, "param") && !at_word(parser, "reg"))
        reject_expected(parser, "a parameter, such as .param .u64 name");
    Declaration formal = parse_specifiers(parser);
    parse_declarator(parser, &formal, &(Shape){0});
    if (formal.range) reject(parser, formal.name.text, "each parameter needs a declaration of its own");
    return formal;
}

Formals parse_formals(Parser *parser, Arena *arena) {
    if (!accept_sign(parser, '(') || accept_sign(parser, ')')) return (Formals){0};
    size_t count = 0, capacity = 4;
    Declaration *formals = arena_allocate(arena, capacity, sizeof *formals);
    do {
        if (count == capacity)
            formals = memcpy(arena_allocate(arena, capacity *= 2, sizeof *formals), formals,
                             count * sizeof *formals);
        formals[count++] = parse_formal(parser);
    } while (accept_sign(parser, ','));
    if (!accept_sign(parser, ')')) reject_expected(parser, "\",\" or \")\"");
    return (Formals){formals, count};
}
