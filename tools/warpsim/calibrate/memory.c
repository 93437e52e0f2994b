// Latencies, from shared memory out to the host.
#include "support/alloc.h"
#include "support/clock.h"
#include "tools/warpsim/calibrate/calibrate.h"

#include <math.h>

// Each load adds the zero that it read to its next address, which takes four additions to make.
double address_cycles(const Machine *machine) { return 4.0 * machine->operations.int_add.latency; }

double chase(Calibration *calibration, Chain chain) {
    char *setup = format_string("div.u32 %%a32, %%t, %u; rem.u32 %%b32, %%t, %u; shl.b32 %%b32, %%b32, 2; "
                                "mad.lo.u32 %%b32, %%a32, %u, %%b32; mov.u64 %%a64, %%buffer; "
                                "sub.u32 %%y0, %%one, 1;",
                                chain.together, chain.together, chain.stride),
         *body = format_string("%s; add.u32 %%b32, %%b32, %%a32; add.u32 %%b32, %%b32, %u; and.b32 "
                               "%%b32, %%b32, %u; cvt.u64.u32 %%a64, %%b32; add.u64 %%a64, %%a64, %%buffer;",
                               chain.load, chain.blocks * chain.threads / chain.together * chain.stride,
                               chain.span - 1);
    Reading reading = run_microbenchmark(
        calibration, (Microbenchmark){setup, body, CHAIN_COPIES, chain.turns, chain.blocks, chain.threads});
    free(setup);
    free(body);
    return reading.cycles - address_cycles(&calibration->machine);
}

static double latency_of(Calibration *calibration, const char *load, uint32_t span, uint32_t stride,
                         uint32_t turns) {
    return round(chase(calibration, (Chain){load, span, stride, shortened(calibration, turns), 1, 1, 1}));
}

uint32_t span_within_l2(const Machine *machine) {
    uint32_t span = 4 << 20;
    while (span > 4096 && 4 * span > machine->l2.bytes) span /= 2;
    return span;
}

// A load finds a copy of its line on its own side of L2, but an atomic must go to the line's home.
static void measure_fabric_latency(Calibration *calibration) {
    const Machine *machine = &calibration->machine;
    double atomic = latency_of(calibration, READ_BY_ATOMIC, span_within_l2(machine), FAR_APART, 1 << 12);
    set_field(calibration, "l2_fabric.latency",
              round(fmax(atomic - machine->l2.latency, 0) / far_share(machine)),
              "one thread's chain of atomics, against its chain of loads");
}

// Each lane reads its own address back, from a word of its own that is `stride` bytes from the next lane's.
static double shared_latency(Calibration *calibration, const char *body, unsigned stride) {
    char *setup = format_string("mov.u32 %%a32, scratch; mad.lo.u32 %%a32, %%t, %u, %%a32; "
                                "st.shared.u32 [%%a32], %%a32; sub.u32 %%y0, %%one, 1;",
                                stride);
    double cycles =
        run_microbenchmark(calibration, (Microbenchmark){setup, body, 256, 16, 1, WARP_SIZE}).cycles;
    free(setup);
    return cycles;
}

static void measure_shared_latencies(Calibration *calibration) {
    const char *load = "ld.shared.u32 %a32, [%a32];";
    double plain = shared_latency(calibration, load, sizeof(uint32_t));
    set_field(calibration, "operations.shared.latency", round(plain), "one warp's chain of dependent loads");
    set_field(calibration, "wavefront_latency",
              round(fmax(shared_latency(calibration, load, LINE_BYTES) - plain, 0) / (WARP_SIZE - 1)),
              "the same, with every lane in one bank");
    set_field(calibration, "operations.shared_atomic.latency",
              round(shared_latency(calibration, "atom.shared.add.u32 %a32, [%a32], %y0;", sizeof(uint32_t))),
              "one warp's chain of dependent atomics");
}

void measure_latencies(Calibration *calibration) {
    const char *method = "one thread's chain of dependent loads";
    measure_shared_latencies(calibration);
    Microbenchmark constant = {"mul.lo.u32 %b32, %t, 4; mov.u32 %a32, table; add.u32 %a32, %a32, %b32;",
                               "ld.const.u32 %b32, [%a32]; add.u32 %a32, %a32, %b32;",
                               256,
                               16,
                               1,
                               1};
    set_field(calibration, "operations.constant.latency",
              round(run_microbenchmark(calibration, constant).cycles) -
                  calibration->machine.operations.int_add.latency,
              method);
    set_field(calibration, "memory.latency",
              latency_of(calibration, PAST_L1, shortened(calibration, BUFFER_BYTES / 4), FAR_APART, 1 << 15),
              method);
    set_field(calibration, "l2.latency",
              latency_of(calibration, PAST_L1, span_within_l2(&calibration->machine), FAR_APART, 1 << 12),
              method);
    if (far_share(&calibration->machine) > 0) measure_fabric_latency(calibration);
    set_field(calibration, "l1.latency", latency_of(calibration, THROUGH_L1, 4 << 10, 128, 1 << 10), method);
}

static double copy_microseconds(Calibration *calibration, const void *host, size_t bytes) {
    double fastest = INFINITY;
    for (int run = 0; run < 5 && calibration->ok; run++) {
        double start = seconds_now();
        calibration->ok =
            GPU_CALL(calibration->gpu, calibration->error, cuMemcpyHtoD, calibration->buffer, host, bytes);
        fastest = fmin(fastest, 1e6 * (seconds_now() - start));
    }
    return fastest;
}

static void measure_copies(Calibration *calibration) {
    enum { BYTES = 64 << 20 };
    void *host = NULL;
    calibration->ok =
        calibration->ok && GPU_CALL(calibration->gpu, calibration->error, cuMemAllocHost, &host, BYTES);
    set_field(calibration, "pcie.latency_us", copy_microseconds(calibration, host, 4),
              "a 4-byte copy from pinned memory");
    set_field(calibration, "pcie.gigabytes_per_second",
              BYTES / copy_microseconds(calibration, host, BYTES) / 1000, "a 64 MB copy from pinned memory");
    if (host) calibration->gpu->cuMemFreeHost(host);
}

void measure_memory(Calibration *calibration) {
    measure_latencies(calibration);
    measure_link(calibration);
    measure_slices(calibration);
    measure_contention(calibration);
    measure_buses(calibration);
    measure_dram_variation(calibration);
    measure_loaded_latency(calibration);
    measure_l1(calibration);
    measure_constant_cache(calibration);
    measure_fetch(calibration);
    measure_copies(calibration);
}
