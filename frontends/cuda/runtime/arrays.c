#include "frontends/cuda/runtime/arrays.h"

#include <search.h>

static void *arrays; // a search tree

static int compare_arrays(const void *a, const void *b) {
    return compare_addresses(address_of(a), address_of(b));
}

// An array lasts as long as its memory, which goes with its context.
CUresult array_check(const struct cudaArray *array) {
    if (tfind(array, &arrays, compare_arrays) &&
        !cuPointerGetAttribute(&(size_t){0}, CU_POINTER_ATTRIBUTE_RANGE_SIZE, array->shape.address))
        return CUDA_SUCCESS;
    return bridge->refuse(CUDA_ERROR_INVALID_HANDLE, NULL, "the array was never made, or has been freed");
}

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind) {
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

CUresult describe_format(TextureDescriptor *texture, struct cudaChannelFormatDesc format) {
    if (format.f > cudaChannelFormatKindNone)
        return bridge->lack("normalised, compressed or video channel formats");
    int channels = format.w ? 4 : format.y ? 2 : 1, bits = format.x;
    bool is_even = format.y == (channels > 1 ? bits : 0) && format.z == (channels > 2 ? bits : 0) &&
                   format.w == format.z;
    if (!is_even || format.f == cudaChannelFormatKindNone ||
        (bits != 16 && bits != 32 && (bits != 8 || format.f == cudaChannelFormatKindFloat)))
        return bridge->refuse(RUNTIME_ERROR(InvalidChannelDescriptor), NULL,
                              "a texel has 1, 2 or 4 equal channels of 8, 16 or 32 bits");
    texture->magic = TEXTURE_MAGIC;
    texture->channels = (uint8_t)channels;
    texture->channel_bytes = (uint8_t)(bits / 8);
    texture->kind = (uint8_t)format.f;
    return CUDA_SUCCESS;
}

static void add_levels(struct cudaArray *array) {
    array->levels = allocate(array->shape.levels, sizeof *array->levels);
    for (uint32_t number = 0; number < array->shape.levels; number++) {
        TextureLevel level = texture_level(&array->shape, number);
        struct cudaArray *part = &array->levels[number];
        *part = *array;
        part->levels = NULL;
        part->extent = make_cudaExtent(level.size[0], array->extent.height ? level.size[1] : 0,
                                       array->extent.depth ? level.size[2] : 0);
        part->shape.address = level.address;
        part->shape.pitch = level.pitch;
        part->shape.levels = 1;
        memcpy(part->shape.size, level.size, sizeof level.size);
        tsearch(part, &arrays, compare_arrays);
    }
}

static size_t device_limit(enum cudaDeviceAttr attribute) {
    int value = 0;
    cuDeviceGetAttribute(&value, (CUdevice_attribute)attribute, 0);
    return (size_t)value;
}
#define LIMIT(name) device_limit(cudaDevAttrMaxTexture##name)

static bool is_within(struct cudaExtent extent, size_t width, size_t height, size_t depth) {
    return extent.width && extent.width <= width && extent.height <= height && extent.depth <= depth;
}

static bool is_possible(struct cudaExtent extent, unsigned flags) {
    enum { FACES = 6 };
    bool is_layered = flags & cudaArrayLayered;
    if (flags & cudaArrayCubemap)
        return extent.width == extent.height && extent.depth && extent.depth % FACES == 0 &&
               is_within(extent, LIMIT(CubemapWidth), SIZE_MAX,
                         FACES * (is_layered ? LIMIT(CubemapLayeredLayers) : 1));
    if (is_layered)
        return extent.depth &&
               is_within(extent, LIMIT(2DLayeredWidth), LIMIT(2DLayeredHeight), LIMIT(2DLayeredLayers));
    if (!extent.depth) return is_within(extent, LIMIT(2DWidth), LIMIT(2DHeight), 0);
    return extent.height && (is_within(extent, LIMIT(3DWidth), LIMIT(3DHeight), LIMIT(3DDepth)) ||
                             is_within(extent, LIMIT(3DWidthAlt), LIMIT(3DHeightAlt), LIMIT(3DDepthAlt)));
}

// `levels` is 0 for an array that is not mipmapped.
static CUresult make_array(cudaArray_t *made, const struct cudaChannelFormatDesc *format,
                           struct cudaExtent extent, unsigned levels, unsigned flags) {
    size_t longest = MAX(MAX(extent.width, extent.height), extent.depth);
    TRY(valid_if(made && format));
    if (!is_possible(extent, flags))
        return bridge->refuse(CUDA_ERROR_INVALID_VALUE, "cudaGetDeviceProperties gives the limits.",
                              "an array of this kind cannot be %zu x %zu x %zu", extent.width, extent.height,
                              extent.depth);
    struct cudaArray array = {*format, extent, flags,
                              .shape = {.size = {(uint32_t)extent.width, (uint32_t)MAX(extent.height, 1),
                                                 (uint32_t)MAX(extent.depth, 1)}}};
    TRY(describe_format(&array.shape, *format));
    array.shape.pitch = (uint32_t)(extent.width * texel_bytes(&array.shape));
    array.shape.is_layered = (flags & (cudaArrayLayered | cudaArrayCubemap)) != 0;
    array.shape.levels = MAX(MIN(levels, 64U - (unsigned)__builtin_clzll(longest)), 1);
    CUdeviceptr address = 0;
    TRY(cuMemAlloc(&address, texture_level(&array.shape, array.shape.levels).address));
    array.shape.address = address;
    *made = memcpy(allocate(1, sizeof array), &array, sizeof array);
    tsearch(*made, &arrays, compare_arrays);
    if (levels) add_levels(*made);
    return CUDA_SUCCESS;
}

static CUresult free_array(cudaArray_t array) {
    if (!array) return CUDA_SUCCESS;
    TRY(array_check(array));
    TRY(cuMemFree(array->shape.address));
    for (uint32_t number = 0; array->levels && number < array->shape.levels; number++)
        tdelete(&array->levels[number], &arrays, compare_arrays);
    tdelete(array, &arrays, compare_arrays);
    free(array->levels);
    free(array);
    return CUDA_SUCCESS;
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format, size_t width,
                            size_t height, unsigned flags) {
    return CALL(NEEDS_HEALTH, make_array(array, format, make_cudaExtent(width, height, 0), 0, flags));
}
cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned flags) {
    return CALL(NEEDS_HEALTH, make_array(array, format, extent, 0, flags));
}
cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *array, const struct cudaChannelFormatDesc *format,
                                     struct cudaExtent extent, unsigned levels, unsigned flags) {
    return CALL(NEEDS_HEALTH, make_array((cudaArray_t *)array, format, extent, MAX(levels, 1), flags));
}
cudaError_t cudaFreeArray(cudaArray_t array) { return CALL(NEEDS_CONTEXT, free_array(array)); }
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array) {
    return CALL(NEEDS_CONTEXT, free_array((cudaArray_t)array));
}

static CUresult find_level(cudaArray_t *level, const struct cudaArray *array, unsigned number) {
    TRY(array_check(array));
    TRY(valid_if(array->levels && number < array->shape.levels));
    return GIVE(level, &array->levels[number]);
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *level, cudaMipmappedArray_t array, unsigned number) {
    return CALL(NEEDS_HEALTH, find_level(level, (cudaArray_t)array, number));
}

static CUresult describe_array(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
                               unsigned *flags, cudaArray_const_t array) {
    TRY(array_check(array));
    if (format) *format = array->format;
    if (extent) *extent = array->extent;
    if (flags) *flags = array->flags;
    return CUDA_SUCCESS;
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent, unsigned *flags,
                             cudaArray_t array) {
    return CALL(NEEDS_HEALTH, describe_array(format, extent, flags, array));
}
cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array) {
    return CALL(NEEDS_HEALTH, describe_array(format, NULL, NULL, array));
}

// Copies

static bool spans_within(size_t start, size_t length, size_t size) {
    return start <= size && length <= size - start;
}

CUresult array_as_memory(cudaArray_const_t array, struct cudaPos at, struct cudaExtent extent,
                         struct cudaPitchedPtr *memory) {
    TRY(array_check(array));
    const TextureDescriptor *shape = &array->shape;
    *memory = make_cudaPitchedPtr(pointer_to(shape->address), shape->pitch, shape->pitch, shape->size[1]);
    if (!extent.width || !extent.height || !extent.depth ||
        (spans_within(at.x, extent.width, shape->pitch) &&
         spans_within(at.y, extent.height, shape->size[1]) &&
         spans_within(at.z, extent.depth, shape->size[2])))
        return CUDA_SUCCESS;
    return bridge->refuse(
        CUDA_ERROR_INVALID_VALUE, NULL,
        "%zu bytes x %zu x %zu at (%zu, %zu, %zu) do not fit an array of %u bytes x %u x %u", extent.width,
        extent.height, extent.depth, at.x, at.y, at.z, shape->pitch, shape->size[1], shape->size[2]);
}

struct cudaMemcpy3DParms in_bytes(struct cudaMemcpy3DParms copy) {
    size_t from = tfind(copy.srcArray, &arrays, compare_arrays) ? texel_bytes(&copy.srcArray->shape) : 1;
    size_t to = tfind(copy.dstArray, &arrays, compare_arrays) ? texel_bytes(&copy.dstArray->shape) : 1;
    copy.srcPos.x *= from;
    copy.dstPos.x *= to;
    copy.extent.width *= MAX(from, to);
    return copy;
}

// One side of a copy: an array and a place in it, or memory and its pitch.
typedef struct {
    cudaArray_const_t array;
    size_t x, y;
    const void *memory;
    size_t pitch;
} Side;

// Makes an array's side plain memory, in which bytes run on from row to row.
static CUresult flatten(Side *side, size_t bytes) {
    if (!side->array) return CUDA_SUCCESS;
    TRY(array_check(side->array));
    const TextureDescriptor *shape = &side->array->shape;
    *side = (Side){.memory = pointer_to(shape->address + side->y * shape->pitch + side->x), .pitch = bytes};
    return CUDA_SUCCESS;
}

// With a height of 0, the bytes run on from row to row. With no stream, the copy is a blocking one.
static CUresult copy_rows(Side to, Side from, size_t width, size_t height, enum cudaMemcpyKind kind,
                          const cudaStream_t *stream) {
    if (!height) {
        TRY(flatten(&to, width));
        TRY(flatten(&from, width));
    }
    struct cudaMemcpy3DParms copy =
        flat_copy((void *)to.memory, to.pitch, from.memory, from.pitch, width, MAX(height, 1), kind);
    copy.dstArray = (cudaArray_t)to.array;
    copy.dstPos = make_cudaPos(to.x, to.y, 0);
    copy.srcArray = (cudaArray_t)from.array;
    copy.srcPos = make_cudaPos(from.x, from.y, 0);
    return stream ? copy_async(copy, *stream) : copy_now(copy);
}

#define IN_ARRAY(array) ((Side){array, x, y, NULL, 0})
#define IN_MEMORY(memory, pitch) ((Side){NULL, 0, 0, memory, pitch})
#define ARRAY_COPIES(suffix, waiting, ...)                                                              \
    cudaError_t cudaMemcpyToArray##suffix(cudaArray_t to, size_t x, size_t y, const void *from,         \
                                          size_t bytes, __VA_ARGS__) {                                  \
        return CALL(NEEDS_CONTEXT,                                                                      \
                    copy_rows(IN_ARRAY(to), IN_MEMORY(from, bytes), bytes, 0, kind, waiting));          \
    }                                                                                                   \
    cudaError_t cudaMemcpyFromArray##suffix(void *to, cudaArray_const_t from, size_t x, size_t y,       \
                                            size_t bytes, __VA_ARGS__) {                                \
        return CALL(NEEDS_CONTEXT,                                                                      \
                    copy_rows(IN_MEMORY(to, bytes), IN_ARRAY(from), bytes, 0, kind, waiting));          \
    }                                                                                                   \
    cudaError_t cudaMemcpy2DToArray##suffix(cudaArray_t to, size_t x, size_t y, const void *from,       \
                                            size_t pitch, size_t width, size_t height, __VA_ARGS__) {   \
        return CALL(NEEDS_CONTEXT, copy_rows(IN_ARRAY(to), IN_MEMORY(from, pitch), height ? width : 0,  \
                                             height, kind, waiting));                                   \
    }                                                                                                   \
    cudaError_t cudaMemcpy2DFromArray##suffix(void *to, size_t pitch, cudaArray_const_t from, size_t x, \
                                              size_t y, size_t width, size_t height, __VA_ARGS__) {     \
        return CALL(NEEDS_CONTEXT, copy_rows(IN_MEMORY(to, pitch), IN_ARRAY(from), height ? width : 0,  \
                                             height, kind, waiting));                                   \
    }
ARRAY_COPIES(, NULL, enum cudaMemcpyKind kind)
ARRAY_COPIES(Async, &stream, enum cudaMemcpyKind kind, cudaStream_t stream)

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                     size_t x, size_t y, size_t width, size_t height,
                                     enum cudaMemcpyKind kind) {
    return CALL(NEEDS_CONTEXT, copy_rows((Side){to, to_x, to_y, NULL, 0}, IN_ARRAY(from), height ? width : 0,
                                         height, kind, NULL));
}
