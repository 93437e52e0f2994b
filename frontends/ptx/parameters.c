// A device function's parameters are registers, so ld.param and st.param move bit fields.
#include "frontends/ptx/lowering.h"

typedef struct {
    uint32_t index;
    Operand piece;
    unsigned shift;
} Field;

static Field field_at(Lowering *l, const Term *place, uint64_t offset, PtxType type) {
    const Symbol *symbol = place->symbol;
    offset += (uint64_t)place->offset;
    uint64_t bytes = round_up(MAX(symbol->declaration.bytes, 1), symbol->declaration.bytes > 4 ? 8 : 4);
    if (offset >= bytes || offset + type_bytes(type) > bytes || offset % type_bytes(type))
        reject(&l->parser, place->token.text, "this access is misaligned, or outside the %llu bytes of %.*s",
               (unsigned long long)symbol->declaration.bytes, SHOWN(place->token));
    return (Field){(uint32_t)offset / 8, symbol_register(&l->scopes, symbol, (uint32_t)offset / 8),
                   (unsigned)offset % 8 * 8};
}

Operand load_parameter(Lowering *l, const Term *place, uint64_t offset, PtxType type) {
    Field field = field_at(l, place, offset, type);
    if (type_bits(type) == 64) return field.piece;
    Operand word =
        field.shift >= 32 ? glue(l, OP_high_32, field.piece) : resized(l, field.piece, WIDTH_32, false);
    if (field.shift % 32) word = glue(l, OP_shr_u32, word, immediate_32(field.shift % 32));
    return extended(l, word, type);
}

void store_parameter(Lowering *l, const Term *place, uint64_t offset, PtxType type, Operand value) {
    Symbol *symbol = place->symbol;
    Field field = field_at(l, place, offset, type);
    Width width = field.piece.width;
    // Not reading a blank register keeps it from being live since the function began.
    bool is_blank = field.index >= symbol->first_blank && symbol->labels_before == l->scopes.label_count;
    symbol->first_blank = MAX(symbol->first_blank, field.index + 1);
    value = resized(l, value, width, false);
    if (type_bits(type) < (width == WIDTH_64 ? 64U : 32U))
        value = glue(l, by_width(width, OP_insert_32, OP_insert_64), value,
                     is_blank ? immediate(width, 0) : field.piece, immediate_32(field.shift),
                     immediate_32(type_bits(type)));
    assign_register(l, field.piece, value);
}

// The copy is made as the function starts.
void copy_parameter_to_local(Lowering *l, Symbol *symbol) {
    Declaration copy = symbol->declaration;
    copy.alignment = MAX(copy.alignment, 8);
    copy.bytes = 8 * (uint64_t)symbol->register_count;
    symbol->offset = reserve_local(l, &copy);
    symbol->has_local_copy = true;
    size_t first = l->instructions.count;
    Instruction *start = emit(l, OP_local_address, 1, 0);
    start->offset = symbol->offset;
    Operand base = new_result(l, start, 0, WIDTH_32);
    for (uint32_t i = 0; i < symbol->register_count; i++) {
        Operand piece = symbol_register(&l->scopes, symbol, i);
        Access access = {.element_bytes = piece.width == WIDTH_64 ? 8 : 4, .elements = 1};
        emit_access(l, OP_store, (Address){base, 8 * (int64_t)i, SPACE_LOCAL}, access, 0, 2)->sources[1] =
            piece;
    }
    for (size_t i = first; i < l->instructions.count; i++) {
        Instruction moved = l->instructions.items[i];
        moved.guard = (Operand){0};
        moved.statement = 0;
        ARRAY_PUSH(l->prologue, moved);
    }
    l->instructions.count = first;
}
