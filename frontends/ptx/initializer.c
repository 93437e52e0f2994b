// The initial values of variables: numbers, addresses, and lists of them in braces.
#include "frontends/ptx/unit.h"

enum { MAX_INITIAL_BYTES = 1 << 28 };

typedef struct {
    Unit *unit;
    Parser *parser;
    PtxType type;
    unsigned rank;
    uint64_t strides[MAX_DIMENSIONS + 1]; // a vector is one more dimension
} Initializer;

static void store(Initializer *initializer, uint64_t offset, uint64_t bits) {
    static const char ZEROS[256];
    Text *initial = &initializer->unit->frontend->initial;
    while (initial->length < offset) text_append(initial, ZEROS, MIN(sizeof ZEROS, offset - initial->length));
    text_append(initial, &bits, MIN(sizeof bits, type_bytes(initializer->type)));
}

static bool at_address(const Parser *parser) {
    return parser->token.kind == TOKEN_NAME && !at_constant(parser);
}

// name + 4, or generic(name) + 4
static void parse_address(Initializer *initializer, Relocation relocation) {
    Parser *parser = initializer->parser;
    relocation.is_generic = !find_global(initializer->unit, parser->token) && accept_name(parser, "generic");
    if (relocation.is_generic) expect_sign(parser, '(');
    const Global *global = expect_global(initializer->unit, parser);
    if (relocation.is_generic) expect_sign(parser, ')');
    relocation.variable = global->variable;
    relocation.function = global->function;
    relocation.addend = parse_offset(parser);
    if (global->function) global->function->is_address_taken = true;
    ARRAY_PUSH(initializer->unit->frontend->relocations, relocation);
}

// 0xFF00(value) is the second byte of the value.
static uint64_t parse_masked(Initializer *initializer, uint64_t offset, Constant mask, const char *at) {
    Parser *parser = initializer->parser;
    uint8_t byte = 0;
    while (byte < 8 && mask.bits != UINT64_C(0xff) << 8 * byte) byte++;
    if (byte == 8) reject(parser, at, "a mask must select one whole byte, as 0xFF00 does");
    uint64_t bits = 0;
    if (at_address(parser))
        parse_address(initializer, (Relocation){.offset = offset, .first_byte = byte, .bytes = 1});
    else
        bits = (parse_constant(parser).bits & mask.bits) >> 8 * byte;
    expect_sign(parser, ')');
    return bits;
}

static uint64_t parse_scalar(Initializer *initializer, uint64_t offset) {
    Parser *parser = initializer->parser;
    const char *at = parser->token.text;
    if (at_address(parser)) {
        parse_address(initializer, (Relocation){.offset = offset,
                                                .bytes = (uint8_t)MIN(8, type_bytes(initializer->type))});
        return 0;
    }
    if (parser->token.kind != TOKEN_NUMBER)
        return constant_bits(parser, at, parse_constant(parser), initializer->type);
    Constant first = parse_literal(parser);
    if (accept_sign(parser, '(')) return parse_masked(initializer, offset, first, at);
    return constant_bits(parser, at, parse_constant_after(parser, first), initializer->type);
}

// Fills from `offset`, no further than `end`, and returns where it stopped.
static uint64_t parse_value(Initializer *initializer, unsigned level, uint64_t offset, uint64_t end) {
    Parser *parser = initializer->parser;
    if (offset >= end)
        reject(parser, parser->token.text, "there are more values than the array has room for");
    if (offset >= MAX_INITIAL_BYTES)
        reject(parser, parser->token.text, "an initial value has at most %d bytes", MAX_INITIAL_BYTES);
    if (level == initializer->rank || (level && !at_sign(parser, '{'))) {
        store(initializer, offset, parse_scalar(initializer, offset));
        return offset + type_bytes(initializer->type);
    }
    uint64_t stop = level ? MIN(end, offset + initializer->strides[level - 1]) : end;
    expect_sign(parser, '{');
    if (!at_sign(parser, '}')) {
        do offset = parse_value(initializer, level + 1, offset, stop);
        while (accept_sign(parser, ','));
    }
    if (!accept_sign(parser, '}')) reject_expected(parser, "\",\" or \"}\"");
    return level ? stop : round_up(offset, initializer->strides[0]);
}

Variable with_initializer(Unit *unit, Parser *parser, const Declaration *declaration, const Shape *shape,
                          Variable variable) {
    if (type_kind(declaration->type) == KIND_OPAQUE) {
        skip_braces(parser);
        return variable;
    }
    Frontend *frontend = unit->frontend;
    frontend->initial.length = frontend->relocations.count = 0;
    Initializer initializer = {unit, parser, declaration->type, shape->rank, {0}};
    memcpy(initializer.strides, shape->strides, shape->rank * sizeof *shape->strides);
    if (declaration->vector > 1) initializer.strides[initializer.rank++] = variable.element_bytes;
    uint64_t filled = parse_value(&initializer, 0, 0, variable.bytes ? variable.bytes : UINT64_MAX);
    if (!variable.bytes) variable.bytes = filled;
    variable.initial_bytes = frontend->initial.length;
    variable.initial = arena_copy(unit_arena(unit), frontend->initial.bytes, frontend->initial.length, 1);
    variable.relocation_count = (uint32_t)frontend->relocations.count;
    variable.relocations = arena_copy(unit_arena(unit), frontend->relocations.items,
                                      variable.relocation_count, sizeof(Relocation));
    return variable;
}
