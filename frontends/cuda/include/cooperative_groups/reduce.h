// Reductions across a tile or a coalesced group. Every thread gets the result.
#pragma once

#include "scan.h"

namespace cooperative_groups {
template <unsigned Size, class Parent, class Type, class Operator>
WARPSIM_DEVICE Type reduce(const thread_block_tile<Size, Parent> &tile, Type value, Operator combine) {
#pragma unroll
    for (unsigned distance = Size / 2; distance; distance /= 2)
        value = combine(value, tile.shfl_xor(value, distance));
    return value;
}

template <class Type, class Operator>
WARPSIM_DEVICE Type reduce(const coalesced_group &group, Type value, Operator combine) {
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}
} // namespace cooperative_groups
