// What an mbarrier orders under --check, and what it does not.
#include "harness/findings.h"
#include "harness/suite.h"
#include "support/alloc.h"

#define WRITE "st.shared.u32 [%slot], %value;\n"
#define COPY "cp.async.ca.shared.global [%slot], [%own], 4;\n"
#define READ "ld.shared.u32 %value, [%slot]; st.global.u32 [%own], %value;\n"
#define ARRIVE(barrier) "mbarrier.arrive.shared.b64 %state, [" barrier "];\n"
#define WAIT(barrier, parity) \
    "{ AGAIN: mbarrier.try_wait.parity.shared.b64 %p, [" barrier "], " parity "; @!%p bra AGAIN; }\n"

// Warp 0 produces a word for each lane of warp 1, from its own element of a buffer that holds 0 to 63.
// `full` and `empty` each expect 32 arrivals.
static void write_kernel(const char *producer, const char *consumer) {
    scratch_file(
        "k.ptx",
        keep_for_test(format_string(
            ".entry k(.param .u64 data) { .shared .align 8 .b64 full, empty; .shared .u32 slots[32];\n"
            ".reg .b32 %%slot, %%value; .reg .b64 %%own, %%state; .reg .pred %%p;\n"
            "ld.param.u64 %%own, [data]; mad.wide.u32 %%own, %%tid.x, 4, %%own; "
            "ld.global.u32 %%value, [%%own];\n"
            "mov.u32 %%slot, slots; mad.lo.u32 %%slot, %%laneid, 4, %%slot;\n"
            "setp.eq.u32 %%p, %%tid.x, 0;\n"
            "@%%p mbarrier.init.shared.b64 [full], 32; @%%p mbarrier.init.shared.b64 [empty], 32;\n"
            "bar.sync 0; setp.ge.u32 %%p, %%tid.x, 32; @%%p bra CONSUME;\n"
            "%s ret;\nCONSUME: %s }",
            producer, consumer)));
}

static const char *const ORDERS[] = {"", "--seed 1", "--seed 2", "--timing"};

static const cJSON *check(int status, const char *order) {
    return run_for_report(status, "k.ptx --gpu h100 --block 64 --arg 'u32[64]=iota' --print 0 --check %s",
                          order);
}

static void expect_last_word(double expected) {
    for (size_t i = 0; i < COUNT_OF(ORDERS); i++) {
        const cJSON *report = check(0, ORDERS[i]);
        ck_assert_str_eq(findings_in(report, "findings"), "");
        ck_assert_double_eq(number_at(report, "buffers.0.values.63"), expected);
    }
}

static void expect_finding(const char *finding) {
    for (size_t i = 0; i < COUNT_OF(ORDERS); i++)
        assert_contains(findings_in(check(3, ORDERS[i]), "findings"), finding);
}

START_TEST(a_wait_sees_what_was_written_before_the_arrivals) {
    write_kernel(WRITE ARRIVE("full"), WAIT("full", "0") READ);
    expect_last_word(31);
}

START_TEST(a_wait_on_the_state_from_its_own_arrival_does_too) {
    write_kernel("setp.lt.u32 %p, %laneid, 16;\n" WRITE "bar.warp.sync -1; @%p " ARRIVE("full"),
                 "setp.lt.u32 %p, %laneid, 16; @!%p bra MEET;\n" ARRIVE(
                     "full") "AGAIN: mbarrier.test_wait.shared.b64 %p, [full], %state; @!%p bra AGAIN;\n"
                             "MEET: bar.warp.sync -1;\n" READ);
    expect_last_word(31);
}

START_TEST(a_write_after_the_arrival_races) {
    write_kernel(ARRIVE("full") WRITE, WAIT("full", "0") READ);
    expect_finding("race error;");
}

START_TEST(a_read_before_the_wait_races) {
    write_kernel(WRITE ARRIVE("full"), READ WAIT("full", "0"));
    expect_finding("race error;");
}

START_TEST(a_wait_on_another_barrier_orders_nothing) {
    write_kernel(ARRIVE("empty") WRITE ARRIVE("full"), WAIT("empty", "0") READ);
    expect_finding("race error;");
}

#define SECOND_WRITE "add.u32 %value, %value, 100;\n" WRITE ARRIVE("full")

START_TEST(a_buffer_is_used_again_once_it_has_been_handed_back) {
    write_kernel(WRITE ARRIVE("full") WAIT("empty", "0") SECOND_WRITE,
                 WAIT("full", "0") READ ARRIVE("empty") WAIT("full", "1") READ);
    expect_last_word(131);
}

START_TEST(handing_a_buffer_back_before_reading_it_races) {
    write_kernel(WRITE ARRIVE("full") WAIT("empty", "0") SECOND_WRITE,
                 WAIT("full", "0") ARRIVE("empty") READ WAIT("full", "1"));
    expect_finding("race error;");
}

START_TEST(asynchronous_copies_arrive_when_they_are_done) {
    write_kernel(COPY "cp.async.mbarrier.arrive.noinc.shared.b64 [full];\n", WAIT("full", "0") READ);
    expect_last_word(31);
}

START_TEST(a_plain_arrival_does_not_cover_asynchronous_copies) {
    write_kernel(COPY ARRIVE("full") "cp.async.wait_all;\n", WAIT("full", "0") READ);
    expect_finding(" error;");
}

START_TEST(too_few_arrivals_are_a_deadlock) {
    write_kernel("setp.ne.u32 %p, %laneid, 0; @%p " ARRIVE("full"), WAIT("full", "0"));
    expect_finding("deadlock error;");
}

TEST_MAIN(a_wait_sees_what_was_written_before_the_arrivals, a_wait_on_the_state_from_its_own_arrival_does_too,
          a_write_after_the_arrival_races, a_read_before_the_wait_races,
          a_wait_on_another_barrier_orders_nothing, a_buffer_is_used_again_once_it_has_been_handed_back,
          handing_a_buffer_back_before_reading_it_races, asynchronous_copies_arrive_when_they_are_done,
          a_plain_arrival_does_not_cover_asynchronous_copies, too_few_arrivals_are_a_deadlock)
