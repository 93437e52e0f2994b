// Which blocks and SMs a trace or a page follows.
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t first, last;
} Interval;

typedef struct {
    Interval blocks, sms; // each is 0 to UINT32_MAX unless it was chosen
} RecordedPart;
