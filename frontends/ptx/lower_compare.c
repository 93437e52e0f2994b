// Comparisons.
#include "frontends/ptx/rules.h"

typedef enum { EQUAL, LESS, AT_MOST, DIFFERS, UNORDERED } Test;

typedef struct {
    Test test;
    bool swaps, negates;
} Relation;

static Relation take_relation(Lowering *l, PtxType type) {
    static const Relation OF_INTEGERS[] = {{EQUAL, 0, 0}, {EQUAL, 0, 1}, {LESS, 0, 0}, {LESS, 1, 1},
                                           {LESS, 1, 0},  {LESS, 0, 1},  {LESS, 0, 0}, {LESS, 1, 1},
                                           {LESS, 1, 0},  {LESS, 0, 1}};
    static const Relation OF_FLOATS[] = {
        {EQUAL, 0, 0},   {DIFFERS, 0, 0}, {LESS, 0, 0},      {AT_MOST, 0, 0},  {LESS, 1, 0},
        {AT_MOST, 1, 0}, {DIFFERS, 0, 1}, {EQUAL, 0, 1},     {AT_MOST, 1, 1},  {LESS, 1, 1},
        {AT_MOST, 0, 1}, {LESS, 0, 1},    {UNORDERED, 0, 1}, {UNORDERED, 0, 0}};
    if (type_kind(type) >= KIND_FLOAT)
        return OF_FLOATS[require_one_of(l, "eq ne lt le gt ge equ neu ltu leu gtu geu num nan")];
    return OF_INTEGERS[require_one_of(l, "eq ne lt le gt ge lo ls hi hs")];
}

static Opcode test_operation(Lowering *l, Test test, PtxType type) {
    if (type == PTX_F64) return OP_equal_f64 + test;
    if (type_kind(type) >= KIND_FLOAT) return OP_equal_f32 + test;
    if (type_bits(type) < 16 || type_bits(type) > 64)
        reject_form(l, "it compares values of 16, 32 or 64 bits");
    unsigned size = type_bits(type) / 32;
    return test == EQUAL ? OP_equal_16 + size : OP_less_u16 + 2 * size + type_is_signed(type);
}

static bool is_pair(PtxType type) { return type == PTX_F16X2 || type == PTX_BF16X2; }

static Operand comparand(Lowering *l, const Term *term, PtxType type, unsigned half, unsigned flush) {
    Operand value = value_of(l, term, type);
    if (half) value = glue(l, OP_shr_u32, value, immediate_32(16));
    if (type_kind(type) != KIND_HALF) return value;
    return compute_with(l, type == PTX_F16 || type == PTX_F16X2 ? OP_f32_from_f16 : OP_f32_from_bf16,
                        MOD_GLUE | flush, value);
}

// Gives the outcome, and the second one if it is wanted: the upper halves' for a pair, else the opposite.
static void compare(Lowering *l, PtxType type, bool wants_second, Operand outcomes[2]) {
    static const Opcode JOININGS[] = {OP_and_pred, OP_or_pred, OP_xor_pred};
    Relation relation = take_relation(l, type);
    unsigned flush = take(l, "ftz") ? MOD_FLUSH : 0;
    int joining = take_one_of(l, "and or xor");
    const Term *terms = expect_terms(l, 3U + (joining >= 0), 3U + (joining >= 0));
    for (unsigned which = 0; which <= wants_second; which++) {
        unsigned half = is_pair(type) ? which : 0;
        Operand a = comparand(l, &terms[1 + relation.swaps], type, half, flush),
                b = comparand(l, &terms[2 - relation.swaps], type, half, flush);
        unsigned modifiers =
            flush | (relation.negates != (which != half) ? MOD_NEGATE : 0) | (which ? MOD_GLUE : 0);
        outcomes[which] = compute_with(l, test_operation(l, relation.test, type), modifiers, a, b);
        if (joining >= 0)
            outcomes[which] = glue(l, JOININGS[joining], outcomes[which], value_of(l, &terms[3], PTX_PRED));
    }
}

void lower_set_predicate(Lowering *l) {
    const Term *target = expect_terms(l, 3, 4);
    Operand outcomes[2];
    compare(l, take_type(l), target->partner != NULL, outcomes);
    assign(l, target, outcomes[0]);
    if (target->partner) assign(l, target->partner, outcomes[1]);
}

static uint32_t bits_of_truth(PtxType type) {
    if (type_kind(type) == KIND_HALF) return type == PTX_F16 || type == PTX_F16X2 ? 0x3c00 : 0x3f80;
    return type == PTX_F32 ? 0x3f800000 : UINT32_MAX;
}

void lower_set(Lowering *l) {
    PtxType to = take_type(l), from = take_type(l);
    Operand outcomes[2], truth = immediate_32(bits_of_truth(to));
    compare(l, from, is_pair(from), outcomes);
    Operand value = glue(l, OP_select_32, truth, immediate_32(0), outcomes[0]);
    if (is_pair(from))
        value = glue(l, OP_pack_16, value, glue(l, OP_select_32, truth, immediate_32(0), outcomes[1]));
    assign(l, l->terms.items, value);
}

void lower_select_by_sign(Lowering *l) {
    PtxType type = take_type(l), tested = take_type(l);
    const Term *terms = expect_terms(l, 4, 4);
    Operand a = value_of(l, &terms[1], type), b = value_of(l, &terms[2], type),
            c = value_of(l, &terms[3], tested);
    Operand takes_a = tested == PTX_F32 ? compute_with(l, OP_at_most_f32, take(l, "ftz") ? MOD_FLUSH : 0,
                                                       immediate_32(0), c)
                                        : compute_with(l, OP_less_s32, MOD_NEGATE, c, immediate_32(0));
    assign(l, terms, compute(l, by_width(a.width, OP_select_32, OP_select_64), a, b, takes_a));
}

void lower_test_class(Lowering *l) {
    static const unsigned CLASSES[] = {IS_ZERO | IS_SUBNORMAL | IS_NORMAL,
                                       IS_INFINITE,
                                       ~(unsigned)IS_NAN,
                                       IS_NAN,
                                       IS_ZERO | IS_NORMAL,
                                       IS_SUBNORMAL};
    unsigned classes = CLASSES[require_one_of(l, "finite infinite number notanumber normal subnormal")];
    const Term *terms = expect_terms(l, 2, 2);
    Operand value = value_of(l, &terms[1], take_type(l));
    assign(l, terms,
           compute(l, by_width(value.width, OP_is_class_f32, OP_is_class_f64), value, immediate_32(classes)));
}
