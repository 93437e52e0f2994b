#include "harness/machines.h"
#include "harness/scratch.h"
#include "models/cost.h"
#include "support/alloc.h"

START_TEST(the_8800_gtx_has_its_published_shape) {
    Machine g80 = machine_named("g80");
    ck_assert_uint_eq(g80.sm.count * g80.sm.scalar_processors, 128);
    ck_assert_uint_eq(g80.sm.registers, 8192);
    ck_assert_uint_eq(g80.sm.threads, 768);
    double value = 0;
    ck_assert(machine_get(&g80, "clock_mhz", &value) && value == 1350);
    ck_assert(machine_get(&g80, "limits.block[2]", &value) && value == 64);
    Machine h100 = machine_named("h100");
    ck_assert(machine_get(&h100, "memory.bytes", &value) && value == 85017493504.0);
    ck_assert(machine_get(&h100, "sm.independent_thread_scheduling", &value) && value == 1);
    ck_assert(!machine_get(&h100, "name", &value));
}
END_TEST

START_TEST(a_file_extends_one_beside_it) {
    scratch_file("in/base.json", "{\"extends\": \"g80\", \"sm\": {\"count\": 30, \"notes\": \"GT200\"}}");
    Machine machine = machine_named(scratch_file(
        "in/big.json", "{\"extends\": \"base.json\", \"sm.registers\": 16384, \"limits.grid\": [9, 8]}"));
    ck_assert_str_eq(machine.name, "big");
    ck_assert_uint_eq(machine.sm.count, 30);
    ck_assert_uint_eq(machine.sm.registers, 16384);
    ck_assert_uint_eq(machine.sm.threads, 768);
    ck_assert_uint_eq(machine.limits.grid[1], 8);
}
END_TEST

START_TEST(bad_machines_are_refused_by_name) {
    static const char *const CASES[][2] = {
        {"{\"extends\": \"g80\",\n \"sm\": {\"cuont\": 2}}",
         "m.json:2:9: error: unknown machine field \"sm.cuont\"; did you mean \"sm.count\"?"},
        {"{\"extends\": \"g80\", \"banks\": 32}", "did you mean \"shared.banks\"?"},
        {"{\"extends\": \"g80\", \"sm.count\": 0}", "1:32: error: sm.count: expected a whole number from 1"},
        {"{\"extends\": \"g80\", \"sm.count\": [1]}", "takes a single value"},
        {"{\"extends\": \"g80\", \"shared.banks\": 24}", "expected a power of two"},
        {"{\"extends\": \"g80\", \"memory.coalescing\": \"no\"}", "expected half-warp-in-order or sectors"},
        {"{\"extends\": \"g80\", \"sm.threads\": 256}",
         "limits.threads_per_block (512) cannot exceed sm.threads"},
        {"{\"extends\": \"h10\"}", "1:13: error: unknown machine \"h10\"; did you mean \"h100\"?"},
        {"{\"extends\": \"m.json\"}", "in a circle"},
        {"{\"sm.count\": 2}", "description is missing"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Machine machine;
        Error error;
        ck_assert(!machine_load(&machine, scratch_file("m.json", CASES[i][0]), &error));
        assert_contains(error.message, CASES[i][1]);
    }
}
END_TEST

START_TEST(a_field_that_is_no_longer_used_is_ignored) {
    scratch_file("old.json", "{\"extends\": \"h100\", \"writes\": {\"l2_line_turnaround\": 10}}");
    ck_assert_uint_eq(machine_named(scratch_path("old.json")).sm.count, 132);
}

START_TEST(set_changes_one_field) {
    Machine machine = machine_named("g80");
    Error error;
    ck_assert(machine_set(&machine, "shared.broadcast=any-word", &error));
    ck_assert(machine_set(&machine, "sm.independent_thread_scheduling=true", &error));
    ck_assert(machine.shared.broadcast == BROADCAST_ANY_WORD && machine.sm.independent_thread_scheduling);
    ck_assert(!machine_set(&machine, "sm.count", &error));
    ck_assert(machine_set(&machine, "sm.threads=1000", &error));
    ck_assert(!machine_validate(&machine, &error));
    assert_contains(error.message, "sm.threads is 1000");
}
END_TEST

START_TEST(cost_tables_weigh_classes) {
    CostTable table;
    Error error;
    ck_assert(cost_table_load(&table, "test-add-barrier", &error));
    for (InstructionClass i = 0; i < CLASS_COUNT; i++)
        ck_assert(table.weights[i] == (i == CLASS_COMPARE || i == CLASS_FLOAT_ADD || i == CLASS_BARRIER));
    ck_assert(cost_table_load(
        &table, scratch_file("my.json", "{\"default\": 1, \"weights\": {\"sfu\": 2.5}}"), &error));
    ck_assert_str_eq(table.name, "my");
    ck_assert(table.weights[CLASS_SFU] == 2.5 && table.weights[CLASS_MOVE] == 1);
    ck_assert(!cost_table_load(&table, scratch_file("my.json", "{\"weights\": {\"barier\": 1}}"), &error));
    assert_contains(error.message, "my.json:1:14: error: unknown key \"barier\"; did you mean \"barrier\"?");
    ck_assert(!cost_table_load(&table, scratch_file("my.json", "{\"default\": -1}"), &error));
    assert_contains(error.message, "a weight is a number from 0");
}
END_TEST

TEST_MAIN(a_field_that_is_no_longer_used_is_ignored, the_8800_gtx_has_its_published_shape,
          a_file_extends_one_beside_it, bad_machines_are_refused_by_name, set_changes_one_field,
          cost_tables_weigh_classes)
