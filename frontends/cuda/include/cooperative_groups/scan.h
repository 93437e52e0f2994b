// Prefix sums across a tile or a coalesced group, and the operators that they and reductions take.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {
#define WARPSIM_GROUP_OPERATOR(name, value)                                           \
    template <class Type> struct name {                                               \
        WARPSIM_DEVICE_METHOD Type operator()(Type a, Type b) const { return value; } \
    };
WARPSIM_GROUP_OPERATOR(plus, a + b)
WARPSIM_GROUP_OPERATOR(less, b < a ? b : a)
WARPSIM_GROUP_OPERATOR(greater, a < b ? b : a)
WARPSIM_GROUP_OPERATOR(bit_and, a &b)
WARPSIM_GROUP_OPERATOR(bit_or, a | b)
WARPSIM_GROUP_OPERATOR(bit_xor, a ^ b)

template <class Group, class Type, class Operator = plus<Type>>
WARPSIM_DEVICE Type inclusive_scan(const Group &group, Type value, Operator combine = {}) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        Type earlier = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance) value = combine(value, earlier);
    }
    return value;
}

template <class Group, class Type, class Operator = plus<Type>>
WARPSIM_DEVICE Type exclusive_scan(const Group &group, Type value, Operator combine = {}) {
    Type earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() ? earlier : Type{};
}
} // namespace cooperative_groups
