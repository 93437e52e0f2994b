// A function's control flow. A basic block is a run of statements that a warp executes without a choice
// or a wait: it ends at labels, control instructions, clock reads, atomics, fences and ordered accesses.
#pragma once

#include "isa/module.h"

#define NO_NODE UINT32_MAX

typedef struct {
    uint32_t first_statement, end_statement, first_instruction, end_instruction;
    const Instruction *control; // its last instruction, if that has TRAIT_CONTROL
    uint32_t *successors, successor_count;
    uint32_t *predecessors, predecessor_count;
    // The immediate post-dominator, or NO_NODE if only the function's end is one. Paths that trap, and
    // guarded exits, are left out: their lanes never hold the others up.
    uint32_t reconvergence;
    // Where its lanes meet again as they run. That is the same, unless a kernel returns from within a branch:
    // then those that stay meet where they would without the return, as ptxas has them do.
    uint32_t meeting;
} FlowNode;

// One node for each basic block, in program order. The last is empty, and returns.
typedef struct Flow {
    FlowNode *nodes;
    uint32_t count;
    uint32_t *node_of_statement; // with one more entry, for the function's end
} Flow;

// Computed once, for a function that has a body.
const Flow *function_flow(Module *module, Function *function);

static inline uint32_t node_of_label(const Flow *flow, const Operand *label) {
    return flow->node_of_statement[label->index];
}
static inline bool is_guarded(const Instruction *instruction) {
    return instruction->guard.kind != OPERAND_NONE;
}
// Whether a node has one statement, which returns. That may have a guard.
static inline bool is_lone_return(const FlowNode *node) {
    return node->control && node->control->opcode == OP_return &&
           node->end_statement == node->first_statement + 1;
}
bool reads_clock(const Instruction *instruction);
// Whether the moment at which it runs matters to others. It has a basic block to itself, so that timing runs
// it on time.
bool is_timed_event(const Instruction *instruction);
// A site is an instruction that uses memory. The engine and the lowering number them alike.
bool has_site(const Instruction *instruction);
// A rounded division or root, for which machine code has a branch of its own.
bool has_slow_path(const Instruction *instruction);
bool ends_basic_block(const Instruction *instruction);
// Whether every way from `earlier` to the function's end passes `later`, which is another node.
bool post_dominates(const Flow *flow, uint32_t later, uint32_t earlier);
// Fills `order` with the nodes that can be reached, each after those that dominate it, and counts them.
uint32_t reverse_postorder(const Flow *flow, uint32_t *order);
