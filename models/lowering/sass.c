// The machine operations of SASS, where nothing is left to model: each instruction is one operation, in the
// order given, and each basic block is a region. The six scoreboards are the only slots.
#include "models/control_code.h"
#include "models/lowering/passes.h"

#include <math.h>

static uint16_t slot_of(unsigned barrier) {
    return barrier < SCOREBOARDS ? (uint16_t)(FIRST_SLOT + barrier) : UNREAD_SLOT;
}

// The one of a statement's instructions that its timing depends on.
static const Instruction *main_instruction(const Body *body, uint32_t statement, Arena *arena) {
    const Instruction *chosen = NULL;
    for (uint32_t i = body->statements[statement].first_instruction;
         i < body->instruction_count && body->instructions[i].statement == statement; i++) {
        const Instruction *each = &body->instructions[i];
        if (!chosen || (!is_lane_operation(each->opcode) && !has_site(chosen))) chosen = each;
    }
    return chosen ? chosen
                  : arena_copy(arena, &(Instruction){OP_move_32, .statement = statement}, 1, sizeof *chosen);
}

static MachineOp sass_op(const Machine *machine, const ControlCode *code, const Instruction *instruction,
                         uint32_t request) {
    MachineOperation operation = code->operation;
    const OperationCost *cost = &machine->costs[operation];
    bool is_plain_constant = operation == MACHINE_CONSTANT && !code->is_indexed;
    ExecutionUnit unit =
        code->is_uniform || is_plain_constant
            ? UNIT_NONE
            : actual_unit(machine,
                          code->takes_other_unit && cost->other_unit ? cost->other_unit : cost->unit);
    double passes = (double)cost->passes * (instruction->product ? tensor_repeats(instruction->product) : 1);
    MachineOp op = {
        .results = {slot_of(code->write_barrier), slot_of(code->read_barrier), UNREAD_SLOT, UNREAD_SLOT},
        .role = (uint8_t)role_of(instruction, operation, has_site(instruction) && !is_plain_constant),
        .operation = code->operation,
        .unit = (uint8_t)unit,
        .other_unit = (uint8_t)unit,
        .cycles = (uint16_t)lround(passes * cycles_per_pass(machine, unit)),
        .latency = (uint16_t)(cost->latency + target_latency(machine, instruction)),
        .instructions = 1,
        .request = has_site(instruction) ? (uint16_t)request : NO_REQUEST,
        .combines_lanes = code->combines_lanes,
        .control = code,
        .instruction = instruction};
    op.other_cycles = op.cycles;
    unsigned count = 0;
    FOR_EACH_LANE (barrier, code->waits) op.sources[count++] = slot_of(barrier);
    op.has_many_operands = count > USUAL_SOURCES;
    return op;
}

static uint32_t sites_between(const Body *body, uint32_t first, uint32_t end) {
    uint32_t count = 0;
    for (uint32_t i = first; i < end; i++) count += has_site(&body->instructions[i]);
    return count;
}

static void fill_region(LoweredKernel *kernel, const Machine *machine, const Body *body, const FlowNode *node,
                        CodeRegion *region) {
    region->ops.items =
        arena_allocate(&kernel->arena, node->end_statement - node->first_statement, sizeof(MachineOp));
    for (uint32_t s = node->first_statement; s < node->end_statement; s++) {
        MachineOp *op = &region->ops.items[region->ops.count++];
        *op = sass_op(machine, &body->control_codes[s], main_instruction(body, s, &kernel->arena),
                      region->access_count);
        op->index = kernel->op_count++;
        op->address = kernel->instruction_count++;
        region->access_count +=
            sites_between(body, body->statements[s].first_instruction,
                          s + 1 < body->statement_count ? body->statements[s + 1].first_instruction
                                                        : body->instruction_count);
    }
}

void lower_sass(LoweredKernel *kernel, const Machine *machine, LoweredFunction *lowered) {
    const Flow *flow = lowered->function->flow;
    lowered->regions =
        arena_allocate(&kernel->arena, lowered->region_count = flow->count, sizeof *lowered->regions);
    lowered->region_of_node = arena_allocate(&kernel->arena, flow->count, sizeof *lowered->region_of_node);
    for (uint32_t n = 0, accesses = 0; n < flow->count; n++) {
        CodeRegion *region = &lowered->regions[lowered->region_of_node[n] = n];
        *region = (CodeRegion){n, n, accesses, .copies = 1};
        fill_region(kernel, machine, lowered->function->body, &flow->nodes[n], region);
        accesses += region->access_count;
        kernel->most_requests = MAX(kernel->most_requests, region->access_count);
    }
    kernel->slot_count = MAX(kernel->slot_count, FIRST_SLOT + SCOREBOARDS);
}
