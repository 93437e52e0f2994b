// Instructions that a warp's lanes execute together.
#include "frontends/ptx/rules.h"

// Reads `count` operands after the result, and then the members if the instruction has .sync.
static Instruction *emit_collective(Lowering *l, Opcode opcode, uint32_t count, PtxType type, Width width) {
    bool is_synced = take(l, "sync");
    const Term *terms = expect_terms(l, 1 + count + is_synced, 1 + count + is_synced);
    Operand sources[MAX_LANE_SOURCES] = {is_synced ? value_of(l, &terms[1 + count], PTX_B32)
                                                   : immediate_32(ALL_LANES)};
    for (uint32_t s = 1; s <= count; s++) sources[s] = value_of(l, &terms[s], type);
    Instruction *instruction = emit(l, opcode, terms->partner ? 2 : 1, 1 + count);
    memcpy(instruction->sources, sources, instruction->source_count * sizeof *sources);
    instruction->modifiers = is_synced ? 0 : MOD_UNSYNCED;
    new_result(l, instruction, 0, width);
    if (terms->partner) assign(l, terms->partner, new_result(l, instruction, 1, WIDTH_PREDICATE));
    assign(l, terms, instruction->results[0]);
    return instruction;
}

void lower_shuffle(Lowering *l) {
    int mode = require_one_of(l, "up down bfly idx");
    require_one_of(l, "b32");
    emit_collective(l, OP_shuffle, 3, PTX_B32, WIDTH_32)->variant = (uint32_t)mode;
}

void lower_vote(Lowering *l) {
    int mode = require_one_of(l, "all any uni ballot");
    require_one_of(l, mode == VOTE_BALLOT ? "b32" : "pred");
    emit_collective(l, OP_vote, 1, PTX_PRED, mode == VOTE_BALLOT ? WIDTH_32 : WIDTH_PREDICATE)->variant =
        (uint32_t)mode;
}

void lower_match(Lowering *l) {
    int mode = require_one_of(l, "any all");
    emit_collective(l, OP_match, 1, require_one_of(l, "b32 b64") ? PTX_B64 : PTX_B32, WIDTH_32)->variant =
        (uint32_t)mode;
}

void lower_warp_reduce(Lowering *l) {
    static const char *const STEMS[] = {"add", "min", "max", "and", "or", "xor"};
    const char *stem = STEMS[require_one_of(l, "add min max and or xor")];
    PtxType type = take_type(l);
    if (type == PTX_F32) refuse(l, "instructions newer than sm_90");
    if (type_bits(type) != 32) reject_form(l, "it takes 32-bit integers");
    Opcode combine = spelled_operation(l, stem, type);
    emit_collective(l, OP_warp_reduce, 1, type, WIDTH_32)->combine = combine;
}

void lower_elect(Lowering *l) { emit_collective(l, OP_elect, 0, PTX_B32, WIDTH_32); }

void lower_active_mask(Lowering *l) {
    require_one_of(l, "b32");
    const Term *target = expect_terms(l, 1, 1);
    assign(l, target, special_value(l, SPECIAL_ACTIVE_LANES));
}
