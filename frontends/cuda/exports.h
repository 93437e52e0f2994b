// The functions that are made from the lists in exports/.
#pragma once

#include "frontends/cuda/bridge.h"

// Each library defines these two.
int call_is_lacking(const char *name);
void use_per_thread_stream(bool uses); // as stream 0, in the calling thread

// One wrapper suits every signature. CUDA's functions take only integers, pointers and structures of those,
// which travel as a sequence of words in registers and then on the stack; a callee ignores any extra ones.
#define EACH_WORD(type)                                                                                     \
    type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k, type l, type m, \
        type n

#define PER_THREAD_FORM(name, legacy_name)                         \
    int legacy_##name(EACH_WORD(uintptr_t)) __asm__(#legacy_name); \
    EXPORTED int stub_##name(EACH_WORD(uintptr_t)) __asm__(#name); \
    int stub_##name(EACH_WORD(uintptr_t)) {                        \
        use_per_thread_stream(true);                               \
        int result = legacy_##name(EACH_WORD());                   \
        use_per_thread_stream(false);                              \
        return result;                                             \
    }

#define LACKING(name)                                              \
    EXPORTED int stub_##name(EACH_WORD(uintptr_t)) __asm__(#name); \
    int stub_##name(EACH_WORD(UNUSED uintptr_t)) { return call_is_lacking(#name); }
