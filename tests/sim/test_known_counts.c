// The examples' counts and cycles, exactly. They are race-free and wait only at barriers, so a figure here
// moves only when a model is changed on purpose, never with how the engine schedules its work.
#include "harness/findings.h"
#include "harness/suite.h"
#include "support/alloc.h"

static const char *const COUNTS[] = {
    "warp_instructions",        "thread_instructions",       "divergent_branches",   "barrier_arrivals",
    "global_load_transactions", "global_store_transactions", "shared_bank_conflicts"};

typedef struct {
    const char *example, *gpu;
    double counts[COUNT_OF(COUNTS)], cycles;
} Known;

static const Known KNOWN[] = {
    {"flat.json", "g80", {252, 8064, 0, 64, 0, 0, 0}, 11463},
    {"flat.json", "h100", {252, 8064, 0, 64, 0, 0, 0}, 5807},
    {"nested.json", "g80", {150, 4800, 0, 30, 0, 0, 0}, 10936},
    {"nested.json", "h100", {150, 4800, 0, 30, 0, 0, 0}, 5824},
    {"named.json", "g80", {150, 4800, 0, 30, 0, 0, 0}, 10936},
    {"named.json", "h100", {150, 4800, 0, 30, 0, 0, 0}, 5824},
    {"divergence.json", "g80", {21, 632, 1, 0, 0, 4, 0}, 8597},
    {"divergence.json", "h100", {21, 632, 1, 0, 0, 2, 0}, 4691},
    {"block_sum/shuffle.json", "g80", {654, 18417, 17, 32, 0, 0, 0}, 11764},
    {"block_sum/shuffle.json", "h100", {654, 18417, 17, 32, 0, 0, 0}, 5746},
    {"ladder/1_interleaved.json --grid 300", "g80", {135300, 3186900, 7200, 9600, 2400, 4515, 0}, 117445},
    {"ladder/1_interleaved.json --grid 300", "h100", {135300, 3186900, 7200, 9600, 1200, 300, 0}, 7909},
    {"ladder/2_strided.json --grid 300", "g80", {115500, 3301200, 1800, 9600, 2400, 4515, 25200}, 51502},
    {"ladder/2_strided.json --grid 300", "h100", {115500, 3301200, 1800, 9600, 1200, 300, 13500}, 6988},
    {"transpose/tiled.json --grid 16,16", "g80", {73728, 2359296, 0, 2048, 4096, 4096, 61440}, 45516},
    {"transpose/tiled.json --grid 16,16", "h100", {73728, 2359296, 0, 2048, 4096, 4096, 14336}, 6529},
    {"transpose/naive.json --grid 16,16", "g80", {45056, 1441792, 0, 0, 4096, 65536, 0}, 69017},
    {"transpose/naive.json --grid 16,16", "h100", {45056, 1441792, 0, 0, 4096, 32768, 0}, 6793},
    {"matmul/tiled.json --grid 3,3", "g80", {248616, 7955712, 0, 3456, 6912, 144, 0}, 126178},
    {"matmul/tiled.json --grid 3,3", "h100", {248616, 7955712, 0, 3456, 6912, 144, 0}, 45083},
};

static const cJSON *launch_of(const Known *known, const char *mode) {
    return json_at(
        run_for_report(0, "$SOURCE/examples/%s --gpu %s --expect none %s", known->example, known->gpu, mode),
        "launches.0");
}

static void expect_figure(const Known *known, const cJSON *launch, const char *name, double expected) {
    ck_assert_msg(number_at(launch, name) == expected, "%s on %s: %s is %.0f, not %.0f", known->example,
                  known->gpu, name, number_at(launch, name), expected);
}

static void expect_counts(const char *mode) {
    for (const Known *known = KNOWN; known < KNOWN + COUNT_OF(KNOWN); known++) {
        const cJSON *launch = launch_of(known, mode);
        for (size_t i = 0; i < COUNT_OF(COUNTS); i++)
            expect_figure(known, launch, COUNTS[i], known->counts[i]);
    }
}

START_TEST(a_plain_run_gives_the_known_counts) { expect_counts(""); }

START_TEST(a_seed_does_not_change_them) { expect_counts("--seed 5"); }

START_TEST(timing_does_not_change_them) { expect_counts("--timing"); }

START_TEST(timing_gives_the_known_cycles_with_one_job_or_several) {
    for (const Known *known = KNOWN; known < KNOWN + COUNT_OF(KNOWN); known++) {
        expect_figure(known, launch_of(known, "--timing --jobs 1"), "cycles", known->cycles);
        expect_figure(known, launch_of(known, "--timing --jobs 4"), "cycles", known->cycles);
    }
}

// Lanes that never met again would run more than twice as many instructions as the card does.
START_TEST(lanes_meet_again_in_a_loop_from_which_others_return) {
    const cJSON *report = run_for_report(
        0, "$SOURCE/traces/hardware/projects/colour-vertices.json --gpu h100 --timing --advice none");
    expect_status(0, shell("cp $SOURCE/traces/hardware/h100-projects.json card.json"));
    ck_assert_double_eq_tol(
        number_at(report, "launches.0.timing.machine_instructions") /
            number_at(scratch_json("card.json"), "targets.colour-vertices.0.instructions"),
        1, 0.2);
}

TEST_MAIN(lanes_meet_again_in_a_loop_from_which_others_return, a_plain_run_gives_the_known_counts,
          a_seed_does_not_change_them, timing_does_not_change_them,
          timing_gives_the_known_cycles_with_one_job_or_several)
