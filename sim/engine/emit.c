// Turns a routine's instructions into basic blocks of ops, with every operand and handler resolved.
//
// This is direct-threaded code (Bell, 1973). Guards, observers and polls are ops of their own, so an
// instruction pays only for what it needs. Where a warp can be followed, a second chain copies the first with
// an event before every instruction, and the first has ops that cross over to it.
#include "sim/engine/builder.h"
#include "sim/engine/handlers.h"

// Without optimisation a handler's last call is a real one, so chains pause before the stack grows deep.
enum { LONGEST_CHAIN = 128 };

typedef struct {
    Builder *builder;
    const Draft *draft;
    Ops ops;
    size_t last_pause;
    Ops followed;
    size_t copied; // how many of `ops` have been copied to it
} Emitter;

static int32_t operand_offset(const Emitter *emitter, const Operand *operand) {
    if (operand->kind == OPERAND_REGISTER) return emitter->draft->routine->vreg_offsets[operand->index];
    return operand->kind == OPERAND_IMMEDIATE ? constant_vreg(emitter->builder, operand->width, operand->bits)
                                              : 0;
}

static Op make_op(const Emitter *emitter, const Instruction *instruction) {
    Program *program = emitter->builder->program;
    uint32_t results = instruction->result_count;
    int32_t *operands =
        arena_allocate(&program->arena, results + instruction->source_count, sizeof *operands);
    Op op = {.run = handler_for(program->options.handlers, instruction),
             .instruction = instruction,
             .operands = operands,
             .offset = (uint64_t)instruction->offset,
             .flip = instruction->modifiers & MOD_NEGATE ? ALL_LANES : 0};
    for (uint32_t r = 0; r < results; r++) operands[r] = operand_offset(emitter, &instruction->results[r]);
    for (uint32_t s = 0; s < instruction->source_count; s++) {
        operands[results + s] = operand_offset(emitter, &instruction->sources[s]);
        if (s < MAX_LANE_SOURCES) op.source[s] = operands[results + s];
    }
    if (results) op.result = operands[0];
    if (results && !is_guarded(instruction) &&
        emitter->draft->homes[instruction->results[0].index] == HOME_SCRATCH)
        op.spare = ALL_LANES;
    if (program->can_buffer_stores && instruction->opcode == OP_store &&
        instruction->access.space <= SPACE_GLOBAL)
        op.run = program->options.handlers->store->in_place;
    if (has_site(instruction)) {
        op.site = (uint32_t)program->sites.count;
        ARRAY_PUSH(program->sites, instruction);
        const Routine *routine = emitter->draft->routine;
        const Operand *address =
            &original_of(routine, instruction)->sources[shared_address_source(instruction)];
        ARRAY_PUSH(program->origins, origin_of(emitter->builder, routine, address));
        // These lie among the global allocations, so their handlers take generic addresses.
        Space space = instruction->access.space;
        if (space == SPACE_CONSTANT || space == SPACE_PARAMETER) op.offset += space_window(space);
    }
    return op;
}

static void push_as(Ops *ops, Op op, Handler *handler) {
    op.run = handler;
    ARRAY_PUSH(*ops, op);
}

static void push_observed(Emitter *emitter, Op op) {
    if (is_observed(&emitter->builder->program->options, op.instruction))
        push_as(&emitter->ops, op, run_observer);
    bool is_request = emitter->builder->program->options.observes_requests && has_site(op.instruction) &&
                      !is_bulk(op.instruction);
    if (is_request) push_as(&emitter->ops, op, emitter->builder->program->options.handlers->request_observer);
    ARRAY_PUSH(emitter->ops, op);
    if (is_request) ARRAY_PUSH(emitter->ops, (Op){.run = end_chain});
}

static Poll poll_of(const Emitter *emitter, const Instruction *instruction) {
    const Routine *routine = emitter->draft->routine;
    return routine->polls[instruction - routine->instructions];
}

// A plain load does not end its basic block, but the fence or sleep that makes it a poll does.
static bool may_give_way(const Emitter *emitter, const Instruction *instruction) {
    return poll_of(emitter, instruction) == POLL_ORDERED || instruction->opcode == OP_fence ||
           instruction->opcode == OP_sleep || instruction->opcode == OP_mbarrier;
}

// Whether an access orders others as the host's threads see them.
static bool is_for_host(const Instruction *instruction) {
    return OPERATIONS[instruction->opcode].traits & TRAIT_ACCESSES &&
           instruction->access.scope == SCOPE_SYSTEM && instruction->access.order >= ORDER_ACQUIRE;
}

static LaneMask guard_flip(const Instruction *instruction) {
    return instruction->guard_negated ? ALL_LANES : 0;
}

static void copy_to_followed(Emitter *emitter) {
    while (emitter->copied < emitter->ops.count)
        ARRAY_PUSH(emitter->followed, emitter->ops.items[emitter->copied++]);
}

static void emit_crossing(Emitter *emitter) {
    if (!emitter->builder->program->options.can_be_followed) return;
    copy_to_followed(emitter);
    ARRAY_PUSH(emitter->ops, (Op){.run = follow_if_asked, .offset = emitter->followed.count});
    emitter->copied++;
}

static void emit_followed(Emitter *emitter, Op op) {
    const Instruction *instruction = op.instruction;
    if (!emitter->builder->program->options.can_be_followed) return;
    copy_to_followed(emitter);
    op.source[0] = is_guarded(instruction) ? operand_offset(emitter, &instruction->guard)
                                           : constant_vreg(emitter->builder, WIDTH_PREDICATE, 1);
    op.flip = guard_flip(instruction);
    push_as(&emitter->followed, op, tell_followed);
}

// Ends the first chain, and puts the second after it.
static void end_chains(Emitter *emitter, const BasicBlock *bb) {
    Ops *ops = &emitter->ops;
    bool has_second = emitter->builder->program->options.can_be_followed;
    if (has_second) copy_to_followed(emitter);
    ARRAY_PUSH(*ops, (Op){.run = end_chain});
    if (!has_second) return;
    for (size_t i = 0; i < ops->count; i++)
        if (ops->items[i].run == follow_if_asked) ops->items[i].offset += ops->count - i;
    FOR_EACH (op, emitter->followed) ARRAY_PUSH(*ops, *op);
    ARRAY_PUSH(*ops, (Op){.run = tell_followed_ending, .offset = basic_block_node_index(bb)});
    ARRAY_PUSH(*ops, (Op){.run = end_chain});
}

// What keeps the shadows of an instruction's results up to date, whether or not it still runs.
static void emit_shadow_updates(Emitter *emitter, const Instruction *instruction) {
    uint32_t index = (uint32_t)(instruction - emitter->draft->routine->instructions);
    emit_origin_updates(emitter->builder, emitter->draft, index, &emitter->ops);
    emit_base_updates(emitter->builder, emitter->draft, index, &emitter->ops);
}

static void emit_instruction(Emitter *emitter, const Instruction *instruction) {
    Ops *ops = &emitter->ops;
    Op op = make_op(emitter, instruction);
    const Program *program = emitter->builder->program;
    if (program->options.observes_requests && !program->can_buffer_stores &&
        is_seen_by_other_blocks(instruction))
        push_as(ops, op, stop_chain);
    emit_followed(emitter, op);
    size_t guard = ops->count;
    if (is_guarded(instruction))
        ARRAY_PUSH(*ops, (Op){.run = run_guarded,
                              .source = {operand_offset(emitter, &instruction->guard)},
                              .flip = guard_flip(instruction),
                              .instruction = instruction});
    emit_origin_checks(emitter->builder, emitter->draft, op, ops);
    emit_bounds_check(emitter->builder, emitter->draft, op, ops);
    if (is_for_host(instruction) && instruction->access.order >= ORDER_RELEASE)
        push_as(ops, op, run_host_fence);
    if (program->options.observes_requests && has_slow_path(instruction)) push_as(ops, op, count_slow_path);
    push_observed(emitter, op);
    if (is_for_host(instruction) && instruction->result_count) push_as(ops, op, run_host_fence);
    emit_shadow_updates(emitter, instruction);
    if (poll_of(emitter, instruction) == POLL_PLAIN) push_as(ops, op, watch_plain_poll);
    if (poll_of(emitter, instruction) == POLL_ORDERED) {
        push_as(ops, op, watch_poll);
        ARRAY_PUSH(emitter->builder->program->polls, op.site);
    }
    if (!is_guarded(instruction)) return;
    ARRAY_PUSH(*ops, (Op){.run = end_chain});
    ops->items[guard].offset = ops->count - guard;
}

static void pause_if_due(Emitter *emitter, const Instruction *instruction) {
    bool starts_statement = instruction == emitter->draft->routine->instructions ||
                            instruction[-1].statement != instruction->statement;
    const ProgramOptions *options = &emitter->builder->program->options;
    bool is_due =
        emitter->ops.count - emitter->last_pause >= LONGEST_CHAIN ||
        (options->interleaves && OPERATIONS[instruction->opcode].traits & (TRAIT_ACCESSES | TRAIT_BULK));
    if (options->single_step ? !starts_statement : !is_due) return;
    emitter->last_pause = emitter->ops.count;
    ARRAY_PUSH(emitter->ops, (Op){.run = pause_chain, .instruction = instruction});
}

static Ending ending_of(const Function *function, const Instruction *control) {
    switch (control->opcode) {
    case OP_branch: return END_BRANCH;
    case OP_branch_indexed: return END_SWITCH;
    case OP_start_convergence:
    case OP_leave_convergence: return END_CONVERGENCE;
    case OP_barrier: return END_BARRIER;
    case OP_call: return END_CALL;
    case OP_return: return function->is_kernel ? END_EXIT : is_guarded(control) ? END_BRANCH : END_RETURN;
    case OP_exit: return END_EXIT;
    default: return OPERATIONS[control->opcode].traits & TRAIT_COLLECTIVE ? END_COLLECTIVE : END_STOP;
    }
}

static void emit_ending(Emitter *emitter, BasicBlock *bb, const Instruction *control) {
    const Routine *routine = bb->routine;
    const Flow *flow = emitter->draft->flow;
    bb->ending = ending_of(routine->function, control);
    if (bb->ending == END_BRANCH)
        bb->target =
            &routine->basic_blocks[control->opcode == OP_branch ? node_of_label(flow, &control->sources[0])
                                                                : flow->count - 1];
    if (is_guarded(control)) {
        bb->guard = operand_offset(emitter, &control->guard);
        bb->flip = guard_flip(control);
    }
    if (bb->ending == END_CALL) bb->call_origins = origin_operands(emitter->builder, emitter->draft, control);
    push_observed(emitter, make_op(emitter, control));
    ARRAY_PUSH(emitter->ops, (Op){.run = end_chain});
}

static void emit_basic_block(Emitter *emitter, BasicBlock *bb) {
    const FlowNode *node = bb->node;
    Builder *builder = emitter->builder;
    const Instruction *instructions = bb->routine->instructions;
    emitter->ops.count = emitter->last_pause = emitter->followed.count = emitter->copied = 0;
    emit_crossing(emitter);
    if (bb->routine->back_offs[basic_block_node_index(bb)].is_after)
        ARRAY_PUSH(emitter->ops, (Op){.run = end_back_off});
    for (uint32_t i = node->first_instruction; i < node->end_instruction; i++) {
        if (emitter->draft->fates[i] == FATE_HOISTED) {
            ARRAY_PUSH(builder->prelude, make_op(emitter, &instructions[i]));
            ARRAY_PUSH(builder->prelude, (Op){.run = pause_chain});
        }
        if (emitter->draft->fates[i] != FATE_RUN) {
            if (!is_guarded(&instructions[i])) emit_shadow_updates(emitter, &instructions[i]);
            continue;
        }
        pause_if_due(emitter, &instructions[i]);
        if (node->control && i + 1 == node->end_instruction) break;
        emit_instruction(emitter, &instructions[i]);
        if (instructions[i].result_count && is_observed(&builder->program->options, &instructions[i]))
            emit_crossing(emitter);
        if (may_give_way(emitter, &instructions[i])) bb->ending = END_POLL;
    }
    if (builder->program->options.observes_basic_blocks)
        ARRAY_PUSH(emitter->ops, (Op){.run = run_basic_block_observer, .offset = basic_block_node_index(bb)});
    end_chains(emitter, bb);
    size_t control = emitter->ops.count;
    if (node->control) emit_ending(emitter, bb, &instructions[node->end_instruction - 1]);
    bb->ops = arena_copy(&builder->program->arena, emitter->ops.items, emitter->ops.count, sizeof(Op));
    bb->control = node->control ? bb->ops + control : NULL;
}

void emit_routine(Builder *builder, const Draft *draft) {
    Program *program = builder->program;
    Routine *routine = draft->routine;
    const Flow *flow = draft->flow;
    Emitter emitter = {.builder = builder, .draft = draft};
    routine->basic_blocks = arena_allocate(&program->arena, flow->count, sizeof *routine->basic_blocks);
    routine->first_statement = program->statement_count;
    program->statement_count += draft->body->statement_count;
    routine->first_site = (uint32_t)program->sites.count;
    for (uint32_t n = 0; n < flow->count; n++) {
        const FlowNode *node = &flow->nodes[n];
        routine->basic_blocks[n] =
            (BasicBlock){.index = program->basic_block_count++,
                         .routine = routine,
                         .node = node,
                         .reconvergence = node->meeting == NO_NODE || is_sass(draft->body)
                                              ? NULL
                                              : &routine->basic_blocks[node->meeting],
                         .guard = constant_vreg(builder, WIDTH_PREDICATE, 1)};
        emit_basic_block(&emitter, &routine->basic_blocks[n]);
    }
    routine->basic_blocks[flow->count - 1].ending = routine->function->is_kernel ? END_EXIT : END_RETURN;
    routine->site_count = (uint32_t)program->sites.count - routine->first_site;
    free(emitter.ops.items);
    free(emitter.followed.items);
}

void finish_prelude(Builder *builder) {
    ARRAY_PUSH(builder->prelude, (Op){.run = end_chain});
    builder->program->prelude =
        arena_copy(&builder->program->arena, builder->prelude.items, builder->prelude.count, sizeof(Op));
}
