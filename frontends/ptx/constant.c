#include "frontends/ptx/constant.h"

#include "support/alloc.h"

#include <inttypes.h>

// clang-format off
typedef enum {
    OR_ELSE, AND_ALSO, BIT_OR, BIT_XOR, BIT_AND, EQUAL, UNEQUAL, LESS, GREATER, AT_MOST, AT_LEAST,
    SHIFT_LEFT, SHIFT_RIGHT, PLUS, MINUS, TIMES, DIVIDED, MODULO
} Operator;
// clang-format on
static const char OPERATORS[] = "|| && | ^ & == != < > <= >= << >> + - * / %";
static const int PRECEDENCE[] = {1, 2, 3, 4, 5, 6, 6, 7, 7, 7, 7, 8, 8, 9, 9, 10, 10, 10};

typedef union {
    uint64_t bits;
    double value;
} Double;

typedef union {
    uint32_t bits;
    float value;
} Single;

static Constant real(double value) { return (Constant){PTX_F64, (Double){.value = value}.bits}; }
static Constant truth(bool value) { return (Constant){PTX_S64, value}; }
static bool is_real(Constant constant) { return type_kind(constant.type) == KIND_FLOAT; }

static double real_value(Constant constant) {
    switch (constant.type) {
    case PTX_F32: return (Single){(uint32_t)constant.bits}.value;
    case PTX_F64: return (Double){constant.bits}.value;
    case PTX_S64: return (double)(int64_t)constant.bits;
    default: return (double)constant.bits;
    }
}

static _Noreturn void reject_number(Parser *parser, Token token) {
    reject(parser, token.text, "\"%.*s\" is not a number; write one as 42, 0x2a, 1.5 or 0f3FC00000",
           SHOWN(token));
}

static uint64_t read_digits(Parser *parser, Token token, const char *from, const char *to, unsigned base) {
    uint64_t value = 0;
    if (from == to) reject_number(parser, token);
    for (; from < to; from++) {
        unsigned digit = *from <= '9' ? (unsigned)(*from - '0') : (unsigned)((*from | ' ') - 'a' + 10);
        if (digit >= base) reject_number(parser, token);
        if (__builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, digit, &value))
            reject(parser, token.text, "%.*s does not fit in 64 bits", SHOWN(token));
    }
    return value;
}

static Constant read_exact_real(Parser *parser, Token token, PtxType type) {
    if (token.length != 2 + type_bits(type) / 4)
        reject(parser, token.text, "%.2s must be followed by exactly %u hexadecimal digits", token.text,
               type_bits(type) / 4);
    return (Constant){type, read_digits(parser, token, token.text + 2, token.text + token.length, 16)};
}

static Constant read_decimal_real(Parser *parser, Token token) {
    char *end;
    double value = strtod_l(token.text, &end, plain_locale());
    if (end != token.text + token.length) reject_number(parser, token);
    return real(value);
}

Constant parse_literal(Parser *parser) {
    Token token = expect_token(parser, TOKEN_NUMBER, "a number");
    const char *start = token.text, *end = start + token.length;
    int prefix = token.length > 1 && *start == '0' ? start[1] | ' ' : 0;
    if (prefix == 'f' || prefix == 'd')
        return read_exact_real(parser, token, prefix == 'f' ? PTX_F32 : PTX_F64);
    const char *after_digits = start + strspn(start, "0123456789");
    if (after_digits < end && strchr(".eE", *after_digits)) return read_decimal_real(parser, token);
    bool is_unsigned = end[-1] == 'U';
    unsigned base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : prefix ? 8 : 10;
    uint64_t value =
        read_digits(parser, token, start + (base == 16 || base == 2 ? 2 : 0), end - is_unsigned, base);
    return (Constant){is_unsigned || value > INT64_MAX ? PTX_U64 : PTX_S64, value};
}

static Constant require_integer(Parser *parser, const char *at, Constant constant) {
    if (is_real(constant)) reject(parser, at, "a whole number is needed here");
    return constant;
}

static Constant parse_unary(Parser *parser);

static Constant parse_cast_or_group(Parser *parser) {
    const char *at = parser->token.text;
    int cast = accept_choice(parser, "s64 u64");
    Constant value = cast < 0 ? parse_constant(parser) : (Constant){0};
    expect_sign(parser, ')');
    if (cast < 0) return value;
    return (Constant){cast ? PTX_U64 : PTX_S64, require_integer(parser, at, parse_unary(parser)).bits};
}

static Constant negated(Constant value) {
    value.bits = is_real(value) ? value.bits ^ UINT64_C(1) << (type_bits(value.type) - 1) : -value.bits;
    return value;
}

static Constant parse_prefixed(Parser *parser) {
    const char *at = parser->token.text;
    if (accept_sign(parser, '(')) return parse_cast_or_group(parser);
    if (accept_sign(parser, '+')) return parse_unary(parser);
    if (accept_sign(parser, '-')) return negated(parse_unary(parser));
    if (accept_sign(parser, '!')) return truth(!require_integer(parser, at, parse_unary(parser)).bits);
    if (accept_sign(parser, '~'))
        return (Constant){PTX_U64, ~require_integer(parser, at, parse_unary(parser)).bits};
    if (accept_name(parser, "WARP_SZ")) return (Constant){PTX_S64, WARP_SIZE};
    return parse_literal(parser);
}

static Constant parse_unary(Parser *parser) {
    enter_nesting(parser);
    Constant value = parse_prefixed(parser);
    leave_nesting(parser);
    return value;
}

static Constant apply_to_reals(Parser *parser, const char *at, Operator operation, double a, double b) {
    switch (operation) {
    case EQUAL: return truth(a == b);
    case UNEQUAL: return truth(a != b);
    case LESS: return truth(a < b);
    case GREATER: return truth(a > b);
    case AT_MOST: return truth(a <= b);
    case AT_LEAST: return truth(a >= b);
    case PLUS: return real(a + b);
    case MINUS: return real(a - b);
    case TIMES: return real(a * b);
    case DIVIDED: return real(a / b);
    default: reject(parser, at, "this operator takes whole numbers");
    }
}

static uint64_t quotient(PtxType type, uint64_t a, uint64_t b) {
    if (type == PTX_U64) return a / b;
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t shifted_right(Constant value, uint64_t count) {
    if (value.type == PTX_S64) return (uint64_t)((int64_t)value.bits >> MIN(count, 63));
    return count < 64 ? value.bits >> count : 0;
}

static Constant apply(Parser *parser, const char *at, Operator operation, Constant left, Constant right) {
    if (is_real(left) || is_real(right))
        return apply_to_reals(parser, at, operation, real_value(left), real_value(right));
    PtxType type = left.type == PTX_U64 ? PTX_U64 : right.type;
    uint64_t a = left.bits, b = right.bits;
    bool is_less = type == PTX_U64 ? a < b : (int64_t)a < (int64_t)b;
    if (operation >= DIVIDED && !b) reject(parser, at, "this constant divides by zero");
    switch (operation) {
    case OR_ELSE: return truth(a || b);
    case AND_ALSO: return truth(a && b);
    case BIT_OR: return (Constant){type, a | b};
    case BIT_XOR: return (Constant){type, a ^ b};
    case BIT_AND: return (Constant){type, a & b};
    case EQUAL: return truth(a == b);
    case UNEQUAL: return truth(a != b);
    case LESS: return truth(is_less);
    case GREATER: return truth(!is_less && a != b);
    case AT_MOST: return truth(is_less || a == b);
    case AT_LEAST: return truth(!is_less);
    case SHIFT_LEFT: return (Constant){left.type, b < 64 ? a << b : 0};
    case SHIFT_RIGHT: return (Constant){left.type, shifted_right(left, b)};
    case PLUS: return (Constant){type, a + b};
    case MINUS: return (Constant){type, a - b};
    case TIMES: return (Constant){type, a * b};
    case DIVIDED: return (Constant){type, quotient(type, a, b)};
    default: return (Constant){PTX_S64, a % b};
    }
}

static Constant parse_binary(Parser *parser, Constant left, int least_precedence) {
    while (parser->token.kind == TOKEN_SIGN && !at_sign(parser, ',') && !at_sign(parser, ';')) {
        int operation = token_choice(parser->token, OPERATORS);
        if (operation < 0 || PRECEDENCE[operation] < least_precedence) break;
        const char *at = advance(parser).text;
        Constant right = parse_binary(parser, parse_unary(parser), PRECEDENCE[operation] + 1);
        left = apply(parser, at, (Operator)operation, left, right);
    }
    return left;
}

Constant parse_constant_after(Parser *parser, Constant first) {
    Constant value = parse_binary(parser, first, 1);
    if (!accept_sign(parser, '?')) return value;
    enter_nesting(parser);
    Constant if_true = parse_constant(parser);
    expect_sign(parser, ':');
    Constant if_false = parse_constant(parser);
    leave_nesting(parser);
    return value.bits ? if_true : if_false;
}

Constant parse_constant(Parser *parser) { return parse_constant_after(parser, parse_unary(parser)); }

bool at_constant(const Parser *parser) {
    Token token = parser->token;
    return token.kind == TOKEN_NUMBER || token_is(token, "WARP_SZ") ||
           (token.kind == TOKEN_SIGN && token_choice(token, "( + - ! ~") >= 0);
}

uint64_t parse_count(Parser *parser, const char *what, uint64_t least, uint64_t most) {
    const char *at = parser->token.text;
    if (!at_constant(parser)) reject_expected(parser, what);
    uint64_t value = require_integer(parser, at, parse_constant(parser)).bits;
    if (value < least || value > most)
        reject(parser, at, "%s must be from %" PRIu64 " to %" PRIu64, what, least, most);
    return value;
}

int64_t parse_offset(Parser *parser) {
    const char *at = parser->token.text;
    if (!at_sign(parser, '+') && !at_sign(parser, '-')) return 0;
    return (int64_t)require_integer(parser, at, parse_constant(parser)).bits;
}

uint64_t constant_bits(Parser *parser, const char *at, Constant constant, PtxType type) {
    unsigned bits = type_bits(type);
    if (type_kind(type) == KIND_FLOAT || (is_real(constant) && (type == PTX_B32 || type == PTX_B64))) {
        if (is_real(constant) && type_bits(constant.type) == bits) return constant.bits;
        double value = real_value(constant);
        return bits == 64 ? real(value).bits : (Single){.value = (float)value}.bits;
    }
    if (is_real(constant))
        reject(parser, at, "a floating-point constant cannot be used as a .%s%s", type_name(type),
               type_kind(type) == KIND_HALF ? "; convert it with cvt" : "");
    if (type == PTX_PRED) return constant.bits != 0;
    return bits > 32 ? constant.bits : (uint32_t)constant.bits;
}
