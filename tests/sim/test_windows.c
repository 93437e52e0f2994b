// Under timing, what one SM does reaches another only causally, and the host's threads change nothing.
#include "harness/findings.h"
#include "harness/suite.h"
#include "support/alloc.h"

enum { L2_TRIP = 273 };

// %i is the thread's index in the grid, %own the address of its word, and %data that of the first.
static void write_kernel(const char *body) {
    scratch_file(
        "k.ptx",
        keep_for_test(format_string(
            ".entry k(.param .u64 data) {\n"
            ".reg .b32 %%i, %%x, %%y, %%n; .reg .b64 %%data, %%own, %%other, %%t, %%u; .reg .pred %%p;\n"
            ".shared .align 4 .b32 staged[1024];\n"
            "ld.param.u64 %%data, [data]; mad.lo.u32 %%i, %%ctaid.x, %%ntid.x, %%tid.x;\n"
            "mad.wide.u32 %%own, %%i, 4, %%data; mov.u32 %%n, 0;\n%s}",
            body)));
}

static long printed_element(Finished run, unsigned index) {
    char *at = strchr(run.out, ':') + 1;
    while (index--) (void)strtol(at, &at, 10);
    return strtol(at, NULL, 10);
}

// All that a run gives, but for the host's own time.
static const char *outcome_with(unsigned jobs, int status) {
    Finished run = expect_status(
        status,
        shell(
            "warpsim run k.ptx --gpu h100 --timing --grid 600 --block 256 --arg 'u32[153600]=random' "
            "--print 0 --json r.json --full --jobs %u; s=$?; sed 's/.host_seconds.: [^,]*//' r.json; exit $s",
            jobs));
    return keep_for_test(format_string("%s%s", run.out, run.err));
}

static void expect_the_same_for_every_jobs(int status) {
    const char *one = outcome_with(1, status);
    ck_assert(strcmp(outcome_with(2, status), one) == 0);
    ck_assert(strcmp(outcome_with(7, status), one) == 0);
}

#define FOLLOW_A_LINK "ld.global.u32 %x, [%own]; rem.u32 %y, %x, 153600; mad.wide.u32 %other, %y, 4, %data;\n"
#define SIX_TIMES(body) "AGAIN: " body "add.u32 %n, %n, 1; setp.lt.u32 %p, %n, 6; @%p bra AGAIN;\n"

// Which addresses are used, and so the cycles, depend on who wins each race.
START_TEST(blocks_that_race_get_the_same_values_and_cycles_for_every_jobs) {
    write_kernel(SIX_TIMES(
        FOLLOW_A_LINK "ld.global.u32 %y, [%other]; mad.lo.u32 %x, %x, 5, %y; st.global.u32 [%other], %x;\n"));
    expect_the_same_for_every_jobs(0);
}

START_TEST(float_reductions_are_added_in_the_same_order_for_every_jobs) {
    write_kernel(SIX_TIMES(FOLLOW_A_LINK "cvt.rn.f32.u32 %x, %x; red.global.add.f32 [%other], %x;\n"));
    expect_the_same_for_every_jobs(0);
}

START_TEST(a_fault_stops_the_launch_at_the_same_point_for_every_jobs) {
    write_kernel(
        SIX_TIMES(FOLLOW_A_LINK "st.global.u32 [%other], %x;\n") "setp.eq.u32 %p, %tid.x, 99; @%p "
                                                                 "st.global.u32 [%own+1000000], 0;\n");
    expect_the_same_for_every_jobs(3);
}

START_TEST(a_launch_in_clusters_is_the_same_for_every_jobs) {
    write_kernel(SIX_TIMES("ld.global.u32 %x, [%own]; add.u32 %x, %x, 1; st.global.u32 [%own], %x;\n"));
    const char *run = "k.ptx --gpu h100 --timing --grid 512 --block 256 --cluster 8 --arg 'u32[131072]' "
                      "--expect 0=6 --set launch.block_latency=0";
    ck_assert_double_eq(number_at(run_for_report(0, "%s --jobs 1", run), "launches.0.cycles"),
                        number_at(run_for_report(0, "%s --jobs 4", run), "launches.0.cycles"));
}

START_TEST(arrivals_that_wait_for_stores_are_the_same_for_every_jobs) {
    write_kernel(
        ".shared .align 8 .b64 gate; setp.eq.u32 %p, %tid.x, 0; @%p mbarrier.init.shared.b64 [gate], 256; "
        "bar.sync 0;\n" SIX_TIMES("st.global.u32 [%own], %n; mbarrier.arrive.release.cluster.shared::cta.b64 "
                                  "%t, [gate]; bar.sync 0;\n"));
    expect_the_same_for_every_jobs(0);
}

START_TEST(a_loop_of_reductions_that_change_nothing_is_a_deadlock) {
    write_kernel("AGAIN: red.global.max.u32 [%data], 0; bra AGAIN;\n");
    assert_contains(
        findings_in(run_for_report(3, "k.ptx --gpu h100 --timing --block 32 --arg 'u32[1]' --timeout 20"),
                    "findings"),
        "deadlock");
}

// Each ticket marks its own word.
START_TEST(an_atomics_result_counts_as_used_where_a_function_returns_it) {
    scratch_file("k.ptx", ".func (.reg .b32 %ticket) draw(.reg .b64 %counter) { atom.global.add.u32 %ticket, "
                          "[%counter], 1; ret; }\n"
                          ".entry k(.param .u64 counter, .param .u64 marks) { .reg .b32 %x; .reg .b64 %c, "
                          "%m; ld.param.u64 %c, [counter]; ld.param.u64 %m, [marks];\n"
                          "call (%x), draw, (%c); mad.wide.u32 %m, %x, 4, %m; st.global.u32 [%m], 1; }");
    for (int is_timed = 0; is_timed < 2; is_timed++)
        run_for_report(0,
                       "k.ptx --gpu h100 --grid 2048 --block 64 --arg 'u32[1]' --arg 'u32[131072]' --expect "
                       "1=1 --jobs 2 %s",
                       is_timed ? "--timing" : "");
}

// Each step reads back what the thread has just written, in another way. A miss traps.
START_TEST(an_sm_sees_its_own_writes_at_once) {
    write_kernel(
        "st.global.u32 [%own], %i; red.global.add.u32 [%own], 0x1000000; st.global.u8 [%own+2], 9;\n"
        "ld.global.u32 %x, [%own]; add.u32 %y, %i, 0x1090000; setp.ne.u32 %p, %x, %y; @%p trap;\n"
        "red.global.add.u32 [%own+1024], 5; red.global.add.u32 [%own+1024], 6;\n"
        "ld.u32 %x, [%own+1024]; setp.ne.u32 %p, %x, 18; @%p trap;\n"
        "mov.u32 %n, staged; mad.lo.u32 %n, %i, 4, %n; cp.async.ca.shared.global [%n], [%own], 4;\n"
        "cp.async.wait_all; ld.shared.u32 %x, [%n]; setp.ne.u32 %p, %x, %y; @%p trap;\n"
        "bar.sync 0; ld.global.v2.u32 {%x, %y}, [%data]; setp.ne.u32 %p, %y, 0x1090001; @%p trap;\n");
    Finished run = expect_status(
        0, shell("warpsim run k.ptx --gpu h100 --timing --block 256 --arg 'u32[512]=7' --print 0"));
    ck_assert_int_eq(printed_element(run, 255), 0x1090000 + 255);
    ck_assert_int_eq(printed_element(run, 256), 18);
}

// The writer reads its clock, waits for a load if `detour` has one, and writes the time. The reader takes
// that from its own clock once it has seen it.
static double flag_latency(unsigned writer, unsigned delay, const char *detour, const char *write) {
    write_kernel(keep_for_test(
        format_string("setp.ne.u32 %%p, %%ctaid.x, %u; @%%p bra POLL;\n"
                      "nanosleep.u32 %u; mov.u64 %%t, %%clock64; %s %s ret;\n"
                      "POLL: ld.volatile.global.u64 %%t, [%%data]; setp.eq.u64 %%p, %%t, 0; @%%p bra POLL;\n"
                      "mov.u64 %%u, %%clock64; sub.u64 %%u, %%u, %%t; st.global.u64 [%%data+8], %%u;\n",
                      writer, delay, detour, write)));
    Finished run = expect_status(
        0, shell("warpsim run k.ptx --gpu h100 --timing --grid 2 --block 1 --arg 'u64[512]' --print 0 "
                 "--set memory.latency_spread=0 --set refresh.interval=0 --set l2.read_copies=1"));
    return (double)printed_element(run, 1);
}

START_TEST(a_flag_takes_at_least_a_trip_through_l2_whichever_sm_is_run_first) {
    for (unsigned writer = 0; writer < 2; writer++) {
        for (unsigned delay = 1500; delay < 1700; delay += 13) {
            double stored = flag_latency(writer, delay, "", "st.volatile.global.u64 [%data], %t;"),
                   added = flag_latency(writer, delay, "", "red.global.add.u64 [%data], %t;");
            ck_assert_double_ge(MIN(stored, added), L2_TRIP);
            ck_assert_double_le(MAX(stored, added), 3 * L2_TRIP);
        }
    }
}

START_TEST(a_flag_is_not_seen_before_its_value_has_been_loaded) {
    enum { DRAM_TRIP = 679 };
    for (unsigned writer = 0; writer < 2; writer++)
        ck_assert_double_ge(flag_latency(writer, 1500, "ld.global.u64 %u, [%data+2048]; add.u64 %t, %t, %u;",
                                         "st.volatile.global.u64 [%data], %t;"),
                            DRAM_TRIP + L2_TRIP);
}

START_TEST(a_programs_own_clock_shows_that_too) {
    char *at =
        (char *)expect_status(0, shell("warpsim run $SOURCE/tests/sim/data/flag_latency.cu --timing")).out;
    for (int launch = 0; launch < 16; launch++) ck_assert_int_ge(strtol(at, &at, 10), L2_TRIP);
}

TEST_MAIN(a_launch_in_clusters_is_the_same_for_every_jobs,
          arrivals_that_wait_for_stores_are_the_same_for_every_jobs,
          a_loop_of_reductions_that_change_nothing_is_a_deadlock,
          an_atomics_result_counts_as_used_where_a_function_returns_it,
          blocks_that_race_get_the_same_values_and_cycles_for_every_jobs,
          float_reductions_are_added_in_the_same_order_for_every_jobs,
          a_fault_stops_the_launch_at_the_same_point_for_every_jobs, an_sm_sees_its_own_writes_at_once,
          a_flag_takes_at_least_a_trip_through_l2_whichever_sm_is_run_first,
          a_flag_is_not_seen_before_its_value_has_been_loaded, a_programs_own_clock_shows_that_too)
