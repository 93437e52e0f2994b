// An array is device memory with rows that have no padding, and each level of a mipmap follows the last.
#pragma once

#include "frontends/cuda/runtime/runtime.h"
#include "isa/texture.h"
#include "support/alloc.h"

#include <string.h>

struct cudaArray {
    struct cudaChannelFormatDesc format;
    struct cudaExtent extent; // as it was given: 0 for a dimension that it lacks
    unsigned flags;
    TextureDescriptor shape;
    struct cudaArray *levels; // of a mipmapped array
};

// Fills in the channels of a descriptor.
CUresult describe_format(TextureDescriptor *texture, struct cudaChannelFormatDesc format);
CUresult array_check(const struct cudaArray *array);
static inline size_t texel_bytes(const TextureDescriptor *texture) {
    return (size_t)texture->channels * texture->channel_bytes;
}
