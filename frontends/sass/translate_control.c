// Branches, convergence barriers, calls and barriers.
#include "frontends/sass/translation.h"

static Operand label_at(Translation *t, const SassSymbol *label) {
    uint64_t index = (label->offset - t->symbol->offset) / INSTRUCTION_BYTES;
    if (label->section != t->symbol->section || index > t->count) not_covered(t);
    return (Operand){OPERAND_LABEL, .index = (uint32_t)index};
}

static Operand next_label(Translation *t) {
    return label_at(t, symbol_named(t, next_of(t, SASS_SYMBOL)->name));
}

static void guard_by(Translation *t, Operand condition) {
    if (condition.kind == OPERAND_IMMEDIATE && !condition.bits)
        condition = glue(&t->l, OP_move_pred, condition);
    if (!is_constant(condition, 1)) also_guard(&t->l, condition);
}

// Many of these instructions take a second predicate besides their guard.
static void take_condition(Translation *t) { guard_by(t, optional_predicate(t, true)); }

// A special register as the lanes that a predicate picks see it; 0 for the others.
static Operand seen_by(Translation *t, Operand picks, SpecialRegister special) {
    guard_by(t, picks);
    Operand value = special_value(&t->l, special);
    t->l.guard = (Operand){0};
    return fold(t, OP_select_32, value, immediate_32(0), picks);
}

// These branches never split a warp. All its lanes take BRA.U.ANY if one passes the guard, and BRA.DIV unless
// every live lane of a mask is here and passes the guard.
static Operand warp_wide_condition(Translation *t, bool tests_divergence) {
    Operand passes = predicate_of(t, &t->syntax.guard), fails = fold(t, OP_not_pred, passes);
    t->l.guard = (Operand){0};
    t->l.guard_negated = false;
    if (!tests_divergence) {
        Operand active = special_value(&t->l, SPECIAL_ACTIVE_LANES);
        return differ(t, active, seen_by(t, fails, SPECIAL_ACTIVE_LANES));
    }
    Operand members = operands_left(t) > 1 ? next_integer(t) : immediate_32(ALL_LANES),
            absent = fold(t, OP_and_32, members, seen_by(t, passes, SPECIAL_DIVERGED_LANES));
    return fold(t, OP_or_pred, fails, is_nonzero(t, absent));
}

void translate_branch(Translation *t) {
    has(t, "U");
    int test = has_one_of(t, "ANY DIV");
    guard_by(t, test < 0 ? optional_predicate(t, true) : warp_wide_condition(t, test));
    Operand label = next_label(t);
    emit(&t->l, OP_branch, 0, 1)->sources[0] = label;
}

// BRX r, offset goes to the next instruction's address plus both.
void translate_indexed_branch(Translation *t) {
    take_condition(t);
    const char *list = t->syntax.branch_targets;
    Operand place = word_of(t, next_operand(t), 0);
    const SassOperand *offset = optional(t, SASS_INTEGER);
    uint64_t origin = t->symbol->offset + (uint64_t)(t->instruction + 1 - t->code) * INSTRUCTION_BYTES +
                      (uint64_t)(offset ? offset->value : 0);
    if (!list) not_covered(t);
    Operand *sources = arena_allocate(&t->l.scopes.passing, strlen(list) + 1, sizeof *sources);
    uint32_t count = 1;
    sources[0] = immediate_32(UINT32_MAX);
    for (Token name = {.text = list}; (name.length = (uint32_t)strcspn(name.text, ",\"")); count++) {
        const SassSymbol *label = symbol_named(t, name);
        sources[count] = label_at(t, label);
        sources[0] = fold(t, OP_select_32, immediate_32(count - 1), sources[0],
                          fold(t, OP_equal_32, place, immediate_32(label->offset - origin)));
        name.text += name.length + (name.text[name.length] == ',');
    }
    memcpy(emit(&t->l, OP_branch_indexed, 0, count)->sources, sources, count * sizeof *sources);
}

static uint32_t next_convergence_barrier(Translation *t) {
    Token name = next_of(t, SASS_NAME)->name;
    if (*name.text != 'B') not_covered(t);
    return (uint32_t)strtoul(name.text + 1, NULL, 10);
}

// BSSY names the place where its lanes go on together, which is just after the BSYNC that waits for them.
void translate_start_convergence(Translation *t) {
    uint32_t barrier = next_convergence_barrier(t);
    Operand label = next_label(t);
    Instruction *start = emit(&t->l, OP_start_convergence, 0, 1);
    start->sources[0] = label;
    start->variant = barrier;
}

void translate_leave_convergence(Translation *t) {
    take_condition(t);
    uint32_t barrier = next_convergence_barrier(t);
    emit(&t->l, OP_leave_convergence, 0, 0)->variant = barrier;
}

void translate_nothing(Translation *t) { t->next_operand = t->syntax.operand_count; }

void translate_end_convergence(Translation *t) {
    translate_nothing(t);
    t->control->reconverges = true;
}

// The engine's own stacks keep return addresses and convergence barriers, so what code saves of them is 0.
void translate_saved_state(Translation *t) {
    pass_over(t, "32 CLEAR");
    write_result(t, optional(t, SASS_REGISTER), 0, immediate(is_opcode(t, "LEPC") ? WIDTH_64 : WIDTH_32, 0));
    translate_nothing(t);
}

// The driver's functions take their arguments from R4 on, each aligned to its size, and give a result there.
static void call_driver(Translation *t, Operand callee) {
    static const struct {
        const char *name, *sizes; // in registers: of the result, then of each argument
    } SIGNATURES[] = {{"vprintf", "122"},
                      {"__assertfail", "022122"},
                      {"malloc", "22"},
                      {"free", "02"},
                      {"__nv_aligned_device_malloc_impl", "222"},
                      {"__cxa_pure_virtual", "0"},
                      {"cudaGraphSetConditional", "021"}};
    enum { FIRST_ARGUMENT = 4, MOST_ARGUMENTS = 5 };
    size_t s = 0;
    while (strcmp(SIGNATURES[s].name, callee.function->name) != 0)
        if (++s == COUNT_OF(SIGNATURES)) not_covered(t);
    const char *sizes = SIGNATURES[s].sizes;
    Operand sources[1 + MOST_ARGUMENTS] = {callee};
    uint32_t count = 1;
    for (unsigned number = FIRST_ARGUMENT; sizes[count]; count++) {
        bool is_pair = sizes[count] == '2';
        number += is_pair && number % 2;
        sources[count] = is_pair ? register_pair(t, number) : sass_register(t, number);
        number += 1U + is_pair;
    }
    Instruction *call = emit(&t->l, OP_call, (uint32_t)(*sizes - '0'), count);
    memcpy(call->sources, sources, count * sizeof *sources);
    for (uint32_t r = 0; r < call->result_count; r++) call->results[r] = sass_register(t, FIRST_ARGUMENT + r);
    t->control->operation = MACHINE_MATH_CALL;
    forget_values(t);
}

// The routine that a pointer means. A relative one is an offset into this section.
static Operand routine_at(Translation *t, Operand pointer, bool is_relative) {
    Operand address = immediate(WIDTH_64, 0);
    size_t instructions = t->l.instructions.count;
    FOR_EACH (section, t->kernel->listing->sections) {
        FOR_EACH (each, (*section)->symbols) {
            const SassSymbol *symbol = *each;
            bool may_be_meant = is_relative ? *section == t->symbol->section : symbol->is_address_taken;
            if (!symbol->is_function || symbol->is_kernel || !may_be_meant) continue;
            Operand own = immediate_32(is_relative ? symbol->offset
                                                   : function_address(function_for(t->l.unit, symbol)));
            Function *routine = routine_for(t, symbol)->l.function;
            routine->is_address_taken = true;
            address =
                fold(t, OP_select_64, function_operand(routine), address, fold(t, OP_equal_32, pointer, own));
        }
    }
    if (t->l.instructions.count == instructions) not_covered(t); // it must be one of the driver's
    return address;
}

static void call_subroutine(Translation *t, Operand callee) {
    ARRAY_PUSH(t->calls, (uint32_t)t->l.instructions.count);
    emit(&t->l, OP_call, 0, 1)->sources[0] = callee;
    forget_values(t);
}

// ptxas also uses CALL as a plain branch to a label. A subroutine's call gets its operands in kernel.c.
void translate_call(Translation *t) {
    bool is_relative = require_one_of(&t->l, "ABS REL");
    has(t, "NOINC");
    take_condition(t);
    const SassOperand *pointer = optional(t, SASS_REGISTER), *named = optional(t, SASS_SYMBOL);
    if (pointer) {
        Operand address = pair_of(t, pointer, 0);
        if (address.kind == OPERAND_FUNCTION && !address.function->is_defined)
            call_driver(t, address);
        else
            call_subroutine(t, routine_at(t, word_of(t, pointer, 0), is_relative));
        return;
    }
    if (!named) not_covered(t);
    const SassSymbol *symbol = symbol_named(t, named->name);
    if (!symbol->is_function) {
        Operand label = label_at(t, symbol);
        emit(&t->l, OP_branch, 0, 1)->sources[0] = label;
    } else if (symbol->section) {
        call_subroutine(t, function_operand(routine_for(t, symbol)->l.function));
    } else {
        call_driver(t, address_of_symbol(t, named->name, 0));
    }
}

void translate_leave(Translation *t) {
    pass_over(t, "REL ABS NODEC TRAP");
    take_condition(t);
    translate_nothing(t);
    if (is_opcode(t, "RET")) t->control->operation = MACHINE_RETURN;
    emit(&t->l, is_opcode(t, "RET") ? OP_return : is_opcode(t, "EXIT") ? OP_exit : OP_trap, 0, 0);
}

void translate_sleep(Translation *t) {
    Term nanoseconds = term_of(next_integer(t));
    lower_as(t, "nanosleep.u32", &nanoseconds, 1);
}

// BAR number [, threads] [, predicate]. One register may hold both, with the threads in its high half.
void translate_barrier(Translation *t) {
    has(t, "DEFER_BLOCKING");
    BarrierMode mode = (BarrierMode)require_one_of(&t->l, "SYNC ARV RED");
    if (mode == BARRIER_COUNT) mode += (unsigned)require_one_of(&t->l, "POPC AND OR");
    uint32_t reduces = mode > BARRIER_ARRIVE;
    Operand sources[3] = {next_integer(t), immediate_32(0)};
    if (operands_left(t) > reduces) sources[1] = next_integer(t);
    if (sources[0].kind == OPERAND_REGISTER && sources[1].kind == OPERAND_REGISTER) {
        sources[0] = fold(t, OP_and_32, sources[0], immediate_32(15));
        sources[1] = fold(t, OP_shr_u32, sources[1], immediate_32(16));
    }
    if (reduces) sources[2] = next_predicate(t);
    const Instruction *origin = ptx_origin(t, OP_barrier);
    Instruction *barrier = emit(&t->l, OP_barrier, reduces, 2 + reduces);
    memcpy(barrier->sources, sources, barrier->source_count * sizeof *sources);
    barrier->variant = mode;
    barrier->modifiers = origin ? origin->modifiers : t->has_members ? 0 : MOD_ALIGNED;
    if (reduces)
        barrier->results[0] = sass_register(t, mode == BARRIER_COUNT ? BARRIER_RESULT : BARRIER_VERDICT);
}

void translate_barrier_result(Translation *t) {
    require_one_of(&t->l, "RESULT");
    write_result(t, next_operand(t), 0, sass_register(t, BARRIER_RESULT));
    write_result(t, optional(t, SASS_PREDICATE), 0, sass_register(t, BARRIER_VERDICT));
}
