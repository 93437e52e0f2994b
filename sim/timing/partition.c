// Follows a request through a slice of L2 and, if it misses, on to the DRAM channel.
//
// A line's state changes when a request comes, so a later one for a sector on its way is a hit that waits for
// the line's `ready`. Stores allocate without fetching (write-validate).
//
// An L2 with several read_copies has that many sides. Each line has its home on one, where it is written. SMs
// of another side reach that over the fabric, and keep a copy on their own, which takes up room too.
#include "sim/timing/partition.h"

#include "support/alloc.h"

#include <string.h>

enum { PAGE_LINES = 32 }; // that have their home on the same side

void partition_start(Partition *partition, Arena *arena, const Machine *machine, bool is_cold, double share,
                     Cycle now) {
    uint32_t partitions = machine->memory.partitions;
    if (!partition->machine) {
        partition->slice_count = MAX(machine->l2.slices / partitions, 1);
        partition->slices = arena_allocate(arena, partition->slice_count, sizeof(Server));
        partition->unwritten_count = MAX(machine->l2.dirty_bytes / LINE_BYTES / partitions, 1);
        partition->unwritten =
            arena_allocate(arena, partition->unwritten_count, sizeof *partition->unwritten);
        partition->partial_count = MAX(machine->writes.partial_bytes / LINE_BYTES / partitions,
                                       machine->writes.partial_bytes ? 1U : 0U);
    }
    if (is_cold || !partition->machine)
        cache_resize(&partition->l2, arena, machine->l2.bytes / partitions, false);
    partition->machine = machine;
    partition->slowness = 1 / share;
    partition->slice_scale = (double)partition->slice_count * partitions / machine->l2.slices / share;
    partition->fabric = (Server){0};
    dram_start(&partition->dram, machine, share, now);
    memset(partition->slices, 0, partition->slice_count * sizeof(Server));
    memset(partition->recent, 0, sizeof partition->recent);
}

// The line that became dirty so many lines ago, if it still is, goes to DRAM; it stays cached. Sectors that
// were only partly written are read first.
static void write_back(Partition *partition, MemoryRequest *request, uint32_t age, bool only_if_partial) {
    uint32_t count = partition->unwritten_count, place = (partition->next_unwritten + count - age) % count;
    uint64_t entry = partition->unwritten[place],
             following = partition->unwritten[place + 1 < count ? place + 1 : 0];
    if (following) cache_prefetch(&partition->l2, following - 1);
    CacheLine *line = entry ? cache_peek(&partition->l2, entry - 1) : NULL;
    if (!line || !line->dirty) return;
    if (line->written < sector_count(line->dirty) * SECTOR_BYTES)
        dram_transfer(&partition->dram, request, entry - 1,
                      sector_count(fetched_sectors(partition->machine, line->dirty)), false);
    else if (only_if_partial)
        return;
    dram_transfer(&partition->dram, request, entry - 1, sector_count(line->dirty), true);
    line->dirty = line->written = 0;
}

// L2 holds only l2.dirty_bytes of dirty lines, and fewer with partly written sectors.
static void make_dirty(Partition *partition, MemoryRequest *request) {
    if (partition->partial_count && partition->partial_count < partition->unwritten_count)
        write_back(partition, request, partition->partial_count, true);
    write_back(partition, request, partition->unwritten_count, false);
    partition->unwritten[partition->next_unwritten] = line_of(request->transaction) + 1;
    if (++partition->next_unwritten == partition->unwritten_count) partition->next_unwritten = 0;
}

// How long a request occupies its slice. An atomic on a line that had one lately, as a counter or a small
// histogram is, costs at least what a repeated lane does; one elsewhere costs more.
static double slice_cycles(const Machine *machine, const MemoryRequest *request, bool is_cached,
                           bool is_hot) {
    const __auto_type l2 = &machine->l2;
    unsigned sectors = sector_count(sectors_of(request->transaction));
    if (is_atomic(request->traffic))
        return MAX(sectors * l2->cycles_per_atomic + request->repeats * l2->cycles_per_atomic_repeat,
                   is_hot                  ? MIN(l2->cycles_per_atomic_repeat, l2->cycles_per_store)
                   : request->wants_result ? l2->cycles_per_store
                                           : machine->writes.l2_cycles_per_reduction);
    if (!is_cached) return 0;
    return request->traffic == TRAFFIC_STORE ? MAX((sectors + (request->bytes < sectors * SECTOR_BYTES)) *
                                                       machine->writes.l2_cycles_per_sector,
                                                   l2->cycles_per_store)
                                             : MAX(sectors * l2->cycles_per_sector, l2->cycles_per_request);
}

// Returns when a float atomic's last sector can start: each sum needs the one before.
static double wait_for_sums(const Partition *partition, RecentWrites *recent, const MemoryRequest *request) {
    unsigned sectors = sectors_of(request->transaction);
    double depth = 1 + (double)request->repeats / sector_count(sectors), start = 0;
    FOR_EACH_LANE (sector, sectors) {
        double turn = serve(&recent->sums[sector], (double)request->sent,
                            depth * partition->machine->l2.float_atomic_latency * partition->slowness);
        start = MAX(start, turn);
    }
    return start;
}

// A partition's slices take stripes in turn. With a hash, each run of stripes starts at its own slice, or a
// stride of two stripes would use only one.
static Server *slice_of(const Partition *partition, const MemoryRequest *request) {
    const Machine *machine = partition->machine;
    uint64_t address = line_of(request->transaction) * LINE_BYTES,
             run = address >> first_lane(machine->memory.interleave_bytes);
    uint32_t stripe = (uint32_t)(address >> first_lane(machine->l2.interleave_bytes)),
             first = machine->memory.hashes_addresses ? shuffle(run, partition->slice_count) : 0,
             copy = is_write(request->traffic) ? 0 : request->side;
    return &partition->slices[(first + stripe + copy) % partition->slice_count];
}

// A small store merges with one to the same place that is still queued, so a flag that every warp sets costs
// little. Returns false if it has.
static bool wait_for_slice(Partition *partition, MemoryRequest *request, bool is_cached) {
    uint64_t line = line_of(request->transaction);
    RecentWrites *recent = &partition->recent[line % RECENT_LINES];
    bool is_small_store = request->traffic == TRAFFIC_STORE && request->bytes < SECTOR_BYTES;
    if (is_small_store && recent->stored == request->transaction && recent->store_served > request->sent) {
        note_wait(request, (double)recent->store_served);
        return false;
    }
    double start = (double)request->sent,
           cycles = slice_cycles(partition->machine, request, is_cached, recent->updated == line);
    if (cycles > 0) start = serve(slice_of(partition, request), start, cycles * partition->slice_scale);
    note_wait(request, start);
    if (is_small_store) recent->stored = request->transaction, recent->store_served = (Cycle)start;
    if (is_atomic(request->traffic)) recent->updated = line;
    if (request->traffic == TRAFFIC_FLOAT_ATOMIC)
        note_wait(request, wait_for_sums(partition, recent, request));
    return true;
}

// Counting bytes only estimates whether the dirty sectors are complete. They are when they were valid
// already, as an atomic's always are by now.
static void note_write(CacheLine *line, const MemoryRequest *request) {
    unsigned sectors = sectors_of(request->transaction);
    bool is_whole = is_atomic(request->traffic) || (line->present & ~line->dirty & sectors);
    line->written = (uint8_t)MIN(line->written + (is_whole ? LINE_BYTES : request->bytes), LINE_BYTES);
    line->dirty |= (uint8_t)sectors;
}

// A tag does not give back the victim's own number. The newcomer's, with its low bits flipped, stands in for
// it: like the victim, that line has a row that has nothing to do with the newcomer's.
static void evict(Partition *partition, MemoryRequest *request, unsigned dirty) {
    dram_transfer(&partition->dram, request, line_of(request->transaction) ^ UINT32_MAX, sector_count(dirty),
                  true);
}

// Returns when the SM has the reply. `distance` is the fabric's latency if it must cross that, half each way.
static double at_home(Partition *partition, MemoryRequest *request, uint32_t distance) {
    const Machine *machine = partition->machine;
    uint64_t number = line_of(request->transaction);
    unsigned sectors = sectors_of(request->transaction), evicted;
    bool is_store = request->traffic == TRAFFIC_STORE;
    CacheLine *line = cache_touch(&partition->l2, number, &evicted);
    unsigned missing = is_store ? 0 : sectors & ~(unsigned)line->present;
    request->l2_sectors = sector_count(sectors) & 15;
    request->l2_hits = sector_count(sectors & ~missing) & 15;
    uint32_t waited = request->waited; // a hit does not wait for the write-backs that it causes
    if (evicted) evict(partition, request, evicted);
    if (missing) {
        missing = fetched_sectors(machine, missing) & ~(unsigned)line->present;
        dram_transfer(&partition->dram, request, number, sector_count(missing), false);
        line->ready = (uint32_t)(request->sent + request->waited + distance / 2 +
                                 (Cycle)dram_latency(&partition->dram, request));
    }
    if (is_store && !line->present) line->ready = (uint32_t)request->sent;
    if (is_write(request->traffic)) {
        if (!line->dirty) make_dirty(partition, request);
        note_write(line, request);
    }
    line->present |= (uint8_t)(missing | sectors);
    double done = (double)(request->sent + waited + machine->l2.latency) + distance / 2.0;
    return (is_store ? done : line_arrival(line, done)) + distance / 2.0;
}

static void cross_fabric(Partition *partition, MemoryRequest *request, unsigned sectors) {
    double cycles = sector_count(sectors) * partition->machine->l2_fabric.cycles_per_sector *
                    partition->slice_scale / partition->slice_count;
    note_wait(request, serve(&partition->fabric, (double)request->sent, cycles));
}

// For a line whose home is on another side. Its copy goes by the line's number with a high bit set.
static double through_copy(Partition *partition, MemoryRequest *request) {
    const Machine *machine = partition->machine;
    unsigned sectors = sectors_of(request->transaction), evicted;
    uint64_t number = line_of(request->transaction) | (uint64_t)(request->side + 1) << 56;
    CacheLine *copy = cache_touch(&partition->l2, number, &evicted);
    if (evicted) evict(partition, request, evicted);
    unsigned missing = is_write(request->traffic) ? sectors : sectors & ~(unsigned)copy->present;
    if (!missing) {
        request->l2_sectors = request->l2_hits = sector_count(sectors) & 15;
        return line_arrival(copy, (double)(request->sent + request->waited + machine->l2.latency));
    }
    cross_fabric(partition, request, missing);
    copy->present |= (uint8_t)sectors;
    copy->ready = (uint32_t)request->sent;
    double done = at_home(partition, request, machine->l2_fabric.latency);
    // In a tiny cache, the line itself may have taken its copy's place.
    if (request->traffic != TRAFFIC_STORE && (copy = cache_peek(&partition->l2, number)))
        copy->ready = (uint32_t)(Cycle)done;
    return done;
}

static bool is_far(const Machine *machine, const MemoryRequest *request) {
    return machine->l2.read_copies > 1 &&
           shuffle(line_of(request->transaction) / PAGE_LINES, machine->l2.read_copies) != request->side;
}

static double through_l2(Partition *partition, MemoryRequest *request, bool is_merged) {
    if (is_merged || !is_far(partition->machine, request)) return at_home(partition, request, 0);
    if (!is_atomic(request->traffic)) return through_copy(partition, request);
    cross_fabric(partition, request, sectors_of(request->transaction));
    return at_home(partition, request, partition->machine->l2_fabric.latency);
}

static double past_l2(Partition *partition, MemoryRequest *request) {
    uint64_t line = line_of(request->transaction);
    unsigned crossings = is_atomic(request->traffic) ? 2 : 1; // there and back
    dram_transfer(&partition->dram, request, line, crossings * sector_count(sectors_of(request->transaction)),
                  is_write(request->traffic));
    return (double)(request->sent + request->waited) + dram_latency(&partition->dram, request) +
           (is_far(partition->machine, request) ? partition->machine->l2_fabric.latency : 0);
}

void partition_serve(Partition *partition, MemoryRequest *const *requests, size_t count) {
    enum { AHEAD = 6 }; // neither the requests nor L2's tags are in the host's cache
    const Machine *machine = partition->machine;
    dram_measure_load(&partition->dram, requests[0]->sent);
    for (size_t i = 0; i < count; i++) {
        if (i + 2 * (size_t)AHEAD < count) __builtin_prefetch(requests[i + 2 * (size_t)AHEAD], 1);
        if (i + AHEAD < count) cache_prefetch(&partition->l2, line_of(requests[i + AHEAD]->transaction));
        MemoryRequest *request = requests[i];
        bool is_cached = partition->l2.sets &&
                         (machine->l2.caches == CACHES_EVERYTHING || request->traffic == TRAFFIC_TEXTURE);
        bool is_merged = !wait_for_slice(partition, request, is_cached);
        Cycle done =
            (Cycle)(is_cached ? through_l2(partition, request, is_merged) : past_l2(partition, request));
        request->trip = (uint32_t)(done - request->sent);
    }
}

static void raise_server(Server *most, Server server) {
    *most = (Server){MAX(most->until, server.until), MAX(most->busy, server.busy)};
}

// Of all the servers in its L2: the latest to finish, and the longest busy.
static Server l2_extremes(const Partition *partition) {
    Server most = partition->fabric;
    for (uint32_t i = 0; i < partition->slice_count; i++) raise_server(&most, partition->slices[i]);
    for (uint32_t i = 0; i < RECENT_LINES; i++)
        for (unsigned sector = 0; sector < SECTORS_PER_LINE; sector++)
            raise_server(&most, partition->recent[i].sums[sector]);
    return most;
}

double partition_drained(const Partition *partition) {
    double l2 = l2_extremes(partition).until;
    return MAX(l2, partition->dram.bus.until);
}

double partition_l2_busy(const Partition *partition) { return l2_extremes(partition).busy; }
