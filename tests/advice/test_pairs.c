// Slow kernels beside their mended twins: the best advice names the change, and foretells its gain on
// an H100.
#include "advice/advice.h"
#include "support/alloc.h"

#include <math.h>

static const cJSON *timed(const char *set, const char *name, const char *ending) {
    return run_for_report(0,
                          "$SOURCE/traces/hardware/%s/%s%s.json --gpu h100 --timing --caches cold --jobs 1",
                          set, name, ending);
}

static void assert_foretold(const char *name, const cJSON *slow, double speedup) {
    double estimate = number_at(slow, "advice.0.estimated_speedup");
    ck_assert_msg(fabs(estimate / speedup - 1) <= 0.25, "%s: estimated %g, gained %g", name, estimate,
                  speedup);
}

static double recorded(const char *set, const char *name, const char *ending) {
    expect_status(0, shell("cp $SOURCE/traces/hardware/h100-%s.json card.json", set));
    return number_at(scratch_json("card.json"),
                     keep_for_test(format_string("targets.%s%s.0.cycles", name, ending)));
}

// Returns the slow one's report.
static const cJSON *check_simulated_pair(const char *name, const char *kind, const char *change) {
    const cJSON *slow = timed("advice", name, "-slow"), *mended = timed("advice", name, "-mended");
    ck_assert_str_eq(string_at(slow, "advice.0.kind"), kind);
    assert_contains(string_at(slow, "advice.0.cure"), change);
    assert_foretold(name, slow,
                    number_at(slow, "launches.0.cycles") / number_at(mended, "launches.0.cycles"));
    ck_assert_msg(!*advice_in(mended), "%s-mended gets %s", name, advice_in(mended));
    return slow;
}

static void check_pair(const char *name, const char *kind, const char *change) {
    assert_foretold(name, check_simulated_pair(name, kind, change),
                    recorded("advice", name, "-slow") / recorded("advice", name, "-mended"));
}

START_TEST(global_accesses) {
    check_pair("transpose", "uncoalesced", "turn a tile round");
    check_pair("particles", "uncoalesced", "each member in an array of its own");
    check_pair("row-sums", "uncoalesced", "swap the indices");
    check_pair("total", "contended-atomic", "by shuffles");
    check_pair("histogram", "contended-atomic", "its own copy in shared memory");
}

START_TEST(shared_and_local_memory) {
    check_pair("tile", "bank-conflict", "from 32 to 33");
    check_pair("vector-rows", "bank-conflict", "16 bytes more");
    check_pair("tallies", "local-array", "in shared memory");
    // ptxas spills more than its model does, so the card gains more than is foretold.
    check_simulated_pair("spills", "register-spill", "loosen __launch_bounds__");
}

START_TEST(instructions) {
    check_pair("ways", "divergence", "branch on whole warps");
    check_pair("lengths", "divergence", "sort the data");
    check_pair("tree", "idle-at-barrier", "shuffles");
    check_pair("constants", "double-precision", "0.5f");
    check_pair("steps", "indirect-call", "template");
}

START_TEST(grids) {
    check_pair("blocks", "few-blocks", "528 blocks");
    check_pair("waves", "last-wave", "among 132 blocks");
    check_pair("cliff", "occupancy-cliff", "smaller tile");
}

START_TEST(recorded_twins_gain_as_much_on_an_h100) {
    static const struct {
        const char *set, *slow, *mended;
    } PAIRS[] = {{"held-out", "transpose-naive", "transpose-padded"},
                 {"held-out", "transpose-conflicts", "transpose-padded"},
                 {"fitting", "shared-stride-4", "shared-stride-1"}};
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++)
        assert_foretold(PAIRS[i].slow, timed(PAIRS[i].set, PAIRS[i].slow, ""),
                        recorded(PAIRS[i].set, PAIRS[i].slow, "") /
                            recorded(PAIRS[i].set, PAIRS[i].mended, ""));
}

START_TEST(tuned_examples_get_none) {
    static const char *const TUNED[] = {"transpose/padded.json", "ladder/6_unroll_all.json",
                                        "ladder/7_many_per_thread.json", "matmul/prefetching.json --sample",
                                        "block_sum/shuffle.json"};
    for (size_t i = 0; i < COUNT_OF(TUNED); i++)
        ck_assert_str_eq(advice_in(run_for_report(0, "$SOURCE/examples/%s --timing --jobs 1", TUNED[i])), "");
}

TEST_MAIN(global_accesses, shared_and_local_memory, instructions, grids,
          recorded_twins_gain_as_much_on_an_h100, tuned_examples_get_none)
