// Turns scheduled steps into machine operations, with costs from the machine and scoreboard slots for values.
//
// A register that is live between basic blocks has one slot in its whole function. Other values take slots
// above those by linear scan (Poletto and Sarkar), and free them at their last read. A slot holds a value of
// any width, so the count of slots is not the count of registers.
#include "models/lowering/passes.h"

#include <math.h>

static uint32_t unit_lanes(const Machine *machine, ExecutionUnit unit) {
    // In the order of ExecutionUnit.
    const uint32_t lanes[] = {1,
                              machine->sm.scalar_processors,
                              machine->sm.integer_units,
                              machine->sm.multiplier_units,
                              machine->sm.double_units,
                              machine->sm.special_function_units,
                              machine->sm.tensor_units,
                              machine->sm.load_store_units};
    return lanes[unit];
}

ExecutionUnit actual_unit(const Machine *machine, ExecutionUnit unit) {
    return unit_lanes(machine, unit) ? unit : UNIT_SP;
}

// A scheduler has its share of a unit's lanes, except that all take turns at the whole load-store unit.
double cycles_per_pass(const Machine *machine, ExecutionUnit unit) {
    unit = actual_unit(machine, unit);
    return unit == UNIT_NONE ? 0
                             : (double)WARP_SIZE * (unit == UNIT_LOAD_STORE ? 1 : machine->sm.schedulers) /
                                   unit_lanes(machine, unit);
}

static uint16_t whole_cycles(double cycles) { return (uint16_t)MIN(lround(cycles), UINT16_MAX); }

Role role_of(const Instruction *instruction, MachineOperation operation, bool has_request) {
    Opcode opcode = instruction->opcode;
    if (has_request && !is_bulk(instruction) && operation != MACHINE_PARAMETER) return ROLE_ACCESS;
    if (opcode == OP_fence || (opcode == OP_async_wait && instruction->variant == GROUP_COPIES))
        return ROLE_DRAIN;
    if (opcode == OP_proxy_fence) return ROLE_PROXY_FENCE;
    if (opcode == OP_barrier) return ROLE_BARRIER;
    // A builtin, such as a launch from a kernel, may take time as a sleep does.
    if (opcode == OP_sleep || operation == MACHINE_MATH_CALL) return ROLE_SLEEP;
    return operation == MACHINE_BRANCH || operation == MACHINE_CALL || operation == MACHINE_RETURN
               ? ROLE_BRANCH
               : ROLE_COMPUTE;
}

uint16_t target_latency(const Machine *machine, const Instruction *instruction) {
    bool is_indirect = instruction->opcode == OP_branch_indexed ||
                       (instruction->opcode == OP_call && is_register(instruction->sources));
    return is_indirect ? (uint16_t)machine->indirect_latency : 0;
}

// The repeats of an operation are pipelined: each adds its cycles in the unit, or a short dependent latency.
void set_costs(const Machine *machine, MachineOp *op, MachineOperation operation, uint32_t times) {
    const OperationCost *cost = &machine->costs[operation];
    double cycles = cost->passes * cycles_per_pass(machine, cost->unit);
    op->operation = (uint8_t)operation;
    op->unit = (uint8_t)actual_unit(machine, cost->unit);
    op->other_unit = (uint8_t)actual_unit(machine, cost->other_unit ? cost->other_unit : cost->unit);
    op->cycles = whole_cycles(times * cycles);
    op->other_cycles = whole_cycles(times * cost->other_passes * cycles_per_pass(machine, cost->other_unit));
    op->latency = times ? whole_cycles(cost->latency + (times - 1) * MAX(cycles, MIN(cost->latency, 4))) : 0;
    op->instructions = (uint16_t)(times * cost->instructions);
    op->holds_warp = has_own_branches(machine, operation);
}

static MachineOp costed(Lowerer *lowerer, const Step *step) {
    MachineOp op = {.results = {UNREAD_SLOT, UNREAD_SLOT, UNREAD_SLOT, UNREAD_SLOT},
                    .role = (uint8_t)(step->is_spill ? ROLE_SPILL
                                                     : role_of(step->instruction, step->choice.operation,
                                                               step->request != NO_REQUEST)),
                    .request = (uint16_t)step->request,
                    .words = step->choice.merged_words,
                    .combines_lanes = step->choice.combines_lanes,
                    .index = lowerer->lowered_kernel->op_count++,
                    .address = lowerer->lowered_kernel->instruction_count,
                    .instruction = step->instruction};
    set_costs(lowerer->machine, &op, step->choice.operation, step->choice.times);
    if (step->choice.has_reciprocal) op.cycles /= 2, op.other_cycles /= 2, op.instructions /= 2;
    op.latency = (uint16_t)step_latency(lowerer->machine, step, op.latency);
    if (!step->is_spill) op.latency += target_latency(lowerer->machine, step->instruction);
    lowerer->lowered_kernel->instruction_count += op.instructions;
    return op;
}

// ptxas gives work that either of two units can do to the one that has less so far.
static void balance_units(MachineOps ops) {
    uint32_t load[UNIT_COUNT] = {0};
    for (const MachineOp *op = ops.items; op < ops.items + ops.count; op++)
        if (op->other_unit == op->unit) load[op->unit] += op->cycles;
    for (MachineOp *op = ops.items; op < ops.items + ops.count; op++) {
        if (op->other_unit == op->unit) continue;
        if (load[op->other_unit] < load[op->unit]) op->unit = op->other_unit, op->cycles = op->other_cycles;
        op->other_unit = op->unit, op->other_cycles = op->cycles;
        load[op->unit] += op->cycles;
    }
}

typedef struct {
    uint32_t slot, last_reader;
} SlotUse;

MachineOps emit_operations(Lowerer *lowerer, const Sequence *sequence) {
    MachineOps ops = {
        arena_allocate(&lowerer->lowered_kernel->arena, sequence->steps.count, sizeof(MachineOp)),
        (uint32_t)sequence->steps.count};
    SlotUse *slot_uses = allocate(sequence->values.count, sizeof *slot_uses);
    ARRAY(uint32_t) unused = {0};
    uint32_t first_local = lowerer->first_slot + lowerer->liveness.tracked_count, next_slot = first_local;
    for (uint32_t i = 0; i < ops.count; i++) {
        const Step *step = &sequence->steps.items[i];
        for (uint32_t s = 0; s < step->source_count; s++)
            slot_uses[step->sources[s]] =
                (SlotUse){lowerer->slots[sequence->values.items[step->sources[s]].reg], i};
    }
    for (uint32_t i = 0; i < ops.count; i++) {
        const Step *step = &sequence->steps.items[i];
        MachineOp *op = &ops.items[i];
        *op = costed(lowerer, step);
        for (uint32_t s = 0; s < step->source_count; s++) {
            SlotUse *use = &slot_uses[step->sources[s]];
            op->has_many_operands |= s >= USUAL_SOURCES;
            // Too many sources are thinned evenly, so that late ones, which are likelier to stall, are kept
            // too.
            op->sources[s * MOST_SOURCES / MAX(step->source_count, MOST_SOURCES)] =
                (uint16_t)MIN(use->slot, UINT16_MAX);
            if (use->last_reader != i || use->slot < first_local) continue;
            ARRAY_PUSH(unused, use->slot);
            use->last_reader = NO_VALUE;
        }
        for (uint32_t r = 0; r < step->result_count; r++) {
            const LocalValue *value = &sequence->values.items[step->results[r]];
            SlotUse *use = &slot_uses[step->results[r]];
            use->slot = value->is_live_out      ? lowerer->slots[value->reg]
                        : use->last_reader <= i ? UNREAD_SLOT
                        : unused.count          ? unused.items[--unused.count]
                                                : next_slot++;
            op->results[r % MOST_RESULTS] = (uint16_t)MIN(use->slot, UINT16_MAX);
            op->has_many_operands |= r > 0;
        }
    }
    lowerer->lowered_kernel->slot_count =
        MAX(lowerer->lowered_kernel->slot_count, MIN(next_slot, UINT16_MAX + 1));
    if (has_modern_ptxas(lowerer->machine)) balance_units(ops);
    free(slot_uses);
    free(unused.items);
    return ops;
}
