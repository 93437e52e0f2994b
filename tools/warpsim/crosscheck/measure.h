// Times one launch on the device. Between runs, what it writes is put back as it was.
#pragma once

#include "tools/warpsim/crosscheck/crosscheck.h"

enum { TIMED_RUNS = 7 };

// Adds the launch's time and resources to `entry`. `changed` is what it writes.
bool measure_launch(const Crosscheck *crosscheck, GpuReplay *device, const CaptureEvent *event,
                    const AddressRange *changed, size_t count, bool may_repeat, cJSON *entry, Error *error);
