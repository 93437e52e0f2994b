// Atomic functions, each also with the suffixes _block and _system, and memory fences.
#pragma once

#include "../vector_types.h"
#include "bits.h"

#define WARPSIM_ATOMIC_PTX(name, instruction, Type, kind)                                               \
    WARPSIM_DEVICE Type name(Type *address, Type value) {                                               \
        asm volatile("atom." instruction " %0, [%1], %0;" : "+" kind(value) : "l"(address) : "memory"); \
        return value;                                                                                   \
    }
// The plain form is a builtin, so that the optimiser can tell shared memory from global.
#define WARPSIM_ATOMIC(name, instruction, Type, kind, builtin, Word)                                        \
    WARPSIM_DEVICE Type name(Type *address, Type value) {                                                   \
        return __builtin_bit_cast(Type,                                                                     \
                                  __nvvm_atom_##builtin((Word *)address, __builtin_bit_cast(Word, value))); \
    }                                                                                                       \
    WARPSIM_ATOMIC_PTX(name##_block, "cta." instruction, Type, kind)                                        \
    WARPSIM_ATOMIC_PTX(name##_system, "sys." instruction, Type, kind)

#define WARPSIM_ATOMIC_ON_BITS(name, instruction, builtin)                              \
    WARPSIM_ATOMIC(name, instruction "32", int, "r", builtin##_gen_i, int)              \
    WARPSIM_ATOMIC(name, instruction "32", unsigned, "r", builtin##_gen_i, int)         \
    WARPSIM_ATOMIC(name, instruction "64", long long, "l", builtin##_gen_ll, long long) \
    WARPSIM_ATOMIC(name, instruction "64", unsigned long long, "l", builtin##_gen_ll, long long)
#define WARPSIM_ATOMIC_EXTREME(name, operation)                                            \
    WARPSIM_ATOMIC(name, #operation ".s32", int, "r", operation##_gen_i, int)              \
    WARPSIM_ATOMIC(name, #operation ".u32", unsigned, "r", operation##_gen_ui, unsigned)   \
    WARPSIM_ATOMIC(name, #operation ".s64", long long, "l", operation##_gen_ll, long long) \
    WARPSIM_ATOMIC(name, #operation ".u64", unsigned long long, "l", operation##_gen_ull, unsigned long long)

WARPSIM_ATOMIC_ON_BITS(atomicAdd, "add.u", add)
WARPSIM_ATOMIC_ON_BITS(atomicExch, "exch.b", xchg)
WARPSIM_ATOMIC_ON_BITS(atomicAnd, "and.b", and)
WARPSIM_ATOMIC_ON_BITS(atomicOr, "or.b", or)
WARPSIM_ATOMIC_ON_BITS(atomicXor, "xor.b", xor)
WARPSIM_ATOMIC_EXTREME(atomicMin, min)
WARPSIM_ATOMIC_EXTREME(atomicMax, max)
WARPSIM_ATOMIC(atomicAdd, "add.f32", float, "f", add_gen_f, float)
WARPSIM_ATOMIC(atomicAdd, "add.f64", double, "d", add_gen_d, double)
WARPSIM_ATOMIC(atomicExch, "exch.b32", float, "f", xchg_gen_i, int)
WARPSIM_ATOMIC(atomicInc, "inc.u32", unsigned, "r", inc_gen_ui, unsigned)
WARPSIM_ATOMIC(atomicDec, "dec.u32", unsigned, "r", dec_gen_ui, unsigned)

#define WARPSIM_COMPARE_AND_SWAP(name, instruction, Type, kind)          \
    WARPSIM_DEVICE Type name(Type *address, Type expected, Type value) { \
        asm volatile("atom." instruction " %0, [%1], %2, %0;"            \
                     : "+" kind(value)                                   \
                     : "l"(address), kind(expected)                      \
                     : "memory");                                        \
        return value;                                                    \
    }
#define WARPSIM_ATOMICS_IN_SCOPE(suffix, scope)                                                    \
    WARPSIM_COMPARE_AND_SWAP(atomicCAS##suffix, scope "cas.b16", unsigned short, "h")              \
    WARPSIM_COMPARE_AND_SWAP(atomicCAS##suffix, scope "cas.b32", int, "r")                         \
    WARPSIM_COMPARE_AND_SWAP(atomicCAS##suffix, scope "cas.b32", unsigned, "r")                    \
    WARPSIM_COMPARE_AND_SWAP(atomicCAS##suffix, scope "cas.b64", unsigned long long, "l")          \
    WARPSIM_DEVICE int atomicSub##suffix(int *address, int value) {                                \
        return atomicAdd##suffix(address, (int)(0U - value));                                      \
    }                                                                                              \
    WARPSIM_DEVICE unsigned atomicSub##suffix(unsigned *address, unsigned value) {                 \
        return atomicAdd##suffix(address, -value);                                                 \
    }                                                                                              \
    /* A vector is atomic only element by element. */                                              \
    WARPSIM_DEVICE float2 atomicAdd##suffix(float2 *address, float2 value) {                       \
        return {atomicAdd##suffix(&address->x, value.x), atomicAdd##suffix(&address->y, value.y)}; \
    }                                                                                              \
    WARPSIM_DEVICE float4 atomicAdd##suffix(float4 *address, float4 value) {                       \
        return {atomicAdd##suffix(&address->x, value.x), atomicAdd##suffix(&address->y, value.y),  \
                atomicAdd##suffix(&address->z, value.z), atomicAdd##suffix(&address->w, value.w)}; \
    }
WARPSIM_ATOMICS_IN_SCOPE(, "")
WARPSIM_ATOMICS_IN_SCOPE(_block, "cta.")
WARPSIM_ATOMICS_IN_SCOPE(_system, "sys.")

WARPSIM_DEVICE void __threadfence_block() { asm volatile("membar.cta;" ::: "memory"); }
WARPSIM_DEVICE void __threadfence() { asm volatile("membar.gl;" ::: "memory"); }
WARPSIM_DEVICE void __threadfence_system() { asm volatile("membar.sys;" ::: "memory"); }
