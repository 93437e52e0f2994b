// A barrier object is 64 bits: the arrivals still awaited, above them the number in each phase, then the
// phase.
#pragma once

#include "isa/lanes/types.h"

enum { MBARRIER_PHASE_BIT = 63 };

LANE_FUNCTION uint64_t lane_mbarrier_arrive(uint64_t state, uint32_t count) {
    uint64_t upper = state >> 32 << 32, phase = UINT64_C(1) << MBARRIER_PHASE_BIT;
    return (uint32_t)state > count ? state - count : (upper ^ phase) | (upper & ~phase) >> 32;
}

LANE_FUNCTION uint64_t lane_mbarrier_drop(uint64_t state, uint32_t count) {
    return lane_mbarrier_arrive(state - ((uint64_t)count << 32), count);
}
