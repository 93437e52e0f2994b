// CUDA's short vectors and dim3, with CUDA's sizes and alignments. Valid as C too.
#ifndef WARPSIM_VECTOR_TYPES_H
#define WARPSIM_VECTOR_TYPES_H

// Pairs and fours are aligned to their size, up to 16 bytes.
#define WARPSIM_VECTOR_ALIGNED(bytes) __attribute__((aligned((bytes) < 16 ? (bytes) : 16)))
// clang-format off
#define WARPSIM_VECTORS(name, type)                                                               \
    typedef struct name##1 { type x; } name##1;                                                   \
    typedef struct WARPSIM_VECTOR_ALIGNED(2 * sizeof(type)) name##2 { type x, y; } name##2;       \
    typedef struct name##3 { type x, y, z; } name##3;                                             \
    typedef struct WARPSIM_VECTOR_ALIGNED(4 * sizeof(type)) name##4 { type x, y, z, w; } name##4;
WARPSIM_VECTORS(char, signed char)
WARPSIM_VECTORS(uchar, unsigned char)
WARPSIM_VECTORS(short, short)
WARPSIM_VECTORS(ushort, unsigned short)
WARPSIM_VECTORS(int, int)
WARPSIM_VECTORS(uint, unsigned)
WARPSIM_VECTORS(long, long)
WARPSIM_VECTORS(ulong, unsigned long)
WARPSIM_VECTORS(longlong, long long)
WARPSIM_VECTORS(ulonglong, unsigned long long)
WARPSIM_VECTORS(float, float)
WARPSIM_VECTORS(double, double)
#undef WARPSIM_VECTORS
#undef WARPSIM_VECTOR_ALIGNED
// clang-format on

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    // Being constexpr, these serve on the host and on the device.
    constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
        : x(width), y(height), z(depth) {}
    constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
    constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;

#endif
