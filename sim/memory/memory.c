// Each kind of memory has its own range of addresses, handed out by a bump pointer. Allocations are kept
// sorted and never overlap, so an address is found by binary search. Memory that the host shares is mapped at
// its device address.
#include "sim/memory/memory.h"

#include "isa/address.h"

#include <string.h>

enum {
    FREED_REMEMBERED = 4096, // a use after free is named as such for at least this many later frees
    NEARBY = 1 << 24,
};

typedef struct {
    uint64_t start, bytes;
    uint64_t step; // the least alignment, and the least gap
} Range;

static Range range_of(MemoryKind kind) {
    const uint64_t half = DEVICE_ADDRESS_BYTES / 2, above = DEVICE_ADDRESS_BASE + DEVICE_ADDRESS_BYTES;
    switch (kind) {
    case MEMORY_HEAP: return (Range){DEVICE_ADDRESS_BASE + half, half, 256};
    case MEMORY_MANAGED: return (Range){above, half, 65536};
    case MEMORY_HOST: return (Range){above + half, half, 65536};
    case MEMORY_RUNTIME: return (Range){above + 2 * half, half, 64};
    case MEMORY_CONSTANT: return (Range){CONSTANT_WINDOW, WINDOW_BYTES, 4096};
    default: return (Range){DEVICE_ADDRESS_BASE, half, 65536};
    }
}

void memory_init(Memory *memory, uint64_t capacity) {
    *memory = (Memory){.capacity = capacity, .heap_capacity = 8 << 20};
    for (MemoryKind kind = 0; kind < MEMORY_KIND_COUNT; kind++)
        memory->next_address[kind] = range_of(kind).start;
}

// How many allocations start at or below an address.
static size_t count_up_to(const Memory *memory, uint64_t address) {
    size_t low = 0, high = memory->allocations.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (memory->allocations.items[middle]->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const Allocation *last_overlapping(const Memory *memory, uint64_t start, uint64_t bytes) {
    size_t count = count_up_to(memory, start + bytes - 1);
    const Allocation *last = count ? memory->allocations.items[count - 1] : NULL;
    return last && last->start + last->bytes > start ? last : NULL;
}

static bool obtain_map(Memory *memory, Allocation *allocation) {
    if (!memory->tracks_writes || (allocation->kind > MEMORY_MANAGED && allocation->kind != MEMORY_HEAP))
        return true;
    allocation->map_storage = storage_obtain(&memory->pool, allocation->bytes / 8 + sizeof(uint64_t));
    allocation->defined = (uint8_t *)allocation->map_storage.start;
    return allocation->defined;
}

void memory_drop_map(Memory *memory, Allocation *allocation) {
    storage_release(&memory->pool, &allocation->map_storage);
    allocation->defined = NULL;
}

// Takes over its storage. NULL if the host has no room for that, or for its map.
static Allocation *insert(Memory *memory, Allocation fields) {
    if (!fields.host) fields.host = fields.storage.start;
    if (!fields.host || !obtain_map(memory, &fields)) {
        storage_release(&memory->pool, &fields.storage);
        return NULL;
    }
    Allocation *allocation = allocate(1, sizeof *allocation);
    *allocation = fields;
    size_t place = count_up_to(memory, fields.start), later = memory->allocations.count - place;
    ARRAY_PUSH(memory->allocations, allocation);
    memmove(memory->allocations.items + place + 1, memory->allocations.items + place,
            later * sizeof allocation);
    memory->allocations.items[place] = allocation;
    memory->used[fields.kind] += fields.bytes;
    return allocation;
}

// Forgets freed allocations: those in a range, or else the lowest, until `keep` are left.
static void forget_freed(Memory *memory, size_t keep, uint64_t start, uint64_t end) {
    size_t kept = 0;
    FOR_EACH (entry, memory->allocations) {
        Allocation *allocation = *entry;
        bool in_range = allocation->start < end && allocation->start + allocation->bytes > start;
        if (allocation->host || !in_range || memory->freed_count <= keep) {
            memory->allocations.items[kept++] = allocation;
            continue;
        }
        memory->freed_count--;
        free(allocation->name);
        free(allocation);
    }
    memory->allocations.count = kept;
}

// The gap is as long as the allocation, so that an index up to twice too large is caught.
static uint64_t choose_address(Memory *memory, MemoryKind kind, uint64_t bytes, uint64_t alignment) {
    Range range = range_of(kind);
    uint64_t step = MAX(range.step, alignment), span = round_up(2 * bytes + range.step, step);
    uint64_t address = memory->next_address[kind], end = range.start + range.bytes;
    for (bool wrapped = false;;) {
        address = round_up(address, step);
        if (address + span > end) {
            if (wrapped) return 0;
            wrapped = true;
            forget_freed(memory, 0, range.start, end);
            address = range.start;
            continue;
        }
        const Allocation *in_the_way = last_overlapping(memory, address, span);
        if (!in_the_way) break;
        address = in_the_way->start + in_the_way->bytes + step;
    }
    memory->next_address[kind] = address + span;
    return address;
}

static bool has_room(const Memory *memory, MemoryKind kind, uint64_t bytes) {
    uint64_t capacity = kind == MEMORY_HEAP     ? memory->heap_capacity
                        : kind == MEMORY_DEVICE ? memory->capacity
                                                : range_of(kind).bytes / 4;
    return bytes <= capacity && memory->used[kind] <= capacity - bytes;
}

Allocation *memory_allocate(Memory *memory, MemoryKind kind, uint64_t bytes, uint64_t alignment) {
    if (!has_room(memory, kind, bytes)) return NULL;
    uint64_t address = choose_address(memory, kind, bytes, alignment);
    if (!address) return NULL;
    uint64_t chosen = address;
    Storage storage = (kind == MEMORY_MANAGED || kind == MEMORY_HOST) && !memory->has_no_host
                          ? storage_obtain_shared(&memory->pool, kind - MEMORY_MANAGED, &address,
                                                  bytes + !bytes, memory->maps_twice)
                          : storage_obtain(&memory->pool, bytes + !bytes);
    // The host's addresses may be too narrow for ours.
    if (address != chosen) forget_freed(memory, 0, address, address + bytes);
    return insert(memory, (Allocation){.start = address, .bytes = bytes, .kind = kind, .storage = storage});
}

Allocation *memory_borrow(Memory *memory, void *host, uint64_t bytes) {
    uint64_t address =
        has_room(memory, MEMORY_DEVICE, bytes) ? choose_address(memory, MEMORY_DEVICE, bytes, 1) : 0;
    if (!address) return NULL;
    return insert(memory, (Allocation){address, bytes, host, .kind = MEMORY_DEVICE, .is_borrowed = true});
}

Allocation *memory_register(Memory *memory, void *host, uint64_t bytes) {
    uint64_t address = (uintptr_t)host;
    forget_freed(memory, 0, address, address + bytes);
    if (last_overlapping(memory, address, bytes)) return NULL;
    return insert(memory,
                  (Allocation){.start = address, .bytes = bytes, .host = host, .kind = MEMORY_REGISTERED});
}

Allocation *memory_allocate_at(Memory *memory, uint64_t address, uint64_t bytes) {
    MemoryKind kind = space_of_address(address) == SPACE_CONSTANT ? MEMORY_CONSTANT : MEMORY_DEVICE;
    if (!bytes || address + bytes < address || !has_room(memory, kind, bytes)) return NULL;
    forget_freed(memory, 0, address, address + bytes);
    if (last_overlapping(memory, address, bytes)) return NULL;
    return insert(
        memory, (Allocation){address, bytes, .kind = kind, .storage = storage_obtain(&memory->pool, bytes)});
}

static void release_storage(Memory *memory, Allocation *allocation) {
    free(allocation->page_hashes);
    allocation->page_hashes = NULL;
    memory_drop_map(memory, allocation);
    storage_release(&memory->pool, &allocation->storage);
    allocation->host = NULL;
}

void memory_free(Memory *memory, Allocation *allocation) {
    memory->frees++;
    release_storage(memory, allocation);
    memory->used[allocation->kind] -= allocation->bytes;
    size_t live = memory->allocations.count - ++memory->freed_count;
    if (memory->freed_count > 2 * (size_t)FREED_REMEMBERED + live)
        forget_freed(memory, FREED_REMEMBERED, 0, UINT64_MAX);
}

void memory_rewind_heap(Memory *memory, uint64_t address) {
    Range heap = range_of(MEMORY_HEAP);
    FOR_EACH (entry, memory->allocations) {
        if ((*entry)->kind != MEMORY_HEAP || (*entry)->start < address || !(*entry)->host) continue;
        release_storage(memory, *entry);
        memory->used[MEMORY_HEAP] -= (*entry)->bytes;
        memory->freed_count++;
    }
    forget_freed(memory, 0, address, heap.start + heap.bytes);
    memory->next_address[MEMORY_HEAP] = address;
}

void memory_release(Memory *memory) {
    FOR_EACH (entry, memory->allocations) {
        release_storage(memory, *entry);
        free((*entry)->name);
        free(*entry);
    }
    free(memory->allocations.items);
}

Allocation *memory_find(const Memory *memory, uint64_t address, uint64_t bytes) {
    size_t count = count_up_to(memory, address);
    Allocation *allocation = count ? memory->allocations.items[count - 1] : NULL;
    if (!allocation || !allocation->host) return NULL;
    return allocation_holds(allocation, address, bytes) || (!bytes && address == allocation->start)
               ? allocation
               : NULL;
}

const Allocation *memory_nearest(const Memory *memory, uint64_t address) {
    size_t count = count_up_to(memory, address);
    const Allocation *below = count ? memory->allocations.items[count - 1] : NULL;
    const Allocation *above = count < memory->allocations.count ? memory->allocations.items[count] : NULL;
    uint64_t past = below ? address - MIN(address, below->start + below->bytes) : UINT64_MAX;
    uint64_t before = above ? above->start - address : UINT64_MAX;
    // Overruns are commoner than negative indices, and reach further.
    if (above && before < past / 8 && before <= NEARBY) return above;
    return below && past <= below->bytes + NEARBY ? below : NULL;
}

static void mark_byte(uint8_t *map, uint64_t byte, bool is_set) {
    map[byte / 8] = (uint8_t)((map[byte / 8] & ~(1U << byte % 8)) | (unsigned)is_set << byte % 8);
}

void mark_bytes(uint8_t *map, uint64_t first, uint64_t count, bool is_set) {
    uint64_t end = first + count;
    while (first < end && first % 8) mark_byte(map, first++, is_set);
    while (first < end && end % 8) mark_byte(map, --end, is_set);
    memset(map + first / 8, is_set ? 0xff : 0, (end - first) / 8);
}

// The first byte of a range whose bit is clear, or the range's end. A map has room to spare for a word.
static uint64_t first_unmarked(const uint8_t *map, uint64_t first, uint64_t end) {
    for (uint64_t word; first < end; first += 64 - first % 8) {
        memcpy(&word, map + first / 8, sizeof word);
        uint64_t clear = ~word >> first % 8;
        if (clear) return MIN(end, first + (unsigned)__builtin_ctzll(clear));
    }
    return end;
}

void extend_defined_prefix(Allocation *allocation) {
    if (allocation->defined)
        allocation->defined_prefix =
            first_unmarked(allocation->defined, allocation->defined_prefix, allocation->bytes);
}

void memory_note_write(Allocation *target, uint64_t to, const Allocation *source, uint64_t from,
                       uint64_t bytes) {
    if (!target->defined) return;
    to -= target->start;
    if (!source || !source->defined || source->kind == MEMORY_MANAGED) { // its map may lag behind the host
        mark_bytes(target->defined, to, bytes, true);
        return;
    }
    target->stored_sizes |= source->stored_sizes;
    from -= source->start;
    uint64_t whole = (to | from) % 8 ? 0 : bytes / 8;
    memmove(target->defined + to / 8, source->defined + from / 8, whole);
    for (uint64_t i = 8 * whole; i < bytes; i++)
        mark_byte(target->defined, to + i, source->defined[(from + i) / 8] >> (from + i) % 8 & 1);
    uint64_t unwritten = first_unmarked(target->defined, to, to + bytes);
    if (unwritten < to + bytes) target->defined_prefix = MIN(target->defined_prefix, unwritten);
}
