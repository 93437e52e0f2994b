// A line's state in L1 changes when its request is sent, not when the reply arrives. A later access to it is
// a hit that waits for that reply, as it would in a miss status holding register (MSHR). So a line keeps the
// number of the request that fills it; once that has left the ring, the line has arrived.
#include "sim/timing/port.h"

#include "support/alloc.h"

void port_start(MemoryPort *port, Arena *arena, unsigned side) {
    port->arena = arena;
    port->requests = port->replies = (Server){0};
    port->oldest = port->posted = port->next;
    port->side = (uint8_t)side;
}

static void grow_ring(MemoryPort *port) {
    MemoryPort old = *port;
    port->capacity = MAX(2 * old.capacity, 2 * WARP_SIZE);
    port->ring = arena_allocate_aligned(port->arena, port->capacity * sizeof *port->ring);
    for (uint32_t number = port->oldest; number != port->next; number++)
        *port_request(port, number) = *port_request(&old, number);
}

// A write's data takes the link out, and a load's takes the link back. That is booked now, ahead of the
// reply, so that the link sees its work in order.
static Cycle send_request(MemoryPort *port, const Machine *machine, const Transactions *all, uint32_t index,
                          Transaction transaction, double at) {
    const __auto_type crossbar = &machine->crossbar;
    double bytes = sector_count(sectors_of(transaction)) * SECTOR_BYTES,
           cycles = crossbar->cycles_per_request;
    if (all->requests > all->count) cycles = cycles * all->requests / all->count;
    MemoryRequest *request = port_request(port, port->next++);
    *request = (MemoryRequest){transaction, .traffic = (uint8_t)all->traffic, .side = port->side,
                               .wants_result = all->wants_result};
    if (is_write(all->traffic)) {
        request->bytes = (uint8_t)MIN(all->bytes / all->count, (unsigned)LINE_BYTES);
        // Partly written sectors need a mask, which is what makes a write of one word take link_cycles.
        double mask = request->bytes < bytes
                          ? machine->writes.link_cycles - SECTOR_BYTES / crossbar->store_bytes_per_cycle
                          : 0;
        cycles =
            MAX(MAX(cycles, machine->writes.link_cycles), bytes / crossbar->store_bytes_per_cycle + mask);
        request->repeats = (uint8_t)((all->repeats + index) / all->count); // shared out evenly
    }
    double sent = serve(&port->requests, at, cycles);
    if (!is_write(all->traffic))
        request->waited = (uint32_t)(serve(&port->replies, sent, bytes / crossbar->bytes_per_cycle) - sent);
    request->sent = (Cycle)sent;
    return request->sent + request->waited;
}

static bool is_kept_in_l1(const MemoryPort *port, const Machine *machine, Traffic traffic) {
    return port->l1.sets &&
           (traffic == TRAFFIC_TEXTURE || (machine->l1.caches == CACHES_EVERYTHING &&
                                           traffic != TRAFFIC_UNCACHED_LOAD && !is_atomic(traffic)));
}

// Returns when a line that L1 has, or is fetching, arrives; or else adds its request to `awaited`.
static Cycle await_fill(const MemoryPort *port, uint32_t fill, RequestRanges *awaited) {
    if (fill - port->oldest >= port->next - port->oldest) return 0;
    if (fill - port->oldest < port->posted - port->oldest)
        return port_request(port, fill)->sent + port_request(port, fill)->trip;
    if (awaited->count && awaited->items[awaited->count - 1].end == fill)
        awaited->items[awaited->count - 1].end++;
    else
        awaited->items[awaited->count++] = (RequestRange){fill, fill + 1, false};
    return 0;
}

// Returns the sectors that must go on to L2. A store leaves its own in L1, and always goes on.
static unsigned look_in_l1(MemoryPort *port, CacheLine *line, unsigned sectors, Traffic traffic,
                           TrafficCounts *counts) {
    unsigned missing = sectors & ~(unsigned)line->present;
    if (traffic == TRAFFIC_STORE && !line->present) line->fill = port->oldest - 1;
    line->present |= (uint8_t)sectors;
    if (traffic == TRAFFIC_STORE) return sectors;
    if (missing) line->fill = port->next;
    counts->l1_sectors += sector_count(sectors);
    counts->l1_hits += sector_count(sectors) - sector_count(missing);
    return missing;
}

// Stores to neighbouring members of a structure become one, if the first is still in the buffer. The lines of
// the second push that many out of it.
static bool joins_last_store(MemoryPort *port, const Machine *machine, const Transactions *all,
                             uint32_t index, Cycle at) {
    if (all->traffic != TRAFFIC_STORE || !all->last_store) return false;
    uint32_t number = all->last_store->first + index;
    if (all->last_store->end - all->last_store->first != all->count ||
        all->count + index >= machine->writes.merged_lines ||
        number - port->posted >= port->next - port->posted)
        return false;
    MemoryRequest *earlier = port_request(port, number);
    if (earlier->transaction != all->items[index] || earlier->sent < at ||
        earlier->bytes >= sector_count(sectors_of(earlier->transaction)) * SECTOR_BYTES)
        return false;
    earlier->bytes = (uint8_t)MIN(earlier->bytes + all->bytes / all->count, (unsigned)LINE_BYTES);
    return true;
}

Service port_access(MemoryPort *port, const Machine *machine, const Transactions *transactions, Cycle at,
                    RequestRanges *awaited, TrafficCounts *counts) {
    if (port->next - port->oldest + WARP_SIZE > port->capacity) grow_ring(port);
    bool uses_l1 = is_kept_in_l1(port, machine, transactions->traffic);
    uint32_t first = port->next;
    Cycle done = at, queued = at,
          last_pass = at + (Cycle)(MAX(transactions->passes, 1) - 1) * machine->wavefront_latency;
    awaited->count = 0;
    for (uint32_t i = 0; i < transactions->count; i += 2)
        __builtin_prefetch(port_request(port, first + WARP_SIZE + i), 1);
    for (uint32_t i = 1; uses_l1 && i < transactions->count; i++)
        cache_prefetch(&port->l1, line_of(transactions->items[i]));
    for (uint32_t i = 0; i < transactions->count; i++) {
        Transaction wanted = transactions->items[i];
        double now = (double)at + i * machine->l1.cycles_per_line;
        if (uses_l1) {
            unsigned evicted;
            CacheLine *line = cache_touch(&port->l1, line_of(wanted), &evicted);
            unsigned missing = look_in_l1(port, line, sectors_of(wanted), transactions->traffic, counts);
            if (!missing) {
                Cycle filled = await_fill(port, line->fill, awaited);
                done = MAX(done, MAX(MAX((Cycle)now, last_pass) + machine->l1.latency, filled));
                continue;
            }
            wanted = line_of(wanted) << SECTORS_PER_LINE | missing;
        }
        if (joins_last_store(port, machine, transactions, i, at)) continue;
        Cycle leaves = send_request(port, machine, transactions, i, wanted, now);
        queued = MAX(queued, leaves);
    }
    if (transactions->traffic == TRAFFIC_STORE && transactions->last_store &&
        port->next - first == transactions->count)
        *transactions->last_store = (RequestRange){first, port->next, true};
    if (port->next != first) awaited->items[awaited->count++] = (RequestRange){first, port->next, true};
    return (Service){done, queued - machine->crossbar.queue_cycles};
}

Service port_replies(const MemoryPort *port, const Machine *machine, RequestRange range,
                     TrafficCounts *counts) {
    Cycle done = 0, queued = 0;
    for (uint32_t number = range.first; number != range.end; number++) {
        const MemoryRequest *request = port_request(port, number);
        done = MAX(done, request->sent + request->trip);
        if (!range.is_own) continue;
        queued = MAX(queued, request->sent + request->waited);
        counts->l2_sectors += request->l2_sectors;
        counts->l2_hits += request->l2_hits;
        counts->dram_bytes += request->dram_bytes;
    }
    done += (Cycle)(range.end - range.first - 1) * machine->wavefront_latency;
    return (Service){done, queued - machine->crossbar.queue_cycles};
}

void port_forget(MemoryPort *port, uint32_t needed, Cycle now) {
    for (; port->oldest != needed && port->oldest != port->posted; port->oldest++) {
        const MemoryRequest *request = port_request(port, port->oldest);
        if (request->sent + request->trip > now) return;
    }
}
