// Simulated time, in cycles of the SMs' clock since the device was opened. Without timing it stays at 0.
#pragma once

#include <stdint.h>

typedef int64_t Cycle;

// Later than any time, with room for timing to keep a few bits beside one.
#define NEVER (INT64_MAX >> 16)
