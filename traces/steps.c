#include "traces/steps.h"

#include "sim/engine/site.h"
#include "support/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// An access is told before it happens, so what it changed is found at the next event.
static void put_changes(Steps *steps, const Block *block) {
    if (!steps->may_have_written) return;
    steps->may_have_written = false;
    text_printf(&steps->events, "[\"wrote\",[");
    for (uint32_t i = 0; i < divide_up(block->launch->shared_bytes, 4); i++) {
        uint32_t word = ((const uint32_t *)block->shared)[i];
        if (word != steps->shared[i]) text_printf(&steps->events, "[%u,%u],", i, steps->shared[i] = word);
    }
    json_close_list(&steps->events);
    text_printf(&steps->events, "],");
}

static uint32_t number_of(const Steps *steps, const BasicBlock *bb) {
    return steps->first_statements[bb->routine->index] +
           MIN(bb->node->first_statement, bb->routine->function->body->statement_count - 1);
}

// The entries below the running one.
static void put_stack(Steps *steps, const Warp *warp) {
    Text stack = {0};
    text_printf(&stack, "[");
    for (const StackEntry *entry = warp->stack; entry < top_entry(warp); entry++)
        text_printf(&stack, "[%u,%u],", entry->lanes, number_of(steps, entry->bb));
    json_close_list(&stack);
    if (strcmp(stack.bytes, text_string(&steps->stacks[warp->index])) != 0)
        text_printf(&steps->events, "[\"stack\",%u,%s],", warp->index, stack.bytes);
    text_release(&steps->stacks[warp->index]);
    steps->stacks[warp->index] = stack;
}

static void on_statement(void *self, const StatementEvent *event) {
    Steps *steps = self;
    const Routine *routine = event->frame->routine;
    const Flow *flow = routine->function->flow;
    put_changes(steps, event->warp->block);
    if (steps->events.length > steps->room) steps->is_cut_short = true;
    if (steps->is_cut_short) return;
    if (event->statement == flow->nodes[flow->node_of_statement[event->statement]].first_statement)
        put_stack(steps, event->warp);
    text_printf(&steps->events, "[%u,%u,%u],", event->warp->index,
                steps->first_statements[routine->index] + event->statement, event->lanes);
}

static bool is_recording(const Steps *steps, const Block *block) {
    return block->index == steps->watch.first_block && !steps->is_cut_short;
}

static void on_basic_block(void *self, const BasicBlockEvent *event) {
    Steps *steps = self;
    if (is_recording(steps, event->ending.warp->block) && event->bb->ending == END_BARRIER &&
        event->enabled && event->ending.op->instruction->variant != BARRIER_ARRIVE)
        text_printf(&steps->events, "[\"waits\",%u,%u],", event->enabled,
                    (unsigned)event_source(&event->ending, 0, first_lane(event->enabled)));
}

static void on_access(void *self, const InstructionEvent *event) {
    Steps *steps = self;
    const Instruction *instruction = event->op->instruction;
    const uint64_t *addresses = event->addresses;
    LaneMask lanes = event->lanes;
    Space space = space_of_address(addresses[first_lane(lanes)]);
    if (steps->is_cut_short) return;
    steps->may_have_written |=
        instruction->opcode == OP_async_copy || (space == SPACE_SHARED && instruction->opcode != OP_load);
    uint32_t low[WARP_SIZE] = {0};
    FOR_EACH_LANE (lane, lanes) low[lane] = (uint32_t)addresses[lane];
    WarpAccess access = {low, lanes, access_bytes(&instruction->access)};
    bool is_aligned = true;
    FOR_EACH_LANE (lane, lanes) is_aligned &= low[lane] % access.bytes == 0;
    AccessCost cost =
        is_aligned ? access_cost(event->warp->block->launch->machine, space, access) : (AccessCost){0};
    text_printf(&steps->events, "[\"%s\",\"%s\",%u,%u,%u,%u,[",
                instruction->opcode == OP_load || instruction->opcode == OP_async_copy ? "reads" : "writes",
                space_name(space), access.bytes, lanes,
                space == SPACE_SHARED ? cost.shared.passes : cost.global.transactions,
                space == SPACE_SHARED ? cost.shared.conflicts : cost.global.sectors);
    uint32_t before = 0; // differences are shorter
    FOR_EACH_LANE (lane, lanes)
        text_printf(&steps->events, "%d,", (int32_t)(low[lane] - before)), before = low[lane];
    json_close_list(&steps->events);
    text_printf(&steps->events, "],");
}

static void on_barrier(void *self, const BarrierEvent *event) {
    Steps *steps = self;
    if (!is_recording(steps, event->block)) return;
    text_printf(&steps->events, "[\"released\",[");
    for (uint32_t w = 0; w < event->block->launch->warp_count; w++)
        text_printf(&steps->events, "%u,", event->released[w]);
    json_close_list(&steps->events);
    text_printf(&steps->events, "],");
}

static void on_block_ended(void *self, const Block *block) {
    Steps *steps = self;
    if (block->index == steps->watch.first_block) put_changes(steps, block);
}

void steps_attach(Steps *steps, Launch *launch, uint64_t block, const uint32_t *first_statements,
                  size_t room) {
    *steps = (Steps){{steps, on_statement, on_access, block, .last_block = block},
                     first_statements,
                     .room = room,
                     .shared = allocate(divide_up(launch->shared_bytes, 4), 4)};
    statements_attach(launch, &steps->watch);
    launch_observe(launch, (Observer){steps, .basic_block = on_basic_block, .block_ended = on_block_ended,
                                      .barrier = on_barrier});
}

void steps_finish(Steps *steps, Text *out) {
    text_append(out, text_string(&steps->events), steps->events.length);
    text_release(&steps->events);
    for (unsigned w = 0; w < MAX_WARPS; w++) text_release(&steps->stacks[w]);
    free(steps->shared);
    free(steps->watch.next.items);
}
