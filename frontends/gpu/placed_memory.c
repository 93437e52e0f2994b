// The driver maps memory in large granules, which neighbouring allocations share. Addresses are reserved a
// whole region at a time, and kept: the driver puts memory of its own in any that are free, such as a
// kernel's larger stacks.
#include "frontends/gpu/placed_memory.h"

#include <dlfcn.h>

enum { GRANULE = 32 << 20, PINNED = 1, ON_DEVICE = 1, READ_AND_WRITE = 3 };
#define REGION (UINT64_C(1) << 36)

typedef struct {
    int type, handle_types, location_type, location;
    char reserved[16];
} Properties;

typedef struct {
    int location_type, location, flags;
} Permission;

// Our own cuda.h leaves virtual memory out, since our own driver lacks it.
#define DRIVER(gpu, name, ...) ((CUresult(*)(__VA_ARGS__))dlsym((gpu)->library, #name))

static bool overlaps(AddressRange a, AddressRange b) {
    return a.start < b.start + b.bytes && b.start < a.start + a.bytes;
}

static bool reserve_region(const Gpu *gpu, uint64_t address, Error *error) {
    uint64_t start = address / REGION * REGION, reserved = 0;
    FOR_EACH (region, *gpu->reserved)
        if (*region == start) return true;
    if (!gpu_succeeded(gpu,
                       DRIVER(gpu, cuMemAddressReserve, uint64_t *, size_t, size_t, uint64_t,
                              uint64_t)(&reserved, REGION, 0, start, 0),
                       "cuMemAddressReserve", error))
        return false;
    ARRAY_PUSH(*gpu->reserved, reserved);
    return reserved == start ||
           fail(error, "the driver cannot place memory at 0x%llx, where the program had it",
                (unsigned long long)address);
}

static bool map_granules(PlacedMemory *memory, AddressRange range, Error *error) {
    const Gpu *gpu = memory->gpu;
    uint64_t handle = 0;
    if (!reserve_region(gpu, range.start, error)) return false;
    ARRAY_PUSH(memory->mappings, range);
    Properties properties = {PINNED, 0, ON_DEVICE, .location = gpu->device};
    if (!gpu_succeeded(gpu,
                       DRIVER(gpu, cuMemCreate, uint64_t *, size_t, Properties *,
                              uint64_t)(&handle, range.bytes, &properties, 0),
                       "cuMemCreate", error))
        return false;
    CUresult mapped = DRIVER(gpu, cuMemMap, uint64_t, size_t, size_t, uint64_t,
                             uint64_t)(range.start, range.bytes, 0, handle, 0);
    DRIVER(gpu, cuMemRelease, uint64_t)(handle); // it lasts until it is unmapped
    Permission permission = {ON_DEVICE, gpu->device, READ_AND_WRITE};
    return gpu_succeeded(gpu, mapped, "cuMemMap", error) &&
           gpu_succeeded(gpu,
                         DRIVER(gpu, cuMemSetAccess, uint64_t, size_t, Permission *,
                                size_t)(range.start, range.bytes, &permission, 1),
                         "cuMemSetAccess", error);
}

// warpsim's own driver hands out the same addresses by itself.
static bool allocate_in_stand_in(const Gpu *gpu, WarpsimMemoryKind kind, AddressRange range, Error *error) {
    CUdeviceptr address = 0;
    if (kind == WARPSIM_MEMORY_DEVICE && !GPU_CALL(gpu, error, cuMemAlloc, &address, range.bytes))
        return false;
    return address == range.start || fail(error, "this driver cannot place memory where the program had it");
}

bool placed_allocate(PlacedMemory *memory, WarpsimMemoryKind kind, AddressRange range, Error *error) {
    ARRAY_PUSH(memory->allocations, range);
    if (!memory->gpu->is_hardware) return allocate_in_stand_in(memory->gpu, kind, range, error);
    uint64_t start = range.start / GRANULE * GRANULE, end = round_up(range.start + range.bytes, GRANULE);
    while (start < end) {
        uint64_t stop = MIN(end, round_up(start + 1, REGION)), covered = start;
        FOR_EACH (mapping, memory->mappings) {
            if (overlaps(*mapping, (AddressRange){start, 1})) covered = mapping->start + mapping->bytes;
            if (mapping->start > start) stop = MIN(stop, mapping->start);
        }
        if (covered == start && !map_granules(memory, (AddressRange){start, stop - start}, error))
            return false;
        start = covered == start ? stop : covered;
    }
    return !range.bytes || GPU_CALL(memory->gpu, error, cuMemsetD8, range.start, 0, range.bytes);
}

static void unmap_unused(PlacedMemory *memory) {
    const Gpu *gpu = memory->gpu;
    size_t kept = 0;
    gpu->cuCtxSynchronize();
    FOR_EACH (mapping, memory->mappings) {
        bool is_used = false;
        FOR_EACH (allocation, memory->allocations) is_used |= overlaps(*mapping, *allocation);
        if (is_used) {
            memory->mappings.items[kept++] = *mapping;
            continue;
        }
        DRIVER(gpu, cuMemUnmap, uint64_t, size_t)(mapping->start, mapping->bytes);
    }
    memory->mappings.count = kept;
}

void placed_free(PlacedMemory *memory, uint64_t start) {
    FOR_EACH (allocation, memory->allocations)
        if (allocation->start == start) *allocation = memory->allocations.items[--memory->allocations.count];
    if (!memory->gpu->is_hardware) memory->gpu->cuMemFree(start);
    unmap_unused(memory);
}

void placed_release(PlacedMemory *memory) {
    memory->allocations.count = 0;
    if (memory->mappings.count) unmap_unused(memory);
    free(memory->mappings.items);
    free(memory->allocations.items);
}
