// Each pass of the lowering, on a few instructions, beside a case that it must leave alone.
#include "harness/command.h"
#include "harness/machines.h"
#include "frontends/ptx/ptx.h"
#include "models/lowering/lowering.h"

#include <string.h>

// %a, %b, %c, %x, %y, %z and %at are loaded in a region of their own; `code` is the next, up to its first
// branch or barrier. Tests keep a result alive by storing it.
static const char *kernel_with(const char *directives, const char *code) {
    return keep_for_test(format_string(
        ".entry k(.param .u64 in) %s {\n"
        ".reg .u32 %%a, %%b, %%c, %%r<8>; .reg .f32 %%x, %%y, %%z, %%f<8>; .reg .u64 %%at, %%w, %%d; .reg "
        ".pred "
        "%%p;\n"
        "ld.param.u64 %%w, [in]; ld.global.u64 %%at, [%%w];\n"
        "ld.global.v4.u32 {%%a, %%b, %%c, _}, [%%w+16]; ld.global.v4.f32 {%%x, %%y, %%z, _}, [%%w+32];\n"
        "bar.sync 0;\n%s\nret; }",
        directives, code));
}

typedef struct {
    const char *operations; // the names of those after the first barrier, with a | after each region
    uint32_t registers, wanted_registers, slots;
} Lowered;

static void append_operations(Text *text, MachineOps ops) {
    static const char *const NAMES[] = {
#define OPERATION(name, key, description) #key,
#include "models/machine_operations.def"
#undef OPERATION
    };
    for (const MachineOp *op = ops.items; op < ops.items + ops.count; op++) {
        if (op->role == ROLE_SPILL)
            text_printf(text, op->results[0] == UNREAD_SLOT ? "spill" : "reload");
        else if (op->operation == MACHINE_GLOBAL)
            text_printf(text, op->instruction->opcode == OP_load ? "load" : "store");
        else
            text_printf(text, "%s", NAMES[op->operation]);
        if (op->instructions > 1) text_printf(text, "*%u", op->instructions);
        text_printf(text, "%s ", op->combines_lanes ? "(aggregated)" : "");
    }
    if (ops.count) text_printf(text, "| ");
}

static Lowered lower_directed(const char *gpu, const char *directives, uint32_t register_limit,
                              const char *code) {
    Machine machine = machine_named(gpu);
    Module *module = ptx_module_create();
    const char *ptx = kernel_with(directives, code);
    Error error;
    ck_assert_msg(ptx_add_unit(module, "k.ptx", ptx, strlen(ptx), &error) && module_lower_all(module, &error),
                  "%s", error.message);
    Function *function = module->functions.items[0];
    function_flow(module, function);
    LoweredKernel *kernel = lower_kernel(&machine, &(const Function *){function}, 1, register_limit);
    Text text = {0};
    for (uint32_t r = 1; r < kernel->functions->region_count; r++) {
        const CodeRegion *region = &kernel->functions->regions[r];
        append_operations(&text, region->copies > 1 ? region->unrolled : region->ops);
    }
    int length = (int)(text.length - strlen(" branch | ")); // without the final ret
    Lowered lowered = {keep_for_test(format_string("%.*s", length, text_string(&text))), kernel->registers,
                       kernel->wanted_registers, kernel->slot_count};
    text_release(&text);
    lowered_kernel_free(kernel);
    module_free(module);
    return lowered;
}

static Lowered lower_within(const char *gpu, uint32_t register_limit, const char *code) {
    return lower_directed(gpu, "", register_limit, code);
}

static const char *repeated(int count, const char *code) {
    Text text = {0};
    while (count--) text_printf(&text, "%s", code);
    return keep_for_test(text_take(&text));
}

static int count_in(const char *operations, const char *name) {
    int count = 0;
    for (; (operations = strstr(operations, name)); operations++) count++;
    return count;
}

// How often the lowering of some formatted code has an operation.
#define count_on_h100(name, ...) \
    count_in(lower_within("h100", UINT32_MAX, keep_for_test(format_string(__VA_ARGS__))).operations, name)
#define assert_lowers(gpu, code, expected) \
    ck_assert_str_eq(lower_within(gpu, UINT32_MAX, code).operations, expected)
#define KEEP(reg) "st.global.b32 [%at], " reg ";"

START_TEST(a_multiply_and_an_add_are_contracted_by_the_engines_rule) {
    assert_lowers("h100", "mul.f32 %f0, %x, %y; sub.f32 %f1, %z, %f0;" KEEP("%f1"), "float_fma store");
    assert_lowers("h100", "mul.rn.f32 %f0, %x, %y; sub.f32 %f1, %z, %f0;" KEEP("%f1"),
                  "float_mul float_add store");
    assert_lowers("h100", "mul.f32 %f0, %x, %y; sub.f32 %f1, %z, %f0;" KEEP("%f1") KEEP("%f0"),
                  "float_mul float_add store store");
}

START_TEST(unread_results_cost_nothing) {
    assert_lowers("h100", "popc.b32 %r0, %a; popc.b32 %r1, %r0;" KEEP("%a"), "store");
    assert_lowers("h100", "popc.b32 %r0, %a; popc.b32 %r1, %r0;" KEEP("%r1"), "bit_count bit_count store");
}

START_TEST(constants_and_parameters_are_folded_into_operands) {
    assert_lowers("h100", "mov.u32 %r0, 7; popc.b32 %r1, %r0; min.u32 %r2, %a, %r1;" KEEP("%r2"),
                  "logic store");
    assert_lowers("h100", "mov.u32 %r0, %ntid.x; min.u32 %r2, %a, %r0;" KEEP("%r2"), "logic store");
    assert_lowers("h100", "mov.u32 %r0, %tid.x; min.u32 %r2, %a, %r0;" KEEP("%r2"), "special logic store");
}

START_TEST(a_copy_is_coalesced_unless_both_values_live_on) {
    assert_lowers("h100", "mov.u32 %r0, %a;" KEEP("%r0"), "store");
    assert_lowers("h100", "mov.u32 %r0, %a; popc.b32 %r0, %r0;" KEEP("%r0") KEEP("%a"),
                  "move bit_count store store");
}

START_TEST(an_upper_half_that_nothing_needs_is_not_computed) {
    assert_lowers("h100", "xor.b64 %d, %at, 8; cvt.u32.u64 %r0, %d;" KEEP("%r0"), "logic store");
    assert_lowers("h100", "xor.b64 %d, %at, 8; st.global.u64 [%at], %d;", "logic*2 store");
}

START_TEST(a_g80_multiplies_small_numbers_in_one_instruction) {
    assert_lowers("g80", "and.b32 %r0, %a, 255; mul.lo.u32 %r1, %r0, 3;" KEEP("%r1"),
                  "logic int_mul24 store");
    assert_lowers("g80", "or.b32 %r0, %a, 255; mul.lo.u32 %r1, %r0, 3;" KEEP("%r1"), "logic int_mul*4 store");
}

START_TEST(products_and_divisions_by_constants_are_reduced_in_strength) {
    assert_lowers("h100", "mul.lo.u32 %r0, %a, 8;" KEEP("%r0"), "int_add store");
    assert_lowers("h100", "mul.lo.u32 %r0, %a, 9;" KEEP("%r0"), "int_mul store");
    assert_lowers("h100", "div.u32 %r0, %a, 8;" KEEP("%r0"), "logic store");
    assert_lowers("h100", "div.u32 %r0, %a, 9;" KEEP("%r0"), "int_mul_wide*2 store");
    assert_contains(lower_within("h100", UINT32_MAX, "div.u32 %r0, %a, %b;" KEEP("%r0")).operations,
                    "uint_div");
}

START_TEST(an_integer_atomic_at_a_uniform_address_is_aggregated) {
    assert_lowers("h100", "mov.u32 %r0, %ctaid.x; red.shared.add.u32 [%r0], %a;",
                  "special shared_atomic(aggregated) |");
    assert_lowers("h100", "mov.u32 %r0, %tid.x; red.shared.add.u32 [%r0], %a;", "special shared_atomic |");
}

START_TEST(negations_and_offsets_are_free_in_an_operand) {
    assert_lowers("h100", "neg.f32 %f0, %x; add.f32 %f1, %f0, %y;" KEEP("%f1"), "float_add store");
    assert_lowers("h100", "neg.f32 %f0, %x;" KEEP("%f0"), "float_add store");
    assert_lowers("h100", "add.u64 %d, %at, 4; st.global.u32 [%d], %a;", "store");
}

START_TEST(pairs_of_integer_operations_combine) {
    assert_lowers("h100", "mul.lo.u32 %r0, %a, %b; add.u32 %r1, %r0, %c;" KEEP("%r1"), "int_mad store");
    assert_lowers("h100", "add.u32 %r0, %a, %b; add.u32 %r1, %r0, %c;" KEEP("%r1"), "int_add store");
    assert_lowers("g80", "add.u32 %r0, %a, %b; add.u32 %r1, %r0, %c;" KEEP("%r1"), "int_add int_add store");
    assert_lowers("h100", "and.b32 %r0, %a, %b; xor.b32 %r1, %r0, %c; or.b32 %r2, %r1, %a;" KEEP("%r2"),
                  "logic logic store");
}

START_TEST(a_right_shift_joins_a_sum_and_a_mask_joins_a_test_for_zero) {
    assert_lowers("h100", "shr.u32 %r0, %a, 5; add.u32 %r1, %r0, %c;" KEEP("%r1"), "logic store");
    assert_lowers("h100", "shr.u32 %r0, %a, %b; add.u32 %r1, %r0, %c;" KEEP("%r1"), "logic int_add store");
    assert_lowers("h100", "and.b32 %r0, %a, %b; setp.ne.u32 %p, %r0, 0; @%p " KEEP("%a"), "compare store");
    assert_lowers("h100", "and.b32 %r0, %a, %b; setp.ne.u32 %p, %r0, 1; @%p " KEEP("%a"),
                  "logic compare store");
}

START_TEST(hopper_takes_the_minimum_of_a_sum_in_one_instruction) {
    assert_lowers("h100", "add.s32 %r0, %a, %b; min.s32 %r1, %r0, %c;" KEEP("%r1"), "logic store");
    assert_lowers("a100", "add.s32 %r0, %a, %b; min.s32 %r1, %r0, %c;" KEEP("%r1"), "int_add logic store");
}

START_TEST(conversions_that_a_neighbour_makes_are_free) {
    assert_lowers("h100", "cvt.rmi.f32.f32 %f0, %x; cvt.rzi.s32.f32 %r0, %f0;" KEEP("%r0"), "convert store");
    assert_lowers("h100", "cvt.s64.s32 %d, %a; add.u64 %at, %d, %at;" KEEP("%a"), "int_add*2 store");
    assert_lowers("h100", ".reg .u16 %h; ld.global.u8 %h, [%at]; cvt.u32.u16 %r0, %h;" KEEP("%r0"),
                  "load store");
}

START_TEST(a_stride_is_multiplied_again_to_step_an_address_in_one_instruction) {
    assert_lowers("h100", "mul.wide.s32 %d, %a, 4; bar.sync 0; add.u64 %at, %at, %d;" KEEP("%a"),
                  "barrier | int_mul_wide store");
}

START_TEST(the_reciprocal_of_a_power_of_two_is_dropped_if_both_flush) {
#define POWER "ex2.approx.ftz.f32 %f0, %x;"
    assert_lowers("h100", POWER "rcp.approx.ftz.f32 %f1, %f0;" KEEP("%f1"), "sfu store");
    assert_lowers("h100", POWER "div.approx.ftz.f32 %f1, %y, %f0;" KEEP("%f1"), "sfu float_mul store");
    assert_lowers("h100", POWER "rcp.approx.f32 %f1, %f0;" KEEP("%f1"), "sfu sfu_scaled*4 store");
    assert_lowers("h100", POWER "rcp.approx.ftz.f32 %f1, %f0;" KEEP("%f1") KEEP("%f0"),
                  "sfu sfu store store");
}

START_TEST(repeated_work_is_done_once_unless_its_inputs_may_have_changed) {
#define TWICE(operation, source, between) \
    operation " %r0, " source ";" between operation " %r1, " source ";" KEEP("%r0") KEEP("%r1")
    ck_assert_int_eq(count_on_h100("bit_count", "%s", TWICE("popc.b32", "%a", "")), 1);
    ck_assert_int_eq(count_on_h100("bit_count", "%s", TWICE("popc.b32", "%a", "not.b32 %a, %a;")), 2);
    ck_assert_int_eq(count_on_h100("load", "%s", TWICE("ld.global.u32", "[%at]", "")), 1);
    ck_assert_int_eq(count_on_h100("load", "%s", TWICE("ld.global.u32", "[%at]", KEEP("%a"))), 2);
    ck_assert_int_eq(count_on_h100("load", "%s", TWICE("ld.volatile.global.u32", "[%at]", "")), 2);
}

#define LOAD_PAIR(shift)      \
    "shl.b32 %r0, %a, " shift \
    "; ld.shared.f32 %f0, [%r0]; ld.shared.f32 %f1, [%r0+4]; add.f32 %f2, %f0, %f1;" KEEP("%f2")

START_TEST(neighbouring_shared_loads_merge_if_they_are_aligned) {
    assert_lowers("h100", LOAD_PAIR("3"), "int_add shared float_add store");
    assert_lowers("h100", LOAD_PAIR("2"), "int_add shared shared float_add store");
}

START_TEST(a_g80_takes_one_operand_straight_from_shared_memory) {
    assert_lowers("g80", LOAD_PAIR("3"), "int_add shared shared_operand float_add store");
}

#define SKIP(body) "setp.eq.u32 %p, %a, 0; @%p bra over;" body "over:" KEEP("%x")
#define TWO_ADDS "add.f32 %x, %x, %y; add.f32 %x, %x, %z;"

START_TEST(a_short_branch_becomes_a_predicate) { // a G80's limit is 4 instructions
    assert_lowers("g80", SKIP(TWO_ADDS TWO_ADDS), "float_add compare float_add float_add float_add store");
    assert_lowers("g80", SKIP(TWO_ADDS TWO_ADDS "neg.f32 %x, %x;"),
                  "compare branch | float_add float_add float_add float_add float_add | store");
}

#define ADD "add.f32 %x, %x, %y;"
#define LOAD "ld.global.f32 %y, [%at+4];"

static int branches_around(const char *one_arm, const char *other_arm) {
    return count_on_h100("branch", "setp.eq.u32 %%p, %%a, 0; @%%p bra other; %s bra join; other: %s join: %s",
                         one_arm, other_arm, KEEP("%x"));
}

START_TEST(each_arm_of_a_branch_has_its_own_limit) {
    int most = (int)machine_named("h100").assembler.predicated_instructions;
    ck_assert_int_eq(branches_around(repeated(most, ADD), repeated(most, ADD)), 0);
    ck_assert_int_eq(branches_around(ADD, repeated(most + 1, ADD)), 2);
}

START_TEST(a_global_load_raises_the_limit_to_20) {
    ck_assert_int_eq(branches_around(LOAD ADD, repeated(20, ADD)), 0);
    ck_assert_int_eq(branches_around(LOAD ADD, repeated(21, ADD)), 2);
    ck_assert_int_eq(branches_around("ld.shared.f32 %y, [%a];" ADD, repeated(20, ADD)), 2);
}

START_TEST(a_three_way_branch_stays_but_a_second_condition_joins_the_first) {
    ck_assert_int_ge(branches_around("setp.eq.u32 %p, %b, 0; @%p bra third;" ADD "bra join; third:" ADD, ADD),
                     2);
    ck_assert_int_eq(count_on_h100("branch", "%s", SKIP("setp.eq.u32 %p, %b, 0; @%p bra over;" ADD)), 0);
    ck_assert_int_eq(count_on_h100("branch", "%s", SKIP(ADD "setp.eq.u32 %p, %b, 0; @%p bra over;" ADD)), 1);
}

START_TEST(a_branch_that_may_diverge_has_a_convergence_barrier) {
    const char *skip = "setp.eq.u32 %p, %r0, 0; @%p bra over;", *arm = repeated(30, ADD),
               *end = "over:" KEEP("%x");
    ck_assert_int_eq(count_on_h100("branch*3", "mov.u32 %%r0, %%tid.x; %s %s %s", skip, arm, end), 1);
    ck_assert_int_eq(
        count_on_h100("branch*3", "mov.u32 %%r0, %%tid.x; %s %s %s %s %s", skip, arm, skip, arm, end), 1);
    ck_assert_int_eq(count_on_h100("branch*3", "mov.u32 %%r0, %%ctaid.x; %s %s %s", skip, arm, end), 0);
    ck_assert_int_eq(
        count_on_h100("branch*3", "again: mov.b32 %%r0, %%x; %s %s bra again; %s", skip, arm, end), 0);
}

#define SHUFFLE "shfl.sync.up.b32 %x, %x, 1, 0, -1;"

START_TEST(a_shuffle_or_a_division_is_never_predicated) {
    ck_assert_int_eq(branches_around(LOAD SHUFFLE ADD, ADD), 2);
    ck_assert_int_eq(branches_around(LOAD "div.rn.f32 %x, %x, %y;", ADD), 2);
}

START_TEST(a_load_is_hoisted_above_a_shuffle_or_an_integer_division_but_not_a_rounded_one) {
    assert_lowers("h100", SHUFFLE LOAD ADD KEEP("%x"), "load shuffle float_add store");
    ck_assert_int_eq(count_on_h100("load uint_div", "%s", "div.u32 %a, %a, %b;" LOAD KEEP("%a") KEEP("%y")),
                     1);
    ck_assert_int_eq(count_on_h100("load float_div", "%s", "div.rn.f32 %x, %x, %z;" LOAD ADD KEEP("%x")), 0);
}

#define LOOP(pragma, step)                                      \
    "again:" pragma "add.f32 %x, %x, %y; add.u32 %a, %a, " step \
    "; setp.lt.u32 %p, %a, %b; @%p bra again;" KEEP("%x")

START_TEST(a_counted_loop_is_unrolled_and_tested_once) {
    const char *rolled = "int_add float_add compare branch | store";
    assert_lowers("h100", LOOP("", "1"),
                  "int_add float_add compare float_add float_add float_add branch | store");
    assert_lowers("h100", LOOP(".pragma \"nounroll\";", "1"), rolled);
    assert_lowers("h100", LOOP("", "%c"), rolled);
}

static int copies_of_loop(const char *start, int adds) {
    ck_assert_int_gt(adds, 0);
    return count_on_h100("float_add",
                         "again: %s %s add.u32 %%a, %%a, -4; setp.ne.u32 %%p, %%a, 0; @%%p bra again; %s",
                         start, repeated(adds, ADD), KEEP("%x")) /
           adds;
}

// The counter and its test count too. NVVM's own unrolling leaves such a counter, which steps by 4.
START_TEST(a_loop_is_unrolled_four_times_or_not_at_all_and_loads_allow_a_longer_one) {
    int most = (int)machine_named("h100").assembler.unrolled_instructions / 4;
    ck_assert_int_eq(copies_of_loop("", most - 2), 4);
    ck_assert_int_eq(copies_of_loop("", most - 1), 1);
    ck_assert_int_eq(copies_of_loop("ld.shared.f32 %y, [%a];", most + 1), 4);
    ck_assert_int_eq(copies_of_loop("ld.shared.f32 %y, [%a];", most + 2), 1);
    ck_assert_int_eq(copies_of_loop(LOAD, 2 * most - 5), 4);
    ck_assert_int_eq(copies_of_loop(LOAD, 2 * most - 4), 1);
    ck_assert_int_eq(copies_of_loop("div.rn.f32 %y, %y, %z;", 1), 1);
}

START_TEST(a_load_is_hoisted_but_not_above_a_store_that_it_may_alias) {
    assert_lowers("h100", "popc.b32 %r0, %a; ld.global.u32 %r1, [%at+4]; min.u32 %r2, %r0, %r1;" KEEP("%r2"),
                  "load bit_count logic store");
    assert_lowers("h100", KEEP("%a") "ld.global.u32 %r1, [%at+4];" KEEP("%r1"), "load store store");
    assert_lowers("h100", KEEP("%a") "ld.global.u32 %r1, [%w+4];" KEEP("%r1"), "store load store");
}

// Each sum needs only its own load, so hoisting all the loads would take a register for each.
static const char *sum_of_loads(int count) {
    Text code = {0};
    for (int i = 0; i < count; i++)
        text_printf(&code, "ld.global.f32 %%f0, [%%at+%d]; add.f32 %%x, %%x, %%f0;", 4 * i);
    text_printf(&code, "%s", KEEP("%x"));
    return keep_for_test(text_take(&code));
}

START_TEST(hoisting_stops_where_it_would_cost_occupancy) {
    ck_assert_uint_lt(lower_within("h100", UINT32_MAX, sum_of_loads(10)).registers, 32);
    ck_assert_uint_eq(lower_within("h100", UINT32_MAX, sum_of_loads(100)).registers, 32);
}

// So many values stay live across the code.
static const char *holding(int count, const char *code) {
    Text text = {0};
    text_printf(&text, ".reg .u32 %%held<%d>;", count);
    for (int i = 0; i < count; i++) text_printf(&text, "ld.global.u32 %%held%d, [%%at+%d];", i, 4 * i);
    text_printf(&text, "bar.sync 0; %s bar.sync 0;", code);
    for (int i = 0; i < count; i++) text_printf(&text, "st.global.u32 [%%at+%d], %%held%d;", 4 * i, i);
    return keep_for_test(text_take(&text));
}

// Beside those held, the sum needs 4 reserved registers, an address of 2, itself and a load.
START_TEST(the_register_target_is_the_end_of_an_occupancy_step) {
    static const struct {
        int held;
        uint32_t registers;
    } CASES[] = {{23, 32}, {24, 40}, {71, 80}, {72, 96}, {119, 128}, {120, 168}};
    for (size_t c = 0; c < sizeof CASES / sizeof *CASES; c++)
        ck_assert_uint_eq(
            lower_within("h100", UINT32_MAX, holding(CASES[c].held, sum_of_loads(100))).registers,
            CASES[c].registers);
}

START_TEST(a_kernels_own_bounds_are_its_register_target) {
    const char *code = sum_of_loads(100);
    ck_assert_uint_eq(lower_directed("h100", ".maxntid 256", UINT32_MAX, code).registers, 32);
    ck_assert_uint_eq(lower_directed("h100", ".maxntid 256 .minnctapersm 4", UINT32_MAX, code).registers, 64);
    ck_assert_uint_eq(lower_directed("h100", ".maxnreg 48", UINT32_MAX, code).registers, 48);
}

START_TEST(a_tiles_loads_go_out_in_a_batch_before_its_shared_stores) {
    Text copies = {0};
    for (int i = 0; i < 32; i++)
        text_printf(&copies, "ld.global.f32 %%f0, [%%at+%d]; st.shared.f32 [%%a+%d], %%f0;", 128 * i,
                    128 * i);
    const char *code = holding(140, keep_for_test(text_take(&copies)));
    assert_contains(lower_within("h100", UINT32_MAX, code).operations,
                    keep_for_test(format_string("barrier | %sshared ", repeated(19, "load "))));
}

static uint32_t registers_beside(int held, int loads, const char *special) {
    const char *code = keep_for_test(format_string("mov.u32 %%r0, %s; bar.sync 0; %s bar.sync 0; %s", special,
                                                   sum_of_loads(loads), KEEP("%r0")));
    return lower_within("h100", UINT32_MAX, holding(held, code)).registers;
}

START_TEST(an_invariant_goes_in_a_uniform_register_only_to_save_occupancy) {
    ck_assert_uint_eq(registers_beside(12, 1, "%ctaid.x"), registers_beside(12, 1, "%tid.x"));
    ck_assert_uint_eq(registers_beside(23, 100, "%ctaid.x"), 32);
    ck_assert_uint_eq(registers_beside(23, 100, "%tid.x"), 40);
}

// ptxas 13.0 gives it 32 registers, the most with which two blocks of 1,024 threads share an SM.
START_TEST(a_tiled_product_is_not_put_beyond_an_occupancy_cliff) {
    const char *report = shell("WARPSIM_PTXAS=none warpsim run $SOURCE/tests/models/data/tiled_product.ptx "
                               "--gpu h100 --grid 16,16 "
                               "--block 32,32 --arg i32:512 --arg 'f32[262144]' --arg 'f32[262144]' --arg "
                               "'f32[262144]' --timing 2>&1")
                             .out;
    assert_contains(report, "32 registers per thread (estimated)");
    assert_contains(report, "100%: 2 blocks per SM");
    ck_assert_ptr_null(strstr(report, "cliff"));
}

START_TEST(scoreboard_slots_are_used_again) {
    ck_assert_uint_eq(lower_within("h100", UINT32_MAX, sum_of_loads(100)).slots,
                      lower_within("h100", UINT32_MAX, sum_of_loads(200)).slots);
}

START_TEST(each_register_too_many_is_reloaded_and_every_second_stored) {
    const char *code =
        "ld.global.v4.f32 {%f0, %f1, %f2, %f3}, [%at]; ld.global.v4.f32 {%f4, %f5, %f6, %f7}, [%at+16];"
        "st.global.v4.f32 [%at+16], {%f0, %f1, %f2, %f3}; st.global.v4.f32 [%at], {%f4, %f5, %f6, %f7};";
    Lowered roomy = lower_within("h100", 14, code), tight = lower_within("h100", 12, code);
    ck_assert_uint_eq(roomy.registers, 14); // 8 values, an address of 2, and the 4 that are reserved
    ck_assert_str_eq(roomy.operations, "load load store store");
    ck_assert_uint_eq(tight.registers, 12);
    ck_assert_uint_eq(tight.wanted_registers, 18); // with no limit, they are not packed tightly
    ck_assert_str_eq(tight.operations, "reload load load spill reload store store");
}

START_TEST(show_lowered_lists_each_operation_beside_its_ptx) {
    scratch_file("k.ptx", kernel_with("", "mul.f32 %f0, %x, %y;\nadd.f32   %f1, %f0, %z;" KEEP("%f1")));
    const char *run = "warpsim run k.ptx --gpu h100 --block 1 --grid 1 --arg 'u64[8]'";
    const char *listing = shell("%s --show-lowered 2>&1 | tr -s ' '", run).out;
    assert_contains(listing, "k on h100, in ");
    assert_contains(listing, " sp 1 4 7 add.f32 %f1, %f0, %z\n");
    assert_contains(listing, "\n float_fma v");
    ck_assert_ptr_null(strstr(listing, "float_mul v"));
    ck_assert_ptr_null(strstr(shell("%s 2>&1", run).out, "float_fma v"));
}

TEST_MAIN(a_multiply_and_an_add_are_contracted_by_the_engines_rule, unread_results_cost_nothing,
          constants_and_parameters_are_folded_into_operands, a_copy_is_coalesced_unless_both_values_live_on,
          an_upper_half_that_nothing_needs_is_not_computed, a_g80_multiplies_small_numbers_in_one_instruction,
          products_and_divisions_by_constants_are_reduced_in_strength,
          an_integer_atomic_at_a_uniform_address_is_aggregated, negations_and_offsets_are_free_in_an_operand,
          pairs_of_integer_operations_combine, a_right_shift_joins_a_sum_and_a_mask_joins_a_test_for_zero,
          hopper_takes_the_minimum_of_a_sum_in_one_instruction, conversions_that_a_neighbour_makes_are_free,
          a_stride_is_multiplied_again_to_step_an_address_in_one_instruction,
          the_reciprocal_of_a_power_of_two_is_dropped_if_both_flush,
          repeated_work_is_done_once_unless_its_inputs_may_have_changed,
          neighbouring_shared_loads_merge_if_they_are_aligned,
          a_g80_takes_one_operand_straight_from_shared_memory, a_short_branch_becomes_a_predicate,
          each_arm_of_a_branch_has_its_own_limit, a_global_load_raises_the_limit_to_20,
          a_three_way_branch_stays_but_a_second_condition_joins_the_first,
          a_shuffle_or_a_division_is_never_predicated,
          a_load_is_hoisted_above_a_shuffle_or_an_integer_division_but_not_a_rounded_one,
          a_counted_loop_is_unrolled_and_tested_once,
          a_loop_is_unrolled_four_times_or_not_at_all_and_loads_allow_a_longer_one,
          a_load_is_hoisted_but_not_above_a_store_that_it_may_alias,
          hoisting_stops_where_it_would_cost_occupancy, the_register_target_is_the_end_of_an_occupancy_step,
          a_kernels_own_bounds_are_its_register_target,
          a_tiles_loads_go_out_in_a_batch_before_its_shared_stores,
          an_invariant_goes_in_a_uniform_register_only_to_save_occupancy,
          a_branch_that_may_diverge_has_a_convergence_barrier,
          a_tiled_product_is_not_put_beyond_an_occupancy_cliff, scoreboard_slots_are_used_again,
          each_register_too_many_is_reloaded_and_every_second_stored,
          show_lowered_lists_each_operation_beside_its_ptx)
