// On an H100 every thread keeps getting turns, so a correct program ends however its waits are written.
// A failure names the program's seed and leaves its PTX in the build folder, to run with `warpsim run`.
#include "harness/scratch.h"
#include "sim/waiting_programs.h"
#include "support/file.h"

enum { PROGRAMS = 60 };

static void expect_right_answer(uint64_t seed, const char *mode) {
    static Memory memory;
    Program program;
    generate_program(&program, seed);
    Loaded loaded = load_kernel(
        keep_for_test(format_string("{\"gpu\": \"h100\", \"timeout\": 20, %s}", mode)), program.ptx.bytes);
    memset(&memory, 0, sizeof memory);
    WarpsimStatus status = launch_with(loaded, program.blocks, program.threads, &memory, sizeof memory);
    const char *mistake =
        status == WARPSIM_OK ? find_mistake(&program, &memory) : warpsim_error(loaded.device);
    if (mistake) {
        Error error;
        char *path = format_string(BUILD_DIR "/tests/waiting-%u.ptx", (unsigned)seed);
        ck_assert_msg(write_file(path, program.ptx.bytes, program.ptx.length, &error), "%s", error.message);
        ck_abort_msg("%s --gpu h100 --grid %u --block %u --arg 'u8[%zu]', with %s: %s", path, program.blocks,
                     program.threads, sizeof memory, mode, mistake);
    }
    warpsim_close(loaded.device);
    text_release(&program.ptx);
}

START_TEST(programs_that_wait_end_with_the_right_answer) {
    for (uint64_t seed = 1; seed <= 4 * (uint64_t)PROGRAMS; seed++) expect_right_answer(seed, "\"jobs\": 2");
}

START_TEST(they_do_with_timing) {
    for (uint64_t seed = 1; seed <= PROGRAMS; seed++) expect_right_answer(seed, "\"timing\": true");
}

START_TEST(they_do_in_shuffled_orders) {
    for (uint64_t seed = 1; seed <= PROGRAMS; seed++)
        for (uint64_t order = seed; order < seed + 3; order++)
            expect_right_answer(seed, keep_for_test(format_string("\"seed\": %u", (unsigned)order)));
}

TEST_MAIN(programs_that_wait_end_with_the_right_answer, they_do_with_timing, they_do_in_shuffled_orders)
