// Reading texture objects.
#pragma once

#include "../texture_types.h"
#include "bits.h"
#include "texels.h"

namespace __warpsim {
// The instruction gives four channels of 32 bits, of one of three types.
template <class Type, class Channel = typename Texel<Type>::Channel>
using Fetched = typename std::conditional<
    std::is_floating_point<Channel>::value, float,
    typename std::conditional<std::is_signed<Channel>::value, int, unsigned>::type>::type;

template <class Type, class Word> WARPSIM_DEVICE Type texel_from(const Word *words) {
    typename Texel<Type>::Channel channels[Texel<Type>::CHANNELS];
#pragma unroll
    for (int i = 0; i < Texel<Type>::CHANNELS; i++) channels[i] = words[i];
    return bits_as<Type>(channels);
}
} // namespace __warpsim

#define WARPSIM_LIST(...) __VA_ARGS__
#define WARPSIM_FETCH_AS(name, shape, Word, kind, ptx, place, parameters, operands)                     \
    WARPSIM_DEVICE void fetch_##name(Word *out, cudaTextureObject_t texture, WARPSIM_LIST parameters) { \
        asm volatile("tex." shape ".v4" ptx place                                                       \
                     : "=" kind(out[0]), "=" kind(out[1]), "=" kind(out[2]), "=" kind(out[3])           \
                     : "l"(texture), WARPSIM_LIST operands);                                            \
    }
// `coordinates` are the operands from %5 on, in the order that the instruction wants.
#define WARPSIM_FETCH(name, shape, index, coordinates, parameters, arguments, operands)                     \
    namespace __warpsim {                                                                                   \
    WARPSIM_FETCH_AS(name, shape, float, "f", ".f32", index " {%0, %1, %2, %3}, [%4, " coordinates "];",    \
                     parameters, operands)                                                                  \
    WARPSIM_FETCH_AS(name, shape, int, "r", ".s32", index " {%0, %1, %2, %3}, [%4, " coordinates "];",      \
                     parameters, operands)                                                                  \
    WARPSIM_FETCH_AS(name, shape, unsigned, "r", ".u32", index " {%0, %1, %2, %3}, [%4, " coordinates "];", \
                     parameters, operands)                                                                  \
    }                                                                                                       \
    template <class Type> WARPSIM_DEVICE Type name(cudaTextureObject_t texture, WARPSIM_LIST parameters) {  \
        __warpsim::Fetched<Type> words[4];                                                                  \
        __warpsim::fetch_##name(words, texture, WARPSIM_LIST arguments);                                    \
        return __warpsim::texel_from<Type>(words);                                                          \
    }                                                                                                       \
    template <class Type>                                                                                   \
    WARPSIM_DEVICE void name(Type *out, cudaTextureObject_t texture, WARPSIM_LIST parameters) {             \
        *out = name<Type>(texture, WARPSIM_LIST arguments);                                                 \
    }

WARPSIM_FETCH(tex1Dfetch, "1d", ".s32", "{%5}", (int x), (x), ("r"(x)))
WARPSIM_FETCH(tex1D, "1d", ".f32", "{%5}", (float x), (x), ("f"(x)))
WARPSIM_FETCH(tex2D, "2d", ".f32", "{%5, %6}", (float x, float y), (x, y), ("f"(x), "f"(y)))
WARPSIM_FETCH(tex3D, "3d", ".f32", "{%5, %6, %7, %7}", (float x, float y, float z), (x, y, z),
              ("f"(x), "f"(y), "f"(z)))
WARPSIM_FETCH(texCubemap, "cube", ".f32", "{%5, %6, %7, %7}", (float x, float y, float z), (x, y, z),
              ("f"(x), "f"(y), "f"(z)))
WARPSIM_FETCH(tex1DLayered, "a1d", ".f32", "{%5, %6}", (float x, int layer), (x, layer), ("r"(layer), "f"(x)))
WARPSIM_FETCH(tex2DLayered, "a2d", ".f32", "{%5, %6, %7, %7}", (float x, float y, int layer), (x, y, layer),
              ("r"(layer), "f"(x), "f"(y)))
