// Simulated time, in microseconds. Work is done at once, but is given the time that it would have had: a
// stream's tasks follow each other, kernels run one at a time, and copies take a copy engine if there is one.
#include "frontends/cuda/driver/driver.h"

enum { TO_DEVICE, TO_HOST, COMPUTE };

static double host, all_done, blocking_done, engines[COMPUTE + 1];

// The default stream waits for the others that block, and they for it.
static double occupy(CUstream stream, double *engine, double duration) {
    bool is_default = stream == &driver.default_stream, blocks = !(stream->flags & CU_STREAM_NON_BLOCKING);
    double start = MAX(MAX(host, stream->busy_until), is_default ? blocking_done
                                                      : blocks   ? driver.default_stream.busy_until
                                                                 : 0);
    stream->busy_until = (engine ? MAX(start, *engine) : start) + duration;
    if (engine) *engine = stream->busy_until;
    if (blocks) blocking_done = MAX(blocking_done, stream->busy_until);
    all_done = MAX(all_done, stream->busy_until);
    return stream->busy_until;
}

double timeline_mark(CUstream stream) { return occupy(stream, NULL, 0); }
void timeline_wait(double time) { host = MAX(host, time); }
void timeline_wait_for_all(void) { host = all_done; }

void timeline_launch(CUstream stream) {
    double microseconds = 0;
    if (driver.settings.is_timed) warpsim_count(driver.device, "time_us", &microseconds);
    occupy(stream, &engines[COMPUTE], microseconds);
}

static bool is_on_device(CUdeviceptr address, bool *is_pageable) {
    Reservation found;
    bool is_known = reservation_find(address, &found);
    *is_pageable |= !is_known;
    return is_known && found.kind <= WARPSIM_MEMORY_MANAGED;
}

// `from` is 0 for a fill. The host waits for a copy of memory that is not pinned.
void timeline_copy(CUstream stream, CUdeviceptr to, CUdeviceptr from, size_t bytes) {
    const Machine *machine = &driver.settings.machine;
    if (!driver.settings.is_timed) return;
    bool is_pageable = false, arrives = is_on_device(to, &is_pageable),
         leaves = !from || is_on_device(from, &is_pageable);
    if (arrives && leaves) {
        occupy(stream, &engines[COMPUTE],
               (machine->launch.cycles + (double)bytes * (from ? 2 : 1) / memory_bytes_per_cycle(machine)) /
                   machine->clock_mhz);
    } else if (arrives || leaves) {
        double *engine = &engines[!machine->pcie.engines                ? COMPUTE
                                  : leaves && machine->pcie.engines > 1 ? TO_HOST
                                                                        : TO_DEVICE];
        double end =
            occupy(stream, engine,
                   machine->pcie.latency_us + (double)bytes / (machine->pcie.gigabytes_per_second * 1000));
        if (is_pageable) timeline_wait(end);
    }
}
