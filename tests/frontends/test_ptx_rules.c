// Small points of PTX, with and without timing. The kernels in data/ptx say what each is.
#include "harness/findings.h"
#include "harness/suite.h"
#include "support/alloc.h"

#define DATA "$SOURCE/tests/frontends/data/ptx/"

static const char *const MODES[] = {"--gpu h100", "--gpu h100 --timing"};

static void passes_in_each_mode(const char *arguments) {
    for (size_t m = 0; m < COUNT_OF(MODES); m++) run_for_report(0, "%s %s", arguments, MODES[m]);
}

START_TEST(an_alias_may_come_before_its_definition) {
    passes_in_each_mode(DATA "alias_before_definition.ptx --block 1 --arg 'u32[1]' --expect 0=5");
    scratch_file("k.ptx", ".func f();\n.func g();\n.alias g, f;\n.entry k() { ret; }\n");
    assert_contains(expect_status(2, shell("warpsim run k.ptx --block 1")).err,
                    "k.ptx:3:8: error: .alias needs a definition of f");
}

START_TEST(coordinates_are_vectors_of_four) {
    passes_in_each_mode(DATA "tid_w.ptx --grid 1,1,5 --block 2,3,4 --arg 'u32[45]=9' --expect 0="
                             "1,2,3,0,2,3,4,0,0,0,4,0,1,1,5,0," // %tid to %nctaid
                             "0,0,4,0,1,1,5,0,0,0,0,0,1,1,1,0," // %clusterid to %cluster_nctaid
                             "0,0,0,0,0,0,0,0,2,3,4,0,32");
}

START_TEST(a_vector_atomic_is_aligned_to_its_whole_size) {
    static const unsigned BYTES[] = {16, 8, 4, 8, 16, 8, 16};
    for (unsigned form = 0; form < COUNT_OF(BYTES); form++) {
        const char *run = keep_for_test(
            format_string(DATA "vector_atomic_misaligned.ptx --block 1 --arg 'u32[8]' --arg u32:%u", form));
        passes_in_each_mode(keep_for_test(format_string("%s --arg u64:%u", run, BYTES[form])));
        for (size_t m = 0; m < COUNT_OF(MODES); m++)
            assert_contains(
                expect_status(3, shell("warpsim run %s --arg u64:%u %s 2>&1", run, BYTES[form] / 2, MODES[m]))
                    .out,
                keep_for_test(format_string("misaligned atomic update of %u bytes", BYTES[form])));
    }
}

START_TEST(a_generic_float_atomic_follows_each_lanes_space) {
    passes_in_each_mode(DATA "generic_shared_atomic.ptx --block 2 --arg 'u64[4]' --expect "
                             "0=1,0x7ff8000000000001,0,0x7ff0000000000001");
}

TEST_MAIN(an_alias_may_come_before_its_definition, coordinates_are_vectors_of_four,
          a_vector_atomic_is_aligned_to_its_whole_size, a_generic_float_atomic_follows_each_lanes_space)
