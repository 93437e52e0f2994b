// The lowering's passes, and what they share. lowering.c runs them in this order on each function:
//
//   contraction (isa/contraction.h)    mul and add become fma
//   repeats.c    common-subexpression elimination
//   fold.c       dead-code elimination, constant folding, copy coalescing
//   values.c     what is known of each register's bits
//   choose.c     instruction selection
//   combine.c    peephole combining, and merging of shared loads
//   regions.c    if-conversion, loop unrolling and convergence barriers
//   target.c     how many registers to schedule for
//
// and then on each region:
//
//   sequence.c   renaming into single assignment; register pressure and spills
//   schedule.c   list scheduling
//   emit.c       costs and scoreboard slots
//
// An instruction never leaves its index in `Lowerer.code`, and no pass changes the control-flow graph, so
// that timing can match the engine's basic blocks and memory accesses with the operations made from them.
// A removed instruction is marked as dropped. Sizes are in words: 32-bit registers.
#pragma once

#include "isa/liveness.h"
#include "models/lowering/lowering.h"

#define NO_VALUE UINT32_MAX

// What is known of a register.
typedef struct {
    uint32_t writes, reads, writer; // `writer` is the last instruction to write it
    uint8_t words;                  // registers that it takes
    uint8_t low_zeros;              // how many of its lowest bits are known to be 0
    bool needs_high;                // some reader uses the upper half of its 64 bits
    bool is_small;                  // fits 24 bits
    bool fits_uniform_register;     // one for the warp, which takes none of a thread's
    bool is_guard;                  // of a branch, or of any other instruction
    bool is_uniform;                // the same in every thread of a block
} Value;

// What an instruction has become.
typedef struct {
    bool is_dropped;
    bool is_combined;    // it has absorbed another operation, and has room for no more
    bool combines_lanes; // a warp-aggregated atomic
    bool has_reciprocal; // an integer division whose divisor's is known already
    MachineOperation operation;
    uint32_t times; // 2 for most 64-bit integer work
    uint32_t node;
    uint8_t merged_words; // of a shared load that has taken in its neighbours; else 0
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
    bool is_short_of_registers;
    uint32_t *access_numbers; // by instruction: how many memory instructions come before it
    uint32_t *current;        // this and the next are sequence_of's, by register; it leaves them zero
    bool *is_live_in;
    uint32_t first_slot, *slots; // by register, for those that pass between basic blocks
} Lowerer;

static inline bool is_register(const Operand *operand) { return operand->kind == OPERAND_REGISTER; }
static inline bool is_literal(const Operand *operand) { return operand->kind == OPERAND_IMMEDIATE; }
// A block or grid size, which fold.c marks with this width.
static inline bool is_small_constant(const Operand *operand) {
    return operand->kind == OPERAND_VARIABLE && operand->width == WIDTH_PREDICATE;
}
static inline bool is_access(const Instruction *instruction) {
    return OPERATIONS[instruction->opcode].traits & TRAIT_ACCESSES;
}
static inline bool makes_request(const Instruction *instruction) { return has_site(instruction); }
static inline Work work_of(const Instruction *instruction) {
    return is_lane_operation(instruction->opcode) ? OPERATIONS[instruction->opcode].work : WORK_COUNT;
}

// Whether the rules that were read from ptxas 13.0 apply. The G80's compiler was another program.
static inline bool has_modern_ptxas(const Machine *machine) { return machine->architecture >= 50; }
// A shuffle or vote ends the engine's basic block, but to ptxas it is an instruction like any other.
static inline bool is_exchange(const Instruction *instruction) {
    return instruction->opcode == OP_shuffle || instruction->opcode == OP_vote;
}

void count_uses(Lowerer *lowerer);
void drop(Lowerer *lowerer, Instruction *instruction);
// The only instruction that writes a source, or NULL.
Instruction *only_writer(const Lowerer *lowerer, const Operand *source);

void remove_repeats(Lowerer *lowerer);
void fold(Lowerer *lowerer);
void analyse_values(Lowerer *lowerer);
void choose_operations(Lowerer *lowerer);
void combine(Lowerer *lowerer);
void remove_dead_code(Lowerer *lowerer);
void form_regions(Lowerer *lowerer, LoweredFunction *lowered);
// The words that the scheduler may have live, in code that needs `least` in program order.
uint32_t scheduling_budget(const Machine *machine, const Function *kernel, uint32_t least);
// What ptxas would report, for a kernel whose schedule has so many words live at its peak.
uint32_t allocated_registers(const Machine *machine, const Function *kernel, uint32_t peak, bool makes_calls);

// One operation of a region that is being scheduled. A value comes from outside, or is written once.
typedef struct {
    const Instruction *instruction;
    Choice choice;
    uint32_t request; // as in MachineOp; for a spill, which word of the stack frame
    bool is_spill, makes_guard;
    uint32_t *results, *sources;
    uint32_t result_count, source_count;
} Step;

typedef struct {
    uint32_t reg;     // the register that it is a value of
    bool is_live_out; // of the region
} LocalValue;

typedef struct {
    ARRAY(Step) steps;
    ARRAY(LocalValue) values;
    uint32_t live_through_words; // of values that pass through untouched
} Sequence;

// ptxas readily steps a counter or a pointer in a uniform register, but keeps an invariant in one only if it
// must.
static inline uint32_t register_words(const Lowerer *lowerer, uint32_t reg) {
    const Value *value = &lowerer->values[reg];
    return value->fits_uniform_register && (value->writes > 1 || lowerer->is_short_of_registers)
               ? 0
               : value->words;
}
static inline uint32_t value_words(const Lowerer *lowerer, const Sequence *sequence, uint32_t value) {
    return register_words(lowerer, sequence->values.items[value].reg);
}

Sequence sequence_of(Lowerer *lowerer, const CodeRegion *region, uint32_t copies);
void sequence_release(Sequence *sequence);
void add_spills(Lowerer *lowerer, Sequence *sequence, uint32_t words);
// The most registers that are live at once, with the steps in their present order.
uint32_t sequence_pressure(const Lowerer *lowerer, const Sequence *sequence, uint32_t *by_step);
// Reorders the steps, to start slow ones early while no more than `budget` registers are live.
void schedule(const Lowerer *lowerer, Sequence *sequence, uint32_t budget);
MachineOps emit_operations(Lowerer *lowerer, const Sequence *sequence);

static inline bool leaves_the_sm(MachineOperation operation) {
    return operation == MACHINE_GLOBAL || operation == MACHINE_TEXTURE;
}
// Operations such as division are subroutines.
static inline bool is_long_sequence(const Machine *machine, MachineOperation operation) {
    return machine->costs[operation].instructions > 6;
}
static inline bool is_straight_division(const Machine *machine, MachineOperation operation) {
    return has_modern_ptxas(machine) && operation >= MACHINE_UINT_DIV && operation <= MACHINE_INT_REM;
}
// Most have a slow path to call. A 32-bit integer division is straight-line code.
static inline bool has_own_branches(const Machine *machine, MachineOperation operation) {
    return is_long_sequence(machine, operation) && !is_straight_division(machine, operation);
}

// From its operation's usual latency. That of a comparison is a mean: in ptxas's stall counts, a predicate
// takes 13 cycles to guard an instruction, and 5 to be an operand.
static inline uint32_t step_latency(const Machine *machine, const Step *step, uint32_t usual) {
    if (step->choice.operation == MACHINE_COMPARE && has_modern_ptxas(machine))
        return usual * (step->makes_guard ? 13 : 5) / 8;
    return step->choice.has_reciprocal ? usual / 2 : usual;
}

// What a product amounts to, in those that the machine gives a cost for.
unsigned tensor_repeats(const struct MatrixProduct *product);
// What a call or branch takes beyond its operation's latency.
uint16_t target_latency(const Machine *machine, const Instruction *instruction);
Role role_of(const Instruction *instruction, MachineOperation operation, bool has_request);

// sass.c, in the place of all the passes.
void lower_sass(LoweredKernel *kernel, const Machine *machine, LoweredFunction *lowered);
