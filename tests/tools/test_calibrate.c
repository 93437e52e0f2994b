// calibrate's fitting, against a made-up device whose clocks follow from known figures: it must get them
// back.
#include "harness/command.h"
#include "harness/machines.h"
#include "isa/operation.h"
#include "support/alloc.h"
#include "tools/warpsim/calibrate/calibrate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The device is `hopper`, but for these.
static const double FMA_LATENCY = 7, FMA_CYCLES = 2, ADD_LATENCY = 6, L1_LATENCY = 41, L2_LATENCY = 310,
                    DRAM_LATENCY = 777, SHARE_OF_BUS = 0.8, BUS_BYTES_PER_WORD = 126,
                    L2_BYTES_PER_CYCLE = 5120, SM_LOAD_BYTES_PER_CYCLE = 48, SM_STORE_BYTES_PER_CYCLE = 24,
                    EMPTY_LAUNCH = 5000, CYCLES_PER_BLOCK = 1.5, COPY_LATENCY = 90, CYCLES_PER_COPY = 40,
                    CYCLES_PER_LINE = 3, REMOTE_LATENCY = 200, PRODUCT_LATENCY = 70, CYCLES_PER_PRODUCT = 96;

static struct {
    Machine machine;
    char *ptx;
    uint64_t ticks;
    double cycles_of_launch;
    unsigned launches, failing_launch;
} device;

static double occurrences(const char *part) {
    double count = 0;
    for (const char *at = device.ptx; (at = strstr(at, part)); at++) count++;
    return count;
}

static double number_after(const char *part) { return strtod(strstr(device.ptx, part) + strlen(part), NULL); }

// A chain of loads takes the latency of the level that holds its span, and of the four integer operations
// that make each next address.
static double cycles_of_chase(void) {
    double span = number_after("and.b32 %b32, %b32, ") + 1;
    double latency = span > device.machine.l2.bytes ? DRAM_LATENCY
                     : occurrences("ld.global.cg")  ? L2_LATENCY
                                                    : L1_LATENCY;
    return occurrences("ld.global") * (latency + 4 * ADD_LATENCY);
}

static double cycles_of_stream(double blocks, double threads) {
    double span = number_after("and.b32 %a32, %a32, ") + 1;
    double link = occurrences("st.global.cg") ? SM_STORE_BYTES_PER_CYCLE : SM_LOAD_BYTES_PER_CYCLE;
    double rate = blocks == 1                      ? link
                  : span > device.machine.l2.bytes ? SHARE_OF_BUS * memory_bytes_per_cycle(&device.machine)
                                                   : L2_BYTES_PER_CYCLE;
    return occurrences("global.cg.v4") * blocks * threads * 16 / rate;
}

// The fixed cycles are the loop's own, which must drop out.
static double cycles_of_copies(void) {
    double waits = occurrences("mbarrier.try_wait"), copies = occurrences("cp.async.bulk") / waits,
           lines = number_after("expect_tx.shared.b64 _, [scratch+32768], ") / 128;
    if (!copies) return waits * 50;
    return waits * (50 + device.machine.l2.latency + COPY_LATENCY + (copies - 1) * CYCLES_PER_COPY +
                    (lines - 1) * CYCLES_PER_LINE);
}

static double cycles_of_a_trip(double blocks, double threads) {
    double warps_per_scheduler = threads / WARP_SIZE / device.machine.sm.schedulers;
    if (occurrences("mbarrier.try_wait")) return cycles_of_copies();
    if (occurrences("wgmma.mma_async"))
        return occurrences("wgmma.mma_async") * CYCLES_PER_PRODUCT +
               occurrences("wgmma.wait") * PRODUCT_LATENCY;
    if (occurrences("ld.shared::cluster"))
        return occurrences("ld.shared::cluster") *
               (REMOTE_LATENCY + device.machine.operations.shared.latency);
    if (occurrences("global.cg.v4")) return cycles_of_stream(blocks, threads);
    if (occurrences("ld.global.cg.u32 %x0"))
        return occurrences("ld.global") * blocks * threads * BUS_BYTES_PER_WORD /
               memory_bytes_per_cycle(&device.machine);
    if (occurrences("ld.global") && occurrences("and.b32 %b32, %b32, ")) return cycles_of_chase();
    if (occurrences("fma.rn.f32"))
        return occurrences("fma.rn.f32") * fmax(FMA_LATENCY, warps_per_scheduler * FMA_CYCLES);
    if (occurrences("add.u32 %a32, %b32, %a32;"))
        return 2 * occurrences("add.u32 %a32, %b32, %a32;") * ADD_LATENCY;
    return 5000; // any other kernel: its figures are not looked at
}

static CUresult launch(CUfunction function, unsigned blocks, unsigned grid_y, unsigned grid_z,
                       unsigned threads, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                       CUstream stream, void **arguments, void **extra) {
    (void)function, (void)grid_y, (void)grid_z, (void)block_y, (void)block_z, (void)shared_bytes;
    (void)stream, (void)arguments, (void)extra;
    if (++device.launches == device.failing_launch) return CUDA_ERROR_LAUNCH_FAILED;
    device.cycles_of_launch = occurrences(".entry empty")
                                  ? EMPTY_LAUNCH + (blocks - 1) * CYCLES_PER_BLOCK
                                  : number_after("mul.lo.u32 %n, %one, ") * cycles_of_a_trip(blocks, threads);
    // One run in five is disturbed, as a real one may be.
    if (device.launches % 5 == 0) device.cycles_of_launch *= 3;
    device.ticks = (uint64_t)device.cycles_of_launch;
    return CUDA_SUCCESS;
}

static CUresult load_module(CUmodule *module, const void *ptx, unsigned count, CUjit_option *keys,
                            void **values) {
    (void)count, (void)keys, (void)values;
    free(device.ptx);
    *module = (CUmodule)(device.ptx = copy_string(ptx));
    return CUDA_SUCCESS;
}

static CUresult read_ticks(void *to, CUdeviceptr from, size_t bytes) {
    (void)from;
    memcpy(to, &device.ticks, bytes);
    return CUDA_SUCCESS;
}

static CUresult elapsed_time(float *milliseconds, CUevent start, CUevent end) {
    (void)start, (void)end;
    *milliseconds = (float)(device.cycles_of_launch / device.machine.clock_mhz / 1000);
    return CUDA_SUCCESS;
}

// The host's clock times the copies, so they must take a moment.
static CUresult copy_to_device(CUdeviceptr to, const void *from, size_t bytes) {
    (void)to, (void)from, (void)bytes;
    usleep(100);
    return CUDA_SUCCESS;
}

// Stands in for every call that has nothing to give back, and so ignores its arguments.
static CUresult succeed(void) { return CUDA_SUCCESS; }

static Calibration start_calibration(void) {
    static Error error;
    static Gpu gpu = {
#define CALL(name, revision) .name = (__typeof__(name) *)(void (*)(void))succeed,
#include "frontends/gpu/calls.def"
#undef CALL
        .architecture = 90};
    gpu.cuLaunchKernel = launch;
    gpu.cuModuleLoadDataEx = load_module;
    gpu.cuMemcpyDtoH = read_ticks;
    gpu.cuMemcpyHtoD = copy_to_device;
    gpu.cuEventElapsedTime = elapsed_time;
    device.machine = machine_named("hopper");
    static cJSON *volatile fields, *volatile notes; // so that the leak checker still sees them
    fields = cJSON_CreateObject(), notes = cJSON_CreateObject();
    return (Calibration){&gpu, device.machine, fields, notes, .error = &error, .ok = true};
}

// The figure must be in the file, with a note on where it came from.
static double fitted(const Calibration *calibration, const char *key) {
    ck_assert_msg(calibration->ok, "%s", calibration->error->message);
    ck_assert_msg(cJSON_IsString(json_member(calibration->notes, key)), "no note on %s", key);
    return cJSON_GetNumberValue(json_member(calibration->fields, key));
}

START_TEST(chains_give_latencies_and_full_blocks_give_rates) {
    Calibration calibration = start_calibration();
    measure_operations(&calibration);
    ck_assert_double_eq(fitted(&calibration, "operations.int_add.latency"), ADD_LATENCY);
    ck_assert_double_eq(fitted(&calibration, "operations.float_fma.latency"), FMA_LATENCY);
    ck_assert_double_eq(fitted(&calibration, "operations.float_fma.passes"), FMA_CYCLES);
}

START_TEST(memory_latencies_leave_out_the_address_arithmetic) {
    Calibration calibration = start_calibration();
    measure_operations(&calibration);
    measure_memory(&calibration);
    ck_assert_double_eq(fitted(&calibration, "l1.latency"), L1_LATENCY);
    ck_assert_double_eq(fitted(&calibration, "l2.latency"), L2_LATENCY);
    ck_assert_double_eq(fitted(&calibration, "memory.latency"), DRAM_LATENCY);
}

START_TEST(bandwidths_become_costs) {
    Calibration calibration = start_calibration();
    measure_memory(&calibration);
    // At 80% of the peak a line takes the time of 160 bytes: its own 128, an eighth of a row miss, and the
    // overhead. A random word takes 126: DRAM's least 64, a whole row miss, and the same overhead.
    double row_miss = (62.0 - 32) * 8 / 7;
    ck_assert_double_eq_tol(fitted(&calibration, "memory.row_miss_bytes"), row_miss, 0.01);
    ck_assert_double_eq_tol(fitted(&calibration, "memory.overhead_bytes"), 32 - row_miss / 8, 0.01);
    ck_assert_double_eq(fitted(&calibration, "l2.cycles_per_sector"), 80 * 32 / L2_BYTES_PER_CYCLE);
    ck_assert_double_eq(fitted(&calibration, "crossbar.bytes_per_cycle"), SM_LOAD_BYTES_PER_CYCLE);
    ck_assert_double_eq(fitted(&calibration, "crossbar.store_bytes_per_cycle"), SM_STORE_BYTES_PER_CYCLE);
}

START_TEST(empty_kernels_give_the_costs_of_a_launch_and_a_block) {
    Calibration calibration = start_calibration();
    measure_launches(&calibration, false);
    const __auto_type cost = &calibration.machine.launch;
    ck_assert_double_eq(fitted(&calibration, "launch.cycles_per_block"), CYCLES_PER_BLOCK);
    ck_assert_double_eq_tol(fitted(&calibration, "launch.cycles") + cost->block_latency +
                                cost->sm_cycles_per_block + cost->sm_cycles_per_warp,
                            EMPTY_LAUNCH, 1);
}

START_TEST(hoppers_engines_are_measured_by_differences) {
    Calibration calibration = start_calibration();
    measure_hopper(&calibration);
    ck_assert_double_eq(fitted(&calibration, "copy_engine.latency"), COPY_LATENCY);
    ck_assert_double_eq(fitted(&calibration, "copy_engine.cycles_per_copy"), CYCLES_PER_COPY);
    ck_assert_double_eq(fitted(&calibration, "copy_engine.cycles_per_line"), CYCLES_PER_LINE);
    ck_assert_double_eq(fitted(&calibration, "sm_network.latency"), REMOTE_LATENCY);
    ck_assert_double_eq(fitted(&calibration, "wgmma.latency"), PRODUCT_LATENCY);
    ck_assert_double_eq(fitted(&calibration, "wgmma.cycles_per_column"), CYCLES_PER_PRODUCT / 128);
}

START_TEST(after_a_failure_nothing_more_is_run_or_written) {
    Calibration calibration = start_calibration();
    device.failing_launch = 7; // in the second microbenchmark
    measure_operations(&calibration);
    measure_memory(&calibration);
    measure_launches(&calibration, false);
    ck_assert(!calibration.ok);
    assert_contains(calibration.error->message, "cuLaunchKernel");
    ck_assert_uint_eq(device.launches, 7);
    ck_assert_int_eq(cJSON_GetArraySize(calibration.fields), 1);
}

START_TEST(the_simulator_is_not_calibrated_against_itself) {
    const char *command = "WARPSIM_DRIVER=$BUILD/lib/warpsim/libcuda.so.1 warpsim calibrate -o mine.json";
    assert_contains(expect_status(2, shell("%s", command)).err, "needs real hardware");
    expect_status(0, shell("test ! -e mine.json"));
}

TEST_MAIN(chains_give_latencies_and_full_blocks_give_rates, memory_latencies_leave_out_the_address_arithmetic,
          bandwidths_become_costs, empty_kernels_give_the_costs_of_a_launch_and_a_block,
          hoppers_engines_are_measured_by_differences, after_a_failure_nothing_more_is_run_or_written,
          the_simulator_is_not_calibrated_against_itself)
