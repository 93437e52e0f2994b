// Follows each loaded value forwards through its function, to see what it is used for.
//
// This tells a value that is computed with from one that is only copied or masked, as padding is; and a flag,
// which steers a branch, from data. It ignores the order of instructions.
#include "isa/liveness.h"
#include "isa/loops.h"
#include "sim/check/check.h"

#include <stdlib.h>

enum { IS_STORED = 1, IS_MASKED = 2, IS_COMPUTED_WITH = 4, STEERS = 8 };

static bool only_moves(const Instruction *instruction) {
    return is_lane_operation(instruction->opcode) && OPERATIONS[instruction->opcode].work == WORK_MOVE;
}

// Whether it may throw some of a source's bytes away.
static bool takes_part(const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    if (!is_lane_operation(opcode)) return false;
    if (opcode == OP_and_32 || opcode == OP_and_64) return instruction->sources[1].kind == OPERAND_IMMEDIATE;
    Work work = OPERATIONS[opcode].work;
    return opcode == OP_low_32 || opcode == OP_high_32 || work == WORK_BIT_FIELD || work == WORK_INT_EXTEND ||
           opcode == OP_shr_u32 || opcode == OP_shr_u64;
}

static uint8_t use_of_source(const Instruction *instruction, uint32_t source, const uint8_t *uses) {
    uint8_t onward = 0;
    for (uint32_t r = 0; r < instruction->result_count; r++) onward |= uses[instruction->results[r].index];
    Opcode opcode = instruction->opcode;
    if (opcode == OP_branch || opcode == OP_exit || opcode == OP_return || opcode == OP_branch_indexed)
        return IS_COMPUTED_WITH | STEERS;
    if (source == instruction->source_count) return IS_COMPUTED_WITH | STEERS; // its guard
    if ((opcode == OP_store || opcode == OP_call) && source) return IS_STORED;
    if (OPERATIONS[opcode].traits & TRAIT_ACCESSES) return IS_COMPUTED_WITH;
    if (only_moves(instruction) && !takes_part(instruction)) return onward;
    if (is_lane_operation(opcode) && OPERATIONS[opcode].work == WORK_SELECT && source < 2)
        return onward & STEERS; // may be loaded in vain
    return (takes_part(instruction) ? IS_MASKED : IS_COMPUTED_WITH) | (onward & STEERS);
}

// By register. What a function returns may steer its caller.
static uint8_t *uses_in(const Body *body) {
    uint8_t *uses = allocate(body->register_count, 1);
    for (uint32_t r = 0; r < body->return_count; r++) uses[body->returns[r].index] = IS_STORED | STEERS;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const Instruction *instruction = body->instructions + body->instruction_count;
             instruction-- > body->instructions;) {
            for (uint32_t s = 0; s < read_count(instruction); s++) {
                const Operand *source = register_read(instruction, s);
                uint8_t more =
                    source ? use_of_source(instruction, s, uses) & (uint8_t)~uses[source->index] : 0;
                if (more) uses[source->index] |= more, has_changed = true;
            }
        }
    }
    return uses;
}

static bool has_neighbour(const Body *body, uint32_t index) {
    enum { REACH = 64, WIDEST_ALIGNMENT = 16 };
    const Instruction *load = &body->instructions[index];
    for (uint32_t i = index - MIN(index, (uint32_t)REACH); i < MIN(index + REACH, body->instruction_count);
         i++) {
        const Instruction *other = &body->instructions[i];
        if (other->opcode != OP_load || other->offset == load->offset ||
            llabs(other->offset - load->offset) >= WIDEST_ALIGNMENT)
            continue;
        const Operand *a = load->sources, *b = other->sources;
        if (a->kind == b->kind && (a->kind == OPERAND_REGISTER ? a->index == b->index : a->bits == b->bits))
            return true;
    }
    return false;
}

static SiteUse use_of_site(const Body *body, uint32_t index, const uint8_t *uses) {
    const Instruction *instruction = &body->instructions[index];
    SiteUse use = {0};
    for (uint32_t r = 0; r < MIN(instruction->result_count, 8U); r++) {
        uint8_t each = uses[instruction->results[r].index], bit = (uint8_t)(1U << r);
        use.steers |= (each & STEERS) != 0;
        if (instruction->opcode != OP_load || each & IS_COMPUTED_WITH) continue;
        *(each & IS_MASKED ? &use.only_masked : each & IS_STORED ? &use.only_copied : &use.unused) |= bit;
    }
    use.has_neighbour = (use.only_copied | use.only_masked) && has_neighbour(body, index);
    return use;
}

// A compiler may peel a loop's first test off, so a poll is known by its line.
static void spread_polls(const Program *program, const Routine *routine, SiteUse *sites) {
    const Statement *statements = routine->function->body->statements;
    uint32_t end = routine->first_site + routine->site_count;
    for (uint32_t poll = routine->first_site; poll < end; poll++)
        for (uint32_t s = routine->first_site; sites[poll].polls && s < end; s++)
            sites[s].polls |=
                sites[s].steers && statements[program->sites.items[s]->statement].location->line ==
                                       statements[program->sites.items[poll]->statement].location->line;
}

static bool has_only_barriers(const Program *program) {
    FOR_EACH_BASIC_BLOCK (bb, program) {
        for (uint32_t i = bb->node->first_instruction; i < bb->node->end_instruction; i++) {
            const Instruction *each = &bb->routine->instructions[i];
            if (each->opcode == OP_fence || each->opcode == OP_async_copy ||
                each->access.order > ORDER_RELAXED || (each->opcode == OP_barrier && !is_block_barrier(each)))
                return false;
        }
    }
    return true;
}

CheckPlan check_plan_create(const Program *program) {
    CheckPlan plan = {.sites = allocate(program->sites.count, sizeof(SiteUse)),
                      .has_only_barriers = has_only_barriers(program)};
    FOR_EACH (entry, program->routines) {
        const Routine *routine = *entry;
        if (!routine->site_count) continue;
        const Function *function = routine->function;
        uint8_t *uses = uses_in(function->body);
        Loops loops = loops_of(function->flow);
        for (uint32_t s = routine->first_site; s < routine->first_site + routine->site_count; s++) {
            const Instruction *instruction = program->sites.items[s];
            SiteUse *use = &plan.sites[s];
            plan.has_block_atomics |=
                instruction->access.order > ORDER_VOLATILE && instruction->access.scope == SCOPE_BLOCK;
            *use = use_of_site(function->body, (uint32_t)(instruction - routine->instructions), uses);
            use->polls =
                use->steers && instruction->access.order != ORDER_WEAK &&
                loops.innermost[function->flow->node_of_statement[instruction->statement]] != NO_LOOP;
        }
        spread_polls(program, routine, plan.sites);
        loops_release(&loops);
        free(uses);
    }
    return plan;
}
