// Loads and stores with cache hints, and questions about addresses.
#pragma once

#include "../vector_types.h"
#include "bits.h"

namespace __warpsim {
// What carries a value through registers: any type of 1, 2, 4, 8 or 16 bytes will do.
template <size_t Bytes> struct Carrier;
template <> struct Carrier<1> { typedef unsigned char type; };
template <> struct Carrier<2> { typedef unsigned short type; };
template <> struct Carrier<4> { typedef unsigned type; };
template <> struct Carrier<8> { typedef unsigned long long type; };
template <> struct Carrier<16> { typedef uint4 type; };
template <class Type>
using CarrierOf = typename std::conditional<std::is_floating_point<Type>::value, Type,
                                            typename Carrier<sizeof(Type)>::type>::type;
} // namespace __warpsim

#define WARPSIM_LOAD_ONE(name, hint, Type, Held, kind, ptx)                                           \
    WARPSIM_DEVICE Type name(const Type *address) {                                                   \
        Held value;                                                                                   \
        asm volatile("ld.global." hint ptx " %0, [%1];" : "=" kind(value) : "l"(address) : "memory"); \
        return (Type)value;                                                                           \
    }
#define WARPSIM_STORE_ONE(name, hint, Type, Held, kind, ptx)                                           \
    WARPSIM_DEVICE void name(Type *address, Type value) {                                              \
        asm volatile("st.global." hint ptx " [%0], %1;" ::"l"(address), kind((Held)value) : "memory"); \
    }
#define WARPSIM_EACH_SCALAR(define, name, hint)                                         \
    define(name, hint, unsigned char, unsigned, "r", ".u8")                             \
        define(name, hint, unsigned short, unsigned short, "h", ".u16")                 \
            define(name, hint, unsigned, unsigned, "r", ".u32")                         \
                define(name, hint, unsigned long long, unsigned long long, "l", ".u64") \
                    define(name, hint, float, float, "f", ".f32")                       \
                        define(name, hint, double, double, "d", ".f64")

#define WARPSIM_HINTED_LOAD(name, hint)                                                                \
    namespace __warpsim {                                                                              \
    WARPSIM_EACH_SCALAR(WARPSIM_LOAD_ONE, name, hint)                                                  \
    WARPSIM_DEVICE uint4 name(const uint4 *address) {                                                  \
        uint4 value;                                                                                   \
        asm volatile("ld.global." hint ".v4.u32 {%0, %1, %2, %3}, [%4];"                               \
                     : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)                      \
                     : "l"(address)                                                                    \
                     : "memory");                                                                      \
        return value;                                                                                  \
    }                                                                                                  \
    }                                                                                                  \
    template <class Type> WARPSIM_DEVICE Type __##name(const Type *address) {                          \
        return __warpsim::bits_as<Type>(__warpsim::name((const __warpsim::CarrierOf<Type> *)address)); \
    }
#define WARPSIM_HINTED_STORE(name, hint)                                                                \
    namespace __warpsim {                                                                               \
    WARPSIM_EACH_SCALAR(WARPSIM_STORE_ONE, name, hint)                                                  \
    WARPSIM_DEVICE void name(uint4 *address, uint4 value) {                                             \
        asm volatile("st.global." hint ".v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(value.x),  \
                     "r"(value.y), "r"(value.z), "r"(value.w)                                           \
                     : "memory");                                                                       \
    }                                                                                                   \
    }                                                                                                   \
    template <class Type> WARPSIM_DEVICE void __##name(Type *address, __warpsim::Exactly<Type> value) { \
        typedef __warpsim::CarrierOf<Type> Carrier;                                                     \
        __warpsim::name((Carrier *)address, __warpsim::bits_as<Carrier>(value));                        \
    }

WARPSIM_HINTED_LOAD(ldg, "nc")
WARPSIM_HINTED_LOAD(ldca, "ca")
WARPSIM_HINTED_LOAD(ldcg, "cg")
WARPSIM_HINTED_LOAD(ldcs, "cs")
WARPSIM_HINTED_LOAD(ldlu, "lu")
WARPSIM_HINTED_LOAD(ldcv, "cv")
WARPSIM_HINTED_STORE(stwb, "wb")
WARPSIM_HINTED_STORE(stcg, "cg")
WARPSIM_HINTED_STORE(stcs, "cs")
WARPSIM_HINTED_STORE(stwt, "wt")

#define WARPSIM_STATE_SPACE(Name, name, ptx, number)                                                   \
    WARPSIM_DEVICE unsigned __is##Name(const void *pointer) { return __nvvm_isspacep_##ptx(pointer); } \
    WARPSIM_DEVICE size_t __cvta_generic_to_##name(const void *pointer) {                              \
        return (size_t)(const __attribute__((address_space(number))) void *)pointer;                   \
    }                                                                                                  \
    WARPSIM_DEVICE void *__cvta_##name##_to_generic(size_t address) {                                  \
        return (void *)(__attribute__((address_space(number))) void *)address;                         \
    }
WARPSIM_STATE_SPACE(Global, global, global, 1)
WARPSIM_STATE_SPACE(Shared, shared, shared, 3)
WARPSIM_STATE_SPACE(Constant, constant, const, 4)
WARPSIM_STATE_SPACE(Local, local, local, 5)
