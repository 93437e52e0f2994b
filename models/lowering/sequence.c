// A region's instructions as steps in single assignment, with their register pressure and spills.
//
// Renaming gives each write a value of its own, so that only true dependences bind the scheduler, also
// between the copies of an unrolled loop. A value is either live on entry or written by exactly one step,
// which comes before its readers.
#include "models/lowering/passes.h"

typedef struct {
    Lowerer *lowerer;
    Sequence *sequence;
    uint32_t *current; // by register: its value now, from 1
    bool *is_live_in;
    uint32_t predicate;        // the value that an if-converted branch tested
    uint32_t predicated_until; // the node where it reconverges
} Renamer;

static uint32_t new_value(Renamer *renamer, uint32_t reg) {
    ARRAY_PUSH(renamer->sequence->values, (LocalValue){reg, false});
    return (renamer->current[reg] = (uint32_t)renamer->sequence->values.count) - 1;
}

static uint32_t value_now(Renamer *renamer, uint32_t reg) {
    return renamer->current[reg] ? renamer->current[reg] - 1 : new_value(renamer, reg);
}

static void add_step(Renamer *renamer, uint32_t index, uint32_t request) {
    Lowerer *lowerer = renamer->lowerer;
    const Instruction *instruction = &lowerer->code[index];
    bool is_predicated = lowerer->choices[index].node < renamer->predicated_until;
    Step step = {&lowerer->body->instructions[index], lowerer->choices[index], request,
                 .result_count = instruction->result_count};
    // Room for the results; then for the reads, the predicate, and the old value of each result.
    step.results =
        arena_allocate(&lowerer->arena, 2 * (size_t)instruction->result_count + read_count(instruction) + 1,
                       sizeof *step.results);
    step.sources = step.results + step.result_count;
    for (uint32_t s = 0; s < read_count(instruction); s++)
        if (register_read(instruction, s))
            step.sources[step.source_count++] = value_now(renamer, register_read(instruction, s)->index);
    // Arithmetic may run ahead of its predicate, as speculation. An access may not.
    if (is_predicated && makes_request(instruction)) step.sources[step.source_count++] = renamer->predicate;
    for (uint32_t r = 0; r < step.result_count; r++) {
        uint32_t reg = instruction->results[r].index;
        bool keeps_some_lanes = (is_predicated || is_guarded(instruction)) &&
                                lowerer->values[reg].writes > 1 &&
                                (renamer->current[reg] || renamer->is_live_in[reg]);
        if (keeps_some_lanes) step.sources[step.source_count++] = value_now(renamer, reg);
        step.results[r] = new_value(renamer, reg);
        step.makes_guard |= lowerer->values[reg].is_guard;
    }
    ARRAY_PUSH(renamer->sequence->steps, step);
}

// In all but the last copy of a loop's body, its counters are folded into offsets and nothing is tested.
static bool is_loop_overhead(const Lowerer *lowerer, const Instruction *instruction,
                             const Instruction *branch) {
    if (instruction == branch || instruction == only_writer(lowerer, &branch->guard)) return true;
    if (work_of(instruction) != WORK_INT_ADD || instruction->source_count != 2 ||
        !is_literal(&instruction->sources[1]))
        return false;
    return is_register(instruction->sources) && instruction->sources->index == instruction->results->index;
}

static void add_copy(Renamer *renamer, const CodeRegion *region, uint32_t copy, bool is_last) {
    Lowerer *lowerer = renamer->lowerer;
    const FlowNode *nodes = lowerer->flow->nodes;
    uint32_t end = nodes[region->last_node].end_instruction;
    renamer->predicated_until = 0;
    for (uint32_t i = nodes[region->first_node].first_instruction; i < end; i++) {
        const Instruction *instruction = &lowerer->code[i];
        if (lowerer->choices[i].is_dropped && is_register(&instruction->guard)) {
            renamer->predicate = value_now(renamer, instruction->guard.index);
            renamer->predicated_until =
                MAX(renamer->predicated_until, nodes[lowerer->choices[i].node].reconvergence);
        }
        if (lowerer->choices[i].is_dropped ||
            (!is_last && is_loop_overhead(lowerer, instruction, &lowerer->code[end - 1])))
            continue;
        uint32_t request = copy * region->access_count + lowerer->access_numbers[i] - region->first_access;
        add_step(renamer, i, makes_request(instruction) ? MIN(request, NO_REQUEST) : NO_REQUEST);
    }
}

Sequence sequence_of(Lowerer *lowerer, const CodeRegion *region, uint32_t copies) {
    Sequence sequence = {0};
    Renamer renamer = {lowerer, &sequence, lowerer->current, .is_live_in = lowerer->is_live_in};
    const Liveness *liveness = &lowerer->liveness;
    FOR_EACH (reg, liveness->live_in[region->first_node]) renamer.is_live_in[*reg] = true;
    for (uint32_t copy = 0; copy < copies; copy++) add_copy(&renamer, region, copy, copy + 1 == copies);
    FOR_EACH (reg, liveness->live_out[region->last_node]) {
        if (renamer.current[*reg])
            sequence.values.items[renamer.current[*reg] - 1].is_live_out = true;
        else
            sequence.live_through_words += register_words(lowerer, *reg);
    }
    FOR_EACH (reg, liveness->live_in[region->first_node]) renamer.is_live_in[*reg] = false;
    FOR_EACH (value, sequence.values) renamer.current[value->reg] = 0;
    return sequence;
}

void sequence_release(Sequence *sequence) {
    free(sequence->steps.items);
    free(sequence->values.items);
}

// A backward liveness scan. `by_step`, if given, gets the words that are live after each step.
uint32_t sequence_pressure(const Lowerer *lowerer, const Sequence *sequence, uint32_t *by_step) {
    bool *is_live = allocate(sequence->values.count, sizeof *is_live);
    uint32_t live = sequence->live_through_words;
    for (size_t v = 0; v < sequence->values.count; v++)
        if ((is_live[v] = sequence->values.items[v].is_live_out))
            live += value_words(lowerer, sequence, (uint32_t)v);
    uint32_t most = live;
    for (size_t i = sequence->steps.count; i-- > 0;) {
        const Step *step = &sequence->steps.items[i];
        if (by_step) by_step[i] = live;
        for (uint32_t r = 0; r < step->result_count; r++)
            live -= is_live[step->results[r]] ? value_words(lowerer, sequence, step->results[r]) : 0;
        for (uint32_t s = 0; s < step->source_count; s++) {
            live += is_live[step->sources[s]] ? 0 : value_words(lowerer, sequence, step->sources[s]);
            is_live[step->sources[s]] = true;
        }
        most = MAX(most, live);
    }
    free(is_live);
    return most;
}

// A model of spill traffic, not a choice of values: each word too many costs one reload, just before a step
// that then waits for it, and a store too; or every second one, where few values are rewritten. The loop's
// condition spreads them evenly: by step i, (i + 1) / steps of the words have spilled.
void add_spills(Lowerer *lowerer, Sequence *sequence, uint32_t words) {
    __auto_type steps = sequence->steps;
    uint32_t rewritten = 0;
    for (uint32_t v = 0; v < sequence->values.count; v++)
        rewritten += sequence->values.items[v].is_live_out ? value_words(lowerer, sequence, v) : 0;
    sequence->steps.items = NULL;
    sequence->steps.count = sequence->steps.capacity = 0;
    for (size_t i = 0, spilled = 0; i < steps.count; i++) {
        Step *step = &steps.items[i];
        for (; spilled * steps.count < (i + 1) * words && step->source_count; spilled++) {
            uint32_t *operands = arena_allocate(&lowerer->arena, 2, sizeof *operands);
            Step spill = {step->instruction,
                          {.operation = MACHINE_GLOBAL, .times = 1},
                          .request = (uint32_t)spilled,
                          .is_spill = true,
                          .results = operands,
                          .sources = operands + 1,
                          .source_count = 1};
            operands[1] = step->sources[0];
            if (spilled % 2 || rewritten > words) ARRAY_PUSH(sequence->steps, spill);
            uint32_t reg = sequence->values.items[operands[1]].reg;
            ARRAY_PUSH(sequence->values, (LocalValue){reg, false});
            step->sources[0] = operands[0] = (uint32_t)sequence->values.count - 1;
            spill.result_count = 1;
            ARRAY_PUSH(sequence->steps, spill);
        }
        ARRAY_PUSH(sequence->steps, *step);
    }
    free(steps.items);
}
