// Options, launch files and bad input, through the real program.
#include "harness/command.h"
#include "harness/suite.h"
#include "support/alloc.h"

#define NEIGHBOUR "$SOURCE/examples/left_neighbour"

static void assert_refused(const char *arguments, const char *message) {
    Finished outcome = expect_status(2, shell("warpsim %s", arguments));
    assert_contains(outcome.err, message);
    ck_assert_str_eq(outcome.out, "");
}

START_TEST(help_lists_commands_and_their_options) {
    assert_contains(expect_status(0, shell("warpsim --help")).out, "occupancy");
    assert_contains(expect_status(0, shell("warpsim run --help")).out, "--barriers hardware|relaxed");
    assert_contains(expect_status(0, shell("warpsim help occupancy")).out, "--threads-per-block N");
    assert_refused("", "Usage: warpsim");
}
END_TEST

START_TEST(bad_options_name_the_cause) {
    static const char *const CASES[][2] = {
        {"rnu", "did you mean \"run\"?"},
        {"run", "run needs a file"},
        {"run absent.ptx", "cannot read absent.ptx"},
        {"run " NEIGHBOUR ".json --blok 8", "did you mean --block?"},
        {"run " NEIGHBOUR ".json --block", "--block needs a value"},
        {"run " NEIGHBOUR ".json --block 1,2,3,4", "--block 1,2,3,4: expected X, X,Y or X,Y,Z"},
        {"run " NEIGHBOUR ".json --gpu h10", "did you mean \"h100\"?"},
        {"run " NEIGHBOUR ".json --set sm.cuont=2", "did you mean \"sm.count\"?"},
        {"run " NEIGHBOUR ".json --kernel left_neighbor", "left_neighbour"},
        {"run " NEIGHBOUR ".json --lines 9-3", "FROM <= TO"},
        {"run " NEIGHBOUR ".json --print 1", "there is no argument \"1\""},
        {"run " NEIGHBOUR ".json --arg i32:7", "a pointer takes a buffer"},
        {"run " NEIGHBOUR ".ptx --block 8", "takes 1 argument (.u64), but 0 are given"},
        {"run " NEIGHBOUR ".ptx", "such as --block 256"},
        {"run $SOURCE/tests/tools/data/barriers.ptx --block 8", "--kernel: flat, nested, named, half_warp"},
        {"occupancy --registers 10", "needs --threads-per-block"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) assert_refused(CASES[i][0], CASES[i][1]);
}
END_TEST

START_TEST(mistakes_in_files_have_a_line_and_column) {
    static const char *const CASES[][2] = {
        {"{\"source\": \"k.ptx\",\n \"blokc\": 8}",
         "l.json:2:2: error: unknown key \"blokc\"; did you mean \"block\"?"},
        {"{\"source\": \"k.ptx\"\n \"block\": 8}", "l.json:2:2: error:"},
        {"{\"source\": \"k.ptx\",\n \"block\": 0}", "l.json:2:11: error:"},
        {"{\"source\": \"absent.ptx\"}", "l.json:1:12: error: cannot read absent.ptx"},
        {"{\"source\": \"bad.ptx\", \"block\": 1}", "bad.ptx:3:14: error:"},
    };
    scratch_file("k.ptx", ".entry k() { ret; }");
    scratch_file("bad.ptx", ".entry k() {\n .reg .u32 %a;\n mov.u32 %a, %b;\n}");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        scratch_file("l.json", CASES[i][0]);
        assert_refused("run l.json", CASES[i][1]);
    }
}
END_TEST

START_TEST(files_saved_on_windows_change_nothing) {
    const char *plain =
        expect_status(0, shell("cp $SOURCE/examples/nested.* . && warpsim run nested.json")).out;
    Finished saved =
        shell("for f in nested.*; do { printf '\\357\\273\\277'; sed 's/$/\\r/' $f; printf '\\r\\n\\r\\n'; }"
              " >new && mv new $f; done; warpsim run nested.json");
    ck_assert_str_eq(expect_status(0, saved).out, plain);
}
END_TEST

START_TEST(a_launch_files_paths_start_from_its_folder) {
    scratch_file("lab/in.csv", "value\n5\n6\n");
    scratch_file("lab/cost.json", "{\"weights\": {\"global\": 2.5}}");
    scratch_file("lab/gpu.json", "{\"extends\": \"h100\"}");
    scratch_file("lab/l.json",
                 "{\"source\": \"left_neighbour.ptx\", \"block\": [2, 1], \"arg\": \"i32[2]=@in.csv\","
                 " \"print\": 0, \"cost\": \"cost.json\", \"gpu\": \"gpu.json\", \"json\": \"r.json\"}");
    expect_status(0, shell("cp " NEIGHBOUR ".ptx lab && warpsim run lab/l.json"));
    const cJSON *report = scratch_json("lab/r.json");
    ck_assert_str_eq(string_at(report, "gpu"), "gpu");
    ck_assert_double_eq(number_at(report, "buffers.0.values.1"), 11);
    ck_assert_double_eq(number_at(report, "launches.0.warp_ops"), 5); // a load and a store
}
END_TEST

START_TEST(a_failed_launch_has_status_3_and_a_report) {
    static const char *const CASES[][3] = {
        {"--expect 0=1,3,5,7,9,11,13,16", "wrong-result",
         "element 7 of argument 0 is 15, but 16 was expected"},
        {"--block 9", "out-of-bounds", "left_neighbour.ptx:15: error:"},
        {"--block 1024", "launch-refused", "--gpu h100"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_contains(
            expect_status(3, shell("warpsim run " NEIGHBOUR ".json --json r.json %s", CASES[i][0])).out,
            CASES[i][2]);
        ck_assert_str_eq(string_at(scratch_json("r.json"), "findings.0.kind"), CASES[i][1]);
    }
}
END_TEST

START_TEST(a_refusal_can_be_suppressed_unless_a_result_is_expected) {
    scratch_file("k.ptx", ".entry k(.param .u64 p) { ret; }");
    const char *run = "warpsim run k.ptx --block 2048 --arg 'u32[1]' --suppress launch-refused";
    assert_contains(expect_status(0, shell("%s", run)).out, "1 finding was suppressed");
    assert_contains(expect_status(2, shell("%s --expect 0=0", run)).err, "2048 threads");
}
END_TEST

START_TEST(saved_reports_compare_as_their_launch_files_do) {
    Finished live =
        expect_status(0, shell("warpsim compare $SOURCE/examples/flat.json $SOURCE/examples/nested.json"));
    Finished saved =
        shell("for k in flat nested; do warpsim run $SOURCE/examples/$k.json --json - >$k.json; done;"
              " warpsim compare flat.json nested.json");
    ck_assert_str_eq(expect_status(0, saved).out, live.out);
    assert_refused("run flat.json", "is a saved report");
}
END_TEST

START_TEST(occupancy_names_the_limit_and_the_cliff) {
    const char *out =
        expect_status(0, shell("warpsim occupancy --threads-per-block 256 --registers 10 --json o.json")).out;
    assert_contains(out, "Next cliff: 11 registers per thread give 2 blocks per SM");
    ck_assert_double_eq(number_at(scratch_json("o.json"), "blocks_per_sm"), 3);
    out = expect_status(0, shell("warpsim occupancy --threads-per-block 256 --registers 11")).out;
    assert_contains(out, "2 blocks per SM: 16 of 24 warps (67%), limited by registers");
}
END_TEST

TEST_MAIN(help_lists_commands_and_their_options, bad_options_name_the_cause,
          mistakes_in_files_have_a_line_and_column, files_saved_on_windows_change_nothing,
          a_launch_files_paths_start_from_its_folder, a_failed_launch_has_status_3_and_a_report,
          a_refusal_can_be_suppressed_unless_a_result_is_expected,
          saved_reports_compare_as_their_launch_files_do, occupancy_names_the_limit_and_the_cliff)
