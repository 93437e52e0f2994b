// The part of the C library that kernels may call. The simulator supplies what is only declared.
#pragma once

#include "qualifiers.h"

#include <stddef.h>

extern "C" {
__device__ int printf(const char *format, ...); // clang turns this into a call of vprintf
__device__ int vprintf(const char *format, const char *arguments);
__device__ void *malloc(size_t bytes) __attribute__((nothrow, malloc));
__device__ void free(void *pointer) __attribute__((nothrow));
__device__ void __assertfail(const char *test, const char *file, unsigned line, const char *function,
                             size_t character_bytes) __attribute__((noreturn));
}

// What the C library's assert expands to.
WARPSIM_DEVICE void __assert_fail(const char *test, const char *file, unsigned line, const char *function) {
    __assertfail(test, file, line, function, 1);
}

WARPSIM_DEVICE void *memcpy(void *to, const void *from, size_t bytes) {
    return __builtin_memcpy(to, from, bytes);
}
WARPSIM_DEVICE void *memset(void *to, int value, size_t bytes) { return __builtin_memset(to, value, bytes); }

WARPSIM_DEVICE long long clock64() {
    long long cycles;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles)::"memory");
    return cycles;
}
WARPSIM_DEVICE long clock() { return clock64(); }

namespace std {
using ::clock;
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
} // namespace std
