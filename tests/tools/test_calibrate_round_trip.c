// calibrate's microbenchmarks, with the timing model as their device: they must find the figures that it was
// given. Each test is of one machine, since a process can start the driver only once.
#include "harness/machines.h"
#include "harness/scratch.h"
#include "support/alloc.h"
#include "tools/warpsim/calibrate/calibrate.h"

#include <math.h>
#include <stdlib.h>

// A field's values on two devices, and how far out it may be measured.
typedef struct {
    const char *key;
    double values[2], tolerance;
} Figure;

typedef struct {
    void (*measure)(Calibration *calibration);
    const char *shape; // how else the device differs from hopper, so that the runs are short
    unsigned halvings;
    Figure figures[7];
} RoundTrip;

#define SMALL_L2 "\"l2.bytes\": 1048576, \"l2.dirty_bytes\": 393216"
#define TWO_CHANNELS "\"memory.partitions\": 2, \"memory.bus_bits\": 256, \"l2.slices\": 4, " SMALL_L2
#define ONE_CHANNEL "\"memory.partitions\": 1, \"memory.bus_bits\": 128, \"l2.slices\": 2, " SMALL_L2

static void measure_launches_by_events(Calibration *calibration) { measure_launches(calibration, false); }

// The latency under load is a difference from memory.latency, as measured.
static void measure_idle_and_loaded(Calibration *calibration) {
    measure_latencies(calibration);
    measure_loaded_latency(calibration);
}

// The lowering makes a chain's addresses in 8 cycles more than calibrate allows for.
static const RoundTrip LATENCIES = {measure_latencies,
                                    SMALL_L2,
                                    3,
                                    {{"memory.latency", {500, 900}, 12},
                                     {"l2.latency", {200, 300}, 12},
                                     {"l1.latency", {30, 60}, 12},
                                     {"l2_fabric.latency", {210, 120}, 15},
                                     {"wavefront_latency", {2, 3}, 0},
                                     {"operations.shared_atomic.latency", {26, 50}, 0}}};
static const RoundTrip LINK = {measure_link,
                               SMALL_L2,
                               5,
                               {{"crossbar.bytes_per_cycle", {64, 40}, 2},
                                {"crossbar.store_bytes_per_cycle", {32, 20}, 1},
                                {"crossbar.cycles_per_request", {1, 1.5}, 0.05},
                                {"writes.link_cycles", {2, 3}, 0.05},
                                {"l1.cycles_per_line", {0.5, 0.8}, 0.05},
                                {"crossbar.queue_cycles", {1500, 600}, 20}}};
// Writes fill the slices and the fabric together, which costs a tenth more than either.
static const RoundTrip SLICES = {measure_slices,
                                 "\"sm.count\": 8, " TWO_CHANNELS,
                                 6,
                                 {{"l2.cycles_per_sector", {0.6, 1}, 0.05},
                                  {"l2.cycles_per_request", {1.2, 2}, 0.1},
                                  {"writes.l2_cycles_per_sector", {1.5, 2}, 0.25},
                                  {"l2.cycles_per_store", {3.5, 5}, 0.1},
                                  {"l2_fabric.cycles_per_sector", {3, 4}, 0.5},
                                  {"writes.l2_cycles_per_reduction", {1.8, 3}, 0.1}}};
static const RoundTrip CONTENTION = {measure_contention,
                                     "\"sm.count\": 16",
                                     5,
                                     {{"l2.cycles_per_atomic", {1.25, 2.5}, 0.1},
                                      {"l2.float_atomic_latency", {3.5, 8}, 0.2},
                                      {"l2.cycles_per_atomic_repeat", {1.45, 3}, 0.1}}};
static const RoundTrip BUSES = {measure_buses,
                                "\"sm.count\": 4, \"memory.interleave_bytes\": 512, " ONE_CHANNEL,
                                4,
                                {{"memory.overhead_bytes", {4, 20}, 5},
                                 {"memory.row_miss_bytes", {40, 80}, 5},
                                 {"writes.dram_overhead_bytes", {7, 30}, 5}}};
static const RoundTrip VARIATION = {
    measure_dram_variation,
    SMALL_L2,
    5,
    {{"memory.latency_spread", {260, 100}, 40}, {"refresh.cycles", {520, 800}, 40}}};
static const RoundTrip LOAD = {measure_idle_and_loaded,
                               "\"sm.count\": 8, " TWO_CHANNELS,
                               5,
                               {{"memory.loaded_latency", {150, 400}, 30}}};
static const RoundTrip L1 = {
    measure_l1,
    "\"sm.count\": 1",
    5,
    {{"carve_out.least_bytes", {32768, 65536}, 0}, {"carve_out.evicts_at_random", {true, false}, 0}}};
static const RoundTrip CONSTANTS = {
    measure_constant_cache, "\"sm.count\": 1", 5, {{"constant_cache.miss_latency", {150, 90}, 2}}};
static const RoundTrip FETCH = {measure_fetch, "\"sm.count\": 1", 5, {{"lines_fetched_ahead", {2, 0}, 0}}};
static const RoundTrip LAUNCHES = {measure_launches_by_events,
                                   "\"sm.count\": 32",
                                   4,
                                   {{"launch.cycles_per_block", {1.2, 3}, 0.1},
                                    {"launch.sm_cycles_per_warp", {1, 4}, 0.2},
                                    {"block_release_latency", {130, 400}, 10}}};

#define FOR_EACH_FIGURE(figure, trip) for (const Figure *figure = (trip)->figures; figure->key; figure++)

static void write_machine(const char *name, const RoundTrip *trip, unsigned which) {
    Text text = {0};
    text_printf(&text, "{\"extends\": \"hopper\", \"launch.cycles\": 0, %s", trip->shape);
    FOR_EACH_FIGURE(figure, trip) {
        if (ends_with(figure->key, "at_random"))
            text_printf(&text, ", \"%s\": %s", figure->key, figure->values[which] ? "true" : "false");
        else
            text_printf(&text, ", \"%s\": %g", figure->key, figure->values[which]);
    }
    text_printf(&text, "}");
    scratch_file(name, text.bytes);
    text_release(&text);
}

// It starts from the other device's figures, so that none is found by being left alone.
static void check_round_trip(const RoundTrip *trip, unsigned which) {
    enum { RESULT_BYTES = 256 };
    write_machine("device.json", trip, which);
    write_machine("base.json", trip, !which);
    setenv("WARPSIM_DRIVER", BUILD_DIR "/lib/warpsim/libcuda.so.1", 1);
    setenv("WARPSIM_GPU", scratch_path("device.json"), 1);
    setenv("WARPSIM_OPTIONS", "{\"timing\": true, \"jobs\": 1}", 1);
    Error error;
    Gpu *gpu = gpu_open(&error);
    ck_assert_msg(gpu, "%s", error.message);
    Calibration calibration = {gpu,
                               machine_named(scratch_path("base.json")),
                               cJSON_CreateObject(),
                               cJSON_CreateObject(),
                               .error = &error,
                               .halvings = trip->halvings};
    size_t bytes = shortened(&calibration, BUFFER_BYTES);
    calibration.ok = GPU_CALL(gpu, &error, cuMemAlloc, &calibration.buffer, bytes + RESULT_BYTES) &&
                     GPU_CALL(gpu, &error, cuMemsetD8, calibration.buffer, 0, bytes);
    trip->measure(&calibration);
    ck_assert_msg(calibration.ok, "%s", error.message);
    FOR_EACH_FIGURE(figure, trip) {
        double found = NAN;
        machine_get(&calibration.machine, figure->key, &found);
        ck_assert_msg(fabs(found - figure->values[which]) <= figure->tolerance, "%s is %g, but measured %g",
                      figure->key, figure->values[which], found);
    }
    cJSON_Delete(calibration.fields);
    cJSON_Delete(calibration.notes);
    gpu_close(gpu);
}

#define ROUND_TRIPS(X)        \
    X(latencies, LATENCIES)   \
    X(link, LINK)             \
    X(slices, SLICES)         \
    X(contention, CONTENTION) \
    X(buses, BUSES)           \
    X(variation, VARIATION)   \
    X(load, LOAD)             \
    X(l1, L1)                 \
    X(constants, CONSTANTS)   \
    X(fetch, FETCH)           \
    X(launches, LAUNCHES)

#define DEFINE(name, trip)                                             \
    START_TEST(name##_of_one_device) { check_round_trip(&(trip), 0); } \
    START_TEST(name##_of_another) { check_round_trip(&(trip), 1); }
ROUND_TRIPS(DEFINE)

#define LIST(name, trip) name##_of_one_device, name##_of_another,
TEST_MAIN(ROUND_TRIPS(LIST))
