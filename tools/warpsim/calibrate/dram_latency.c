// How DRAM's latency varies: with the address, with refresh, and with the load.
#include "tools/warpsim/calibrate/calibrate.h"

#include <math.h>

typedef struct {
    double spread, refresh;
} Variation;

// The integral of a ramp that rises from 0 to 1 over `width`.
static double area_under_ramp(double x, double width) {
    return x <= 0 ? 0 : x < width ? x * x / 2 / width : x - width / 2;
}

// The chance that a load on the SM's own side is at most `x` slower than the fastest. Its distance is uniform
// across the spread, and if it meets a refresh, its wait is uniform too.
static double chance_if_near(const Machine *machine, Variation variation, double x) {
    double spread = fmax(variation.spread, 1);
    return (1 - variation.refresh / machine->refresh.interval) * fmin(fmax(x / spread, 0), 1) +
           (area_under_ramp(x, spread) - area_under_ramp(x - variation.refresh, spread)) /
               machine->refresh.interval;
}

static double chance_within(const Machine *machine, Variation variation, double x) {
    double far = far_share(machine);
    return (1 - far) * chance_if_near(machine, variation, x) +
           far * chance_if_near(machine, variation, x - machine->l2_fabric.latency);
}

// The expected wait for the slowest of so many lines, which leave the SM one after another.
static double slowest_of(const Machine *machine, Variation variation, unsigned lines) {
    enum { STEPS = 256 };
    double gap = machine->crossbar.cycles_per_request, sum = 0,
           step =
               (variation.spread + variation.refresh + machine->l2_fabric.latency + lines * gap + 1) / STEPS;
    for (unsigned i = 0; i < STEPS; i++) {
        double all_in = 1;
        for (unsigned line = 0; line < lines; line++)
            all_in *= chance_within(machine, variation, (i + 0.5) * step - line * gap);
        sum += (1 - all_in) * step;
    }
    return sum + (lines - 1) * machine->wavefront_latency;
}

// Bisects for the value of `*unknown`, a member of `variation`, at which so many lines take `extra` longer
// than one.
static void solve(const Machine *machine, Variation *variation, double *unknown, unsigned lines,
                  double extra) {
    double low = 0, high = machine->refresh.interval / 2.0;
    while (high - low > 0.25) {
        *unknown = (low + high) / 2;
        bool is_short = slowest_of(machine, *variation, lines) - slowest_of(machine, *variation, 1) < extra;
        *(is_short ? &low : &high) = *unknown;
    }
}

static double chase_lines(Calibration *calibration, uint32_t lines) {
    uint32_t span = shortened(calibration, BUFFER_BYTES / 4), turns = shortened(calibration, 1 << 15) / lines;
    return chase(calibration, (Chain){PAST_L1, span, FAR_APART, MAX(turns, 1), 1, lines, 1});
}

// Two lines seldom meet a refresh, so they mostly show the spread; 32 usually do. Each figure is solved for
// in turn, given the other, until they settle.
void measure_dram_variation(Calibration *calibration) {
    enum { ROUNDS = 16 };
    const Machine *machine = &calibration->machine;
    set_field(calibration, "refresh.interval", round(1.95 * machine->clock_mhz),
              "not measured: 1.95 us, as on an H100");
    double one = chase_lines(calibration, 1), two = chase_lines(calibration, 2),
           all = chase_lines(calibration, WARP_SIZE);
    Variation variation = {0};
    for (unsigned i = 0; i < ROUNDS && calibration->ok; i++) {
        solve(machine, &variation, &variation.spread, 2, two - one);
        solve(machine, &variation, &variation.refresh, WARP_SIZE, all - one);
    }
    set_field(calibration, "memory.latency_spread", round(variation.spread),
              "a warp's chain of loads from 2 lines, against one thread's");
    set_field(calibration, "refresh.cycles", round(variation.refresh),
              "a warp's chain of loads from 32 lines, against one thread's");
}

// Enough warps each follow a chain to keep the buses busy, but not so many that they queue for long. Little's
// law turns their latency into the load, and an M/D/1 queue gives the wait for the bus itself.
void measure_loaded_latency(Calibration *calibration) {
    enum { WARPS = 2 };
    const double wanted_load = 0.75;
    const Machine *machine = &calibration->machine;
    const __auto_type memory = &machine->memory;
    double line_cycles = (LINE_BYTES + memory->overhead_bytes + memory->row_miss_bytes) /
                         memory_bytes_per_cycle(machine),
           room = machine->sm.count * MIN(machine->sm.blocks, machine->sm.threads / WARP_SIZE / WARPS);
    uint32_t blocks = (uint32_t)fmin(ceil(wanted_load * memory->latency / line_cycles / WARPS), room),
             span = shortened(calibration, BUFFER_BYTES),
             turns = MAX(span / LINE_BYTES / CHAIN_COPIES / WARPS / MAX(blocks, 1), 1);
    Chain chain = {PAST_L1, span, RANDOM_LINE, turns, blocks, WARPS * WARP_SIZE, WARP_SIZE};
    double latency = chase(calibration, chain),
           load = fmin(blocks * WARPS * line_cycles / (latency + address_cycles(machine)), 0.9),
           queueing = line_cycles * memory->partitions * load / 2 / (1 - load);
    set_field(calibration, "memory.loaded_latency",
              round(fmax(latency - queueing - memory->latency, 0) / (load * load)),
              "many warps' chains of dependent loads, against one thread's");
}
