// Removes what costs a chip nothing: constants (by folding and propagation), copies (by coalescing) and
// unused results (by dead-code elimination).
//
// PTX from a compiler is nearly in SSA form, so these passes act on registers that are written once and need
// no data-flow equations. Kernel parameters, constant memory and block sizes count as constants, since a SASS
// operand can name the constant bank directly. Each pass begins with fresh counts of reads and writes.
#include "models/lowering/passes.h"

void count_uses(Lowerer *lowerer) {
    const Body *body = lowerer->body;
    for (uint32_t reg = 0; reg < body->register_count; reg++)
        lowerer->values[reg].writes = lowerer->values[reg].reads = 0;
    for (uint32_t i = 0; i < body->instruction_count; i++) {
        const Instruction *instruction = &lowerer->code[i];
        for (uint32_t r = 0; r < instruction->result_count; r++) {
            lowerer->values[instruction->results[r].index].writes++;
            lowerer->values[instruction->results[r].index].writer = i;
        }
        for (uint32_t s = 0; s < read_count(instruction); s++)
            if (register_read(instruction, s)) lowerer->values[register_read(instruction, s)->index].reads++;
        if (is_register(&instruction->guard)) lowerer->values[instruction->guard.index].is_guard = true;
    }
    // The caller writes the arguments and reads the results. Two writes stop either from being folded away.
    for (uint32_t a = 0; a < body->argument_count; a++) lowerer->values[body->arguments[a].index].writes += 2;
    for (uint32_t r = 0; r < body->return_count; r++) {
        lowerer->values[body->returns[r].index].writes += 2;
        lowerer->values[body->returns[r].index].reads++;
    }
}

void drop(Lowerer *lowerer, Instruction *instruction) {
    for (uint32_t s = 0; s < read_count(instruction); s++)
        if (register_read(instruction, s)) lowerer->values[register_read(instruction, s)->index].reads--;
    instruction->source_count = instruction->result_count = 0;
    instruction->guard.kind = OPERAND_NONE;
    lowerer->choices[instruction - lowerer->code].is_dropped = true;
}

Instruction *only_writer(const Lowerer *lowerer, const Operand *source) {
    if (!is_register(source) || lowerer->values[source->index].writes != 1) return NULL;
    Instruction *writer = &lowerer->code[lowerer->values[source->index].writer];
    return is_guarded(writer) || !writer->result_count ? NULL : writer;
}

// cvta adds a window's base, whose low half is 0. The chip needs no instruction for that.
static bool is_copy(const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    bool is_generic_address = opcode == OP_add_64 && is_literal(&instruction->sources[1]) &&
                              instruction->sources[1].bits && !(uint32_t)instruction->sources[1].bits;
    return opcode == OP_move_32 || opcode == OP_move_64 || opcode == OP_move_pred || is_generic_address;
}

static bool is_constant(const Instruction *instruction) {
    if (instruction->opcode == OP_local_address) return true;
    if (instruction->opcode == OP_special)
        return (instruction->variant >= SPECIAL_NTID_X && instruction->variant <= SPECIAL_NTID_Z) ||
               (instruction->variant >= SPECIAL_NCTAID_X && instruction->variant <= SPECIAL_NCTAID_Z);
    bool has_unknown = false;
    for (const Operand *source = instruction->sources;
         source < instruction->sources + instruction->source_count; source++) {
        if (is_register(source)) return false;
        has_unknown |= !is_literal(source);
    }
    if (instruction->opcode == OP_load) return instruction->access.space >= SPACE_CONSTANT;
    Work work = work_of(instruction);
    return work != WORK_COUNT &&
           (!has_unknown || work == WORK_MOVE || work == WORK_INT_EXTEND || is_copy(instruction));
}

static Operand constant_value(const Instruction *instruction, Width width) {
    uint64_t bits[MAX_LANE_SOURCES] = {0};
    if (is_copy(instruction)) return instruction->sources[0];
    bool is_known = is_lane_operation(instruction->opcode);
    for (uint32_t s = 0; is_known && s < instruction->source_count; s++) {
        is_known = is_literal(&instruction->sources[s]);
        bits[s] = instruction->sources[s].bits;
    }
    if (is_known)
        return (Operand){OPERAND_IMMEDIATE, width,
                         .bits = evaluate_lane(instruction->opcode, instruction->modifiers, bits)};
    return (Operand){OPERAND_VARIABLE, width, .variable = NULL};
}

// A constant of unknown value has no bits to say that it is small. So block and grid sizes, which are, get
// WIDTH_PREDICATE as a mark: see is_small_constant. A parameter's load stays, with no result, for its cost.
static void fold_constants(Lowerer *lowerer) {
    Operand *known = arena_allocate(&lowerer->arena, lowerer->body->register_count, sizeof *known);
    for (Instruction *instruction = lowerer->code;
         instruction < lowerer->code + lowerer->body->instruction_count; instruction++) {
        for (Operand *source = instruction->sources;
             source < instruction->sources + instruction->source_count; source++)
            if (is_register(source) && known[source->index].kind) *source = known[source->index];
        bool folds = is_constant(instruction) && instruction->result_count;
        for (uint32_t r = 0; folds && r < instruction->result_count; r++)
            folds = lowerer->values[instruction->results[r].index].writes == 1;
        if (!folds) continue;
        for (const Operand *result = instruction->results;
             result < instruction->results + instruction->result_count; result++)
            known[result->index] = constant_value(
                instruction, instruction->opcode == OP_special ? WIDTH_PREDICATE : result->width);
        instruction->result_count = 0;
        if (instruction->opcode != OP_load || instruction->access.space != SPACE_PARAMETER)
            drop(lowerer, instruction);
    }
}

// Union-find, with path halving.
static uint32_t representative(uint32_t *parents, uint32_t reg) {
    while (parents[reg] != reg) reg = parents[reg] = parents[parents[reg]];
    return reg;
}

// A guess at whether the two registers interfere, with no interference graph. They do not if the copy is the
// source's only reader; or only gives a second name to a value, unless that is a loop's variable (written
// twice); or carries a value just made into the next iteration. So a copy stays where it starts a variable
// off from a value that is needed later.
static bool can_share_register(const Lowerer *lowerer, const Instruction *copy) {
    const Value *from = &lowerer->values[copy->sources[0].index],
                *to = &lowerer->values[copy->results[0].index];
    return from->reads == 1 || (to->writes == 1 && from->writes != 2) ||
           (from->writes == 1 &&
            lowerer->choices[from->writer].node + 1 >= lowerer->choices[copy - lowerer->code].node &&
            to->writer == copy - lowerer->code);
}

static void rename_operand(uint32_t *parents, Operand *operand) {
    if (is_register(operand)) operand->index = representative(parents, operand->index);
}

static void coalesce(Lowerer *lowerer) {
    const Body *body = lowerer->body;
    uint32_t *parents = arena_allocate(&lowerer->arena, body->register_count, sizeof *parents);
    for (uint32_t reg = 0; reg < body->register_count; reg++) parents[reg] = reg;
    for (Instruction *copy = lowerer->code; copy < lowerer->code + body->instruction_count; copy++) {
        if (!copy->result_count || !is_copy(copy) || is_guarded(copy) || !is_register(copy->sources) ||
            !can_share_register(lowerer, copy))
            continue;
        uint32_t a = representative(parents, copy->sources[0].index),
                 b = representative(parents, copy->results[0].index);
        parents[MAX(a, b)] = MIN(a, b); // arguments and results have the lowest numbers, and keep them
        drop(lowerer, copy);
    }
    for (Instruction *instruction = lowerer->code; instruction < lowerer->code + body->instruction_count;
         instruction++) {
        for (uint32_t r = 0; r < instruction->result_count; r++)
            rename_operand(parents, &instruction->results[r]);
        for (uint32_t s = 0; s < instruction->source_count; s++)
            rename_operand(parents, &instruction->sources[s]);
        rename_operand(parents, &instruction->guard);
    }
}

void fold(Lowerer *lowerer) {
    count_uses(lowerer);
    fold_constants(lowerer);
    count_uses(lowerer);
    coalesce(lowerer);
    count_uses(lowerer);
}

// Backwards, so that what only dead code reads dies too. An atomic stays, but need not return its result.
void remove_dead_code(Lowerer *lowerer) {
    count_uses(lowerer);
    for (Instruction *instruction = lowerer->code + lowerer->body->instruction_count;
         instruction-- > lowerer->code;) {
        bool is_unread = instruction->result_count > 0;
        for (uint32_t r = 0; r < instruction->result_count; r++)
            is_unread &= !lowerer->values[instruction->results[r].index].reads;
        if (is_unread && instruction->opcode == OP_atomic) instruction->result_count = 0;
        if (is_unread && !ends_basic_block(instruction)) drop(lowerer, instruction);
    }
}
