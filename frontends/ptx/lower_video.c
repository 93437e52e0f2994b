// The video instructions, whose operands select bytes and halves: vadd.s32.u32.s32.sat d, a.b0, b.h1.
#include "frontends/ptx/rules.h"
#include "isa/lanes/video.h"

static bool take_is_signed(Lowering *l) { return require_one_of(l, "u32 s32") == 1; }

static VideoControl take_control(Lowering *l, Token stem) {
    VideoControl control = {0};
    bool compares = token_is(stem, "vset");
    int action = compares ? VIDEO_EQ + require_one_of(l, "eq ne lt le gt ge")
                          : token_choice(stem, "vadd vsub vabsdiff vmin vmax vavrg vshl vshr");
    control.action = (unsigned)action & 15;
    control.d_is_signed = !compares && take_is_signed(l);
    control.a_is_signed = take_is_signed(l);
    control.b_is_signed = take_is_signed(l);
    control.saturates = take(l, "sat");
    control.sequel = (unsigned)(1 + take_one_of(l, "add min max")) & 3;
    return control;
}

static Term without_selector(const Term *term) {
    Term plain = *term;
    plain.selector = (Token){0};
    return plain;
}

static Operand whole_word(Lowering *l, const Term *term) {
    Term plain = without_selector(term);
    return value_of(l, &plain, PTX_B32);
}

static void finish(Lowering *l, Opcode opcode, Operand a, Operand b, VideoControl control) {
    Term target = without_selector(l->terms.items);
    Operand c = l->terms.count > 3 ? value_of(l, &l->terms.items[3], PTX_B32) : immediate_32(0);
    assign(l, &target, compute(l, opcode, a, b, c, immediate_32(control.bits)));
}

typedef struct {
    unsigned index, bytes;
} Part;

static Part selected_part(Lowering *l, const Term *term) {
    int choice = token_choice(term->selector, "b0 b1 b2 b3 h0 h1");
    if (choice < 0 && term->selector.length)
        reject(&l->parser, term->selector.text, "expected .b0 to .b3, .h0 or .h1");
    return choice < 0 ? (Part){0, 4} : (Part){(unsigned)choice % 4, choice < 4 ? 1 : 2};
}

static Operand selected_value(Lowering *l, const Term *term, bool is_signed) {
    Part part = selected_part(l, term);
    return glue(l, is_signed ? OP_extract_s32 : OP_extract_u32, whole_word(l, term),
                immediate_32(8 * part.index * part.bytes), immediate_32(8 * part.bytes));
}

void lower_scalar_video(Lowering *l) {
    VideoControl control = take_control(l, l->mnemonic);
    const Term *terms = expect_terms(l, 3, 4);
    if (control.saturates)
        refuse(l, "saturating scalar video instructions, for which an H100 departs from the manual");
    Operand a = selected_value(l, &terms[1], control.a_is_signed),
            b = selected_value(l, &terms[2], control.b_is_signed);
    if (control.action == VIDEO_SHL || control.action == VIDEO_SHR)
        b = require_one_of(l, "clamp wrap") ? glue(l, OP_and_32, b, immediate_32(31))
                                            : glue(l, OP_min_u32, b, immediate_32(32));
    Part written = selected_part(l, terms);
    control.part_bytes = written.bytes & 7;
    control.parts = 1U << written.index & 15;
    finish(l, OP_video_scalar, a, b, control);
}

// A selector lists parts of the pair b:a, the highest first. `own` is the first part of the operand itself.
static Operand permuted(Lowering *l, const Term *terms, const Term *term, unsigned bytes, unsigned own) {
    unsigned count = 4 / bytes, choices = 0;
    if (term->selector.length && term->selector.length != 1 + count)
        reject(&l->parser, term->selector.text, "expected %u digits here", count);
    for (unsigned byte = 0; byte < 4; byte++) {
        unsigned part = term->selector.length ? (unsigned)term->selector.text[count - byte / bytes] % 8
                                              : own + byte / bytes;
        choices |= (part * bytes + byte % bytes) % 8 << 4 * byte;
    }
    Operand a = whole_word(l, &terms[1]);
    return glue(l, OP_permute, a, whole_word(l, &terms[2]), immediate_32(choices));
}

void lower_packed_video(Lowering *l) {
    Token stem = l->mnemonic;
    unsigned bytes = stem.text[--stem.length] == '4' ? 1 : 2, parts = 0;
    VideoControl control = take_control(l, stem);
    const Term *terms = expect_terms(l, 4, 4);
    for (uint32_t i = 1; i < terms->selector.length; i++)
        parts |= 1U << (unsigned)terms->selector.text[i] % 4;
    control.parts = (parts ? parts : 15) & 15;
    control.part_bytes = bytes & 7;
    Operand a = permuted(l, terms, &terms[1], bytes, 0);
    finish(l, OP_video_packed, a, permuted(l, terms, &terms[2], bytes, 4 / bytes), control);
}
