// The device's address space outside any block: allocations, told apart by the gaps between them.
//
// Addresses are handed out in rising order and are not reused until the range runs out, so they are the
// same on every run, and a freed one stays invalid, unless a graph allocates it again.
#pragma once

#include "sim/memory/storage.h"
#include "support/alloc.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// A range that a real driver can reserve. A process that leaves it unmapped faults on touching it.
#define DEVICE_ADDRESS_BASE UINT64_C(0x200000000000)
#define DEVICE_ADDRESS_BYTES (UINT64_C(1) << 44)

typedef enum {
    MEMORY_DEVICE,
    MEMORY_MANAGED, // this and the next two have the same address on the host
    MEMORY_HOST,
    MEMORY_REGISTERED,
    MEMORY_HEAP,    // from malloc in a kernel
    MEMORY_RUNTIME, // the device runtime's parameter buffers and texts
    MEMORY_CONSTANT,
    MEMORY_PARAMETERS, // a launch's own, and in no Memory
    MEMORY_KIND_COUNT
} MemoryKind;

typedef struct {
    uint64_t start, bytes;
    char *host; // NULL once freed
    char *name; // for messages; may be NULL
    MemoryKind kind;
    bool is_variable, is_internal;
    bool is_borrowed; // device memory whose `host` is the program's, which may use it between launches
    bool is_reserved; // by a graph, which allocates and frees it again and again
    uint8_t *defined; // a bit for each byte that has been written; NULL if all count as written
    atomic_bool has_unchecked_user; // a launch that is running
    uint64_t defined_prefix;        // so many of those bits are known to be set, from the first on
    uint8_t stored_sizes;  // with `defined`: the sizes of the elements that kernels stored, ORed together
    uint64_t *page_hashes; // for a capture: what the host last saw of memory that it shares
    Storage storage, map_storage; // that it owns, for `host` and for `defined`
} Allocation;

typedef struct {
    ARRAY(Allocation *) allocations; // by address, lately freed ones among them
    size_t freed_count;
    uint64_t frees; // ever: whoever keeps a pointer into an allocation must look again when this rises
    uint64_t next_address[MEMORY_KIND_COUNT];
    uint64_t used[MEMORY_KIND_COUNT];
    uint64_t capacity, heap_capacity;
    bool tracks_writes; // new device, managed and heap allocations have `defined`
    bool maps_twice;    // managed and pinned memory, so that the host's pages can be protected
    bool has_no_host;   // as in a replay: managed and pinned memory need not be at their addresses in this
                        // process
    StoragePool pool;
} Memory;

void memory_init(Memory *memory, uint64_t capacity);
void memory_release(Memory *memory);

// Zeroed. NULL if the device or the host has no room.
Allocation *memory_allocate(Memory *memory, MemoryKind kind, uint64_t bytes, uint64_t alignment);
// Device memory that is stored in the caller's. NULL if the device has no room.
Allocation *memory_borrow(Memory *memory, void *host, uint64_t bytes);
// NULL if part of it is an allocation already.
Allocation *memory_register(Memory *memory, void *host, uint64_t bytes);
// The same, at an address that another process registered, a graph reserved or a constant bank has room at.
Allocation *memory_allocate_at(Memory *memory, uint64_t address, uint64_t bytes);
void memory_free(Memory *memory, Allocation *allocation);
// Forgets the heap's allocations from an address on, and hands that one out next.
void memory_rewind_heap(Memory *memory, uint64_t address);

// All of an allocation counts as written from now on.
void memory_drop_map(Memory *memory, Allocation *allocation);
// Sets or clears the bits of a range of bytes, in a map with a bit for each.
void mark_bytes(uint8_t *map, uint64_t first, uint64_t count, bool is_set);
// Brings `defined_prefix` up to date. Whoever clears a bit of `defined` must lower it.
void extend_defined_prefix(Allocation *allocation);
// The host wrote a range, or copied it from `source`, which may be NULL.
void memory_note_write(Allocation *target, uint64_t to, const Allocation *source, uint64_t from,
                       uint64_t bytes);

// Before a launch: marks what the host may have written of managed memory, or all of it if writes
// `may_come_later`, as the launch runs. If no other launch is running, full maps are dropped.
void memory_note_host_writes(Memory *memory, bool may_come_later, bool is_idle);

// A launch that nothing watches has reached an allocation, so all of that counts as written. Any thread may
// call it.
void memory_note_unchecked_use(Allocation *allocation);
// After such a launch. If no other is running, those allocations' maps are dropped.
void memory_end_unchecked_use(Memory *memory, bool is_idle);

static inline bool allocation_holds(const Allocation *allocation, uint64_t address, uint64_t bytes) {
    uint64_t offset = address - allocation->start;
    return offset < allocation->bytes && bytes <= allocation->bytes - offset;
}

static inline bool is_shared_with_host(const Allocation *allocation) {
    return allocation->kind >= MEMORY_MANAGED && allocation->kind <= MEMORY_REGISTERED;
}

// Whether `host` is the simulator's own mapping of memory that the host has at `start`.
static inline bool has_second_mapping(const Allocation *allocation) {
    return is_shared_with_host(allocation) && allocation->host &&
           (uintptr_t)allocation->host != allocation->start;
}

static inline bool allocation_is_read_only(const Allocation *allocation) {
    return allocation->kind == MEMORY_CONSTANT || allocation->kind == MEMORY_PARAMETERS;
}

// The live allocation that holds the whole range, or NULL.
Allocation *memory_find(const Memory *memory, uint64_t address, uint64_t bytes);
// The allocation, live or freed, that a bad address was most likely meant for, or NULL.
const Allocation *memory_nearest(const Memory *memory, uint64_t address);
