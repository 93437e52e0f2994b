// A thread's place in the grid, and what the threads of a block or warp do together.
#pragma once

#include "../vector_types.h"
#include "bits.h"

#define WARPSIM_COORDINATE(ptx, axis)                                                       \
    WARPSIM_DEVICE unsigned read_##axis() { return __nvvm_read_ptx_sreg_##ptx##_##axis(); } \
    __declspec(property(get = read_##axis)) unsigned axis;
#define WARPSIM_COORDINATES(name, ptx)                                     \
    struct __warpsim_##name {                                              \
        WARPSIM_COORDINATE(ptx, x)                                         \
        WARPSIM_COORDINATE(ptx, y)                                         \
        WARPSIM_COORDINATE(ptx, z)                                         \
        WARPSIM_DEVICE_METHOD operator uint3() const { return {x, y, z}; } \
        WARPSIM_DEVICE_METHOD operator dim3() const { return {x, y, z}; }  \
    };                                                                     \
    static constexpr __warpsim_##name name{};
WARPSIM_COORDINATES(threadIdx, tid)
WARPSIM_COORDINATES(blockIdx, ctaid)
WARPSIM_COORDINATES(blockDim, ntid)
WARPSIM_COORDINATES(gridDim, nctaid)
static constexpr int warpSize = 32;

// Blocks

// clang 14 takes its built-in barriers to leave a kernel's own shared variables alone, and moves reads past
// them. It cannot see through assembly.
WARPSIM_DEVICE void __warpsim_clobber() { asm volatile("" ::: "memory"); }
WARPSIM_DEVICE void __warpsim_syncthreads() { asm volatile("bar.sync 0;" ::: "memory"); }
#define __syncthreads __warpsim_syncthreads

WARPSIM_DEVICE int __syncthreads_count(int predicate) {
    int result = __nvvm_bar0_popc(predicate);
    __warpsim_clobber();
    return result;
}
WARPSIM_DEVICE int __syncthreads_and(int predicate) {
    int result = __nvvm_bar0_and(predicate);
    __warpsim_clobber();
    return result;
}
WARPSIM_DEVICE int __syncthreads_or(int predicate) {
    int result = __nvvm_bar0_or(predicate);
    __warpsim_clobber();
    return result;
}
WARPSIM_DEVICE void __barrier_sync(unsigned barrier) { __nvvm_barrier_sync(barrier), __warpsim_clobber(); }
WARPSIM_DEVICE void __barrier_sync_count(unsigned barrier, unsigned threads) {
    __nvvm_barrier_sync_cnt(barrier, threads), __warpsim_clobber();
}

WARPSIM_DEVICE __attribute__((noreturn)) void __trap() {
    asm volatile("trap;");
    __builtin_unreachable();
}
WARPSIM_DEVICE void __brkpt() { asm volatile("brkpt;"); }
WARPSIM_DEVICE void __nanosleep(unsigned nanoseconds) {
    asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds));
}

// Warps. The names without _sync, which older books use, take the lanes that are active.

WARPSIM_DEVICE unsigned __activemask() {
    unsigned mask;
    asm volatile("activemask.b32 %0;" : "=r"(mask));
    return mask;
}
WARPSIM_DEVICE void __syncwarp(unsigned mask = ~0U) { __nvvm_bar_warp_sync(mask), __warpsim_clobber(); }

#define WARPSIM_VOTE(name, Result)                                        \
    WARPSIM_DEVICE Result __##name##_sync(unsigned mask, int predicate) { \
        return __nvvm_vote_##name##_sync(mask, predicate);                \
    }                                                                     \
    WARPSIM_DEVICE Result __##name(int predicate) { return __##name##_sync(__activemask(), predicate); }
WARPSIM_VOTE(all, int)
WARPSIM_VOTE(any, int)
WARPSIM_VOTE(uni, int)
WARPSIM_VOTE(ballot, unsigned)

#define WARPSIM_SHUFFLE_WORD(name, Type, builtin, last_lane)                              \
    WARPSIM_DEVICE Type name(unsigned mask, Type value, int lane, int width = warpSize) { \
        return builtin(mask, value, lane, (warpSize - width) << 8 | last_lane);           \
    }
#define WARPSIM_SHUFFLE_HALVES(name, Type)                                                \
    WARPSIM_DEVICE Type name(unsigned mask, Type value, int lane, int width = warpSize) { \
        unsigned long long bits = __builtin_bit_cast(unsigned long long, value);          \
        unsigned long long low = name(mask, (unsigned)bits, lane, width);                 \
        unsigned long long high = name(mask, (unsigned)(bits >> 32), lane, width);        \
        return __builtin_bit_cast(Type, high << 32 | low);                                \
    }
#define WARPSIM_SHUFFLE(name, mode, last_lane)                                                   \
    WARPSIM_SHUFFLE_WORD(name##_sync, int, __nvvm_shfl_sync_##mode##_i32, last_lane)             \
    WARPSIM_SHUFFLE_WORD(name##_sync, unsigned, __nvvm_shfl_sync_##mode##_i32, last_lane)        \
    WARPSIM_SHUFFLE_WORD(name##_sync, float, __nvvm_shfl_sync_##mode##_f32, last_lane)           \
    WARPSIM_SHUFFLE_HALVES(name##_sync, long)                                                    \
    WARPSIM_SHUFFLE_HALVES(name##_sync, unsigned long)                                           \
    WARPSIM_SHUFFLE_HALVES(name##_sync, long long)                                               \
    WARPSIM_SHUFFLE_HALVES(name##_sync, unsigned long long)                                      \
    WARPSIM_SHUFFLE_HALVES(name##_sync, double)                                                  \
    template <class Type> WARPSIM_DEVICE Type name(Type value, int lane, int width = warpSize) { \
        return name##_sync(__activemask(), value, lane, width);                                  \
    }
WARPSIM_SHUFFLE(__shfl, idx, 31)
WARPSIM_SHUFFLE(__shfl_up, up, 0)
WARPSIM_SHUFFLE(__shfl_down, down, 31)
WARPSIM_SHUFFLE(__shfl_xor, bfly, 31)

#define WARPSIM_MATCH(Type, kind, ptx)                                                    \
    WARPSIM_DEVICE unsigned __match_any_sync(unsigned mask, Type value) {                 \
        asm volatile("match.any.sync" ptx " %0, %1, %0;" : "+r"(mask) : kind(value));     \
        return mask;                                                                      \
    }                                                                                     \
    WARPSIM_DEVICE unsigned __match_all_sync(unsigned mask, Type value, int *all_match) { \
        asm volatile("match.all.sync" ptx " %0, %1, %0;" : "+r"(mask) : kind(value));     \
        *all_match = mask != 0;                                                           \
        return mask;                                                                      \
    }
WARPSIM_MATCH(int, "r", ".b32")
WARPSIM_MATCH(unsigned, "r", ".b32")
WARPSIM_MATCH(float, "f", ".b32")
WARPSIM_MATCH(long, "l", ".b64")
WARPSIM_MATCH(unsigned long, "l", ".b64")
WARPSIM_MATCH(long long, "l", ".b64")
WARPSIM_MATCH(unsigned long long, "l", ".b64")
WARPSIM_MATCH(double, "d", ".b64")

#define WARPSIM_WARP_REDUCTION(name, Type, ptx)                                         \
    WARPSIM_DEVICE Type __reduce_##name##_sync(unsigned mask, Type value) {             \
        asm volatile("redux.sync." #name ptx " %0, %0, %1;" : "+r"(value) : "r"(mask)); \
        return value;                                                                   \
    }
WARPSIM_WARP_REDUCTION(add, int, ".s32")
WARPSIM_WARP_REDUCTION(min, int, ".s32")
WARPSIM_WARP_REDUCTION(max, int, ".s32")
WARPSIM_WARP_REDUCTION(add, unsigned, ".u32")
WARPSIM_WARP_REDUCTION(min, unsigned, ".u32")
WARPSIM_WARP_REDUCTION(max, unsigned, ".u32")
WARPSIM_WARP_REDUCTION(and, unsigned, ".b32")
WARPSIM_WARP_REDUCTION(or, unsigned, ".b32")
WARPSIM_WARP_REDUCTION(xor, unsigned, ".b32")
