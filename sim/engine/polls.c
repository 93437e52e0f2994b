// Finds a program's polls: the reads whose value can decide whether a loop goes round again. Only a loop with
// such a read can be waiting for another thread, whatever its shape; a counted loop of atomics is not.
//
// This is a backward slice (Weiser, 1981) from the loops' exits, through data and control dependences, calls
// and memory. It ignores the order of instructions, and takes each state space as one place, so it may find
// too many polls, and never too few.
#include "isa/liveness.h"
#include "isa/loops.h"
#include "sim/engine/builder.h"

// A routine's part of the slice.
typedef struct {
    const Body *body;
    const Flow *flow;
    Loops loops;
    bool *registers, *nodes; // a node is in it if whether it runs matters
    bool has_results;
} Slice;

typedef struct {
    const Program *program;
    Slice *slices;   // by routine
    unsigned spaces; // a bit for each that a plain load in the slice may read
    bool has_grown;
} Slicer;

static void include(Slicer *slicer, bool *member) {
    slicer->has_grown |= !*member;
    *member = true;
}

static unsigned spaces_of(const Instruction *access) {
    unsigned any = 1U << SPACE_GLOBAL | 1U << SPACE_SHARED | 1U << SPACE_LOCAL;
    return access->access.space == SPACE_GENERIC ? any : 1U << access->access.space & any;
}

static bool gives_to_slice(const Slice *slice, const Instruction *instruction) {
    for (uint32_t r = 0; r < instruction->result_count; r++)
        if (slice->registers[instruction->results[r].index]) return true;
    return false;
}

static bool is_plain_load(const Instruction *instruction) {
    return instruction->opcode == OP_load && instruction->access.order == ORDER_WEAK;
}

// Whether a branch decides if some node of the slice runs (Ferrante, Ottenstein and Warren, 1987).
static bool controls_slice(const Slice *slice, const FlowNode *branch) {
    for (uint32_t s = 0; s < branch->successor_count; s++)
        for (uint32_t n = branch->successors[s]; n != NO_NODE && n != branch->reconvergence;
             n = slice->flow->nodes[n].reconvergence)
            if (slice->nodes[n]) return true;
    return false;
}

static bool belongs(const Slicer *slicer, const Slice *slice, uint32_t node, const Instruction *instruction) {
    switch (instruction->opcode) {
    case OP_branch:
    case OP_branch_indexed:
    case OP_return:
    case OP_exit:
    case OP_trap:
        return closes_or_leaves_loop(slice->flow, &slice->loops, node) ||
               (instruction->opcode >= OP_return && slice->loops.innermost[node] != NO_LOOP) ||
               controls_slice(slice, &slice->flow->nodes[node]);
    case OP_call: return true; // the callee may loop on its arguments
    case OP_store: return spaces_of(instruction) & slicer->spaces;
    default: return gives_to_slice(slice, instruction);
    }
}

static void include_callees(Slicer *slicer, const Instruction *call) {
    const Operand *callee = call->sources;
    FOR_EACH (routine, slicer->program->routines) {
        const Function *function = (*routine)->function;
        if (callee->kind == OPERAND_FUNCTION ? callee->function == function : function->is_address_taken)
            include(slicer, &slicer->slices[(*routine)->index].has_results);
    }
}

static void grow_at(Slicer *slicer, Slice *slice, uint32_t node, const Instruction *instruction) {
    if (!belongs(slicer, slice, node, instruction)) return;
    include(slicer, &slice->nodes[node]);
    for (uint32_t s = 0; s < read_count(instruction); s++)
        if (register_read(instruction, s))
            include(slicer, &slice->registers[register_read(instruction, s)->index]);
    if (instruction->opcode == OP_call && gives_to_slice(slice, instruction))
        include_callees(slicer, instruction);
    if (!is_plain_load(instruction)) return;
    slicer->has_grown |= (spaces_of(instruction) & ~slicer->spaces) != 0;
    slicer->spaces |= spaces_of(instruction);
}

static void grow(Slicer *slicer, Slice *slice) {
    for (uint32_t r = 0; slice->has_results && r < slice->body->return_count; r++)
        include(slicer, &slice->registers[slice->body->returns[r].index]);
    for (uint32_t n = slice->flow->count; n-- > 0;)
        for (uint32_t i = slice->flow->nodes[n].end_instruction;
             i-- > slice->flow->nodes[n].first_instruction;)
            grow_at(slicer, slice, n, &slice->body->instructions[i]);
}

// What a routine's loops hold, inner loops included. The entry after the last loop is for the whole routine.
typedef struct {
    bool *has_fence;     // or a sleep: either keeps a compiler from hoisting a plain load
    uint32_t *writer_of; // by register: the last node in a loop to write it, from 1; 0 if there is none
} LoopFacts;

static LoopFacts study_loops(const Slice *slice) {
    const Loops *loops = &slice->loops;
    LoopFacts facts = {allocate(loops->loops.count + 1, sizeof(bool)),
                       allocate(slice->body->register_count, sizeof(uint32_t))};
    for (uint32_t n = 0; n < slice->flow->count; n++) {
        for (uint32_t i = slice->flow->nodes[n].first_instruction; i < slice->flow->nodes[n].end_instruction;
             i++) {
            const Instruction *instruction = &slice->body->instructions[i];
            for (uint32_t r = 0; r < instruction->result_count && loops->innermost[n] != NO_LOOP; r++)
                facts.writer_of[instruction->results[r].index] = n + 1;
            if (instruction->opcode != OP_fence && instruction->opcode != OP_sleep) continue;
            facts.has_fence[loops->loops.count] = true;
            for (uint32_t l = loops->innermost[n]; l != NO_LOOP; l = loops->loops.items[l].parent)
                facts.has_fence[l] = true;
        }
    }
    return facts;
}

// A plain load may be a wait written by mistake, or just a search or a loop's bound; so it counts for less.
static Poll judge_plain_load(const Slice *slice, const LoopFacts *facts, uint32_t node,
                             const Instruction *load) {
    const Loops *loops = &slice->loops;
    uint32_t loop = loops->innermost[node];
    if (loop == NO_LOOP)
        return slice->has_results && facts->has_fence[loops->loops.count] ? POLL_ORDERED : POLL_NONE;
    for (uint32_t l = loop; l != NO_LOOP; l = loops->loops.items[l].parent)
        if (facts->has_fence[l]) return POLL_ORDERED;
    uint32_t writer = load->sources->kind == OPERAND_REGISTER ? facts->writer_of[load->sources->index] : 0;
    return writer && loop_holds(loops, loop, writer - 1) ? POLL_NONE : POLL_PLAIN;
}

static void mark_polls(const Slice *slice, uint8_t *polls) {
    LoopFacts facts = study_loops(slice);
    for (uint32_t n = 0; n < slice->flow->count; n++) {
        for (uint32_t i = slice->flow->nodes[n].first_instruction; i < slice->flow->nodes[n].end_instruction;
             i++) {
            const Instruction *instruction = &slice->body->instructions[i];
            if (OPERATIONS[instruction->opcode].traits & TRAIT_ACCESSES &&
                instruction->access.space <= SPACE_SHARED && gives_to_slice(slice, instruction))
                polls[i] =
                    (uint8_t)(is_plain_load(instruction) ? judge_plain_load(slice, &facts, n, instruction)
                                                         : POLL_ORDERED);
        }
    }
    free(facts.has_fence);
    free(facts.writer_of);
}

void find_polls(Program *program) {
    size_t count = program->routines.count;
    Slicer slicer = {program, allocate(count, sizeof(Slice)), .has_grown = true};
    for (size_t r = 0; r < count; r++) {
        const Function *function = program->routines.items[r]->function;
        if (function->body)
            slicer.slices[r] = (Slice){function->body,
                                       function->flow,
                                       loops_of(function->flow),
                                       allocate(function->body->register_count, sizeof(bool)),
                                       allocate(function->flow->count, sizeof(bool)),
                                       false};
    }
    while (slicer.has_grown) {
        slicer.has_grown = false;
        for (Slice *slice = slicer.slices; slice < slicer.slices + count; slice++)
            if (slice->body) grow(&slicer, slice);
    }
    for (size_t r = 0; r < count; r++) {
        Slice *slice = &slicer.slices[r];
        if (!slice->body) continue;
        program->routines.items[r]->polls =
            arena_allocate(&program->arena, slice->body->instruction_count, 1);
        mark_polls(slice, program->routines.items[r]->polls);
        loops_release(&slice->loops);
        free(slice->registers);
        free(slice->nodes);
    }
    free(slicer.slices);
}
