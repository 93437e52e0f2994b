// Instruction selection: each instruction becomes one of the machine's operations, done some number of times.
//
// It goes by the kind of work, with the strength reductions that ptxas makes: a product by a power of two is
// a shift, and a division by a constant is a product (Granlund and Montgomery). A 64-bit integer operation is
// done once for each half that is needed. Costs are the machine's, and none is written here.
#include "isa/matrix.h"
#include "models/lowering/passes.h"

static Choice as(MachineOperation operation, uint32_t times) {
    return (Choice){.operation = operation, .times = times};
}

static bool is_power_of_two(const Operand *operand) {
    return is_literal(operand) && !(operand->bits & (operand->bits - 1));
}

static bool fits_24_bits(const Lowerer *lowerer, const Operand *operand) {
    if (is_register(operand)) return lowerer->values[operand->index].is_small;
    return is_literal(operand) ? !(operand->bits >> 24) : is_small_constant(operand);
}

// A 64-bit product is four 32-bit multiply-adds. With three inputs, a shift and an add are one: LEA.
static Choice choose_product(const Lowerer *lowerer, const Instruction *instruction, uint32_t words) {
    const Operand *factors = instruction->sources;
    bool adds = instruction->source_count > 2, is_wide = work_of(instruction) == WORK_INT_MUL_WIDE;
    if (words > 1) return is_wide ? as(MACHINE_INT_MUL_WIDE, 1) : as(MACHINE_INT_MAD, 4);
    if (is_power_of_two(&factors[1]))
        return as(MACHINE_INT_ADD, adds && !lowerer->machine->assembler.three_inputs ? 2 : 1);
    if (fits_24_bits(lowerer, &factors[0]) && fits_24_bits(lowerer, &factors[1]))
        return as(MACHINE_INT_MUL24, 1);
    return as(adds ? MACHINE_INT_MAD : MACHINE_INT_MUL, 1);
}

// Whether a loop holds `node` that does not hold `outside`, an earlier one.
static bool is_in_loop(const Flow *flow, uint32_t node, uint32_t outside) {
    enum { LONGEST_LOOP = 1000 };
    for (uint32_t n = node; n < MIN(flow->count, node + LONGEST_LOOP); n++) {
        const FlowNode *latch = &flow->nodes[n];
        if (latch->successor_count && latch->successors[0] <= node && latch->successors[0] > outside)
            return true;
    }
    return false;
}

// Half of a 32-bit division makes the divisor's reciprocal. ptxas shares that with an earlier division, and
// takes it out of loops, in which the divisor does not change.
static bool has_reciprocal(const Lowerer *lowerer, const Instruction *division) {
    enum { REACH = 400 };
    const Operand *divisor = &division->sources[1];
    uint32_t node = lowerer->choices[division - lowerer->code].node;
    const Instruction *writer = only_writer(lowerer, divisor);
    if (is_register(divisor) && !writer) return false;
    if (is_in_loop(lowerer->flow, node, writer ? lowerer->choices[writer - lowerer->code].node : 0))
        return true;
    // Folding has made all parameters alike, so the divisors are compared as they were written.
    const Instruction *code = lowerer->body->instructions, *own = &code[division - lowerer->code];
    for (const Instruction *earlier = own - MIN(own - code, REACH); earlier < own; earlier++)
        if (work_of(earlier) >= WORK_UINT_DIV && work_of(earlier) <= WORK_INT_REM &&
            is_register(&earlier->sources[1]) && is_register(&own->sources[1]) &&
            earlier->sources[1].index == own->sources[1].index)
            return true;
    return false;
}

// By a power of two it is a shift or a mask, with two more steps to round a signed one towards zero.
static Choice choose_division(const Instruction *instruction, MachineOperation operation) {
    bool is_wide = instruction->results[0].width == WIDTH_64,
         is_signed = operation == MACHINE_INT_DIV || operation == MACHINE_INT_REM;
    if (is_power_of_two(&instruction->sources[1])) return as(MACHINE_LOGIC, (is_signed ? 3U : 1U) << is_wide);
    if (is_literal(&instruction->sources[1]))
        return as(MACHINE_INT_MUL_WIDE, is_wide ? 8 : 2); // by the reciprocal
    return as(is_wide ? MACHINE_INT64_DIV : operation, 1);
}

static Choice choose_float(const Operation *operation, MachineOperation single) {
    bool is_divided = single == MACHINE_FLOAT_DIV || single == MACHINE_FLOAT_ROOT;
    if (operation->sources[0] == TYPE_F64) return as(is_divided ? MACHINE_DOUBLE_DIV : MACHINE_DOUBLE, 1);
    return as(operation->sources[0] == TYPE_F16X2 || operation->sources[0] == TYPE_BF16X2 ? MACHINE_HALF
                                                                                          : single,
              1);
}

// The unit flushes subnormals, so an operation that could have .ftz and has not must scale them. Since sm_50
// it has a square root of its own, and only sin and cos need their range reduced.
static MachineOperation choose_special_function(const Lowerer *lowerer, const Instruction *instruction) {
    const Operation *operation = &OPERATIONS[instruction->opcode];
    bool is_modern = has_modern_ptxas(lowerer->machine);
    if (operation->work == WORK_SFU_DIV || operation->work == WORK_FLOAT_DIV_FULL)
        return is_modern && is_literal(&instruction->sources[1]) ? MACHINE_FLOAT_MUL : MACHINE_SFU_DIV;
    if (operation->work == WORK_SFU_SQRT && !is_modern) return MACHINE_SFU_SQRT;
    if (operation->work == WORK_SFU_REDUCED && !(is_modern && instruction->opcode == OP_ex2_f32))
        return MACHINE_SFU_REDUCED;
    return operation->allowed_modifiers & MOD_FLUSH & ~instruction->modifiers ? MACHINE_SFU_SCALED
                                                                              : MACHINE_SFU;
}

// Only a 32-bit integer has the quick way to a float.
static bool has_narrow_source(const Lowerer *lowerer, const Instruction *conversion) {
    const Instruction *writer = only_writer(lowerer, conversion->sources);
    return writer && writer->statement == conversion->statement && work_of(writer) == WORK_INT_EXTEND &&
           has_modern_ptxas(lowerer->machine);
}

static Choice choose_lane(const Lowerer *lowerer, const Instruction *instruction) {
    const Operation *operation = &OPERATIONS[instruction->opcode];
    uint32_t words = MAX(lowerer->values[instruction->results[0].index].words, 1);
    switch (operation->work) {
    case WORK_MOVE: return as(MACHINE_MOVE, words);
    case WORK_INT_ADD: return as(MACHINE_INT_ADD, words);
    case WORK_SHIFT:
        return as(instruction->opcode == OP_shl_32 || instruction->opcode == OP_shl_64 ? MACHINE_INT_ADD
                                                                                       : MACHINE_LOGIC,
                  words);
    case WORK_COMPARE:
        if (operation->sources[0] == TYPE_F64) return as(MACHINE_DOUBLE, 1);
        return as(MACHINE_COMPARE, is_register(instruction->sources)
                                       ? MAX(lowerer->values[instruction->sources->index].words, 1U)
                                       : 1);
    case WORK_BIT_COUNT: return as(MACHINE_BIT_COUNT, type_width(operation->sources[0]) == WIDTH_64 ? 2 : 1);
    case WORK_INT_DOT:
    case WORK_INT_MUL24: return as(MACHINE_INT_MUL24, 1);
    case WORK_INT_MUL:
    case WORK_INT_MAD:
    case WORK_INT_MUL_WIDE: return choose_product(lowerer, instruction, words);
    case WORK_INT_MUL_HIGH: return as(MACHINE_INT_MUL_WIDE, words > 1 ? 4 : 1);
    case WORK_UINT_DIV: return choose_division(instruction, MACHINE_UINT_DIV);
    case WORK_INT_DIV: return choose_division(instruction, MACHINE_INT_DIV);
    case WORK_UINT_REM: return choose_division(instruction, MACHINE_UINT_REM);
    case WORK_INT_REM: return choose_division(instruction, MACHINE_INT_REM);
    case WORK_FLOAT_SIGN:
    case WORK_FLOAT_ADD: return choose_float(operation, MACHINE_FLOAT_ADD);
    case WORK_FLOAT_MUL: return choose_float(operation, MACHINE_FLOAT_MUL);
    case WORK_FLOAT_FMA: return choose_float(operation, MACHINE_FLOAT_FMA);
    case WORK_FLOAT_ALU: return choose_float(operation, MACHINE_LOGIC);
    case WORK_FLOAT_DIV: return choose_float(operation, MACHINE_FLOAT_DIV);
    case WORK_FLOAT_RCP:
    case WORK_FLOAT_SQRT: return choose_float(operation, MACHINE_FLOAT_ROOT);
    case WORK_FLOAT_DIV_FULL:
    case WORK_SFU_DIV:
    case WORK_SFU:
    case WORK_SFU_REDUCED:
    case WORK_SFU_SQRT: return as(choose_special_function(lowerer, instruction), 1);
    case WORK_HALF_CONVERT: return as(MACHINE_HALF, 1);
    case WORK_CONVERT:
        return as(operation->result == TYPE_F32 && !has_narrow_source(lowerer, instruction) &&
                          (operation->sources[0] == TYPE_S32 || operation->sources[0] == TYPE_U32)
                      ? MACHINE_INT_TO_FLOAT
                      : MACHINE_CONVERT,
                  1);
    case WORK_INT_EXTEND: return as(MACHINE_INT_ADD, 1);
    default: return as(MACHINE_LOGIC, words);
    }
}

// Only 32-bit integers have their own atomics in shared memory.
static bool needs_swap_loop(const Instruction *atomic) {
    Work work = OPERATIONS[atomic->combine].work;
    return work == WORK_FLOAT_ADD ||
           (atomic->access.element_bytes > 4 && work != WORK_MOVE && work != WORK_SELECT);
}

// Warp aggregation: ptxas combines a warp's integers first if it can see that they go to one address, or only
// count lanes.
static bool combines_lanes(const Lowerer *lowerer, const Instruction *atomic) {
    if (atomic->opcode != OP_atomic || !lowerer->machine->assembler.three_inputs) return false;
    Work work = OPERATIONS[atomic->combine].work;
    const Operand *address = atomic->sources;
    if (atomic->access.space == SPACE_SHARED && atomic->combine == OP_add_32 &&
        is_literal(&atomic->sources[1]) && atomic->sources[1].bits == 1 &&
        (!atomic->result_count || !lowerer->values[atomic->results->index].reads))
        return true;
    return (work == WORK_INT_ADD || work == WORK_INT_ALU || work == WORK_LOGIC) &&
           (!is_register(address) || lowerer->values[address->index].is_uniform);
}

static Choice choose_access(const Instruction *instruction) {
    Space space = instruction->access.space;
    if (space >= SPACE_CONSTANT)
        return as(is_register(instruction->sources) ? MACHINE_CONSTANT : MACHINE_PARAMETER, 1);
    if (space != SPACE_SHARED) return as(MACHINE_GLOBAL, 1);
    if (instruction->opcode != OP_atomic) return as(MACHINE_SHARED, 1);
    return as(needs_swap_loop(instruction) ? MACHINE_SHARED_SWAP : MACHINE_SHARED_ATOMIC, 1);
}

// The machine's cost is for m16n8k16 on 16-bit elements. Others are in proportion to their products' bits.
unsigned tensor_repeats(const MatrixProduct *product) {
    enum { REFERENCE_BITS = 16 * 8 * 16 * 16, DOUBLE_SLOWDOWN = 4 };
    unsigned bits = element_bits(product->a.element),
             work = product->a.lines * product->b.lines * product->a.length * bits;
    return MAX(work * (bits == 64 ? DOUBLE_SLOWDOWN : 1) / REFERENCE_BITS, 1);
}

static bool makes_calls(const Body *body) {
    for (const Instruction *each = body->instructions; each < body->instructions + body->instruction_count;
         each++)
        if (each->opcode == OP_call &&
            (each->sources->kind != OPERAND_FUNCTION || each->sources->function->is_defined))
            return true;
    return false;
}

static Choice choose(const Lowerer *lowerer, const Instruction *instruction) {
    if (is_lane_operation(instruction->opcode)) return choose_lane(lowerer, instruction);
    if (is_access(instruction)) return choose_access(instruction);
    switch (instruction->opcode) {
    case OP_special: return as(reads_clock(instruction) ? MACHINE_CLOCK : MACHINE_SPECIAL, 1);
    case OP_texture: return as(MACHINE_TEXTURE, 1);
    case OP_matrix_product: return as(MACHINE_TENSOR, tensor_repeats(instruction->product));
    case OP_matrix_move: return as(instruction->modifiers & MOD_GLUE ? MACHINE_MOVE : MACHINE_SHUFFLE, 1);
    case OP_shuffle: return as(MACHINE_SHUFFLE, 1);
    case OP_match:
    case OP_warp_reduce: return as(MACHINE_WARP_REDUCE, 1);
    case OP_warp_sync:
    case OP_elect:
    case OP_vote: return as(MACHINE_VOTE, 1);
    case OP_proxy_fence: return as(MACHINE_BARRIER, 1);
    case OP_fence:
        return as(instruction->access.scope == SCOPE_BLOCK || instruction->access.space == SPACE_SHARED
                      ? MACHINE_BARRIER
                      : MACHINE_FENCE,
                  1);
    case OP_barrier:
        return as(instruction->variant == BARRIER_FOLD ? MACHINE_BARRIER_REDUCE : MACHINE_BARRIER, 1);
    case OP_call:
        return as(instruction->sources->kind == OPERAND_FUNCTION && !instruction->sources->function->body
                      ? MACHINE_MATH_CALL
                      : MACHINE_CALL,
                  1);
    case OP_return:
        return as(lowerer->function->is_kernel ? MACHINE_BRANCH
                  : makes_calls(lowerer->body) ? MACHINE_FRAMED_RETURN
                                               : MACHINE_RETURN,
                  1);
    default:
        return as(OPERATIONS[instruction->opcode].traits & TRAIT_CONTROL ? MACHINE_BRANCH : MACHINE_MOVE, 1);
    }
}

void choose_operations(Lowerer *lowerer) {
    for (uint32_t i = 0; i < lowerer->body->instruction_count; i++) {
        Choice *choice = &lowerer->choices[i];
        if (choice->is_dropped) continue;
        Choice chosen = choose(lowerer, &lowerer->code[i]);
        choice->operation = chosen.operation;
        choice->times = chosen.times;
        choice->combines_lanes = combines_lanes(lowerer, &lowerer->code[i]);
        choice->has_reciprocal = is_straight_division(lowerer->machine, chosen.operation) &&
                                 has_reciprocal(lowerer, &lowerer->code[i]);
        // Such as a parameter's load, on a machine whose instructions read parameters as operands.
        if (!lowerer->machine->costs[chosen.operation].instructions && !lowerer->code[i].result_count &&
            !ends_basic_block(&lowerer->code[i]))
            drop(lowerer, &lowerer->code[i]);
    }
}
