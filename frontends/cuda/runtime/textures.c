// Texture and surface objects. Each is a descriptor in device memory, followed by what it was made from.
#include "frontends/cuda/runtime/arrays.h"

typedef struct {
    TextureDescriptor descriptor;
    struct cudaResourceDesc resource;
} Object;

static CUresult describe_memory(TextureDescriptor *texture, const struct cudaResourceDesc *resource) {
    enum { MOST_TEXELS = 1 << 28, ALIGNMENT = 512 };
    const __auto_type rows = &resource->res.pitch2D;
    bool is_flat = resource->resType == cudaResourceTypeLinear;
    TRY(describe_format(texture, rows->desc));
    size_t width = is_flat ? resource->res.linear.sizeInBytes / texel_bytes(texture) : rows->width,
           height = is_flat ? 1 : rows->height;
    TRY(valid_if(rows->devPtr && width - 1 < MOST_TEXELS && height - 1 < MOST_TEXELS &&
                 (is_flat || rows->pitchInBytes >= width * texel_bytes(texture))));
    if (address_of(rows->devPtr) % ALIGNMENT)
        return bridge->refuse(CUDA_ERROR_INVALID_VALUE, NULL,
                              "a texture's memory must be aligned to 512 bytes");
    texture->address = address_of(rows->devPtr);
    texture->size[0] = (uint32_t)width;
    texture->size[1] = (uint32_t)height;
    texture->size[2] = texture->levels = 1;
    texture->pitch = is_flat ? 0 : (uint32_t)rows->pitchInBytes;
    return CUDA_SUCCESS;
}

static CUresult describe_sampling(TextureDescriptor *texture, const struct cudaTextureDesc *sampling,
                                  bool is_flat) {
    texture->scales_values =
        sampling->readMode == cudaReadModeNormalizedFloat && texture->kind != CHANNEL_FLOAT;
    if (sampling->readMode == cudaReadModeNormalizedFloat && texture->channel_bytes == 4)
        return RUNTIME_ERROR(InvalidNormSetting);
    texture->is_srgb = sampling->sRGB != 0;
    memset(texture->edges, EDGE_BORDER, sizeof texture->edges);
    if (is_flat) return CUDA_SUCCESS;
    texture->interpolates = sampling->filterMode == cudaFilterModeLinear;
    if (texture->interpolates && texture->kind != CHANNEL_FLOAT && !texture->scales_values)
        return bridge->refuse(RUNTIME_ERROR(InvalidFilterSetting), "Use cudaReadModeNormalizedFloat.",
                              "only a texture that gives floats can be filtered");
    if (sampling->seamlessCubemap) return bridge->lack("seamless cube maps");
    for (size_t axis = 0; axis < 3; axis++) texture->edges[axis] = (uint8_t)sampling->addressMode[axis];
    memcpy(texture->border, sampling->borderColor, sizeof texture->border);
    texture->scales_coordinates = sampling->normalizedCoords || texture->levels > 1;
    texture->blends_levels = sampling->mipmapFilterMode == cudaFilterModeLinear;
    texture->level_bias = sampling->mipmapLevelBias;
    texture->least_level = sampling->minMipmapLevelClamp;
    texture->most_level = sampling->maxMipmapLevelClamp;
    return CUDA_SUCCESS;
}

// A surface has no sampling.
static CUresult create(CUdeviceptr *handle, const struct cudaResourceDesc *resource,
                       const struct cudaTextureDesc *sampling) {
    TRY(valid_if(resource && resource->resType <= cudaResourceTypePitch2D));
    Object object;
    memset(&object, 0, sizeof object);
    object.resource.resType = resource->resType;
    object.resource.res.pitch2D = resource->res.pitch2D;
    if (resource->resType >= cudaResourceTypeLinear) {
        TRY(describe_memory(&object.descriptor, resource));
    } else {
        TRY(array_check(resource->res.array.array));
        object.descriptor = resource->res.array.array->shape;
    }
    if (sampling)
        TRY(describe_sampling(&object.descriptor, sampling, resource->resType == cudaResourceTypeLinear));
    return bridge->descriptor_create(handle, &object, sizeof object);
}

static CUresult read_resource(struct cudaResourceDesc *resource, CUdeviceptr handle) {
    // CUDA 12's structure ends before `flags`.
    return bridge->descriptor_read(resource, handle + offsetof(Object, resource),
                                   offsetof(struct cudaResourceDesc, res.pitch2D.pitchInBytes) +
                                       sizeof(size_t));
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture, const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling,
                                    const struct cudaResourceViewDesc *view) {
    return CALL(NEEDS_HEALTH, view       ? bridge->lack("resource views")
                              : sampling ? create(texture, resource, sampling)
                                         : CUDA_ERROR_INVALID_VALUE);
}
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface, const struct cudaResourceDesc *resource) {
    return CALL(NEEDS_HEALTH, create(surface, resource, NULL));
}
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
    return CALL(NEEDS_HEALTH, bridge->descriptor_destroy(texture));
}
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
    return CALL(NEEDS_HEALTH, bridge->descriptor_destroy(surface));
}
cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *resource, cudaTextureObject_t texture) {
    return CALL(NEEDS_HEALTH, read_resource(resource, texture));
}
