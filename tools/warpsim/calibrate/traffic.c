// The rates of the memory system: of an SM's link, of L2's slices and of DRAM's buses.
//
// Each is found by filling that one resource with one kind of request.
#include "support/alloc.h"
#include "tools/warpsim/calibrate/calibrate.h"

#include <math.h>

enum { THREADS = 1024, VECTOR_BYTES = 16, COPIES = 4 };
enum { SCATTERED = LINE_BYTES + SECTOR_BYTES }; // a line for each lane, and every sector in turn

// %y0 is a zero that ptxas cannot foresee, so the buffer stays as the chains of loads need it.
static const char LOAD_VECTOR[] =
    "ld.global.cg.v4.u32 {%x0, %x1, %x2, %x3}, [%a64]; lop3.b32 %b32, %b32, %x0, %x1, 0x96; "
    "lop3.b32 %b32, %b32, %x2, %x3, 0x96;",
                  LOAD_WORD[] = "ld.global.cg.u32 %x0, [%a64]; xor.b32 %b32, %b32, %x0;",
                  LOAD_CACHED[] = "ld.global.ca.u32 %x0, [%a64]; xor.b32 %b32, %b32, %x0;",
                  STORE_VECTOR[] = "st.global.cg.v4.u32 [%a64], {0, 0, 0, 0};",
                  STORE_WORD[] = "st.global.cg.u32 [%a64], 0;", ADD[] = "red.global.add.u32 [%a64], %y0;",
                  FIRST_LANE_ADDS_FLOAT[] = "@%first red.global.add.f32 [%a64], %y0;";

// Blocks go round and round a span, a power of two, with neighbouring threads `stride` bytes apart.
typedef struct {
    const char *access;
    uint32_t stride;
    uint64_t span;
    uint32_t blocks, turns;
} Pattern;

// Addresses depend on %one, or ptxas would see which accesses share one, and combine them.
static Reading run_pattern(Calibration *calibration, Pattern pattern, uint32_t threads) {
    char *setup = format_string(".reg .pred %%first; mov.u32 %%y0, %%laneid; setp.eq.u32 %%first, %%y0, 0; "
                                "sub.u32 %%y0, %%one, 1; "
                                "mul.lo.u32 %%a32, %%t, %u; mad.lo.u32 %%a32, %%t, %%y0, %%a32;",
                                pattern.stride),
         *body = format_string("and.b32 %%a32, %%a32, %u; cvt.u64.u32 %%a64, %%a32; add.u64 %%a64, %%a64, "
                               "%%buffer; mad.lo.u32 %%a32, %%one, %u, %%a32; %s",
                               (unsigned)(pattern.span - 1), pattern.blocks * threads * pattern.stride,
                               pattern.access);
    Reading reading = run_microbenchmark(
        calibration, (Microbenchmark){setup, body, COPIES, pattern.turns, pattern.blocks, threads});
    free(setup);
    free(body);
    return reading;
}

// The time for each access of a warp, over all blocks.
static double cycles_per_access(Calibration *calibration, Pattern pattern) {
    pattern.turns = shortened(calibration, pattern.turns);
    return run_pattern(calibration, pattern, THREADS).elapsed /
           ((double)pattern.blocks * THREADS / WARP_SIZE * COPIES * pattern.turns);
}

static uint32_t blocks_everywhere(const Machine *machine) {
    return machine->sm.count * MAX(machine->sm.threads / THREADS, 1);
}

// Small enough that nothing is written back.
static uint64_t span_for_writes(const Machine *machine) {
    uint64_t span = span_within_l2(machine);
    while (span > 4096 && span >= machine->l2.dirty_bytes) span /= 2;
    return span;
}

// A warp is done with a burst of stores while the last of them are still queued. So a burst takes its time on
// the link less the queue's, and two bursts gain that twice where one of double the length gains it once.
static double queue_cycles(Calibration *calibration) {
    enum { TURNS = 64 };
    Pattern burst = {STORE_WORD, SCATTERED, span_for_writes(&calibration->machine), 1, TURNS};
    double each = run_pattern(calibration, burst, WARP_SIZE).cycles;
    burst.turns *= 2;
    double gain = (run_pattern(calibration, burst, WARP_SIZE).cycles - each) * COPIES * burst.turns;
    return round(fmax(gain, 0));
}

void measure_link(Calibration *calibration) {
    uint64_t read = span_within_l2(&calibration->machine), written = span_for_writes(&calibration->machine);
    set_field(calibration, "crossbar.bytes_per_cycle",
              WARP_SIZE * VECTOR_BYTES /
                  cycles_per_access(calibration, (Pattern){LOAD_VECTOR, VECTOR_BYTES, read, 1, 2048}),
              "one SM reading from L2");
    set_field(calibration, "crossbar.store_bytes_per_cycle",
              WARP_SIZE * VECTOR_BYTES /
                  cycles_per_access(calibration, (Pattern){STORE_VECTOR, VECTOR_BYTES, written, 1, 2048}),
              "one SM writing to L2");
    set_field(calibration, "crossbar.cycles_per_request",
              cycles_per_access(calibration, (Pattern){LOAD_WORD, SCATTERED, read, 1, 512}) / WARP_SIZE,
              "one SM reading a word of each line from L2");
    set_field(calibration, "writes.link_cycles",
              cycles_per_access(calibration, (Pattern){STORE_WORD, SCATTERED, written, 1, 512}) / WARP_SIZE,
              "one SM writing a word of each line");
    set_field(calibration, "l1.cycles_per_line",
              cycles_per_access(calibration, (Pattern){LOAD_CACHED, SCATTERED, 16 << 10, 1, 1024}) /
                  WARP_SIZE,
              "one SM reading a word of each line from L1");
    set_field(calibration, "crossbar.queue_cycles", queue_cycles(calibration),
              "how far one warp's stores run ahead of the link");
}

// A slice's time for each of the `parts` of a warp's access, when every SM makes them.
static double slice_cycles(Calibration *calibration, const char *access, uint32_t stride, uint64_t span,
                           unsigned parts) {
    const Machine *machine = &calibration->machine;
    Pattern pattern = {access, stride, span, blocks_everywhere(machine), parts == WARP_SIZE ? 64 : 512};
    return cycles_per_access(calibration, pattern) * machine->l2.slices / parts;
}

void measure_slices(Calibration *calibration) {
    enum { VECTOR_SECTORS = WARP_SIZE * VECTOR_BYTES / SECTOR_BYTES };
    uint64_t read = span_within_l2(&calibration->machine), written = span_for_writes(&calibration->machine);
    set_field(calibration, "l2.cycles_per_sector",
              slice_cycles(calibration, LOAD_VECTOR, VECTOR_BYTES, read, VECTOR_SECTORS),
              "all SMs reading whole lines from L2");
    set_field(calibration, "l2.cycles_per_request",
              slice_cycles(calibration, LOAD_WORD, SCATTERED, read, WARP_SIZE),
              "all SMs reading a word of each line from L2");
    double write = slice_cycles(calibration, STORE_VECTOR, VECTOR_BYTES, written, VECTOR_SECTORS),
           far = far_share(&calibration->machine);
    set_field(calibration, "writes.l2_cycles_per_sector", write, "all SMs writing whole lines to L2");
    if (far > 0)
        set_field(calibration, "l2_fabric.cycles_per_sector", write / far,
                  "the same, for the share of them that go to another side");
    set_field(calibration, "l2.cycles_per_store",
              slice_cycles(calibration, STORE_WORD, SCATTERED, written, WARP_SIZE),
              "all SMs writing a word of each line to L2");
    set_field(calibration, "writes.l2_cycles_per_reduction",
              slice_cycles(calibration, ADD, SCATTERED, written, WARP_SIZE),
              "all SMs adding to a word of each line");
}

void measure_contention(Calibration *calibration) {
    const Machine *machine = &calibration->machine;
    Pattern pattern = {ADD, sizeof(uint32_t), LINE_BYTES, machine->sm.count, 128};
    set_field(calibration, "l2.cycles_per_atomic", cycles_per_access(calibration, pattern) / SECTORS_PER_LINE,
              "every warp adding to the whole of one line");
    pattern.stride = 0, pattern.turns = 16;
    set_field(calibration, "l2.cycles_per_atomic_repeat",
              fmax(cycles_per_access(calibration, pattern) - machine->l2.cycles_per_atomic, 0) /
                  (WARP_SIZE - 1),
              "every lane adding to one integer");
    pattern.access = FIRST_LANE_ADDS_FLOAT, pattern.turns = 256;
    set_field(calibration, "l2.float_atomic_latency", cycles_per_access(calibration, pattern),
              "a lane of each warp adding to one float");
}

// The bytes that the buses could have moved in the time of each of the `parts` of a warp's access.
static double bus_bytes(Calibration *calibration, const char *access, uint32_t stride, unsigned parts) {
    const Machine *machine = &calibration->machine;
    Pattern pattern = {access, stride, shortened(calibration, BUFFER_BYTES), blocks_everywhere(machine),
                       parts == WARP_SIZE ? 32 : 512};
    return cycles_per_access(calibration, pattern) * memory_bytes_per_cycle(machine) / parts;
}

// A stream opens a row for each stripe, and random reads open one each time.
void measure_buses(Calibration *calibration) {
    enum { LINES = WARP_SIZE * VECTOR_BYTES / LINE_BYTES };
    const __auto_type memory = &calibration->machine.memory;
    double rows_per_line = (double)LINE_BYTES / memory->interleave_bytes,
           streamed = bus_bytes(calibration, LOAD_VECTOR, VECTOR_BYTES, LINES) - LINE_BYTES,
           random = bus_bytes(calibration, LOAD_WORD, RANDOM_LINE, WARP_SIZE) - memory->access_bytes,
           written = bus_bytes(calibration, STORE_VECTOR, VECTOR_BYTES, LINES) - LINE_BYTES,
           row = rows_per_line < 1 ? fmax(random - streamed, 0) / (1 - rows_per_line) : 0;
    set_field(calibration, "memory.row_miss_bytes", row, "all SMs reading random words of 1 GB");
    set_field(calibration, "memory.overhead_bytes", fmax(streamed - row * rows_per_line, 0),
              "all SMs reading 1 GB, against the bus's peak");
    set_field(calibration, "writes.dram_overhead_bytes", fmax(written - streamed, 0),
              "all SMs writing 1 GB, against reading it");
}
