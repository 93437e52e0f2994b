// What ptxas's steps share. For each function they are: fold, fuse, choose, form regions, schedule,
// place.
#pragma once

#include "isa/liveness.h"
#include "models/lowering/lowering.h"

#define NO_VALUE UINT32_MAX

// What is known of a register.
typedef struct {
    uint32_t writes, reads, writer; // `writer` is the last instruction to write it
    uint8_t words;                  // registers that it takes
    uint8_t low_zeros;
    bool needs_high; // some reader uses the upper half of its 64 bits
    bool is_small;   // fits 24 bits
    bool is_uniform; // the same in every thread of a block
} Value;

typedef struct {
    bool is_dropped, is_fused, combines_lanes;
    MachineOperation operation;
    uint32_t times; // 2 for most 64-bit integer work
    uint32_t node;
    uint8_t merged_words;
} Choice;

// `code` is the body's instructions at the same places, rewritten. An operand that costs no register is an
// immediate, or an OPERAND_VARIABLE if its value is not known.
typedef struct {
    const Machine *machine;
    LoweredKernel *lowered_kernel;
    Arena arena;
    const Function *function;
    const Body *body;
    const Flow *flow;
    Instruction *code;
    Value *values;
    Choice *choices;
    Liveness liveness;
    uint32_t *access_numbers; // by instruction: how many memory instructions come before it
    uint32_t *current;        // by register, and zero between sequences
    bool *is_live_in;
    uint32_t first_slot, *slots; // by register, for those that pass between basic blocks
} Lowerer;

static inline bool is_register(const Operand *operand) { return operand->kind == OPERAND_REGISTER; }
static inline bool is_literal(const Operand *operand) { return operand->kind == OPERAND_IMMEDIATE; }
static inline bool is_access(const Instruction *instruction) {
    return OPERATIONS[instruction->opcode].traits & TRAIT_ACCESSES;
}
static inline bool makes_request(const Instruction *instruction) {
    return is_access(instruction) || instruction->opcode == OP_texture;
}
static inline Work work_of(const Instruction *instruction) {
    return is_lane_operation(instruction->opcode) ? OPERATIONS[instruction->opcode].work : WORK_COUNT;
}

void count_uses(Lowerer *lowerer);
void drop(Lowerer *lowerer, Instruction *instruction);
// The only instruction that writes a source, or NULL.
Instruction *only_writer(const Lowerer *lowerer, const Operand *source);

void fold(Lowerer *lowerer);
void study_values(Lowerer *lowerer);
void choose_operations(Lowerer *lowerer);
void fuse(Lowerer *lowerer);
void remove_dead_code(Lowerer *lowerer);
void form_regions(Lowerer *lowerer, LoweredFunction *lowered);

// One operation of a region that is being scheduled. A value comes from outside, or is written once.
typedef struct {
    const Instruction *instruction;
    Choice choice;
    uint32_t request;
    bool is_spill;
    uint32_t *results, *sources;
    uint32_t result_count, source_count;
} Step;

typedef struct {
    uint32_t reg;  // the register that it is a value of
    bool outlives; // the region
} LocalValue;

typedef struct {
    ARRAY(Step) steps;
    ARRAY(LocalValue) values;
    uint32_t lasting_words; // of values that pass through untouched
} Sequence;

static inline uint32_t value_words(const Lowerer *lowerer, const Sequence *sequence, uint32_t value) {
    return lowerer->values[sequence->values.items[value].reg].words;
}

Sequence sequence_of(Lowerer *lowerer, const CodeRegion *region, uint32_t copies);
void sequence_release(Sequence *sequence);
void add_spills(Lowerer *lowerer, Sequence *sequence, uint32_t words);
// The most registers that are live at once, with the steps in their present order.
uint32_t sequence_pressure(const Lowerer *lowerer, const Sequence *sequence, uint32_t *by_step);
// Reorders the steps, to start slow ones early while no more than `budget` registers are live.
void schedule(const Lowerer *lowerer, Sequence *sequence, uint32_t budget);
MachineOps place(Lowerer *lowerer, const Sequence *sequence);

static inline bool is_long_sequence(const Machine *machine, MachineOperation operation) {
    return machine->costs[operation].instructions > 6;
}
