// Runs grids with no regard to time, in whatever order is quickest.
#pragma once

#include "sim/device/streams.h"

extern const Executor UNTIMED_EXECUTOR;

// How many of `jobs` host threads a launch can use: one, unless its blocks are independent and unobserved.
unsigned untimed_jobs(const Launch *launch, unsigned jobs);
