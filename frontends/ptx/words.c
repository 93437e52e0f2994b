// The dotted words of the statement in hand, and the number of its operands.
#include "frontends/ptx/lowering.h"

int take_one_of(Lowering *l, const char *words) {
    for (uint32_t w = 0; w < l->word_count; w++) {
        int choice = l->taken >> w & 1 ? -1 : token_choice(l->words[w], words);
        if (choice < 0) continue;
        l->taken |= 1U << w;
        return choice;
    }
    return -1;
}

bool take(Lowering *l, const char *word) { return take_one_of(l, word) >= 0; }

static int form_length(const Lowering *l) {
    Token last = l->word_count ? l->words[l->word_count - 1] : l->mnemonic;
    return (int)MIN(last.text + last.length - l->mnemonic.text, 120);
}

void reject_form(Lowering *l, const char *hint) {
    reject(&l->parser, l->mnemonic.text, "there is no instruction %.*s%s%s", form_length(l), l->mnemonic.text,
           hint ? ": " : "", hint ? hint : "");
}

static const char *keep(Arena *arena, char *text) {
    const char *copy = arena_string(arena, text, strlen(text));
    free(text);
    return copy;
}

void refuse(Lowering *l, const char *feature) {
    l->statement->refusal =
        keep(l->scopes.lasting, format_string("%.*s is not supported: warpsim does not simulate %s",
                                              form_length(l), l->mnemonic.text, feature));
    longjmp(l->on_refusal, 1);
}

int require_one_of(Lowering *l, const char *words) {
    int choice = take_one_of(l, words);
    if (choice < 0)
        reject_form(l, keep(&l->scopes.passing, format_string("it needs one of these words: %s", words)));
    return choice;
}

PtxType take_type(Lowering *l) {
    for (uint32_t w = 0; w < l->word_count; w++) {
        PtxType type = l->taken >> w & 1 ? PTX_NO_TYPE : find_type(l->words[w].text, l->words[w].length);
        if (!type) continue;
        l->taken |= 1U << w;
        return type;
    }
    reject_form(l, "a type is missing, such as .u32 or .f32");
}

unsigned take_float_modifiers(Lowering *l) {
    int rounding = take_one_of(l, "rn rz rm rp");
    unsigned modifiers = rounding < 0 ? 0 : (unsigned)rounding | MOD_UNFUSED;
    if (take(l, "ftz")) modifiers |= MOD_FLUSH;
    if (take(l, "sat")) modifiers |= MOD_SATURATE;
    return modifiers;
}

const Term *expect_terms(Lowering *l, size_t least, size_t most) {
    size_t count = l->terms.count, nearest = count < least ? least : most;
    if (count < least || count > most)
        reject(&l->parser, count > most ? l->terms.items[most].token.text : l->mnemonic.text,
               "%.*s takes %s%zu operand%s, but has %zu", form_length(l), l->mnemonic.text,
               least == most   ? ""
               : count < least ? "at least "
                               : "at most ",
               nearest, plural(nearest), count);
    return l->terms.items;
}

const Term *expect_items(Lowering *l, const Term *term, size_t count) {
    if (term->kind != TERM_VECTOR && count == 1) return term;
    if (term->kind != TERM_VECTOR || term->count != count)
        reject(&l->parser, term->token.text, "expected %zu operand%s in braces here", count, plural(count));
    return term->items;
}

void needs_sm(Lowering *l, unsigned architecture) {
    l->statement->since_sm = (uint16_t)MAX(l->statement->since_sm, architecture);
}
