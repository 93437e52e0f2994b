#include "sim/timing/dram.h"

#include "sim/timing/cache.h"

enum { ROW_LINES = 16 };

// memory.latency is a mean, which includes this.
static uint32_t mean_refresh_wait(const Machine *machine) {
    uint64_t cycles = MIN(machine->refresh.cycles, machine->refresh.interval);
    return cycles ? (uint32_t)(cycles * cycles / 2 / machine->refresh.interval) : 0;
}

// What is left of it for a line on the SM's own side, midway across the spread, that meets no refresh.
static Cycle near_latency(const Machine *machine) {
    return (Cycle)machine->memory.latency - mean_refresh_wait(machine) -
           (Cycle)(far_share(machine) * machine->l2_fabric.latency);
}

void dram_start(Dram *dram, const Machine *machine, double share, Cycle now) {
    *dram = (Dram){machine, machine->memory.partitions / memory_bytes_per_cycle(machine) / share,
                   .near_latency = near_latency(machine), .then = now, .start = now};
}

// Banks are refreshed in turn. Few reads meet that, but a warp waits for the slowest of all its lines.
static uint32_t refresh_wait(const Machine *machine, uint64_t line, Cycle at) {
    const __auto_type refresh = &machine->refresh;
    if (!refresh->interval) return 0;
    uint64_t stripe = line * LINE_BYTES >> first_lane(machine->memory.interleave_bytes);
    uint32_t phase = ((uint32_t)at + shuffle(stripe, refresh->interval)) % refresh->interval;
    return phase < refresh->cycles ? refresh->cycles - phase : 0;
}

Cycle shortest_trip(const Machine *machine) {
    Cycle dram = near_latency(machine) - (machine->memory.latency_spread + 1) / 2;
    return MAX(machine->l2.bytes ? MIN(machine->l2.latency, dram) : dram, 1);
}

// Each line lies at its own fixed distance, uniform across the spread. Load adds the delay of the
// controller's own queues, which the bus alone does not show.
double dram_latency(const Dram *dram, const MemoryRequest *request) {
    uint64_t line = line_of(request->transaction);
    const __auto_type memory = &dram->machine->memory;
    double distance = shuffle(line, memory->latency_spread + 1) - memory->latency_spread / 2.0;
    return MAX((double)dram->near_latency + distance, 0) +
           refresh_wait(dram->machine, line, request->sent - dram->start) +
           memory->loaded_latency * dram->load * dram->load;
}

// Overheads and row misses are charged as bytes of bus time.
void dram_transfer(Dram *dram, MemoryRequest *request, uint64_t line, unsigned sectors, bool is_write_back) {
    const Machine *machine = dram->machine;
    const __auto_type memory = &machine->memory;
    uint32_t row = (uint32_t)(line / ROW_LINES) / memory->partitions;
    uint32_t *open = &dram->open_rows[scatter(row, OPEN_ROWS)];
    unsigned bytes = sectors * SECTOR_BYTES;
    double cost = MAX(bytes, memory->access_bytes) + memory->overhead_bytes +
                  (*open == row ? 0 : memory->row_miss_bytes) +
                  (is_write_back ? machine->writes.dram_overhead_bytes : 0);
    *open = row;
    request->dram_bytes += (uint16_t)bytes;
    note_wait(request, serve(&dram->bus, (double)request->sent, cost * dram->cycles_per_byte));
}

unsigned fetched_sectors(const Machine *machine, unsigned sectors) {
    if (machine->memory.access_bytes == LINE_BYTES) return ALL_SECTORS;
    if (machine->memory.access_bytes == SECTOR_BYTES) return sectors;
    const unsigned even = 0x5, odd = 0xa;
    return sectors | (sectors & even) << 1 | (sectors & odd) >> 1;
}

// The load is a moving average, in which the past weighs as much as `remembered` cycles of the present.
void dram_measure_load(Dram *dram, Cycle now) {
    const double remembered = 1000;
    double busy = dram->bus.busy - dram->busy_then;
    dram->load = MIN((dram->load * remembered + busy) / (remembered + (double)(now - dram->then)), 1);
    dram->busy_then = dram->bus.busy;
    dram->then = now;
}
