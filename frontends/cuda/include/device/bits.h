// What the other device headers are built from.
//
// Template parameters here have whole words for names, since programs define macros such as N and T.
#pragma once

#include "qualifiers.h"

#include <type_traits>

// PTX calls rounding up and down "plus" and "minus".
#define WARPSIM_ROUNDINGS(define) define(rn, "rn") define(rz, "rz") define(ru, "rp") define(rd, "rm")

namespace __warpsim {
template <class To, class From> WARPSIM_ANYWHERE To bits_as(const From &from) {
    static_assert(sizeof(To) == sizeof(From), "the sizes differ");
    To to;
    __builtin_memcpy((void *)&to, (const void *)&from, sizeof to);
    return to;
}

template <bool Condition, class Type = void> using When = typename std::enable_if<Condition, Type>::type;
template <class Type> using Exactly = When<true, Type>; // takes no part in deduction
} // namespace __warpsim
