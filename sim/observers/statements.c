#include "sim/observers/statements.h"

#include "sim/engine/access.h"

bool statements_observe(const Instruction *instruction) {
    return OPERATIONS[instruction->opcode].traits & TRAIT_ACCESSES &&
           instruction->access.space != SPACE_PARAMETER;
}

// NULL for a block that is not watched.
static uint32_t *tell_until(StatementWatch *watch, const Worker *worker, const FlowNode *node, uint32_t end) {
    const Warp *warp = worker->warp;
    if (warp->block->index < watch->first_block || warp->block->index > watch->last_block) return NULL;
    size_t place = (size_t)warp->block->place * MAX_WARPS + warp->index;
    while (watch->next.count <= place) ARRAY_PUSH(watch->next, 0);
    uint32_t *next = &watch->next.items[place];
    for (uint32_t s = *next ? *next - 1 : node->first_statement; s < end; s++)
        watch->statement(watch->self, worker, s, top_entry(warp)->lanes);
    *next = end + 1;
    return next;
}

static void on_instruction(void *self, Worker *worker, const Op *op, const char *registers, LaneMask lanes) {
    StatementWatch *watch = self;
    const Instruction *instruction = op->instruction;
    const Flow *flow = worker->frame->routine->function->flow;
    if (!statements_observe(instruction) ||
        !tell_until(watch, worker, &flow->nodes[flow->node_of_statement[instruction->statement]],
                    instruction->statement + 1))
        return;
    uint64_t addresses[WARP_SIZE] = {0};
    generic_addresses(worker, op, registers, lanes, 0, instruction->access.space, addresses);
    watch->access(watch->self, worker, instruction, lanes, addresses);
}

static void on_basic_block(void *self, Worker *worker, const BasicBlock *bb, const char *registers,
                           LaneMask lanes) {
    (void)registers, (void)lanes;
    uint32_t *next = tell_until(self, worker, bb->node, bb->node->end_statement);
    if (next) *next = 0;
}

void statements_attach(Launch *launch, StatementWatch *watch) {
    launch_observe(launch, (Observer){watch, on_instruction, .bb = on_basic_block});
}
