// One sweep in reverse postorder, which meets a value's only write before its reads, finds the products and
// the adds that could take them. Then the adds choose.
#include "isa/contraction.h"

#include "isa/webs.h"

typedef struct {
    Opcode multiply, add, subtract, negate;
    Opcode fused[2][2]; // by whether the product is negated, and whether the addend is
    uint64_t one, signs;
} Format;

#define FORMAT(type, one, signs)                                                                 \
    {                                                                                            \
        OP_mul_##type, OP_add_##type, OP_sub_##type, OP_neg_##type,                              \
            {{OP_fma_##type, OP_fmsub_##type}, {OP_fnmadd_##type, OP_fnmsub_##type}}, one, signs \
    }
static const Format FORMATS[] = {
    FORMAT(f32, 0x3f800000, 0x80000000), FORMAT(f64, 0x3ff0000000000000, 0x8000000000000000),
    FORMAT(f16x2, 0x3c003c00, 0x80008000), FORMAT(bf16x2, 0x3f803f80, 0x80008000)};
#undef FORMAT

typedef struct {
    const Format *format;
    uint32_t instruction, block, time;
    bool has_constant_factor;
    uint32_t uses;       // by adds that could take it
    uint32_t other_uses; // any of these keeps the mul, and so forbids fusing
} Product;

// What is known of a web that has one write.
typedef struct {
    enum { VALUE_UNKNOWN, VALUE_LITERAL, VALUE_IN_CONSTANT_BANK, VALUE_PRODUCT } kind;
    bool is_negated;
    union {
        uint64_t bits;
        Product *product;
    };
} Value;

typedef struct {
    Product *product; // NULL if this operand cannot be fused
    bool is_negated;
    Operand factors[FACTORS];
} Term;

typedef struct {
    uint32_t instruction;
    Term terms[2];
    bool is_fused;
} Sum;

typedef struct {
    uint32_t written_at;   // the sweep's time
    uint32_t writes_ahead; // of the sweep
} RegisterUse;

typedef struct {
    const Body *body;
    Webs webs;
    Arena products;
    ARRAY(Sum) sums;
    Value *values;          // by web
    RegisterUse *registers; // by register
    bool *is_dead;          // by instruction
    uint32_t block, time;   // how many of ptxas's basic blocks, and instructions, the sweep has begun
} Sweep;

static const Format *format_multiplied_by(Opcode opcode) {
    for (const Format *format = FORMATS; format < FORMATS + COUNT_OF(FORMATS); format++)
        if (opcode == format->multiply) return format;
    return NULL;
}

bool may_be_contracted(Opcode opcode, unsigned modifiers) {
    return format_multiplied_by(opcode) && !(modifiers & (MOD_UNFUSED | MOD_SATURATE));
}

static bool is_product(const Instruction *instruction) {
    return may_be_contracted(instruction->opcode, instruction->modifiers) && !is_guarded(instruction);
}

// ptxas's basic blocks are not the engine's. They run on through barriers and atomics, but end at whatever
// it makes a branch or a call of: a guard on more than arithmetic, and the long divisions and roots.
static bool ends_ptxas_block(const Instruction *instruction) {
    if (!is_lane_operation(instruction->opcode))
        return is_guarded(instruction) || instruction->opcode == OP_call || instruction->opcode == OP_fence;
    Work work = OPERATIONS[instruction->opcode].work;
    return work == WORK_FLOAT_DIV || work == WORK_FLOAT_RCP || work == WORK_FLOAT_SQRT ||
           (work >= WORK_UINT_DIV && work <= WORK_INT_REM && instruction->results->width == WIDTH_64);
}

// Arithmetic that nothing reads is no use of its sources.
static void discount_dead_code(Sweep *sweep) {
    Webs *webs = &sweep->webs;
    for (uint32_t i = sweep->body->instruction_count; i-- > 0;) {
        const Instruction *instruction = &sweep->body->instructions[i];
        sweep->is_dead[i] =
            is_lane_operation(instruction->opcode) && !webs->items[web_written(webs, i, 0)].reads;
        for (uint32_t s = 0; sweep->is_dead[i] && s < read_count(instruction); s++)
            if (register_read(instruction, s)) webs->items[web_read(webs, sweep->body, i, s)].reads--;
    }
}

static Value source_value(const Sweep *sweep, uint32_t index, uint32_t s) {
    const Operand *source = &sweep->body->instructions[index].sources[s];
    if (source->kind == OPERAND_REGISTER) return sweep->values[web_read(&sweep->webs, sweep->body, index, s)];
    if (source->kind == OPERAND_IMMEDIATE) return (Value){VALUE_LITERAL, .bits = source->bits};
    return (Value){.kind = VALUE_IN_CONSTANT_BANK};
}

static bool is_constant(Value value) {
    return value.kind == VALUE_LITERAL || value.kind == VALUE_IN_CONSTANT_BANK;
}

// A scalar f16 or bf16 is the low half of a pair.
static bool is_plus_or_minus_one(Value value, const Format *format) {
    uint64_t size = value.bits & ~format->signs;
    return value.kind == VALUE_LITERAL && size && (size == format->one || size == (uint16_t)format->one);
}

static Value new_product(Sweep *sweep, uint32_t index) {
    Product product = {format_multiplied_by(sweep->body->instructions[index].opcode), index, sweep->block,
                       .time = sweep->time};
    for (uint32_t s = 0; s < FACTORS; s++) {
        Value factor = source_value(sweep, index, s);
        if (is_plus_or_minus_one(factor, product.format)) return (Value){0};
        product.has_constant_factor |= is_constant(factor);
    }
    return (Value){VALUE_PRODUCT, .product = arena_copy(&sweep->products, &product, 1, sizeof product)};
}

static unsigned flushing_of(const Sweep *sweep, const Product *product) {
    return sweep->body->instructions[product->instruction].modifiers & MOD_FLUSH;
}

// What a copy or a negation makes of a value. A move to a temporary is part of unpacking it, and no copy.
static Value passed_on(const Sweep *sweep, const Instruction *instruction, Value value) {
    Opcode opcode = instruction->opcode;
    if (instruction->modifiers & MOD_UNFUSED) return (Value){0};
    if (value.kind == VALUE_IN_CONSTANT_BANK)
        return opcode == OP_move_32 || opcode == OP_move_64 || OPERATIONS[opcode].work == WORK_FLOAT_SIGN
                   ? value
                   : (Value){0};
    if (value.kind != VALUE_PRODUCT || !sweep->body->registers[instruction->results->index].name ||
        instruction->modifiers & (MOD_FLUSH | MOD_SATURATE) & ~flushing_of(sweep, value.product))
        return (Value){0};
    bool negates = opcode == value.product->format->negate;
    bool copies = opcode == OP_move_32 || opcode == OP_move_64 ||
                  (opcode == OP_same_f32 && value.product->format->multiply == OP_mul_f32);
    value.is_negated ^= negates;
    return negates || copies ? value : (Value){0};
}

static Value result_value(Sweep *sweep, uint32_t index) {
    const Instruction *instruction = &sweep->body->instructions[index];
    if (instruction->opcode == OP_load && instruction->access.space >= SPACE_CONSTANT &&
        is_constant(source_value(sweep, index, 0)))
        return (Value){.kind = VALUE_IN_CONSTANT_BANK};
    if (!is_lane_operation(instruction->opcode)) return (Value){0};
    uint64_t literals[MAX_LANE_SOURCES] = {0};
    uint32_t known = 0;
    for (; known < instruction->source_count && source_value(sweep, index, known).kind == VALUE_LITERAL;
         known++)
        literals[known] = source_value(sweep, index, known).bits;
    if (known == instruction->source_count)
        return (Value){VALUE_LITERAL,
                       .bits = evaluate_lane(instruction->opcode, instruction->modifiers, literals)};
    return is_product(instruction) ? new_product(sweep, index)
                                   : passed_on(sweep, instruction, source_value(sweep, index, 0));
}

// Every read of a product counts against it, until the sweep finds that read to be a copy or a fitting add.
static void note_result(Sweep *sweep, uint32_t index, uint32_t result) {
    uint32_t web = web_written(&sweep->webs, index, result);
    if (sweep->webs.items[web].writes != 1 || is_guarded(&sweep->body->instructions[index])) return;
    Value value = sweep->values[web] = result_value(sweep, index);
    if (value.kind != VALUE_PRODUCT) return;
    bool is_copy = value.product->instruction != index;
    value.product->other_uses += sweep->webs.items[web].reads - is_copy;
}

// Where an add at the sweep's present place can read a factor. The mul dominates the add, so a write that
// the sweep met before the mul cannot come between them; but one that lies ahead may, by way of a loop.
static Operand factor_now(const Sweep *sweep, const Product *product, uint32_t s) {
    const Instruction *multiply = &sweep->body->instructions[product->instruction];
    Operand factor = multiply->sources[s];
    if (factor.kind != OPERAND_REGISTER) return factor;
    const RegisterUse *use = &sweep->registers[factor.index];
    bool is_intact =
        use->written_at < product->time && (product->block == sweep->block || !use->writes_ahead);
    return is_intact ? factor : (multiply - FACTORS + s)->results[0];
}

static Term term_of(const Sweep *sweep, uint32_t index, uint32_t s) {
    const Instruction *add = &sweep->body->instructions[index];
    Value value = source_value(sweep, index, s);
    if (value.kind != VALUE_PRODUCT) return (Term){0};
    Product *product = value.product;
    bool fits = (add->opcode == product->format->add || add->opcode == product->format->subtract) &&
                (add->modifiers & (MOD_UNFUSED | MOD_FLUSH)) == flushing_of(sweep, product) &&
                (product->block == sweep->block || product->has_constant_factor);
    return fits ? (Term){product,
                         value.is_negated,
                         {factor_now(sweep, product, 0), factor_now(sweep, product, 1)}}
                : (Term){0};
}

static void note_sum(Sweep *sweep, uint32_t index) {
    Sum sum = {index, .terms = {term_of(sweep, index, 0), term_of(sweep, index, 1)}};
    if (sum.terms[0].product == sum.terms[1].product) return; // neither, or p + p
    for (const Term *term = sum.terms; term < sum.terms + 2; term++)
        if (term->product) term->product->uses++, term->product->other_uses--;
    ARRAY_PUSH(sweep->sums, sum);
}

static void sweep_instruction(Sweep *sweep, uint32_t index) {
    const Instruction *instruction = &sweep->body->instructions[index];
    sweep->time++;
    if (!sweep->is_dead[index] && is_lane_operation(instruction->opcode) &&
        OPERATIONS[instruction->opcode].work == WORK_FLOAT_ADD)
        note_sum(sweep, index);
    for (uint32_t r = 0; r < instruction->result_count; r++) {
        if (!sweep->is_dead[index]) note_result(sweep, index, r);
        RegisterUse *use = &sweep->registers[instruction->results[r].index];
        *use = (RegisterUse){sweep->time, use->writes_ahead - 1};
    }
    sweep->block += ends_ptxas_block(instruction);
}

static void sweep_function(Sweep *sweep, const Flow *flow) {
    uint32_t *order = allocate(flow->count, sizeof *order), count = reverse_postorder(flow, order);
    for (uint32_t k = 0; k < count; k++) {
        const FlowNode *node = &flow->nodes[order[k]];
        // A node that is the only way on from its only predecessor comes straight after it in this order.
        sweep->block +=
            node->predecessor_count != 1 || flow->nodes[node->predecessors[0]].successor_count != 1;
        for (uint32_t i = node->first_instruction; i < node->end_instruction; i++)
            sweep_instruction(sweep, i);
    }
    free(order);
}

static void fuse(Instruction *add, const Term *term, uint32_t place, Arena *arena) {
    const Format *format = term->product->format;
    bool subtracts = add->opcode == format->subtract;
    Operand sources[] = {term->factors[0], term->factors[1], add->sources[!place]};
    add->opcode = format->fused[term->is_negated ^ (subtracts && place == 1)][subtracts && place == 0];
    add->source_count = COUNT_OF(sources);
    add->sources = arena_copy(arena, sources, COUNT_OF(sources), sizeof *sources);
}

// More than any product has, for a term that cannot be fused.
static uint32_t uses_of(const Term *term) {
    return term->product && !term->product->other_uses ? term->product->uses : UINT32_MAX;
}

static void choose_products(Sweep *sweep, uint32_t most_uses, Instruction *instructions, Arena *arena) {
    FOR_EACH (sum, sweep->sums) {
        uint32_t place = uses_of(&sum->terms[1]) < uses_of(&sum->terms[0]);
        if (sum->is_fused || uses_of(&sum->terms[place]) > most_uses) continue;
        fuse(&instructions[sum->instruction], &sum->terms[place], place, arena);
        sum->is_fused = true;
        if (sum->terms[!place].product) sum->terms[!place].product->other_uses++; // it is the addend
    }
}

void contract(const Body *body, const Flow *flow, Instruction *instructions, Arena *arena) {
    const Instruction *end = body->instructions + body->instruction_count, *first = body->instructions;
    while (first < end && !is_product(first)) first++;
    if (first == end) return;
    Sweep sweep = {body, .webs = webs_of(body, flow)};
    sweep.values = allocate(sweep.webs.count, sizeof *sweep.values);
    sweep.registers = allocate(body->register_count, sizeof *sweep.registers);
    sweep.is_dead = allocate(body->instruction_count, sizeof *sweep.is_dead);
    for (const Instruction *each = body->instructions; each < end; each++)
        for (uint32_t r = 0; r < each->result_count; r++)
            sweep.registers[each->results[r].index].writes_ahead++;
    discount_dead_code(&sweep);
    sweep_function(&sweep, flow);
    choose_products(&sweep, 1, instructions, arena);
    choose_products(&sweep, UINT32_MAX - 1, instructions, arena);
    webs_release(&sweep.webs);
    arena_release(&sweep.products);
    free(sweep.sums.items);
    free(sweep.values);
    free(sweep.registers);
    free(sweep.is_dead);
}
