// One test for each mechanism between an SM and DRAM. The machine has round numbers, and every queue and
// penalty at zero but the one under test.
#include "harness/machines.h"
#include "sim/timing/crossbar.h"
#include "support/alloc.h"

enum { L1_LATENCY = 30, L2_LATENCY = 200, DRAM_LATENCY = 600, LATER = 100000, WHOLE_LINE = 0xf };

// One partition, whose bus moves a byte in each cycle; one slice; and links too wide to matter.
static const char *const PLAIN[] = {"l1.latency=30",
                                    "l2.latency=200",
                                    "memory.latency=600",
                                    "clock_mhz=1000",
                                    "memory.clock_mhz=500",
                                    "memory.bus_bits=8",
                                    "memory.partitions=1",
                                    "memory.access_bytes=32",
                                    "memory.overhead_bytes=0",
                                    "memory.row_miss_bytes=0",
                                    "memory.latency_spread=0",
                                    "memory.loaded_latency=0",
                                    "l2.bytes=1048576",
                                    "l2.slices=1",
                                    "l2.cycles_per_sector=0",
                                    "l2.cycles_per_request=0",
                                    "l2.cycles_per_store=0",
                                    "l2.cycles_per_atomic=0",
                                    "l2.cycles_per_atomic_repeat=0",
                                    "l2.float_atomic_latency=0",
                                    "writes.link_cycles=0",
                                    "writes.l2_cycles_per_sector=0",
                                    "writes.l2_cycles_per_reduction=0",
                                    "l2.read_copies=1",
                                    "l2_fabric.latency=0",
                                    "l2_fabric.cycles_per_sector=0",
                                    "wavefront_latency=0",
                                    "refresh.interval=0",
                                    "writes.dram_overhead_bytes=0",
                                    "l1.cycles_per_line=0",
                                    "crossbar.cycles_per_request=0",
                                    "crossbar.bytes_per_cycle=100000",
                                    "crossbar.store_bytes_per_cycle=100000"};

static Machine machine;
static Crossbar crossbar;
static MemoryPort ports[2];
static TrafficCounts memory;
static Cycle now;

static void set(const char *assignment) {
    Error error;
    ck_assert_msg(machine_set(&machine, assignment, &error), "%s", error.message);
}

static void choose_plain_machine(void) {
    machine = machine_named("h100");
    for (size_t i = 0; i < COUNT_OF(PLAIN); i++) set(PLAIN[i]);
}

static void wait_cycles(Cycle cycles) { now += cycles; }

static void start_launch(bool is_cold) {
    crossbar_start(&crossbar, &machine, 1, is_cold, 1, now);
    for (size_t sm = 0; sm < COUNT_OF(ports); sm++) {
        port_start(&ports[sm], &crossbar.arena, 0);
        cache_resize(&ports[sm].l1, &crossbar.arena, machine.l1.bytes, false);
    }
    wait_cycles(LATER);
}

#define start_with(...) start_with_all((const char *[]){__VA_ARGS__, NULL})
static void start_with_all(const char *const *assignments) {
    choose_plain_machine();
    for (; *assignments; assignments++) set(*assignments);
    start_launch(true);
}

typedef struct {
    const MemoryPort *port;
    Service service;
    RequestRanges awaited;
} Asked;

static Asked ask(unsigned sm, Cycle at, Transactions transactions) {
    Asked asked = {.port = &ports[sm]};
    asked.service = port_access(&ports[sm], &machine, &transactions, at, &asked.awaited, &memory);
    return asked;
}

// Runs windows from now on, until every request has its reply.
static void deliver(void) {
    for (Cycle start = now, next; start != NEVER; start = next) {
        crossbar.start = start, crossbar.end = start + shortest_trip(&machine), next = NEVER;
        for (size_t sm = 0; sm < COUNT_OF(ports); sm++) {
            Cycle news = crossbar_post(&crossbar, 0, &ports[sm]);
            next = MIN(next, news);
        }
        crossbar_deliver(&crossbar, 0);
    }
}

static Service answer(const Asked *asked) {
    Service service = asked->service;
    deliver();
    for (uint32_t i = 0; i < asked->awaited.count; i++) {
        Service reply = port_replies(asked->port, &machine, asked->awaited.items[i], &memory);
        service = (Service){MAX(service.done, reply.done), MAX(service.blocked, reply.blocked)};
    }
    return service;
}

static Service send(Traffic traffic, uint64_t line, unsigned sectors, uint32_t bytes, uint32_t repeats) {
    Transaction transaction = line << SECTORS_PER_LINE | sectors;
    Asked asked = ask(0, now, (Transactions){&transaction, 1, 1, bytes, repeats, .traffic = traffic});
    return answer(&asked);
}

// The cycles that an access of these whole sectors takes, if it is sent now.
static Cycle take(Traffic traffic, uint64_t line, unsigned sectors) {
    return send(traffic, line, sectors, lane_count(sectors) * SECTOR_BYTES, 0).done - now;
}

// The same, once everything before it is long done.
static Cycle take_alone(Traffic traffic, uint64_t line, unsigned sectors) {
    wait_cycles(LATER);
    return take(traffic, line, sectors);
}

static Cycle load(uint64_t line) { return take_alone(TRAFFIC_LOAD, line, WHOLE_LINE); }
static Cycle load_from_l2(uint64_t line) { return take_alone(TRAFFIC_UNCACHED_LOAD, line, WHOLE_LINE); }

// Order

START_TEST(requests_are_served_by_their_cycle_and_then_their_sm) {
    const Transaction lines[] = {1 << SECTORS_PER_LINE | WHOLE_LINE, 2 << SECTORS_PER_LINE | WHOLE_LINE};
    for (int late = 0; late < 2; late++) {
        start_with(NULL);
        Asked first = ask(0, now + late, (Transactions){&lines[0], 1, .traffic = TRAFFIC_LOAD}),
              second = ask(1, now, (Transactions){&lines[1], 1, .traffic = TRAFFIC_LOAD});
        ck_assert_int_eq(answer(late ? &second : &first).done - now, DRAM_LATENCY);
        ck_assert_int_eq(answer(late ? &first : &second).done - now, DRAM_LATENCY + LINE_BYTES);
    }
}

START_TEST(a_hit_on_a_line_with_no_reply_yet_shares_its_request) {
    const Transaction line = 1 << SECTORS_PER_LINE | WHOLE_LINE;
    start_with(NULL);
    ask(0, now, (Transactions){&line, 1, .traffic = TRAFFIC_LOAD});
    Asked hit = ask(0, now + 5, (Transactions){&line, 1, .traffic = TRAFFIC_LOAD});
    ck_assert_int_eq(answer(&hit).done - now, DRAM_LATENCY);
    ck_assert_uint_eq(ports[0].next, 1);
}

START_TEST(no_reply_comes_sooner_than_the_shortest_trip) {
    start_with(NULL);
    ck_assert_int_eq(shortest_trip(&machine), L2_LATENCY);
    set("memory.latency_spread=802");
    ck_assert_int_eq(shortest_trip(&machine), L2_LATENCY - 1);
}

// Caches

START_TEST(a_second_load_hits_in_l1) {
    start_with(NULL);
    ck_assert_int_eq(load(1), DRAM_LATENCY);
    ck_assert_int_eq(load(1), L1_LATENCY);
    ck_assert_uint_eq(memory.l1_sectors, 8);
    ck_assert_uint_eq(memory.l1_hits, 4);
}

START_TEST(a_load_that_skips_l1_hits_in_l2) {
    start_with(NULL);
    load(1);
    ck_assert_int_eq(load_from_l2(1), L2_LATENCY);
    ck_assert_uint_eq(memory.l2_hits, 4);
    ck_assert_uint_eq(memory.dram_bytes, LINE_BYTES);
}

START_TEST(a_hit_waits_for_a_fill_that_is_on_its_way) {
    start_with(NULL);
    load(1);
    wait_cycles(100);
    ck_assert_int_eq(take(TRAFFIC_LOAD, 1, WHOLE_LINE), DRAM_LATENCY - 100);
    ck_assert_int_eq(take(TRAFFIC_UNCACHED_LOAD, 1, WHOLE_LINE), DRAM_LATENCY - 100);
    ck_assert_uint_eq(memory.dram_bytes, LINE_BYTES);
}

START_TEST(an_evicted_line_comes_from_the_next_level) {
    start_with("l1.bytes=256", "l2.bytes=512");
    load(1), load(2), load(3);
    ck_assert_int_eq(load(2), L1_LATENCY);
    ck_assert_int_eq(load(1), L2_LATENCY);
    load(4), load(5);
    ck_assert_int_eq(load(2), DRAM_LATENCY);
}

START_TEST(l2_stays_warm_between_launches_unless_they_are_cold) {
    start_with(NULL);
    load(1);
    start_launch(false);
    ck_assert_int_eq(load(1), L2_LATENCY);
    start_launch(true);
    ck_assert_int_eq(load(1), DRAM_LATENCY);
}

START_TEST(texture_caches_keep_nothing_else) {
    start_with("l1.caches=textures", "l2.caches=textures");
    load(1);
    ck_assert_int_eq(load(1), DRAM_LATENCY);
    take_alone(TRAFFIC_TEXTURE, 1, WHOLE_LINE);
    ck_assert_int_eq(take_alone(TRAFFIC_TEXTURE, 1, WHOLE_LINE), L1_LATENCY);
}

// Sectors

START_TEST(only_the_wanted_sectors_are_fetched) {
    start_with(NULL);
    take_alone(TRAFFIC_LOAD, 1, 0x1);
    ck_assert_uint_eq(memory.dram_bytes, 32);
    ck_assert_int_eq(take_alone(TRAFFIC_LOAD, 1, 0x7), DRAM_LATENCY);
    ck_assert_uint_eq(memory.dram_bytes, 96);
}

START_TEST(a_wide_dram_access_brings_the_neighbouring_sector_into_l2) {
    start_with("memory.access_bytes=64");
    take_alone(TRAFFIC_LOAD, 1, 0x2);
    ck_assert_uint_eq(memory.dram_bytes, 64);
    ck_assert_int_eq(take_alone(TRAFFIC_LOAD, 1, 0x1), L2_LATENCY);
    ck_assert_int_eq(take_alone(TRAFFIC_LOAD, 1, 0x4), DRAM_LATENCY);
    ck_assert_int_eq(take_alone(TRAFFIC_LOAD, 1, 0x8), L2_LATENCY);
}

// Stores

START_TEST(a_store_goes_through_l1_and_stops_in_l2) {
    start_with(NULL);
    ck_assert_int_eq(take_alone(TRAFFIC_STORE, 1, WHOLE_LINE), L2_LATENCY);
    ck_assert_int_eq(load(1), L1_LATENCY);
    ck_assert_int_eq(load_from_l2(1), L2_LATENCY);
    ck_assert_uint_eq(memory.dram_bytes, 0);
}

START_TEST(an_eviction_writes_back_the_dirty_sectors) {
    start_with("l2.bytes=128");
    take_alone(TRAFFIC_STORE, 1, 0x3);
    load_from_l2(2);
    ck_assert_uint_eq(memory.dram_bytes, 64 + LINE_BYTES);
    load_from_l2(3);
    ck_assert_uint_eq(memory.dram_bytes, 64 + 2 * LINE_BYTES);
}

START_TEST(one_dirty_line_too_many_writes_back_the_oldest) {
    start_with("l2.dirty_bytes=256");
    take_alone(TRAFFIC_STORE, 1, 0x1);
    take_alone(TRAFFIC_STORE, 2, WHOLE_LINE);
    ck_assert_uint_eq(memory.dram_bytes, 0);
    take_alone(TRAFFIC_STORE, 3, WHOLE_LINE);
    ck_assert_uint_eq(memory.dram_bytes, 32);
    ck_assert_int_eq(load_from_l2(2), L2_LATENCY);
}

START_TEST(a_partly_written_sector_is_read_before_it_is_written_back) {
    start_with("l2.dirty_bytes=128");
    send(TRAFFIC_STORE, 1, 0x1, 4, 0);
    take_alone(TRAFFIC_STORE, 2, 0x1);
    ck_assert_uint_eq(memory.dram_bytes, 2 * 32);
}

// Bandwidth

// From the first to the last of eleven lines that are asked for at once.
static Cycle cycles_for_ten_more(Traffic traffic, uint64_t first, uint64_t stride) {
    Cycle earliest = take_alone(traffic, first, WHOLE_LINE), latest = earliest;
    for (uint64_t i = 1; i <= 10; i++) {
        Cycle cycles = take(traffic, first + i * stride, WHOLE_LINE);
        latest = MAX(latest, cycles);
    }
    return latest - earliest;
}

START_TEST(the_dram_bus_moves_one_line_at_a_time) {
    start_with(NULL);
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_LOAD, 0, 1), 1280);
    ck_assert_int_eq(crossbar_drained(&crossbar) - now, 11 * 128 + 1);
}

START_TEST(each_dram_access_wastes_some_of_the_bus) {
    start_with("memory.overhead_bytes=10");
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_LOAD, 0, 1), 1380);
}

START_TEST(partitions_work_side_by_side_unless_a_stride_camps_on_one) {
    start_with("memory.partitions=2", "l2.slices=2", "memory.bus_bits=16", "memory.interleave_bytes=128",
               "memory.hashes_addresses=false");
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_LOAD, 0, 1), 640);
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_LOAD, 100, 2), 1280);
    set("memory.hashes_addresses=true");
    ck_assert_int_le(cycles_for_ten_more(TRAFFIC_LOAD, 200, 2), 768);
}

START_TEST(an_l2_slice_serves_one_sector_at_a_time) {
    start_with("l2.cycles_per_sector=3");
    cycles_for_ten_more(TRAFFIC_UNCACHED_LOAD, 0, 1);
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_UNCACHED_LOAD, 0, 1), 120);
}

START_TEST(a_written_sector_has_a_cost_of_its_own_in_l2) {
    start_with("l2.cycles_per_sector=1", "writes.l2_cycles_per_sector=3");
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_STORE, 0, 1), 120);
}

START_TEST(a_small_store_holds_the_link_for_a_least_time) {
    start_with("writes.link_cycles=2", "crossbar.store_bytes_per_cycle=32");
    take_alone(TRAFFIC_STORE, 1, 0x1);
    ck_assert_int_eq(take(TRAFFIC_STORE, 2, 0x7), L2_LATENCY + 2);
    ck_assert_int_eq(take(TRAFFIC_STORE, 3, 0x1), L2_LATENCY + 2 + 3);
}

START_TEST(a_write_back_wastes_more_of_the_bus_than_a_read) {
    start_with("l2.dirty_bytes=128", "writes.dram_overhead_bytes=10");
    take_alone(TRAFFIC_STORE, 1, WHOLE_LINE);
    take_alone(TRAFFIC_STORE, 2, WHOLE_LINE);
    ck_assert_int_eq(take(TRAFFIC_LOAD, 3, WHOLE_LINE), DRAM_LATENCY + LINE_BYTES + 10);
}

START_TEST(an_sms_link_has_a_width_each_way) {
    start_with("crossbar.bytes_per_cycle=16", "crossbar.store_bytes_per_cycle=8");
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_STORE, 0, 1), 160);
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_UNCACHED_LOAD, 0, 1), 80);
}

START_TEST(a_full_queue_holds_the_sm_back) {
    start_with("crossbar.queue_cycles=300");
    for (uint64_t line = 0; line < 3; line++)
        ck_assert_int_le(send(TRAFFIC_LOAD, line, WHOLE_LINE, LINE_BYTES, 0).blocked, now);
    ck_assert_int_eq(send(TRAFFIC_LOAD, 3, WHOLE_LINE, LINE_BYTES, 0).blocked - now, 3 * 128 - 300);
}

// DRAM's penalties. Each test takes its one from the built-in H100, so it pins that figure too.

START_TEST(opening_another_row_costs_the_bus_40_bytes) {
    start_with("memory.row_miss_bytes=40");
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_LOAD, 1600, 1), 1280 + 40);
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_LOAD, 3200, 16), 1280 + 400);
}

START_TEST(near_and_far_addresses_are_260_cycles_apart_around_the_latency) {
    enum { LINES = 4000 };
    start_with("memory.latency_spread=260");
    Cycle least = LATER, most = 0, sum = 0;
    for (uint64_t line = 0; line < LINES; line++) {
        Cycle cycles = load(line);
        least = MIN(least, cycles), most = MAX(most, cycles), sum += cycles;
    }
    ck_assert_int_eq(least, DRAM_LATENCY - 130);
    ck_assert_int_eq(most, DRAM_LATENCY + 130);
    ck_assert_double_eq_tol((double)sum / LINES, DRAM_LATENCY, 4);
}

START_TEST(a_refresh_delays_a_few_reads_and_leaves_the_mean_alone) {
    enum { LINES = 4000, MEAN_WAIT = 400 * 400 / 2 / 4000 };
    start_with("refresh.interval=4000", "refresh.cycles=400", "memory.interleave_bytes=128");
    Cycle most = 0, sum = 0, delayed = 0;
    for (uint64_t line = 0; line < LINES; line++) {
        Cycle cycles = load(line);
        most = MAX(most, cycles), sum += cycles, delayed += cycles > DRAM_LATENCY - MEAN_WAIT;
    }
    ck_assert_double_eq_tol((double)most, DRAM_LATENCY - MEAN_WAIT + 400, 5);
    ck_assert_double_eq_tol((double)delayed / LINES, 0.1, 0.02);
    ck_assert_double_eq_tol((double)sum / LINES, DRAM_LATENCY, 3);
}

// The bus is always free when the next line is asked for, so none of this is queueing.
static double latency_with_a_line_every(Cycle interval) {
    static uint64_t line;
    Cycle cycles = 0;
    for (int i = 0; i < 100; i++) {
        wait_cycles(interval);
        cycles = take(TRAFFIC_LOAD, line++, WHOLE_LINE);
    }
    return (double)cycles;
}

START_TEST(a_busy_bus_adds_up_to_150_cycles_by_the_square_of_its_load) {
    start_with("memory.loaded_latency=150");
    ck_assert_double_eq_tol(latency_with_a_line_every(128), DRAM_LATENCY + 150, 2);
    ck_assert_double_eq_tol(latency_with_a_line_every(256), DRAM_LATENCY + 37, 2);
    ck_assert_double_eq_tol(latency_with_a_line_every(LATER), DRAM_LATENCY, 2);
}

// Atomics

START_TEST(atomics_skip_l1_and_queue_at_their_l2_slice) {
    start_with("l2.cycles_per_atomic=5");
    load(1);
    ck_assert_int_eq(take_alone(TRAFFIC_ATOMIC, 1, 0x1), L2_LATENCY);
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_ATOMIC, 1, 0), 10 * 4 * 5);
}

START_TEST(lanes_with_one_address_hold_the_slice_in_turn) {
    start_with("l2.cycles_per_atomic=1", "l2.cycles_per_atomic_repeat=2");
    load(1);
    wait_cycles(LATER);
    send(TRAFFIC_ATOMIC, 1, 0x1, LINE_BYTES, 31);
    ck_assert_int_eq(take(TRAFFIC_ATOMIC, 1, 0x1), L2_LATENCY + 1 + 31 * 2);
}

START_TEST(an_atomic_is_quicker_with_no_result_and_quickest_on_a_counter) {
    start_with("l2.cycles_per_store=5", "writes.l2_cycles_per_reduction=3", "l2.cycles_per_atomic_repeat=2");
    cycles_for_ten_more(TRAFFIC_LOAD, 1, 1);
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_ATOMIC, 1, 1), 30);
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_ATOMIC, 1, 0), 20);
    wait_cycles(LATER);
    const Transaction line = 12 << SECTORS_PER_LINE | 0x1;
    Asked asked = ask(0, now, (Transactions){&line, 1, .traffic = TRAFFIC_ATOMIC, .wants_result = true});
    answer(&asked);
    ck_assert_int_eq(take(TRAFFIC_ATOMIC, 2, 0x1), L2_LATENCY + 5);
}

START_TEST(float_atomics_on_other_sectors_of_a_line_do_not_wait) {
    start_with("l2.float_atomic_latency=7");
    load(1);
    take_alone(TRAFFIC_FLOAT_ATOMIC, 1, 0x1);
    ck_assert_int_eq(take(TRAFFIC_FLOAT_ATOMIC, 1, 0x2), L2_LATENCY);
    ck_assert_int_eq(take(TRAFFIC_FLOAT_ATOMIC, 1, 0x1), L2_LATENCY + 7);
}

START_TEST(a_float_atomic_waits_for_the_sum_before_it) {
    start_with("l2.float_atomic_latency=7");
    cycles_for_ten_more(TRAFFIC_LOAD, 1, 1);
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_FLOAT_ATOMIC, 1, 0), 70);
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_FLOAT_ATOMIC, 1, 1), 0);
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_ATOMIC, 1, 0), 0);
}

START_TEST(without_a_cache_an_atomic_reads_and_writes_dram) {
    start_with("l2.caches=textures");
    ck_assert_int_eq(take_alone(TRAFFIC_ATOMIC, 1, 0x1), DRAM_LATENCY);
    ck_assert_uint_eq(memory.dram_bytes, 2 * 32);
}

// The sides of L2

enum { FABRIC_LATENCY = 100, PAGE_LINES = 32 };

// The first line of a page whose home is on the first SM's side, or is not.
static uint64_t line_with_home(bool is_far) {
    uint64_t line = PAGE_LINES;
    while ((shuffle(line / PAGE_LINES, 2) != 0) != is_far) line += PAGE_LINES;
    return line;
}

START_TEST(a_far_line_is_slower_from_dram_and_then_has_a_near_copy) {
    start_with("l2.read_copies=2", "l2_fabric.latency=100");
    ck_assert_int_eq(load_from_l2(line_with_home(false)), DRAM_LATENCY - FABRIC_LATENCY / 2);
    ck_assert_int_eq(load_from_l2(line_with_home(true)), DRAM_LATENCY + FABRIC_LATENCY / 2);
    ck_assert_int_eq(load_from_l2(line_with_home(true)), L2_LATENCY);
}

START_TEST(the_far_side_is_as_far_without_a_cache) {
    start_with("l2.read_copies=2", "l2_fabric.latency=100", "l2.caches=textures");
    ck_assert_int_eq(load_from_l2(line_with_home(true)), DRAM_LATENCY + FABRIC_LATENCY / 2);
}

START_TEST(an_atomic_always_goes_to_its_lines_home) {
    start_with("l2.read_copies=2", "l2_fabric.latency=100");
    load(line_with_home(false)), load(line_with_home(true));
    ck_assert_int_eq(take_alone(TRAFFIC_ATOMIC, line_with_home(false), 0x1), L2_LATENCY);
    ck_assert_int_eq(take_alone(TRAFFIC_ATOMIC, line_with_home(true), 0x1), L2_LATENCY + FABRIC_LATENCY);
}

START_TEST(far_writes_and_far_misses_share_the_fabric) {
    start_with("l2.read_copies=2", "l2_fabric.cycles_per_sector=3");
    uint64_t far = line_with_home(true);
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_STORE, line_with_home(false), 1), 0);
    ck_assert_int_eq(cycles_for_ten_more(TRAFFIC_STORE, far, 1), 10 * 4 * 3);
    take_alone(TRAFFIC_STORE, far, WHOLE_LINE);
    ck_assert_int_eq(take(TRAFFIC_UNCACHED_LOAD, far + 1, WHOLE_LINE), L2_LATENCY);
    ck_assert_int_eq(take(TRAFFIC_UNCACHED_LOAD, far + 20, WHOLE_LINE), DRAM_LATENCY + 4 * 3);
}

// Partial writes

START_TEST(a_partial_store_costs_a_sector_more_on_the_link_and_in_l2) {
    start_with("writes.link_cycles=2", "crossbar.store_bytes_per_cycle=32");
    send(TRAFFIC_STORE, 1, WHOLE_LINE, LINE_BYTES - 1, 0);
    ck_assert_int_eq(take(TRAFFIC_STORE, 2, WHOLE_LINE), L2_LATENCY + 5);
    start_with("writes.l2_cycles_per_sector=10");
    send(TRAFFIC_STORE, 1, WHOLE_LINE, LINE_BYTES - 1, 0);
    ck_assert_int_eq(take(TRAFFIC_STORE, 2, WHOLE_LINE), L2_LATENCY + 50);
}

START_TEST(only_a_partly_written_line_goes_to_dram_early) {
    start_with("writes.partial_bytes=128");
    take_alone(TRAFFIC_STORE, 1, 0x1);
    send(TRAFFIC_STORE, 2, 0x1, 4, 0);
    ck_assert_uint_eq(memory.dram_bytes, 0);
    take_alone(TRAFFIC_STORE, 3, 0x1);
    ck_assert_uint_eq(memory.dram_bytes, 2 * 32);
}

START_TEST(a_flag_that_is_set_again_and_again_merges_in_the_queue) {
    start_with("l2.cycles_per_store=5");
    for (int i = 0; i < 10; i++) send(TRAFFIC_STORE, 1, 0x1, 4, 0);
    ck_assert_int_eq(take(TRAFFIC_STORE, 2, 0x1), L2_LATENCY + 2 * 5);
}

// The requests that two stores make, each to a half of every sector of so many lines.
static uint32_t requests_of_two_stores(uint32_t count, Cycle pause) {
    Transaction lines[WARP_SIZE];
    RequestRange last = {0};
    for (uint32_t i = 0; i < count; i++) lines[i] = (i + 1) << SECTORS_PER_LINE | WHOLE_LINE;
    start_with("writes.merged_lines=8");
    uint32_t first = ports[0].next;
    Transactions store = {lines, count, .bytes = count * LINE_BYTES / 2, .traffic = TRAFFIC_STORE,
                          .last_store = &last};
    ask(0, now, store), ask(0, now + pause, store);
    return ports[0].next - first;
}

START_TEST(a_store_joins_the_last_one_while_that_is_in_the_buffer) {
    ck_assert_uint_eq(requests_of_two_stores(4, 0), 4);
    ck_assert_uint_eq(requests_of_two_stores(4, 1), 8);
    ck_assert_uint_eq(requests_of_two_stores(7, 0), 13);
    ck_assert_uint_eq(requests_of_two_stores(8, 0), 16);
}

TEST_MAIN(the_far_side_is_as_far_without_a_cache, a_far_line_is_slower_from_dram_and_then_has_a_near_copy,
          an_atomic_always_goes_to_its_lines_home, far_writes_and_far_misses_share_the_fabric,
          a_partial_store_costs_a_sector_more_on_the_link_and_in_l2,
          only_a_partly_written_line_goes_to_dram_early,
          a_flag_that_is_set_again_and_again_merges_in_the_queue,
          a_store_joins_the_last_one_while_that_is_in_the_buffer,
          requests_are_served_by_their_cycle_and_then_their_sm,
          a_hit_on_a_line_with_no_reply_yet_shares_its_request, no_reply_comes_sooner_than_the_shortest_trip,
          a_written_sector_has_a_cost_of_its_own_in_l2, a_small_store_holds_the_link_for_a_least_time,
          a_write_back_wastes_more_of_the_bus_than_a_read,
          an_atomic_is_quicker_with_no_result_and_quickest_on_a_counter,
          float_atomics_on_other_sectors_of_a_line_do_not_wait,
          a_refresh_delays_a_few_reads_and_leaves_the_mean_alone, a_second_load_hits_in_l1,
          a_load_that_skips_l1_hits_in_l2, a_hit_waits_for_a_fill_that_is_on_its_way,
          an_evicted_line_comes_from_the_next_level, l2_stays_warm_between_launches_unless_they_are_cold,
          texture_caches_keep_nothing_else, only_the_wanted_sectors_are_fetched,
          a_wide_dram_access_brings_the_neighbouring_sector_into_l2, a_store_goes_through_l1_and_stops_in_l2,
          an_eviction_writes_back_the_dirty_sectors, one_dirty_line_too_many_writes_back_the_oldest,
          a_partly_written_sector_is_read_before_it_is_written_back, the_dram_bus_moves_one_line_at_a_time,
          each_dram_access_wastes_some_of_the_bus, partitions_work_side_by_side_unless_a_stride_camps_on_one,
          an_l2_slice_serves_one_sector_at_a_time, an_sms_link_has_a_width_each_way,
          a_full_queue_holds_the_sm_back, opening_another_row_costs_the_bus_40_bytes,
          near_and_far_addresses_are_260_cycles_apart_around_the_latency,
          a_busy_bus_adds_up_to_150_cycles_by_the_square_of_its_load,
          atomics_skip_l1_and_queue_at_their_l2_slice, lanes_with_one_address_hold_the_slice_in_turn,
          a_float_atomic_waits_for_the_sum_before_it, without_a_cache_an_atomic_reads_and_writes_dram)
