// An SM's own caches: what is left as L1 and how it evicts, what a miss of a constant costs, and how far
// ahead code is fetched.
#include "isa/operation.h"
#include "models/occupancy.h"
#include "support/alloc.h"
#include "tools/warpsim/calibrate/calibrate.h"

#include <math.h>

enum { PASSES = 8, LEAST_SWEEP = CHAIN_COPIES * LINE_BYTES };

// One warp's chain of loads goes over each line of `bytes` in turn. Its block is a large one, so that few
// would fit an SM, and the shared memory that is reserved for each does not decide the carve-out.
static double sweep(Calibration *calibration, const char *load, uint32_t bytes) {
    char *body = format_string("@%%idle bra done; %s; add.u32 %%b32, %%b32, %%a32; add.u32 %%b32, %%b32, %u; "
                               "setp.lt.u32 %%p, %%b32, %u; selp.u32 %%b32, %%b32, 0, %%p; "
                               "cvt.u64.u32 %%a64, %%b32; add.u64 %%a64, %%a64, %%buffer;",
                               load, LINE_BYTES, bytes);
    const char *setup =
        ".reg .pred %idle; setp.ge.u32 %idle, %t, 32; mov.u32 %b32, 0; mov.u64 %a64, %buffer;";
    Reading reading = run_microbenchmark(
        calibration, (Microbenchmark){setup, body, CHAIN_COPIES, PASSES * bytes / LEAST_SWEEP, 1,
                                      calibration->machine.limits.threads_per_block});
    free(body);
    return reading.cycles;
}

static uint32_t nearest_carve_out(const Machine *machine, double bytes) {
    uint32_t size = carveout_holding(machine, 0);
    for (uint32_t next; (next = carveout_holding(machine, size + 1)) > size && next - bytes < bytes - size;)
        size = next;
    return size;
}

// Bisects for the sweep of which an eighth misses. Under LRU that is L1's size, and a sweep that is a quarter
// larger always misses. Under random eviction, a sweep of r times the size hits a share h = exp(-r (1 - h)).
void measure_l1(Calibration *calibration) {
    const double knee = 1.0 / 8, mostly = 0.8;
    const Machine *machine = &calibration->machine;
    if (!machine->l1.holds_shared_memory) return;
    uint32_t low = 4, high = machine->l1.bytes / LEAST_SWEEP * 9 / 8;
    // The first pass always misses, in these as in every sweep.
    double hits = sweep(calibration, THROUGH_L1, low * LEAST_SWEEP),
           penalty = sweep(calibration, PAST_L1, low * LEAST_SWEEP) - hits;
    while (low + 1 < high) {
        uint32_t middle = (low + high) / 2;
        bool fits = sweep(calibration, THROUGH_L1, middle * LEAST_SWEEP) - hits <= knee * penalty;
        *(fits ? &low : &high) = middle;
    }
    bool is_random = sweep(calibration, THROUGH_L1, high * 5 / 4 * LEAST_SWEEP) - hits < mostly * penalty;
    double size = (low + 0.5) * LEAST_SWEEP / (is_random ? -log(1 - knee) / knee : 1);
    set_flag(calibration, "carve_out.evicts_at_random", is_random, "the hits of a sweep larger than L1");
    set_field(calibration, "carve_out.least_bytes", nearest_carve_out(machine, machine->l1.bytes - size),
              "the largest sweep that L1 holds");
}

static double sweep_constants(Calibration *calibration, uint32_t bytes) {
    char *body =
        format_string("ld.const.u32 %%x0, [%%a32]; add.u32 %%b32, %%b32, %%x0; add.u32 %%b32, %%b32, %u; "
                      "and.b32 %%b32, %%b32, %u; add.u32 %%a32, %%y0, %%b32;",
                      LINE_BYTES, bytes - 1);
    const char *setup = "mul.lo.u32 %b32, %t, 4; mov.u32 %y0, table; add.u32 %a32, %y0, %b32;";
    Reading reading = run_microbenchmark(calibration, (Microbenchmark){setup, body, CHAIN_COPIES, 64, 1, 1});
    free(body);
    return reading.cycles;
}

void measure_constant_cache(Calibration *calibration) {
    double hit = sweep_constants(calibration, 512), miss = sweep_constants(calibration, 16 << 10);
    set_field(calibration, "constant_cache.miss_latency",
              round(fmax(miss - hit, 0)) + calibration->machine.operations.constant.latency,
              "one thread's chain of loads from 16 KB of constants");
}

// One warp's time for each line, in a loop of so many bytes of independent instructions.
static double cycles_per_code_line(Calibration *calibration, uint32_t bytes, unsigned turns) {
    enum { INSTRUCTIONS = 4 };
    const char *body = "fma.rn.f32 %a32, %a32, %a32, %a32; fma.rn.f32 %b32, %b32, %b32, %b32; "
                       "fma.rn.f32 %af32, %af32, %af32, %af32; fma.rn.f32 %bf32, %bf32, %bf32, %bf32;";
    const __auto_type code = &calibration->machine.instruction_cache;
    uint32_t body_bytes = INSTRUCTIONS * code->bytes_per_instruction;
    Microbenchmark loop = {NULL, body, MAX(bytes / body_bytes, 1), turns, 1, WARP_SIZE};
    return run_microbenchmark(calibration, loop).cycles * code->line_bytes / body_bytes;
}

// With n lines fetched ahead, n + 1 are run in the time of one miss and one line. Where the misses are hidden
// altogether, this gives the least that would hide them.
void measure_fetch(Calibration *calibration) {
    const __auto_type code = &calibration->machine.instruction_cache;
    double cached = cycles_per_code_line(calibration, code->bytes / 16, 256),
           fetched = cycles_per_code_line(calibration, 2 * code->bytes, 8),
           lines = (code->miss_latency + cached) / fmax(fetched, cached);
    set_field(calibration, "lines_fetched_ahead", fmax(round(lines) - 1, 0),
              "straight code of twice the instruction cache's size");
}
