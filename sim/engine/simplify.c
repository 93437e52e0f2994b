// Makes a routine's own copy of its instructions, and takes work out of it: dead code, values that are the
// same for a whole launch, and the steps of address arithmetic. Only contraction changes what is computed,
// so it alone is also done for the debugger. Every instruction keeps its place, and counts come from
// statements, not from what is left here.
#include "isa/contraction.h"
#include "isa/liveness.h"
#include "sim/engine/builder.h"

typedef struct {
    uint32_t writes, reads;
    uint32_t writer; // the latest instruction to write it, from 1
    bool is_known;   // its only value is `bits`
    uint64_t bits;
} Usage;

typedef struct {
    Builder *builder;
    Draft *draft;
    Instruction *instructions;
    Usage *usage; // by register
} Simplifier;

static Operand immediate(Width width, uint64_t bits) {
    return (Operand){OPERAND_IMMEDIATE, width, .bits = bits};
}

static void copy_instructions(Builder *builder, Draft *draft) {
    Arena *arena = &builder->program->arena;
    const Body *body = draft->body;
    Instruction *copies = draft->routine->instructions =
        arena_copy(arena, body->instructions, body->instruction_count, sizeof *copies);
    if (builder->program->options.contracts) contract(body, draft->flow, copies, arena);
    for (Instruction *copy = copies; copy < copies + body->instruction_count; copy++) {
        copy->sources = arena_copy(arena, copy->sources, copy->source_count, sizeof(Operand));
        for (Operand *source = copy->sources; source < copy->sources + copy->source_count; source++) {
            if (source->kind == OPERAND_VARIABLE)
                *source = immediate(source->width, builder->addresses.items[source->variable->index]);
            if (source->kind == OPERAND_FUNCTION)
                *source = immediate(WIDTH_64, function_address(source->function));
        }
    }
}

static Usage *count_usage(const Body *body, const Instruction *instructions) {
    Usage *usage = allocate(body->register_count, sizeof *usage);
    for (const Instruction *instruction = instructions; instruction < instructions + body->instruction_count;
         instruction++) {
        for (uint32_t r = 0; r < instruction->result_count; r++)
            usage[instruction->results[r].index].writes++;
        for (uint32_t s = 0; s < read_count(instruction); s++)
            if (register_read(instruction, s)) usage[register_read(instruction, s)->index].reads++;
    }
    // The caller writes the arguments and reads the results, in the frame.
    for (uint32_t a = 0; a < body->argument_count; a++) usage[body->arguments[a].index].writes += 2;
    for (uint32_t r = 0; r < body->return_count; r++) {
        usage[body->returns[r].index].writes += 2;
        usage[body->returns[r].index].reads++;
    }
    return usage;
}

// Backwards, so that what only dead code reads dies too.
static void drop_dead_code(Simplifier *simplifier) {
    for (uint32_t i = simplifier->draft->body->instruction_count; i-- > 0;) {
        Instruction *instruction = &simplifier->instructions[i];
        if (!is_lane_operation(instruction->opcode) || simplifier->usage[instruction->results->index].reads)
            continue;
        simplifier->draft->fates[i] = FATE_DROPPED;
        for (uint32_t s = 0; s < read_count(instruction); s++)
            if (register_read(instruction, s))
                simplifier->usage[register_read(instruction, s)->index].reads--;
    }
}

static bool is_same_for_launch(SpecialRegister special) {
    return (special >= SPECIAL_NTID_X && special <= SPECIAL_NTID_Z) ||
           (special >= SPECIAL_NCTAID_X && special <= SPECIAL_NCTAID_Z) || special == SPECIAL_LANE_ID ||
           (special >= SPECIAL_LANES_EQUAL && special <= SPECIAL_LANES_ABOVE);
}

// Only one that cannot fault may run ahead of its turn.
static bool is_safe_parameter_load(const Function *function, const Instruction *load) {
    if (load->opcode != OP_load || load->access.space != SPACE_PARAMETER ||
        load->sources[0].kind != OPERAND_IMMEDIATE)
        return false;
    uint64_t address = load->sources[0].bits + (uint64_t)load->offset, bytes = access_bytes(&load->access);
    return address < function->parameter_bytes && address + bytes <= function->parameter_bytes &&
           address % bytes == 0;
}

static bool has_one_value(const Simplifier *simplifier, const Instruction *instruction) {
    bool is_pure = (is_lane_operation(instruction->opcode) &&
                    !is_observed(&simplifier->builder->program->options, instruction)) ||
                   is_safe_parameter_load(simplifier->draft->routine->function, instruction) ||
                   (instruction->opcode == OP_special && is_same_for_launch(instruction->variant));
    if (!is_pure || is_guarded(instruction)) return false;
    for (uint32_t r = 0; r < instruction->result_count; r++)
        if (simplifier->usage[instruction->results[r].index].writes != 1) return false;
    for (const Operand *source = instruction->sources;
         source < instruction->sources + instruction->source_count; source++)
        if (source->kind == OPERAND_REGISTER && simplifier->draft->homes[source->index] != HOME_POOL)
            return false;
    return true;
}

// A value that is the same in every warp is computed once a launch, into the pool.
static void hoist(Simplifier *simplifier, uint32_t index) {
    Draft *draft = simplifier->draft;
    const Instruction *instruction = &simplifier->instructions[index];
    bool is_constant = is_lane_operation(instruction->opcode);
    uint64_t values[MAX_LANE_SOURCES] = {0};
    for (uint32_t s = 0; s < instruction->source_count && is_constant; s++) {
        is_constant = instruction->sources[s].kind == OPERAND_IMMEDIATE;
        values[s] = instruction->sources[s].bits;
    }
    draft->fates[index] = is_constant ? FATE_DROPPED : FATE_HOISTED;
    for (const Operand *result = instruction->results;
         result < instruction->results + instruction->result_count; result++) {
        Usage *usage = &simplifier->usage[result->index];
        usage->is_known = is_constant;
        usage->bits = is_constant ? evaluate_lane(instruction->opcode, instruction->modifiers, values) : 0;
        draft->homes[result->index] = HOME_POOL;
        draft->routine->vreg_offsets[result->index] =
            is_constant ? constant_vreg(simplifier->builder, result->width, usage->bits)
                        : pool_vreg(simplifier->builder, result->width);
    }
}

// The instruction of this basic block whose only reader is `source`, if it could run at that reader's place.
static const Instruction *sole_producer(const Simplifier *simplifier, const FlowNode *node,
                                        const Operand *source) {
    if (source->kind != OPERAND_REGISTER) return NULL;
    const Usage *usage = &simplifier->usage[source->index];
    if (usage->writes != 1 || usage->reads != 1 || usage->writer <= node->first_instruction) return NULL;
    const Instruction *producer = &simplifier->instructions[usage->writer - 1];
    if (simplifier->draft->fates[usage->writer - 1] != FATE_RUN || is_guarded(producer) ||
        !is_lane_operation(producer->opcode))
        return NULL;
    for (const Operand *input = producer->sources; input < producer->sources + producer->source_count;
         input++)
        if (input->kind == OPERAND_REGISTER && simplifier->usage[input->index].writer >= usage->writer)
            return NULL;
    return producer;
}

static void absorb(Simplifier *simplifier, Instruction *instruction, const Instruction *producer,
                   Opcode opcode, const Operand sources[3]) {
    instruction->opcode = opcode;
    instruction->source_count = OPERATIONS[opcode].source_count;
    instruction->sources =
        arena_copy(&simplifier->builder->program->arena, sources, instruction->source_count, sizeof *sources);
    simplifier->draft->fates[producer - simplifier->instructions] = FATE_DROPPED;
}

static bool is_small_shift(const Instruction *shift) {
    return shift->sources[1].kind == OPERAND_IMMEDIATE && (uint32_t)shift->sources[1].bits < 31;
}
static Operand shift_as_factor(const Instruction *shift) {
    return immediate(WIDTH_32, 1U << (uint32_t)shift->sources[1].bits);
}

// Address arithmetic comes as a widening, a scaling and an addition, which one handler can do.
static void fuse(Simplifier *simplifier, const FlowNode *node, Instruction *instruction) {
    static const struct {
        Opcode second, first, fused;
    } PAIRS[] = {
        {OP_add_64, OP_mul_wide_u32, OP_mad_wide_u32},
        {OP_add_64, OP_mul_wide_s32, OP_mad_wide_s32},
        {OP_add_32, OP_mul_32, OP_mad_32},
        {OP_add_32, OP_shl_32, OP_mad_32},
        {OP_shl_64, OP_widen_u32, OP_mul_wide_u32},
        {OP_shl_64, OP_widen_s32, OP_mul_wide_s32},
    };
    for (size_t p = 0; p < COUNT_OF(PAIRS); p++) {
        for (unsigned s = 0; s < 2 && instruction->opcode == PAIRS[p].second; s++) {
            const Instruction *first = sole_producer(simplifier, node, &instruction->sources[s]);
            if (!first || first->opcode != PAIRS[p].first) continue;
            const Instruction *shift = instruction->opcode == OP_shl_64 ? instruction
                                       : first->opcode == OP_shl_32     ? first
                                                                        : NULL;
            if (shift && !is_small_shift(shift)) continue;
            Operand sources[] = {first->sources[0], shift ? shift_as_factor(shift) : first->sources[1],
                                 instruction->sources[!s]};
            absorb(simplifier, instruction, first, PAIRS[p].fused, sources);
            return;
        }
    }
}

static void simplify_instruction(Simplifier *simplifier, const FlowNode *node, uint32_t index) {
    Instruction *instruction = &simplifier->instructions[index];
    for (Operand *source = instruction->sources; source < instruction->sources + instruction->source_count;
         source++)
        if (source->kind == OPERAND_REGISTER && simplifier->usage[source->index].is_known)
            *source = immediate(source->width, simplifier->usage[source->index].bits);
    if (has_one_value(simplifier, instruction))
        hoist(simplifier, index);
    else if (instruction->opcode == OP_atomic && instruction->result_count &&
             !simplifier->usage[instruction->results[0].index].reads)
        instruction->result_count = 0;
    else
        fuse(simplifier, node, instruction);
    for (uint32_t r = 0; r < instruction->result_count; r++)
        simplifier->usage[instruction->results[r].index].writer = index + 1;
}

void simplify(Builder *builder, Draft *draft) {
    copy_instructions(builder, draft);
    if (builder->program->options.single_step) return;
    Simplifier simplifier = {builder, draft, draft->routine->instructions,
                             count_usage(draft->body, draft->routine->instructions)};
    drop_dead_code(&simplifier);
    for (const FlowNode *node = draft->flow->nodes; node < draft->flow->nodes + draft->flow->count; node++)
        for (uint32_t i = node->first_instruction; i < node->end_instruction; i++)
            if (draft->fates[i] == FATE_RUN) simplify_instruction(&simplifier, node, i);
    for (uint32_t i = 0; i < draft->body->instruction_count; i++)
        if (draft->fates[i] == FATE_DROPPED)
            simplifier.instructions[i].source_count = simplifier.instructions[i].result_count = 0;
    free(simplifier.usage);
}
