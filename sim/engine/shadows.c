// Tracks the origins that vary as a program runs: after a choice between two arrays, in a function that is
// given several, or in a pointer that is loaded from memory.
//
// Each such register has a shadow register, with an Origin for each lane, and extra ops keep it up to date.
// Memory has no shadow. A loaded pointer takes the array that it points into, which is right so long as the
// block has stored none that points outside its own; after that it may lead to any.
#include "sim/engine/access.h"
#include "sim/engine/builder.h"
#include "sim/engine/handlers.h"

static const Origin *origins_in(const Worker *worker, const char *registers, int32_t operand) {
    return (const Origin *)operand_vreg(worker, registers, operand);
}

// The sources are shadows. `flip` has a bit for each that may play the pointer, and `site` is their number.
static const Op *derive_origins(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    alignas(64) Origin derived[WARP_SIZE] = {ORIGIN_NONE};
    for (unsigned s = 0; s < op->site; s++) {
        const Origin *source = origins_in(worker, registers, op->source[s]);
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            derived[lane] = derive_origin(derived[lane], source[lane], op->flip >> s & 1);
    }
    worker->launch->program->options.handlers->copy_lanes(registers + op->result, (const char *)derived,
                                                          WIDTH_32, lanes);
    return run_next(op, registers, lanes, worker);
}

// The source is what was loaded.
static const Op *load_origins(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    const uint64_t *values = (const uint64_t *)operand_vreg(worker, registers, op->source[0]);
    const Block *block = worker->warp->block;
    FOR_EACH_LANE (lane, lanes) {
        Origin origin = block->has_stray_pointer ? ORIGIN_ANY : ORIGIN_NONE;
        if (origin == ORIGIN_NONE && space_of_address(values[lane]) == SPACE_SHARED)
            origin = (Origin)(shared_array_at(block->launch, ORIGIN_ANY, (uint32_t)values[lane]) -
                              block->launch->shared_arrays) +
                     1;
        ((Origin *)(registers + op->result))[lane] = origin;
    }
    return run_next(op, registers, lanes, worker);
}

// The sources are a shadow, and the 64-bit value that is about to be stored.
static const Op *store_origins(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    const Origin *origins = origins_in(worker, registers, op->source[0]);
    const uint64_t *values = (const uint64_t *)operand_vreg(worker, registers, op->source[1]);
    Block *block = worker->warp->block;
    FOR_EACH_LANE (lane, lanes)
        if (origins[lane] != ORIGIN_NONE)
            block->has_stray_pointer |=
                !is_one_array(origins[lane]) || space_of_address(values[lane]) != SPACE_SHARED ||
                !shared_holds(block->launch, origins[lane], (uint32_t)values[lane], 1);
    return run_next(op, registers, lanes, worker);
}

// A copy of an access's op, with its address's shadow as `result`. The access itself only finds some array.
static bool are_within_origins(const Op *op, const char *registers, LaneMask lanes, Worker *worker) {
    const Instruction *instruction = op->instruction;
    const Origin *origins = origins_in(worker, registers, op->result);
    unsigned bytes = access_bytes(&instruction->access);
    uint64_t addresses[WARP_SIZE];
    shared_addresses(worker, op, registers, lanes, addresses);
    FOR_EACH_LANE (lane, lanes) {
        if (space_of_address(addresses[lane]) != SPACE_SHARED || !is_one_array(origins[lane]) ||
            shared_holds(worker->launch, origins[lane], (uint32_t)addresses[lane], bytes))
            continue;
        report_shared_overrun(worker, op, lane, addresses[lane], bytes, use_of(instruction), origins[lane]);
        return false;
    }
    return true;
}

static const Op *check_origins(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    return are_within_origins(op, registers, lanes, worker) ? run_next(op, registers, lanes, worker) : op;
}

static int32_t shadow_of(Builder *builder, const Routine *routine, const int32_t *shadows,
                         const Operand *operand) {
    Origin origin = origin_of(builder, routine, operand);
    return origin == ORIGIN_VARIES ? shadows[operand->index] : constant_vreg(builder, WIDTH_32, origin);
}

static int32_t *shadows_of(Builder *builder, const Routine *routine, const int32_t *shadows,
                           const Operand *first, uint32_t first_count, const Operand *second,
                           uint32_t second_count) {
    int32_t *all = arena_allocate(&builder->program->arena, first_count + second_count + 1, sizeof *all);
    for (uint32_t i = 0; i < first_count + second_count; i++)
        all[i] = shadow_of(builder, routine, shadows, i < first_count ? &first[i] : &second[i - first_count]);
    return all;
}

int32_t *allocate_shadows(Builder *builder, Routine *routine) {
    if (!builder->has_shadows) return NULL;
    const Body *body = routine->function->body;
    int32_t *shadows = allocate(body->register_count, sizeof *shadows);
    for (uint32_t r = 0; r < body->register_count; r++) {
        if (builder->origins[routine->index][r] != ORIGIN_VARIES) continue;
        shadows[r] = (int32_t)routine->frame_bytes;
        routine->frame_bytes += VREG_BYTES;
    }
    routine->argument_origins = shadows_of(builder, routine, shadows, body->arguments, body->argument_count,
                                           body->returns, body->return_count);
    routine->return_origins = routine->argument_origins + body->argument_count;
    return shadows;
}

const int32_t *origin_operands(Builder *builder, const Draft *draft, const Instruction *call) {
    if (!draft->shadows) return NULL;
    call = original_of(draft->routine, call);
    return shadows_of(builder, draft->routine, draft->shadows, call->results, call->result_count,
                      call->sources, call->source_count);
}

void emit_origin_checks(Builder *builder, const Draft *draft, Op op, Ops *ops) {
    const Routine *routine = draft->routine;
    const Instruction *original = original_of(routine, op.instruction);
    if (!(OPERATIONS[original->opcode].traits & TRAIT_ACCESSES)) return;
    for (uint32_t s = 1; draft->shadows && writes_its_sources(original) && s < original->source_count; s++) {
        const Operand *value = &original->sources[s];
        if (value->width == WIDTH_64 && origin_of(builder, routine, value) != ORIGIN_NONE)
            ARRAY_PUSH(
                *ops, (Op){store_origins,
                           .source = {shadow_of(builder, routine, draft->shadows, value), op_sources(&op)[s]},
                           .instruction = op.instruction});
    }
    const Operand *address = &original->sources[shared_address_source(original)];
    bool may_be_shared = original->access.space == SPACE_GENERIC || original->access.space == SPACE_SHARED ||
                         original->opcode == OP_async_copy;
    Origin origin = origin_of(builder, routine, address);
    bool varies = draft->shadows && origin == ORIGIN_VARIES;
    if (!may_be_shared || origin == ORIGIN_NONE) return;
    if (varies) {
        op.run = check_origins;
        op.result = draft->shadows[address->index];
        ARRAY_PUSH(*ops, op);
    }
    if (has_aliases(builder->program)) {
        op.run = watch_aliases;
        op.result = varies ? op.result : constant_vreg(builder, WIDTH_32, origin);
        ARRAY_PUSH(*ops, op);
    }
}

// What gives a result's shadow its value. The instruction is the body's, since simplifying loses origins.
static Op update_for(Builder *builder, const Draft *draft, uint32_t index, uint32_t result) {
    const Routine *routine = draft->routine;
    const Instruction *original = &draft->body->instructions[index];
    Op op = {derive_origins, draft->shadows[original->results[result].index],
             .instruction = &routine->instructions[index]};
    if (may_load_pointer(builder, original)) {
        op.run = load_origins;
        op.source[0] = routine->vreg_offsets[original->results[result].index];
    } else if (original->opcode == OP_select_32 || original->opcode == OP_select_64) {
        const Operand *choice = &original->sources[2];
        op.run = builder->program->options.handlers->lane[OP_select_32];
        for (unsigned s = 0; s < 2; s++)
            op.source[s] = shadow_of(builder, routine, draft->shadows, &original->sources[s]);
        op.source[2] = choice->kind == OPERAND_REGISTER
                           ? routine->vreg_offsets[choice->index]
                           : constant_vreg(builder, WIDTH_PREDICATE, choice->bits);
    } else if (is_lane_operation(original->opcode)) {
        op.flip = pointer_sources(original->opcode);
        for (; op.site < original->source_count; op.site++)
            op.source[op.site] = shadow_of(builder, routine, draft->shadows, &original->sources[op.site]);
    }
    return op;
}

void emit_origin_updates(Builder *builder, const Draft *draft, uint32_t index, Ops *ops) {
    const Instruction *original = &draft->body->instructions[index];
    if (!draft->shadows || original->opcode == OP_call) return;
    // An atomic whose result nobody reads has lost it.
    uint32_t results =
        is_lane_operation(original->opcode) ? 1 : draft->routine->instructions[index].result_count;
    for (uint32_t r = 0; r < results; r++)
        if (origin_of(builder, draft->routine, &original->results[r]) == ORIGIN_VARIES)
            ARRAY_PUSH(*ops, update_for(builder, draft, index, r));
}
