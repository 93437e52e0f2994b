// Simulated time, in microseconds. Work is done at once, but is given the time that it would have had: a
// stream's tasks follow each other, kernels run one at a time, and copies take a copy engine if there is one.
#include "frontends/cuda/driver/task.h"
#include "support/clock.h"

enum { TO_DEVICE, TO_HOST, COMPUTE };

static double host, all_done, blocking_done, legacy_done, engines[COMPUTE + 1];

// The default stream waits for the others that block, and they for it.
static double occupy(CUstream stream, double *engine, double duration) {
    bool is_default = stream->role == STREAM_LEGACY, blocks = is_blocking(stream);
    double start = MAX(MAX(host, stream->busy_until), is_default ? blocking_done : blocks ? legacy_done : 0);
    stream->busy_until = (engine ? MAX(start, *engine) : start) + duration;
    if (engine) *engine = stream->busy_until;
    if (blocks) blocking_done = MAX(blocking_done, stream->busy_until);
    if (is_default) legacy_done = stream->busy_until;
    all_done = MAX(all_done, stream->busy_until);
    return stream->busy_until;
}

double timeline_mark(CUstream stream) { return occupy(stream, NULL, 0); }
void timeline_wait(double time) { host = MAX(host, time); }
void free_when_idle(CUdeviceptr address) { warpsim_free(driver.device, address); }
void clear_fault(void) { driver.fault = CUDA_SUCCESS; }

void wait_for_stream(CUstream stream) {
    timeline_wait(timeline_mark(stream));
    flush_output();
}

void wait_for_context(UNUSED CUcontext context) { wait_for_device(); }

void wait_for_device(void) {
    host = all_done;
    flush_output();
}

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

CUresult task_enqueue(CUstream stream, const Task *task) {
    if (driver.fault && task->kind != TASK_CALLBACK) return CUDA_SUCCESS; // the next call says why
    const Copy *copy = &task->copy;
    const CUDA_MEMSET_NODE_PARAMS *rows = &task->fill.rows;
    switch (task->kind) {
    case TASK_GRAPH:
        FOR_EACH (step, task->steps) TRY(task_enqueue(stream, &step->task));
        break;
    case TASK_LAUNCH:
        TRY(launch_perform(&task->launch));
        timeline_launch(stream);
        break;
    case TASK_COPY:
        timeline_copy(stream, copy->to.start, copy->from.start, copy->width * copy->height * copy->depth);
        return copy_perform(copy);
    case TASK_FILL:
        timeline_copy(stream, rows->dst, 0, rows->width * rows->height * rows->elementSize);
        return fill_perform(&task->fill);
    case TASK_HOST:
        flush_output();
        task->host.fn(task->host.userData);
        break;
    case TASK_CALLBACK:
        flush_output();
        task->callback.function(task->callback.stream, driver.fault, task->callback.data);
        break;
    case TASK_RECORD:
        task->event->capture = 0;
        task->event->is_recorded = true;
        task->event->microseconds = driver.settings.is_timed ? timeline_mark(stream) : seconds_now() * 1e6;
        break;
    case TASK_WAIT: stream->busy_until = MAX(stream->busy_until, task->event->microseconds); break;
    case TASK_FREE: warpsim_free(driver.device, task->address); break;
    }
    return CUDA_SUCCESS;
}
