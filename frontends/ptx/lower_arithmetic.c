// Moves, carries and the multiply-adds that take more than one operation.
#include "frontends/ptx/rules.h"

static void move_vector(Lowering *l, const Term *terms, size_t count, PtxType type) {
    const Term *targets = expect_items(l, &terms[0], count);
    Operand values[4];
    if (count != 4 || !read_special_vector(l, &terms[1], values))
        for (size_t i = 0; i < count; i++)
            values[i] = glue(l, by_width(register_width(type), OP_move_32, OP_move_64),
                             value_of(l, &expect_items(l, &terms[1], count)[i], type));
    for (size_t i = 0; i < count; i++) assign(l, &targets[i], values[i]);
}

static Operand pack(Lowering *l, const Term *items, size_t count, unsigned bits) {
    if (count == 1) return value_of(l, items, bits == 64 ? PTX_B64 : PTX_B32);
    Operand low = pack(l, items, count / 2, bits / 2), high = pack(l, items + count / 2, count / 2, bits / 2);
    if (bits == 16) return glue(l, OP_insert_32, high, low, immediate_32(8), immediate_32(8));
    return glue(l, bits == 64 ? OP_pack_32 : OP_pack_16, low, high);
}

static void unpack(Lowering *l, Operand value, const Term *items, size_t count, unsigned bits) {
    if (count == 1) {
        assign(l, items, value);
        return;
    }
    // The higher half first, since a result may be the source's own register.
    Operand low = glue(l, bits == 64 ? OP_low_32 : OP_move_32, value);
    unpack(l, bits == 64 ? glue(l, OP_high_32, value) : glue(l, OP_shr_u32, value, immediate_32(bits / 2)),
           items + count / 2, count / 2, bits / 2);
    unpack(l, low, items, count / 2, bits / 2);
}

static size_t part_count(Lowering *l, const Term *vector, unsigned bits) {
    if ((vector->count != 2 && vector->count != 4) || bits < 8 * vector->count)
        reject(&l->parser, vector->token.text, "expected 2 or 4 equal parts of the %u bits", bits);
    return vector->count;
}

// Each side is a .b128 register, which is two halves, or a vector of its parts.
static void move_128(Lowering *l, const Term *terms) {
    size_t targets = part_count(l, &terms[0], 128) / 2, sources = part_count(l, &terms[1], 128) / 2;
    Operand halves[2];
    for (size_t i = 0; i < 2; i++)
        halves[i] = glue(l, OP_move_64, pack(l, terms[1].items + i * sources, sources, 64));
    for (size_t i = 0; i < 2; i++) unpack(l, halves[i], terms[0].items + i * targets, targets, 64);
}

void lower_move(Lowering *l) {
    int vector = take_one_of(l, "v2 v4");
    PtxType type = take_type(l);
    unsigned bits = type_bits(type);
    const Term *terms = expect_terms(l, 2, 2);
    if (vector >= 0)
        move_vector(l, terms, 2U << vector, type);
    else if (type == PTX_B128)
        move_128(l, terms);
    else if (terms[0].kind == TERM_VECTOR && terms[0].count != 1)
        unpack(l, value_of(l, &terms[1], type), terms[0].items, part_count(l, &terms[0], bits), bits);
    else if (terms[1].kind == TERM_VECTOR && terms[1].count != 1)
        assign(l, terms, pack(l, terms[1].items, part_count(l, &terms[1], bits), bits));
    else
        assign(l, terms, value_of(l, &terms[1], type));
}

static Operand carry_flag(Lowering *l) {
    if (l->carry.kind == OPERAND_NONE) l->carry = new_register(&l->scopes, "carry", WIDTH_PREDICATE);
    return l->carry;
}

// As on the chip, a subtraction adds the complement, so its carry is set where nothing was borrowed.
static void add_with_carry(Lowering *l, Operand a, Operand b, bool subtracts, bool takes_carry,
                           bool gives_carry) {
    Operand carry = takes_carry ? carry_flag(l) : immediate(WIDTH_PREDICATE, subtracts);
    if (subtracts) b = glue(l, by_width(b.width, OP_not_32, OP_not_64), b);
    Operand carry_out =
        gives_carry ? glue(l, by_width(a.width, OP_carry_32, OP_carry_64), a, b, carry) : carry;
    assign(l, l->terms.items, compute(l, by_width(a.width, OP_add_carry_32, OP_add_carry_64), a, b, carry));
    if (gives_carry) assign_register(l, carry_flag(l), carry_out);
}

void lower_sum(Lowering *l) {
    bool takes_carry = l->mnemonic.length == 4, gives_carry = take(l, "cc");
    if (!takes_carry && !gives_carry) {
        lower_spelled(l);
        return;
    }
    PtxType type = take_type(l);
    const Term *terms = expect_terms(l, 3, 3);
    Operand a = value_of(l, &terms[1], type);
    add_with_carry(l, a, value_of(l, &terms[2], type), *l->mnemonic.text == 's', takes_carry, gives_carry);
}

void lower_multiply_add(Lowering *l) {
    static const char *const STEMS[2][3] = {{"mul.lo", "mul.hi", "mul.wide"},
                                            {"mul24.lo", "mul24.hi", "mul24.wide"}};
    bool takes_carry = is_mnemonic(l, "madc"), gives_carry = take(l, "cc"),
         is_short = is_mnemonic(l, "mad24");
    bool is_plain = !takes_carry && !gives_carry && !is_short;
    uint32_t taken = l->taken;
    if (is_plain && !take(l, "hi") && !(take(l, "wide") && take_one_of(l, "u16 s16") >= 0)) {
        l->taken = taken;
        lower_spelled(l);
        return;
    }
    l->taken = taken;
    int part = require_one_of(l, "lo hi wide");
    PtxType type = take_type(l);
    const Term *terms = expect_terms(l, 4, 4);
    Operand a = value_of(l, &terms[1], type), b = value_of(l, &terms[2], type),
            c = value_of(l, &terms[3], type);
    Operand product = compute(l, spelled_operation(l, STEMS[is_short][part], type), a, b);
    if (takes_carry || gives_carry)
        add_with_carry(l, product, c, false, takes_carry, gives_carry);
    else
        assign(
            l, terms,
            glue(l, take(l, "sat") ? OP_add_sat_s32 : by_width(c.width, OP_add_32, OP_add_64), product, c));
}

void lower_lookup(Lowering *l) {
    int joining = take_one_of(l, "and or");
    if (joining < 0) {
        lower_spelled(l);
        return;
    }
    take_type(l);
    const Term *terms = expect_terms(l, 6, 6);
    Operand sources[MAX_LANE_SOURCES];
    for (size_t s = 0; s < MAX_LANE_SOURCES; s++) sources[s] = value_of(l, &terms[1 + s], PTX_B32);
    Operand bits = compute_from(l, OP_lookup_3, 0, sources), other = value_of(l, &terms[5], PTX_PRED);
    Operand is_set = compute_with(l, OP_equal_32, MOD_NEGATE | MOD_GLUE, bits, immediate_32(0));
    Operand joined = glue(l, joining ? OP_or_pred : OP_and_pred, is_set, other);
    assign(l, terms, bits);
    if (terms->partner) assign(l, terms->partner, joined);
}
