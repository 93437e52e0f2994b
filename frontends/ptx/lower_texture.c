// Textures and surfaces, through their objects.
#include "frontends/ptx/rules.h"
#include "isa/texture.h"

enum { HANDLE, X, Y, Z, LAYER, LEVEL, SOURCE_COUNT };

static TextureUse take_geometry(Lowering *l) {
    int geometry = require_one_of(l, "1d a1d 2d a2d 3d - cube acube");
    TextureUse use = {0};
    use.dimensions = (unsigned)MIN(geometry / 2 + 1, 3) & 3;
    use.has_layer = geometry % 2 == 1;
    use.is_cube = geometry >= 6;
    return use;
}

// [handle, {layer, x, y, z}]
static void read_place(Lowering *l, const Term *place, TextureUse use, PtxType type,
                       Operand sources[SOURCE_COUNT]) {
    if (place->kind != TERM_ADDRESS || place->count < 2)
        reject(&l->parser, place->token.text, "expected [object, {coordinates}]");
    if (place->items->kind == TERM_SYMBOL || place->count > 2)
        refuse(l, "texture references; use texture objects");
    for (size_t s = 0; s < SOURCE_COUNT; s++) sources[s] = immediate_32(0);
    sources[HANDLE] = value_of(l, place->items, PTX_U64);
    const Term *vector = &place->items[1];
    size_t needed = (size_t)use.dimensions + use.has_layer;
    const Term *coordinates = expect_items(l, vector, MAX(vector->count, needed));
    if (use.has_layer) sources[LAYER] = value_of(l, coordinates++, PTX_B32);
    for (unsigned axis = 0; axis < use.dimensions; axis++)
        sources[X + axis] = value_of(l, &coordinates[axis], type);
}

static Instruction *emit_lookup(Lowering *l, Opcode opcode, uint32_t results, TextureUse use,
                                const Operand sources[SOURCE_COUNT]) {
    Instruction *instruction = emit(l, opcode, results, SOURCE_COUNT);
    memcpy(instruction->sources, sources, SOURCE_COUNT * sizeof *sources);
    instruction->variant = use.bits;
    return instruction;
}

void lower_texture(Lowering *l) {
    TextureUse use = take_geometry(l);
    use.gathered = (unsigned)(is_mnemonic(l, "tld4") ? 1 + require_one_of(l, "r g b a") : 0) & 7;
    bool has_level = take_one_of(l, "base level") == 1;
    const Term *terms = expect_terms(l, 2U + has_level, 5);
    if (l->terms.count > 2U + has_level) refuse(l, "texture offsets and depth comparisons");
    if (!take(l, "v4") || take(l, "f16")) refuse(l, "textures read as halves");
    take_type(l);
    PtxType coordinate = take_type(l);
    use.has_whole_coordinates = coordinate != PTX_F32;
    Operand sources[SOURCE_COUNT], values[4];
    read_place(l, &terms[1], use, coordinate, sources);
    if (has_level) sources[LEVEL] = value_of(l, &terms[2], coordinate);
    Instruction *instruction = emit_lookup(l, OP_texture, 4, use, sources);
    instruction->access = (Access){SPACE_GLOBAL, .element_bytes = 4, .elements = 1};
    for (uint32_t r = 0; r < 4; r++) values[r] = new_result(l, instruction, r, WIDTH_32);
    for (uint32_t r = 0; r < 4; r++) assign(l, &expect_items(l, terms, 4)[r], values[r]);
    if (terms->partner) assign(l, terms->partner, immediate(WIDTH_PREDICATE, 1));
}

void lower_surface(Lowering *l) {
    bool stores = is_mnemonic(l, "sust");
    if (!take(l, "b")) refuse(l, "formatted surface stores");
    TextureUse use = take_geometry(l);
    take_one_of(l, "ca cg cs cv wb wt");
    int beyond = take_one_of(l, "clamp zero trap");
    Access access = {.elements = (uint8_t)(1U << (1 + take_one_of(l, "v2 v4")))};
    PtxType type = take_type(l);
    access.element_bytes = (uint8_t)type_bytes(type);
    if (type_bits(type) < 8 || type_bits(type) > 64 || access_bytes(&access) > 16) reject_form(l, NULL);
    use.clamps = beyond == 0;
    use.traps = beyond != 0 && beyond != 1;
    use.bytes = access_bytes(&access) & 31;
    const Term *terms = expect_terms(l, 2, 2), *items = expect_items(l, &terms[stores], access.elements);
    Operand sources[SOURCE_COUNT], values[4], guard = l->guard, zero = immediate(register_width(type), 0);
    bool guard_negated = l->guard_negated;
    read_place(l, &terms[!stores], use, PTX_S32, sources);
    for (uint32_t e = 0; stores && e < access.elements; e++) values[e] = low_value_of(l, &items[e], type);
    Instruction *lookup = emit_lookup(l, OP_surface_address, 2, use, sources);
    Address address = {new_result(l, lookup, 0, WIDTH_64), 0, SPACE_GLOBAL};
    Operand is_inside = new_result(l, lookup, 1, WIDTH_PREDICATE);
    also_guard(l, is_inside);
    if (stores) {
        memcpy(emit_access(l, OP_store, address, access, 0, 1U + access.elements)->sources + 1, values,
               access.elements * sizeof *values);
        return;
    }
    Instruction *load = emit_access(l, OP_load, address, access, access.elements, 1);
    for (uint32_t e = 0; e < access.elements; e++) values[e] = new_result(l, load, e, zero.width);
    l->guard = guard;
    l->guard_negated = guard_negated;
    for (uint32_t e = 0; e < access.elements; e++)
        assign_widened(l, &items[e],
                       glue(l, by_width(zero.width, OP_select_32, OP_select_64), values[e], zero, is_inside),
                       false);
}
