// The types that a texture can hold, as channels of one scalar.
#pragma once

#include "../vector_types.h"

namespace __warpsim {
template <class Type> struct Texel {
    typedef Type Channel;
    enum { CHANNELS = 1 };
};

#define WARPSIM_TEXEL(name, count)                \
    template <> struct Texel<name##count> {       \
        typedef decltype(name##count::x) Channel; \
        enum { CHANNELS = count };                \
    };
#define WARPSIM_TEXELS(name) WARPSIM_TEXEL(name, 1) WARPSIM_TEXEL(name, 2) WARPSIM_TEXEL(name, 4)
WARPSIM_TEXELS(char)
WARPSIM_TEXELS(uchar)
WARPSIM_TEXELS(short)
WARPSIM_TEXELS(ushort)
WARPSIM_TEXELS(int)
WARPSIM_TEXELS(uint)
WARPSIM_TEXELS(float)
} // namespace __warpsim
