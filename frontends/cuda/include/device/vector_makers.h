// make_float4 and its kin. Valid as C too.
#pragma once

#include "../vector_types.h"
#include "qualifiers.h"

#define WARPSIM_MAKER(vector, parameters, ...)         \
    WARPSIM_ANYWHERE vector make_##vector parameters { \
        vector made = {__VA_ARGS__};                   \
        return made;                                   \
    }
#define WARPSIM_MAKERS(name, type)                            \
    WARPSIM_MAKER(name##1, (type x), x)                       \
    WARPSIM_MAKER(name##2, (type x, type y), x, y)            \
    WARPSIM_MAKER(name##3, (type x, type y, type z), x, y, z) \
    WARPSIM_MAKER(name##4, (type x, type y, type z, type w), x, y, z, w)
// CUDA 13 spells out the alignment of the widest vectors.
#define WARPSIM_WIDE_VECTOR(name, type, bytes) \
    typedef struct __align__(bytes) name {     \
        type x, y, z, w;                       \
    }                                          \
    name;                                      \
    WARPSIM_MAKER(name, (type x, type y, type z, type w), x, y, z, w)
#define WARPSIM_WIDE_MAKERS(name, type)        \
    WARPSIM_MAKERS(name, type)                 \
    WARPSIM_WIDE_VECTOR(name##4_16a, type, 16) \
    WARPSIM_WIDE_VECTOR(name##4_32a, type, 32)

WARPSIM_MAKERS(char, signed char)
WARPSIM_MAKERS(uchar, unsigned char)
WARPSIM_MAKERS(short, short)
WARPSIM_MAKERS(ushort, unsigned short)
WARPSIM_MAKERS(int, int)
WARPSIM_MAKERS(uint, unsigned)
WARPSIM_MAKERS(float, float)
WARPSIM_WIDE_MAKERS(long, long)
WARPSIM_WIDE_MAKERS(ulong, unsigned long)
WARPSIM_WIDE_MAKERS(longlong, long long)
WARPSIM_WIDE_MAKERS(ulonglong, unsigned long long)
WARPSIM_WIDE_MAKERS(double, double)
