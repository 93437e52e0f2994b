// Each pass of the lowering, on a few instructions, beside a case that it must leave alone.
#include "harness/command.h"
#include "harness/machines.h"
#include "frontends/ptx/ptx.h"
#include "models/lowering/lowering.h"

#include <string.h>

// %a, %b, %c, %x, %y, %z and %at are loaded in a region of their own; `code` is the next, up to its first
// branch or barrier. Tests keep a result alive by storing it.
static const char *kernel_with(const char *code) {
    return keep_for_test(format_string(
        ".entry k(.param .u64 in) {\n"
        ".reg .u32 %%a, %%b, %%c, %%r<8>; .reg .f32 %%x, %%y, %%z, %%f<8>; .reg .u64 %%at, %%w, %%d; .reg "
        ".pred "
        "%%p;\n"
        "ld.param.u64 %%w, [in]; ld.global.u64 %%at, [%%w];\n"
        "ld.global.v4.u32 {%%a, %%b, %%c, _}, [%%w+16]; ld.global.v4.f32 {%%x, %%y, %%z, _}, [%%w+32];\n"
        "bar.sync 0;\n%s\nret; }",
        code));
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

static Lowered lower_within(const char *gpu, uint32_t register_limit, const char *code) {
    Machine machine = machine_named(gpu);
    Module *module = ptx_module_create();
    const char *ptx = kernel_with(code);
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

#define LOOP(pragma, step)                                      \
    "again:" pragma "add.f32 %x, %x, %y; add.u32 %a, %a, " step \
    "; setp.lt.u32 %p, %a, %b; @%p bra again;" KEEP("%x")

START_TEST(a_counted_loop_is_unrolled_and_tested_once) {
    const char *rolled = "int_add float_add compare branch | store";
    assert_lowers("h100", LOOP("", "1"),
                  "float_add int_add float_add compare float_add float_add branch | store");
    assert_lowers("h100", LOOP(".pragma \"nounroll\";", "1"), rolled);
    assert_lowers("h100", LOOP("", "%c"), rolled);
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
    // A full SM has 32 for each thread. The scheduler's count can be over by the load in hand.
    uint32_t registers = lower_within("h100", UINT32_MAX, sum_of_loads(100)).registers;
    ck_assert_msg(registers == 32 || registers == 33, "it takes %u registers", registers);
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
    ck_assert_uint_eq(tight.wanted_registers, 14);
    ck_assert_str_eq(tight.operations, "reload load load spill reload store store");
}

START_TEST(show_lowered_lists_each_operation_beside_its_ptx) {
    scratch_file("k.ptx", kernel_with("mul.f32 %f0, %x, %y;\nadd.f32   %f1, %f0, %z;" KEEP("%f1")));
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
          pairs_of_integer_operations_combine, neighbouring_shared_loads_merge_if_they_are_aligned,
          a_g80_takes_one_operand_straight_from_shared_memory, a_short_branch_becomes_a_predicate,
          a_counted_loop_is_unrolled_and_tested_once,
          a_load_is_hoisted_but_not_above_a_store_that_it_may_alias,
          hoisting_stops_where_it_would_cost_occupancy, scoreboard_slots_are_used_again,
          each_register_too_many_is_reloaded_and_every_second_stored,
          show_lowered_lists_each_operation_beside_its_ptx)
