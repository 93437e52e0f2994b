// Follows an access down the hierarchy that memory_system.h describes; the levels are here from DRAM upwards.
//
// A line's state changes when a request is sent, not when it arrives. So a later request for a sector on its
// way is a hit that waits for the line's `ready`, as it would wait in a miss status holding register (MSHR).
// Stores allocate without fetching (write-validate). Sets of sectors are masks of four bits.
#include "sim/timing/memory_system.h"

#include "support/alloc.h"

enum {
    ALL_SECTORS = (1 << SECTORS_PER_LINE) - 1,
    ROW_LINES = 16, // in a DRAM row
};

static bool is_atomic(Traffic traffic) {
    return traffic == TRAFFIC_ATOMIC || traffic == TRAFFIC_FLOAT_ATOMIC;
}
static bool is_write(Traffic traffic) { return traffic == TRAFFIC_STORE || is_atomic(traffic); }

// The constant is a table: its nibble n is the number of bits set in n. Baseline x86-64 has no popcount.
static unsigned sector_count(unsigned sectors) {
    return (unsigned)(UINT64_C(0x4332322132212110) >> 4 * sectors & 15);
}

void memory_system_start(MemorySystem *system, const Machine *machine, bool is_cold, double share) {
    Cache l2 = system->l2;
    if (is_cold || !l2.generation) cache_resize(&l2, machine->l2.bytes);
    __auto_type unwritten = system->unwritten;
    if (!unwritten.lines)
        unwritten.lines = allocate(machine->l2.dirty_bytes / LINE_BYTES, sizeof *unwritten.lines);
    free(system->slices);
    free(system->partitions);
    *system = (MemorySystem){machine,
                             l2,
                             unwritten,
                             allocate(machine->l2.slices, sizeof(Server)),
                             allocate(machine->memory.partitions, sizeof(Partition)),
                             .share = share,
                             .per_partition = (UINT64_C(1) << 63) / machine->memory.partitions + 1,
                             .cycles_per_byte =
                                 machine->memory.partitions / memory_bytes_per_cycle(machine) / share};
}

void memory_system_release(MemorySystem *system) {
    cache_release(&system->l2);
    free(system->unwritten.lines);
    free(system->slices);
    free(system->partitions);
}

// The load is a moving average, in which the past weighs as much as a window of `remembered` cycles.
void memory_system_begin_window(MemorySystem *system, Cycle start) {
    const double remembered = 1000; // cycles
    double elapsed = (double)start - system->window,
           busy = system->bus_cycles / system->machine->memory.partitions;
    system->load = MIN((system->load * remembered + busy) / (remembered + elapsed), 1);
    system->bus_cycles = 0;
    system->window = (double)start;
}

// A hash whose values for neighbouring numbers are unrelated, where scatter's are evenly spaced. The
// multiplier is one of MurmurHash3's.
static uint32_t shuffle(uint64_t number, uint32_t range) {
    number *= UINT64_C(0xff51afd7ed558ccd);
    return scatter(number ^ number >> 32, range);
}

// Each line lies at its own fixed distance, uniform across the spread. Load adds the delay of the
// controller's queues, which the buses alone do not show.
static double dram_latency(const MemorySystem *system, uint64_t line) {
    const __auto_type memory = &system->machine->memory;
    double distance = shuffle(line, memory->latency_spread + 1) - memory->latency_spread / 2.0;
    return MAX(memory->latency + distance, 0) + memory->loaded_latency * system->load * system->load;
}

// Divides by the number of partitions, as a product with its fixed-point reciprocal. A division would be a
// fifth of the time of a kernel that streams from memory.
static uint64_t over_partitions(const MemorySystem *system, uint64_t number) {
    return (uint64_t)((__uint128_t)number * system->per_partition >> 63);
}

// Queues a transfer on its partition's bus, and returns how long it waits. Stripes of addresses go to the
// partitions in turn, or by a hash. Overheads and row misses are charged as bytes of bus time.
static double dram_wait(MemorySystem *system, uint64_t line, unsigned bytes, double at) {
    const __auto_type memory = &system->machine->memory;
    uint64_t stripe = line * LINE_BYTES >> first_lane(memory->interleave_bytes);
    uint64_t index = memory->hashes_addresses ? scatter(stripe, memory->partitions)
                                              : stripe - over_partitions(system, stripe) * memory->partitions;
    Partition *partition = &system->partitions[index];
    uint32_t row = (uint32_t)over_partitions(system, line / ROW_LINES);
    uint32_t *open = &partition->open_rows[scatter(row, OPEN_ROWS)];
    double cost = bytes + memory->overhead_bytes + (*open == row ? 0 : memory->row_miss_bytes);
    *open = row;
    system->dram_bytes += bytes;
    system->bus_cycles += cost * system->cycles_per_byte;
    return serve(&partition->bus, system->window, at, cost * system->cycles_per_byte) - at;
}

// Widens a set of sectors to what DRAM reads at once: a line, a sector, or an aligned pair of sectors.
static unsigned fetched_sectors(const Machine *machine, unsigned sectors) {
    if (machine->memory.access_bytes == LINE_BYTES) return ALL_SECTORS;
    if (machine->memory.access_bytes == SECTOR_BYTES) return sectors;
    const unsigned even = 0x5, odd = 0xa;
    return sectors | (sectors & even) << 1 | (sectors & odd) >> 1;
}

typedef struct {
    double done;   // the cycle when the SM has its answer
    double waited; // cycles spent in queues on the way
} Trip;

// Writes back the dirty sectors that `number` evicted, and returns how long that waits. A tag does not give
// back the victim's own number, so `number` with its low 32 bits flipped stands in for it: like the victim,
// that line has a partition and a row that have nothing to do with the newcomer's.
static double write_back_victim(MemorySystem *system, uint64_t number, unsigned sectors, double at) {
    return sectors ? dram_wait(system, number ^ UINT32_MAX, sector_count(sectors) * SECTOR_BYTES, at) : 0;
}

// L2 holds only l2.dirty_bytes of dirty lines, so a new one has the oldest written back; that stays cached.
// If its sectors were only partly written, they are read first. Returns how long the write waits.
static double make_dirty(MemorySystem *system, uint64_t number, double at) {
    __auto_type ring = &system->unwritten;
    uint64_t oldest = ring->lines[ring->next];
    ring->lines[ring->next] = number + 1;
    if (++ring->next == system->machine->l2.dirty_bytes / LINE_BYTES) ring->next = 0;
    if (ring->lines[ring->next]) cache_prefetch(&system->l2, ring->lines[ring->next] - 1);
    CacheLine *line = oldest ? cache_peek(&system->l2, oldest - 1) : NULL;
    if (!line || !line->dirty) return 0;
    unsigned bytes = sector_count(line->dirty) * SECTOR_BYTES;
    if (line->written < bytes)
        dram_wait(system, oldest - 1,
                  sector_count(fetched_sectors(system->machine, line->dirty)) * SECTOR_BYTES, at);
    line->dirty = line->written = 0;
    return dram_wait(system, oldest - 1, bytes, at);
}

// How long one transaction occupies its slice. An atomic's repeated addresses are shared out among its
// transactions.
static double slice_cycles(const Machine *machine, unsigned sectors, const Transactions *all,
                           bool is_cached) {
    const __auto_type l2 = &machine->l2;
    double least = is_write(all->traffic) ? l2->cycles_per_store : l2->cycles_per_request;
    if (is_atomic(all->traffic))
        return MAX(sectors * l2->cycles_per_atomic + all->repeats * l2->cycles_per_atomic_repeat / all->count,
                   least);
    return is_cached ? MAX(sectors * l2->cycles_per_sector, least) : 0;
}

// Reads go to the SM's own copy of a line, and writes to the first copy.
static Server *slice_for(const MemorySystem *system, const MemoryPort *port, uint64_t number,
                         Traffic traffic) {
    const Machine *machine = system->machine;
    uint64_t stripe = number * LINE_BYTES >> first_lane(machine->l2.interleave_bytes);
    uint32_t copy = is_write(traffic) ? 0 : port->read_copy;
    return &system->slices[scatter(stripe * machine->l2.read_copies + copy, machine->l2.slices)];
}

// Counting bytes only estimates whether the dirty sectors are complete. They are when they were valid
// already, as an atomic's always are by now.
static void note_write(CacheLine *line, unsigned sectors, const Transactions *all) {
    bool is_whole = is_atomic(all->traffic) || (line->present & ~line->dirty & sectors);
    line->written =
        (uint8_t)MIN(line->written + (is_whole ? LINE_BYTES : all->bytes / all->count), (unsigned)LINE_BYTES);
    line->dirty |= (uint8_t)sectors;
}

static Trip through_l2(MemorySystem *system, Server *slice, uint64_t number, unsigned sectors,
                       const Transactions *all, double at) {
    const Machine *machine = system->machine;
    bool is_store = all->traffic == TRAFFIC_STORE;
    bool is_cached =
        system->l2.sets && (machine->l2.caches == CACHES_EVERYTHING || all->traffic == TRAFFIC_TEXTURE);
    unsigned count = sector_count(sectors), evicted;
    double cycles = slice_cycles(machine, count, all, is_cached);

    double start = cycles > 0 ? serve(slice, system->window, at, cycles / system->share) : at;
    if (all->traffic == TRAFFIC_FLOAT_ATOMIC) {
        double depth = 1 + (double)all->repeats / (all->count * count); // dependent additions in a sector
        start = serve(&system->float_chains[scatter(number, FLOAT_CHAINS)], system->window, start,
                      depth * machine->l2.float_atomic_latency / system->share);
    }
    if (!is_cached) {
        unsigned crossings = is_atomic(all->traffic) ? 2 : 1; // there and back
        start += dram_wait(system, number, crossings * count * SECTOR_BYTES, start);
        return (Trip){start + dram_latency(system, number), start - at};
    }
    CacheLine *line = cache_touch(&system->l2, number, &evicted);
    unsigned missing = is_store ? 0 : sectors & ~(unsigned)line->present;
    system->l2_sectors += count;
    system->l2_hits += count - sector_count(missing);
    double done = start + machine->l2.latency, waited = write_back_victim(system, number, evicted, start);
    if (missing) {
        missing = fetched_sectors(machine, missing) & ~(unsigned)line->present;
        waited = dram_wait(system, number, sector_count(missing) * SECTOR_BYTES, start);
        line->ready = (uint32_t)(Cycle)(start + waited + dram_latency(system, number));
    }
    if (is_store && !line->present) line->ready = (uint32_t)(Cycle)start;
    if (is_write(all->traffic)) {
        if (!line->dirty) waited += make_dirty(system, number, start);
        note_write(line, sectors, all);
    }
    line->present |= (uint8_t)(missing | sectors);
    return (Trip){is_store ? done : line_arrival(line, done), start - at + waited};
}

// A write's data takes the link out, and a load's takes the link back. That is booked now, ahead of the
// reply, so that the link sees its work in order.
static Trip beyond_l1(MemorySystem *system, MemoryPort *port, uint64_t number, unsigned sectors,
                      const Transactions *all, double at) {
    const __auto_type crossbar = &system->machine->crossbar;
    double bytes = sector_count(sectors) * SECTOR_BYTES,
           sending = crossbar->cycles_per_request * MAX(all->requests, all->count) / all->count;
    bool is_load = !is_write(all->traffic);
    double start = serve(&port->requests, at, at,
                         is_load ? sending : MAX(sending, bytes / crossbar->store_bytes_per_cycle));
    if (is_load) start = serve(&port->replies, start, start, bytes / crossbar->bytes_per_cycle);
    Trip trip =
        through_l2(system, slice_for(system, port, number, all->traffic), number, sectors, all, start);
    return (Trip){trip.done, trip.waited + start - at};
}

// A transaction that goes on beyond L1.
typedef struct {
    CacheLine *line; // that waits for it in L1, or NULL
    uint32_t index, sectors;
} Miss;

static bool is_kept_in_l1(const Machine *machine, const MemoryPort *port, Traffic traffic) {
    return port->l1.sets &&
           (traffic == TRAFFIC_TEXTURE || (machine->l1.caches == CACHES_EVERYTHING &&
                                           traffic != TRAFFIC_UNCACHED_LOAD && !is_atomic(traffic)));
}

// Raises `*done` to when the hits arrive, and returns how many misses there are. A store leaves its sectors
// in L1, and always goes on as a miss.
static unsigned look_in_l1(MemorySystem *system, MemoryPort *port, const Transactions *all, double start,
                           Miss *misses, double *done) {
    const __auto_type l1 = &system->machine->l1;
    bool is_load = all->traffic != TRAFFIC_STORE;
    unsigned count = 0, wanted = 0, absent = 0, evicted;
    for (uint32_t i = 0; i < all->count; i++) cache_prefetch(&port->l1, all->items[i] >> SECTORS_PER_LINE);
    for (uint32_t i = 0; i < all->count; i++) {
        double at = start + i * l1->cycles_per_line;
        CacheLine *line = cache_touch(&port->l1, all->items[i] >> SECTORS_PER_LINE, &evicted);
        unsigned sectors = all->items[i] & ALL_SECTORS,
                 missing = is_load ? sectors & ~(unsigned)line->present : sectors;
        if (!line->present) line->ready = (uint32_t)(Cycle)at;
        line->present |= (uint8_t)sectors;
        wanted += sector_count(sectors), absent += sector_count(missing);
        if (missing)
            misses[count++] = (Miss){is_load ? line : NULL, i, missing};
        else
            *done = MAX(*done, line_arrival(line, at + l1->latency));
    }
    system->l1_sectors += is_load ? wanted : 0;
    system->l1_hits += wanted - absent;
    return count;
}

// One level at a time, so that the host can fetch each level's sets together.
Service memory_system_access(MemorySystem *system, MemoryPort *port, Transactions transactions, Cycle at) {
    const Machine *machine = system->machine;
    Trip slowest = {(double)at, 0};
    Miss misses[WARP_SIZE];
    unsigned count = 0;
    if (is_kept_in_l1(machine, port, transactions.traffic))
        count = look_in_l1(system, port, &transactions, (double)at, misses, &slowest.done);
    else
        for (; count < transactions.count; count++)
            misses[count] = (Miss){NULL, count, transactions.items[count] & ALL_SECTORS};
    for (const Miss *miss = misses; miss < misses + count && machine->l2.caches == CACHES_EVERYTHING; miss++)
        cache_prefetch(&system->l2, transactions.items[miss->index] >> SECTORS_PER_LINE);
    for (const Miss *miss = misses; miss < misses + count; miss++) {
        Trip trip =
            beyond_l1(system, port, transactions.items[miss->index] >> SECTORS_PER_LINE, miss->sectors,
                      &transactions, (double)at + miss->index * machine->l1.cycles_per_line);
        if (miss->line) miss->line->ready = (uint32_t)(Cycle)trip.done;
        slowest = (Trip){MAX(slowest.done, trip.done), MAX(slowest.waited, trip.waited)};
    }
    return (Service){(Cycle)slowest.done, at + (Cycle)slowest.waited - machine->crossbar.queue_cycles};
}

Cycle memory_system_drained(const MemorySystem *system) {
    double last = 0;
    for (uint32_t i = 0; i < system->machine->l2.slices; i++) last = MAX(last, system->slices[i].until);
    for (uint32_t i = 0; i < system->machine->memory.partitions; i++)
        last = MAX(last, system->partitions[i].bus.until);
    for (uint32_t i = 0; i < FLOAT_CHAINS; i++) last = MAX(last, system->float_chains[i].until);
    return (Cycle)last + 1;
}
