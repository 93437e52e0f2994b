// Peephole combining: joins instructions that a chip does as one.
//
// A consumer absorbs a producer by reading the producer's sources in place of its result; the producer goes
// once nothing reads it. Only dependences and the chosen operation are kept right, so a combined
// instruction's opcode no longer says what it computes. Any number of operand modifiers (negation, an
// address's offset) can be absorbed, but only one real operation, as in IMAD, IADD3 and LOP3.
#include "models/lowering/passes.h"

static Choice *choice_of(const Lowerer *lowerer, const Instruction *instruction) {
    return &lowerer->choices[instruction - lowerer->code];
}

// The consumer reads the producer's registers in place of its result. The first takes that operand's place,
// which is left a constant if there is none, and the others go at the end.
static void absorb(Lowerer *lowerer, Instruction *consumer, uint32_t source, const Instruction *producer) {
    Operand *sources = arena_allocate(
        &lowerer->arena, (size_t)consumer->source_count + producer->source_count, sizeof *sources);
    memcpy(sources, consumer->sources, consumer->source_count * sizeof *sources);
    lowerer->values[sources[source].index].reads--;
    sources[source] = (Operand){OPERAND_VARIABLE, WIDTH_32, .variable = NULL};
    for (const Operand *input = producer->sources; input < producer->sources + producer->source_count;
         input++) {
        if (!is_register(input)) continue;
        lowerer->values[input->index].reads++;
        sources[is_register(&sources[source]) ? consumer->source_count++ : source] = *input;
    }
    consumer->sources = sources;
}

static bool is_float_work(Work work) { return work >= WORK_FLOAT_ADD && work <= WORK_SFU_DIV; }
static bool is_sum(const Instruction *instruction) {
    return instruction->opcode == OP_add_32 || instruction->opcode == OP_add_64 ||
           instruction->opcode == OP_sub_32 || instruction->opcode == OP_sub_64;
}
static bool is_rounding(const Instruction *instruction) {
    return instruction->opcode == OP_nearest_f32 || instruction->opcode == OP_trunc_f32 ||
           instruction->opcode == OP_floor_f32 || instruction->opcode == OP_ceil_f32;
}
static bool is_right_shift(const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    return (opcode == OP_shr_u16 || opcode == OP_shr_u32 || opcode == OP_shr_s32) &&
           is_literal(&instruction->sources[1]);
}
static bool is_extreme(const Instruction *instruction) {
    return instruction->opcode == OP_min_s32 || instruction->opcode == OP_min_u32 ||
           instruction->opcode == OP_max_s32 || instruction->opcode == OP_max_u32;
}
static bool tests_for_zero(const Instruction *instruction) {
    return (instruction->opcode == OP_equal_16 || instruction->opcode == OP_equal_32) &&
           is_literal(&instruction->sources[1]) && !instruction->sources[1].bits;
}
static bool is_known_offset(const Operand *operand) {
    return is_literal(operand) || (operand->kind == OPERAND_VARIABLE && operand->variable &&
                                   operand->variable->space == SPACE_SHARED);
}

// A load of a byte or two has cleared the other bits already.
static bool masks_narrow_load(const Lowerer *lowerer, const Instruction *mask) {
    if (mask->opcode != OP_and_32 || mask->source_count != 2 || !is_literal(&mask->sources[1])) return false;
    const Instruction *load = only_writer(lowerer, mask->sources);
    return load && load->opcode == OP_load && load->access.element_bytes < 4 && !load->access.is_signed &&
           mask->sources[1].bits == (1U << 8 * load->access.element_bytes) - 1;
}

// Work that an operand does for nothing, however many instructions read it: SASS's modifiers (-x, |x|, !p),
// naming half of a register pair, an address's constant offset, and glue within one statement.
static bool is_free_for(const Lowerer *lowerer, const Instruction *producer, const Instruction *consumer,
                        uint32_t source) {
    Work work = work_of(producer);
    if (work == WORK_FLOAT_SIGN) return is_float_work(work_of(consumer)) || work_of(consumer) == WORK_COMPARE;
    if (producer->opcode == OP_not_pred || producer->opcode == OP_low_32 || producer->opcode == OP_high_32 ||
        producer->opcode == OP_pack_32)
        return true;
    if (producer->opcode == OP_widen_u32) return true;
    if (producer->opcode == OP_widen_s32)
        return lowerer->values[producer->results->index].words < 2 || consumer->opcode == OP_shl_64 ||
               (consumer->opcode == OP_add_64 && has_modern_ptxas(lowerer->machine));
    if (producer->opcode == OP_extend_u8 || producer->opcode == OP_extend_u16) {
        const Instruction *load = only_writer(lowerer, producer->sources);
        if (load && load->opcode == OP_load && load->access.element_bytes < 4 &&
            has_modern_ptxas(lowerer->machine))
            return true;
    }
    if (has_modern_ptxas(lowerer->machine) && masks_narrow_load(lowerer, producer)) return true;
    if (is_rounding(producer))
        return consumer->opcode == OP_s32_from_f32 || consumer->opcode == OP_u32_from_f32;
    if (producer->opcode == OP_neg_32 || producer->opcode == OP_not_32)
        return is_sum(consumer) || work_of(consumer) == WORK_LOGIC;
    if (producer->opcode == OP_matrix_move) return producer->modifiers & MOD_GLUE;
    bool is_glue = producer->modifiers & MOD_GLUE && work != WORK_COUNT && work != WORK_COMPARE;
    bool is_offset = is_sum(producer) && producer->source_count == 2 &&
                     (is_known_offset(&producer->sources[0]) || is_known_offset(&producer->sources[1]));
    return (is_access(consumer) && source == 0 && (is_offset || is_glue)) ||
           (is_glue && producer->statement == consumer->statement && work != WORK_INT_ADD &&
            !is_float_work(work) && choice_of(lowerer, producer)->operation != MACHINE_CONVERT);
}

// The operation that does both, or MACHINE_OPERATION_COUNT: an integer multiply-add; and with three inputs,
// two sums, two logic operations, or a comparison and the logic on its predicate.
static MachineOperation joint_operation(const Lowerer *lowerer, const Instruction *producer,
                                        const Instruction *consumer) {
    MachineOperation first = choice_of(lowerer, producer)->operation,
                     second = choice_of(lowerer, consumer)->operation;
    Work made = work_of(producer), used = work_of(consumer);
    if (is_sum(consumer) && producer->source_count == 2 && first >= MACHINE_INT_MUL24 &&
        first <= MACHINE_INT_MUL_WIDE && made != WORK_INT_MUL_HIGH)
        return first == MACHINE_INT_MUL ? MACHINE_INT_MAD : first;
    if (!lowerer->machine->assembler.three_inputs) return MACHINE_OPERATION_COUNT;
    if (is_sum(consumer) && first == MACHINE_INT_ADD && made != WORK_INT_EXTEND) return first;
    if (used == WORK_LOGIC && made == WORK_LOGIC) return second;
    if (is_sum(consumer) && is_right_shift(producer)) return first;    // LEA.HI
    if (tests_for_zero(consumer) && made == WORK_LOGIC) return second; // LOP3 also gives a predicate
    if (lowerer->machine->architecture >= 90 && is_extreme(consumer) &&
        (producer->opcode == OP_add_32 || producer->opcode == consumer->opcode))
        return second; // VIADDMNMX and VIMNMX3
    return used == WORK_LOGIC && made == WORK_COMPARE && consumer->results->width == WIDTH_PREDICATE
               ? first
               : MACHINE_OPERATION_COUNT;
}

// Within a basic block an overwritten input could be renamed; between blocks it must be written only once.
static bool inputs_are_available(const Lowerer *lowerer, const Instruction *producer,
                                 const Instruction *consumer) {
    bool is_steady = true;
    for (const Operand *input = producer->sources; input < producer->sources + producer->source_count;
         input++)
        is_steady &= !is_register(input) || lowerer->values[input->index].writes == 1;
    return producer < consumer &&
           (is_steady || choice_of(lowerer, producer)->node == choice_of(lowerer, consumer)->node);
}

static void combine_into(Lowerer *lowerer, Instruction *consumer) {
    enum { MOST_OPERANDS = 48 }; // bounds a long chain of free producers
    Choice *choice = choice_of(lowerer, consumer);
    for (uint32_t s = 0; s < consumer->source_count && consumer->source_count < MOST_OPERANDS; s++) {
        const Instruction *producer;
        while ((producer = only_writer(lowerer, &consumer->sources[s])) &&
               inputs_are_available(lowerer, producer, consumer) &&
               is_free_for(lowerer, producer, consumer, s) && consumer->source_count < MOST_OPERANDS)
            absorb(lowerer, consumer, s, producer);
        if (!producer || choice->is_combined || producer >= consumer ||
            choice_of(lowerer, producer)->is_combined)
            continue;
        MachineOperation joint = joint_operation(lowerer, producer, consumer);
        // Repeating a product in each of its readers costs nothing.
        bool may_repeat = joint >= MACHINE_INT_MUL24 && joint <= MACHINE_INT_MUL_WIDE &&
                          lowerer->machine->assembler.three_inputs;
        // An address takes two additions, or one IMAD.WIDE that repeats its stride's product.
        bool is_near = choice_of(lowerer, producer)->node == choice->node ||
                       (may_repeat && choice->times > 1 && joint == MACHINE_INT_MUL_WIDE &&
                        inputs_are_available(lowerer, producer, consumer));
        if (joint == MACHINE_OPERATION_COUNT || !is_near ||
            (lowerer->values[consumer->sources[s].index].reads != 1 && !may_repeat))
            continue;
        absorb(lowerer, consumer, s, producer);
        choice->is_combined = true;
        choice->operation = joint;
        if (joint != MACHINE_INT_ADD) choice->times = choice_of(lowerer, producer)->times;
    }
    const Instruction *negation = only_writer(lowerer, &consumer->guard);
    if (negation && negation->opcode == OP_not_pred && is_register(negation->sources))
        consumer->guard = negation->sources[0];
}

// 1 / 2^x is 2^-x. ptxas sees that where both flush subnormals and nothing else reads the power.
static void drop_reciprocal_of_power(Lowerer *lowerer, Instruction *consumer) {
    bool divides = consumer->opcode == OP_div_approx_f32;
    if ((!divides && consumer->opcode != OP_rcp_approx_f32) || choice_of(lowerer, consumer)->is_dropped)
        return;
    const Instruction *power = only_writer(lowerer, &consumer->sources[divides]);
    if (!power || power->opcode != OP_ex2_f32 || !(power->modifiers & consumer->modifiers & MOD_FLUSH) ||
        lowerer->values[power->results->index].reads != 1)
        return;
    if (divides)
        choice_of(lowerer, consumer)->operation = MACHINE_FLOAT_MUL;
    else
        absorb(lowerer, consumer, 0, power);
}

static bool is_plain_shared(const Lowerer *lowerer, const Instruction *instruction, Opcode opcode) {
    const Access *access = &instruction->access;
    return instruction->opcode == opcode && !choice_of(lowerer, instruction)->is_dropped &&
           access->space == SPACE_SHARED && access->order == ORDER_WEAK && access->element_bytes >= 4 &&
           access->elements == 1 && !is_guarded(instruction);
}

// A later load of the basic block, with no store between, from so many bytes beyond this one.
static Instruction *find_neighbour(const Lowerer *lowerer, Instruction *first, int64_t distance) {
    enum { REACH = 200 };
    Instruction *end = lowerer->code + lowerer->flow->nodes[choice_of(lowerer, first)->node].end_instruction;
    for (Instruction *later = first + 1; later < end && later < first + REACH; later++) {
        if (later->opcode == OP_store && later->access.space != SPACE_GLOBAL) break;
        if (!is_plain_shared(lowerer, later, OP_load) || later->offset != first->offset + distance ||
            later->sources->kind != first->sources->kind)
            continue;
        if (is_register(first->sources) ? later->sources->index == first->sources->index
                                        : later->sources->bits == first->sources->bits)
            return later;
    }
    return NULL;
}

// Makes one aligned load of 8 or 16 bytes from this one and its neighbours, if they are all there.
static bool merge_loads(Lowerer *lowerer, Instruction *first, unsigned bytes) {
    unsigned size = first->access.element_bytes, count = bytes / size;
    bool is_aligned =
        !is_register(first->sources) || 1U << lowerer->values[first->sources->index].low_zeros >= bytes;
    if (count < 2 || !is_aligned || first->offset % bytes) return false;
    Instruction *parts[4] = {first};
    for (unsigned i = 1; i < count; i++)
        if (!(parts[i] = find_neighbour(lowerer, first, (int64_t)i * size))) return false;
    Operand *results = arena_allocate(&lowerer->arena, count, sizeof *results);
    for (unsigned i = 0; i < count; i++) results[i] = parts[i]->results[0];
    for (unsigned i = 1; i < count; i++) drop(lowerer, parts[i]);
    first->results = results;
    first->result_count = count;
    choice_of(lowerer, first)->merged_words = (uint8_t)(bytes / 4);
    return true;
}

// One source of an arithmetic instruction may come straight from shared memory.
static void take_shared_operand(Lowerer *lowerer, Instruction *consumer) {
    for (uint32_t s = consumer->source_count; s-- > 0 && is_lane_operation(consumer->opcode);) {
        const Instruction *load = only_writer(lowerer, &consumer->sources[s]);
        if (!load || load->opcode != OP_load || choice_of(lowerer, load)->operation != MACHINE_SHARED ||
            access_bytes(&load->access) != 4)
            continue;
        if (lowerer->values[consumer->sources[s].index].reads != 1) continue;
        choice_of(lowerer, load)->operation = MACHINE_SHARED_OPERAND;
        lowerer->values[consumer->sources[s].index].words = 0;
        return;
    }
}

void combine(Lowerer *lowerer) {
    Instruction *end = lowerer->code + lowerer->body->instruction_count;
    for (Instruction *load = lowerer->code; load < end && lowerer->machine->assembler.merges_shared_accesses;
         load++)
        if (is_plain_shared(lowerer, load, OP_load) && !merge_loads(lowerer, load, 16))
            merge_loads(lowerer, load, 8);
    count_uses(lowerer);
    for (Instruction *consumer = lowerer->code; consumer < end; consumer++) {
        if (has_modern_ptxas(lowerer->machine)) drop_reciprocal_of_power(lowerer, consumer);
        combine_into(lowerer, consumer);
    }
    remove_dead_code(lowerer);
    for (Instruction *consumer = lowerer->code; consumer < end && lowerer->machine->assembler.shared_operands;
         consumer++)
        take_shared_operand(lowerer, consumer);
}
