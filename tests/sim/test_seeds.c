// A seed names one order of blocks and warps for good: people quote it to show each other a race.
#include "harness/device.h"
#include "harness/scratch.h"
#include "support/alloc.h"

enum { BLOCKS = 3, WARPS = 4, VISITS = 2, ENTRIES = BLOCKS * WARPS * VISITS };

#define KERNEL(body)                                                                                \
    ".entry k(.param .u64 log) { .reg .b32 %name, %place; .reg .b64 %log, %entry; .reg .pred %p;\n" \
    "ld.param.u64 %log, [log]; setp.ne.u32 %p, %laneid, 0; @%p ret;\n"                              \
    "shr.u32 %name, %tid.x, 5; mad.lo.u32 %name, %ctaid.x, 4, %name; add.u32 %name, %name, 97;\n" body "}"
#define SIGN "mad.wide.u32 %entry, %place, 1, %log; st.global.u8 [%entry+4], %name;\n"
#define ATOMIC_VISIT "atom.global.add.u32 %place, [%log], 1;\n" SIGN
#define RACY_VISIT \
    "ld.global.u32 %place, [%log];\n" SIGN "add.u32 %place, %place, 1; st.global.u32 [%log], %place;\n"

// Each warp writes its letter at the end of a log, twice: block 0 has a to d, block 1 has e to h, and so on.
static void expect_log(const char *ptx, const char *gpu, unsigned seed, const char *expected) {
    Loaded loaded = load_kernel(
        keep_for_test(format_string("{\"gpu\": \"%s\", \"seed\": %u, \"jobs\": 1}", gpu, seed)), ptx);
    struct {
        uint32_t length;
        char letters[ENTRIES + 4];
    } log = {0};
    assert_done(loaded.device, launch_with(loaded, BLOCKS, WARPS * 32, &log, sizeof log));
    ck_assert_msg(!strcmp(log.letters, expected), "seed %u on %s gives %s, not %s", seed, gpu, log.letters,
                  expected);
    warpsim_close(loaded.device);
}

START_TEST(a_seed_fixes_the_order_of_atomics) {
    const char *ptx = KERNEL(ATOMIC_VISIT ATOMIC_VISIT);
    expect_log(ptx, "h100", 0, "kkiiljljaacffgghheebdbcd");
    expect_log(ptx, "h100", 1, "dgghfhfeedaabbjjikllikcc");
    expect_log(ptx, "h100", 2, "hhegfgefkillkiccaddbabjj");
    expect_log(ptx, "g80", 3, "ddcbaacbgffgeehhkkjjllii");
    expect_log(ptx, "h100", 123456789, "kijijkllfegghhefbcaacbdd");
}

START_TEST(a_seed_fixes_the_order_around_a_barrier) {
    const char *ptx = KERNEL(ATOMIC_VISIT "bar.sync 0;\n" ATOMIC_VISIT);
    expect_log(ptx, "h100", 0, "kiljkijlbcdaacbdfghehfeg");
    expect_log(ptx, "h100", 1, "dghfefeghabccadbklijijkl");
    expect_log(ptx, "g80", 4, "hgeffhgeikjlcabdbcdalijk");
}

START_TEST(a_seed_fixes_which_racing_updates_are_lost) {
    const char *ptx = KERNEL(RACY_VISIT RACY_VISIT);
    expect_log(ptx, "h100", 0, "kkiijbbccddaahhgee");
    expect_log(ptx, "h100", 1, "ddheeaajjiill");
    expect_log(ptx, "g80", 2, "hhffkkiijjaadbbcc");
}

TEST_MAIN(a_seed_fixes_the_order_of_atomics, a_seed_fixes_the_order_around_a_barrier,
          a_seed_fixes_which_racing_updates_are_lost)
