// Copies and fills. Every copy is a three-dimensional one, and every fill a two-dimensional one.
#include "frontends/cuda/driver/work.h"

#include <string.h>

// Bytes from the region's start to the end of its last row; SIZE_MAX if that overflows.
static size_t region_span(const CopyRegion *region, size_t width, size_t height, size_t depth) {
    size_t span = 0;
    bool overflows = __builtin_mul_overflow(depth - 1, region->rows_per_slice, &span) ||
                     __builtin_add_overflow(span, height - 1, &span) ||
                     __builtin_mul_overflow(span, region->pitch, &span) ||
                     __builtin_add_overflow(span, width, &span);
    return overflows ? SIZE_MAX : span;
}

// As in CUDA, the address says where memory is. The direction only insists that a side is on the device.
static CUresult locate(const CopyRegion *region, size_t span, const char *role, bool *is_allocated) {
    Reservation found;
    *is_allocated = reservation_find(region->start, &found);
    if (*is_allocated) {
        size_t room = found.address + found.bytes - region->start;
        if (span <= room) return CUDA_SUCCESS;
        return call_misuse(FINDING_BAD_COPY, "Check the size: it is in bytes, and must fit the allocation.",
                           "the %s has room for %zu bytes, not %zu", role, room, span);
    }
    if (!region->start) return call_misuse(FINDING_BAD_COPY, NULL, "the %s is a null pointer", role);
    if (region->start - DEVICE_ADDRESS_BASE < DEVICE_ADDRESS_BYTES)
        return call_misuse(FINDING_BAD_COPY, NULL, "the %s has been freed, or lies outside its allocation",
                           role);
    if (!region->must_be_on_device) return CUDA_SUCCESS;
    return call_misuse(FINDING_BAD_COPY, "Check the order of the arguments and the direction.",
                       "the %s should be device memory, but is a host pointer", role);
}

static CUdeviceptr row_start(const CopyRegion *region, size_t y, size_t z) {
    return region->start + (z * region->rows_per_slice + y) * region->pitch;
}

static WarpsimStatus copy_row(CUdeviceptr to, bool to_allocation, CUdeviceptr from, bool from_allocation,
                              size_t bytes) {
    if (to_allocation && from_allocation) return warpsim_copy(driver.device, to, from, bytes);
    if (to_allocation) return warpsim_write(driver.device, to, pointer_to(from), bytes);
    if (from_allocation) return warpsim_read(driver.device, pointer_to(to), from, bytes);
    memmove(pointer_to(to), pointer_to(from), bytes);
    return WARPSIM_OK;
}

static CUresult explain(WarpsimStatus status) {
    return status ? call_misuse(FINDING_BAD_COPY, NULL, "%s", warpsim_error(driver.device)) : CUDA_SUCCESS;
}

CUresult copy_perform(const Copy *copy, CUstream stream) {
    if (!copy->width || !copy->height || !copy->depth) return CUDA_SUCCESS;
    bool to_allocation = false, from_allocation = false;
    const CopyRegion *to = &copy->to, *from = &copy->from;
    TRY(locate(to, region_span(to, copy->width, copy->height, copy->depth), "destination", &to_allocation));
    TRY(locate(from, region_span(from, copy->width, copy->height, copy->depth), "source", &from_allocation));
    timeline_copy(stream, to->start, from->start, copy->width * copy->height * copy->depth);
    for (size_t z = 0; z < copy->depth; z++)
        for (size_t y = 0; y < copy->height; y++)
            TRY(explain(copy_row(row_start(to, y, z), to_allocation, row_start(from, y, z), from_allocation,
                                 copy->width)));
    return CUDA_SUCCESS;
}

static CopyRegion region_of(CUmemorytype type, const void *host, CUdeviceptr device, size_t pitch,
                            size_t rows) {
    return (CopyRegion){type == CU_MEMORYTYPE_HOST ? address_of(host) : device, pitch, rows,
                        type == CU_MEMORYTYPE_DEVICE};
}

static CUresult check_pitch(size_t pitch, size_t width, size_t rows, bool is_copy) {
    if (rows <= 1 || width <= pitch) return CUDA_SUCCESS;
    return call_refuse(driver.is_runtime_call && is_copy ? RUNTIME_INVALID_PITCH : CUDA_ERROR_INVALID_VALUE,
                       "Give both the width and the pitch in bytes.",
                       "rows of %zu bytes do not fit a pitch of %zu", width, pitch);
}

CUresult copy_prepare(Task *work, const CUDA_MEMCPY3D *request) {
    TRY(valid_if(request));
    if (request->srcMemoryType == CU_MEMORYTYPE_ARRAY || request->dstMemoryType == CU_MEMORYTYPE_ARRAY)
        return call_lack("CUDA arrays");
    Copy copy = {region_of(request->dstMemoryType, request->dstHost, request->dstDevice, request->dstPitch,
                           request->dstHeight),
                 region_of(request->srcMemoryType, request->srcHost, request->srcDevice, request->srcPitch,
                           request->srcHeight),
                 request->WidthInBytes, request->Height, request->Depth};
    copy.to.start = row_start(&copy.to, request->dstY, request->dstZ) + request->dstXInBytes;
    copy.from.start = row_start(&copy.from, request->srcY, request->srcZ) + request->srcXInBytes;
    TRY(check_pitch(MIN(copy.to.pitch, copy.from.pitch), copy.width, MAX(copy.height, copy.depth), true));
    TRY(valid_if(copy.depth <= 1 || copy.height <= MIN(copy.to.rows_per_slice, copy.from.rows_per_slice)));
    *work = (Task){.kind = TASK_COPY, .copy = copy};
    return CUDA_SUCCESS;
}

// A stream that stands for "now, and wait for it".
#define BLOCKING ((CUstream)&driver)

static CUresult copy_3d(const char *call, const CUDA_MEMCPY3D *request, CUstream stream) {
    ENTER_AS(call, NEEDS_CONTEXT);
    if (stream == BLOCKING) flush_output();
    TRY(driver.fault);
    Task work = {0};
    TRY(copy_prepare(&work, request));
    if (stream != BLOCKING) return stream_submit(stream, &work);
    TRY(capture_forbid_waiting());
    TRY(copy_perform(&work.copy, &driver.default_stream));
    timeline_wait(timeline_mark(&driver.default_stream));
    return CUDA_SUCCESS;
}

static CUresult copy_2d(const char *call, const CUDA_MEMCPY2D *flat, CUstream stream) {
    TRY(valid_if(flat));
#define SIDE(side)                                                              \
    .side##XInBytes = flat->side##XInBytes, .side##Y = flat->side##Y,           \
    .side##MemoryType = flat->side##MemoryType, .side##Host = flat->side##Host, \
    .side##Device = flat->side##Device, .side##Pitch = flat->side##Pitch
    CUDA_MEMCPY3D request = {SIDE(src), SIDE(dst), .WidthInBytes = flat->WidthInBytes, .Height = flat->Height,
                             .Depth = 1};
    return copy_3d(call, &request, stream);
}

static CUresult copy_1d(const char *call, CUdeviceptr to, CUmemorytype to_type, CUdeviceptr from,
                        CUmemorytype from_type, size_t bytes, CUstream stream) {
    CUDA_MEMCPY2D request = {.srcMemoryType = from_type,
                             .srcDevice = from,
                             .dstMemoryType = to_type,
                             .dstDevice = to,
                             .WidthInBytes = bytes,
                             .Height = 1};
    return copy_2d(call, &request, stream);
}

#define ANYWHERE(address) (address), CU_MEMORYTYPE_UNIFIED
#define ON_HOST(pointer) address_of(pointer), CU_MEMORYTYPE_UNIFIED
#define ON_DEVICE(address) (address), CU_MEMORYTYPE_DEVICE
// NOLINTBEGIN(bugprone-macro-parentheses)
#define COPIES(name, To, to_place, From, from_place)                               \
    CUresult name(To to, From from, size_t bytes) {                                \
        return copy_1d(__func__, to_place(to), from_place(from), bytes, BLOCKING); \
    }                                                                              \
    CUresult name##Async(To to, From from, size_t bytes, CUstream stream) {        \
        return copy_1d(__func__, to_place(to), from_place(from), bytes, stream);   \
    }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format off
COPIES(cuMemcpy, CUdeviceptr, ANYWHERE, CUdeviceptr, ANYWHERE)
COPIES(cuMemcpyHtoD, CUdeviceptr, ON_DEVICE, const void *, ON_HOST)
COPIES(cuMemcpyDtoH, void *, ON_HOST, CUdeviceptr, ON_DEVICE)
COPIES(cuMemcpyDtoD, CUdeviceptr, ON_DEVICE, CUdeviceptr, ON_DEVICE)
// clang-format on

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *copy) { return copy_2d(__func__, copy, BLOCKING); }
CUresult cuMemcpy3D(const CUDA_MEMCPY3D *copy) { return copy_3d(__func__, copy, BLOCKING); }
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream) {
    return copy_2d(__func__, copy, stream);
}
CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream) {
    return copy_3d(__func__, copy, stream);
}

// Fills

CUresult fill_perform(const CUDA_MEMSET_NODE_PARAMS *fill) {
    if (!fill->width || !fill->height) return CUDA_SUCCESS;
    CopyRegion to = {fill->dst, fill->pitch, fill->height, .must_be_on_device = true};
    TRY(locate(&to, region_span(&to, fill->width * fill->elementSize, fill->height, 1), "destination",
               &(bool){0}));
    for (size_t y = 0; y < fill->height; y++)
        TRY(explain(
            warpsim_fill(driver.device, row_start(&to, y, 0), &fill->value, fill->elementSize, fill->width)));
    return CUDA_SUCCESS;
}

CUresult fill_prepare(Task *work, const CUDA_MEMSET_NODE_PARAMS *request) {
    TRY(valid_if(request));
    unsigned size = request->elementSize;
    TRY(valid_if((size == 1 || size == 2 || size == 4) && request->dst % size == 0 &&
                 request->width <= SIZE_MAX / size));
    TRY(check_pitch(request->pitch, request->width * size, request->height, false));
    *work = (Task){.kind = TASK_FILL, .fill = *request};
    return CUDA_SUCCESS;
}

static CUresult fill(const char *call, CUDA_MEMSET_NODE_PARAMS request, CUstream stream) {
    ENTER_AS(call, NEEDS_HEALTH);
    Task work;
    TRY(fill_prepare(&work, &request));
    return stream_submit(stream, &work);
}

#define ROWS(pitch, width, height) \
    (CUDA_MEMSET_NODE_PARAMS) { to, pitch, value, sizeof value, width, height }
#define FILLS(bits, Value)                                                                               \
    CUresult cuMemsetD##bits(CUdeviceptr to, Value value, size_t count) {                                \
        return fill(__func__, ROWS(0, count, 1), NULL);                                                  \
    }                                                                                                    \
    CUresult cuMemsetD##bits##Async(CUdeviceptr to, Value value, size_t count, CUstream stream) {        \
        return fill(__func__, ROWS(0, count, 1), stream);                                                \
    }                                                                                                    \
    CUresult cuMemsetD2D##bits(CUdeviceptr to, size_t pitch, Value value, size_t width, size_t height) { \
        return fill(__func__, ROWS(pitch, width, height), NULL);                                         \
    }                                                                                                    \
    CUresult cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, Value value, size_t width,           \
                                      size_t height, CUstream stream) {                                  \
        return fill(__func__, ROWS(pitch, width, height), stream);                                       \
    }
FILLS(8, unsigned char)
FILLS(16, unsigned short)
FILLS(32, unsigned)
