// The engine runs simplified code, in which a statement may have no op. So statements are told from the
// basic block's list, up to each access as it comes, and the rest at the block's end.
#include "sim/observers/statements.h"

bool statements_observe(const Instruction *instruction) {
    return OPERATIONS[instruction->opcode].traits & TRAIT_ACCESSES &&
           instruction->access.space != SPACE_PARAMETER;
}

// NULL for a block that is not watched.
static uint32_t *tell_until(StatementWatch *watch, const InstructionEvent *at, const FlowNode *node,
                            uint32_t end) {
    const Warp *warp = at->warp;
    if (warp->block->index < watch->first_block || warp->block->index > watch->last_block) return NULL;
    size_t place = (size_t)warp->block->place * MAX_WARPS + warp->index;
    while (watch->next.count <= place) ARRAY_PUSH(watch->next, 0);
    uint32_t *next = &watch->next.items[place];
    for (uint32_t s = *next ? *next - 1 : node->first_statement; s < end; s++)
        watch->statement(watch->self, &(StatementEvent){warp, at->frame, s, top_entry(warp)->lanes});
    *next = end + 1;
    return next;
}

static void on_instruction(void *self, const InstructionEvent *event) {
    StatementWatch *watch = self;
    uint32_t statement = event->op->instruction->statement;
    const Flow *flow = event->frame->routine->function->flow;
    if (statements_observe(event->op->instruction) &&
        tell_until(watch, event, &flow->nodes[flow->node_of_statement[statement]], statement + 1))
        watch->access(watch->self, event);
}

static void on_basic_block(void *self, const BasicBlockEvent *event) {
    uint32_t *next = tell_until(self, &event->ending, event->bb->node, event->bb->node->end_statement);
    if (next) *next = 0;
}

void statements_attach(Launch *launch, StatementWatch *watch) {
    launch_observe(launch, (Observer){watch, on_instruction, .basic_block = on_basic_block});
}
