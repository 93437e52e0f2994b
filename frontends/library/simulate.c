// Attaches the observers that the settings ask for, runs a launch, and gathers what they saw.
#include "frontends/library/device.h"
#include "sim/device/scheduler.h"
#include "sim/observers/advice.h"
#include "sim/observers/branches.h"
#include "sim/observers/metrics.h"
#include "support/clock.h"
#include "traces/details.h"

#include <stdlib.h>

enum { MOST_DETAILED_KERNELS = 8 };

typedef struct {
    Checker *checker;
    BranchWatch *branches;
    Details *details;
    StatementWatch public;
    TraceWriter *trace;
} Observers;

static void tell_progress(void *context, uint64_t blocks_done, uint64_t blocks) {
    const WarpsimKernel *kernel = context;
    const Listener *listener = &kernel->module->device->listener;
    if (listener->progress)
        listener->progress(listener->context, kernel->function->source_name, blocks_done, blocks);
}

static void tell_span(void *self, const WarpSpan *span) {
    Observers *observers = self;
    if (observers->details) details_add_span(observers->details, span);
    if (observers->trace) trace_add_span(observers->trace, span);
}

static void attach(WarpsimKernel *kernel, Launch *launch, Observers *observers) {
    WarpsimDevice *device = kernel->module->device;
    const Settings *settings = &device->settings;
    if (settings->checks && !device->driver.drive)
        observers->checker = checker_attach(launch, &kernel->checking);
    if (settings->branch_window) observers->branches = branches_attach(launch, settings->branch_window);
    if (settings->gives_details && !kernel->launches && device->detailed_kernels++ < MOST_DETAILED_KERNELS)
        observers->details = details_attach(launch, settings->recorded, device->detailed_kernels);
    if (device->observer.instruction || device->observer.access)
        attach_public_observer(device, launch, &observers->public);
    if (settings->traces)
        trace_begin_launch(observers->trace = &device->trace, launch, &device->listener, settings->recorded);
}

static Outcome run(WarpsimKernel *kernel, Launch *launch, TimingRequest request, TimingResult *timed) {
    WarpsimDevice *device = kernel->module->device;
    Supervisor supervisor = {&device->is_interrupted, device->deadline, device->settings.timeout_seconds,
                             tell_progress, .context = kernel};
    if (device->driver.drive) return device->driver.drive(device->driver.self, launch, &kernel->checking);
    return device->settings.is_timed ? run_timed(&device->chip, launch, &supervisor, request, timed)
                                     : run_untimed(launch, &supervisor, device->settings.jobs);
}

static char *describe_lowered(WarpsimKernel *kernel, const LoweredKernel *lowered_kernel) {
    Text text = {0};
    lowered_kernel_describe(lowered_kernel, &kernel->module->device->settings.machine, &text);
    return text_take(&text);
}

Outcome simulate(WarpsimKernel *kernel, Launch *launch, BlockDemand demand, LaunchRecord *record) {
    WarpsimDevice *device = kernel->module->device;
    const Settings *settings = &device->settings;
    double start = seconds_now();
    Observers observers = {0};
    attach(kernel, launch, &observers);
    TimingResult timed = {0};
    TimingRequest request = {NULL,
                             settings->has_cold_caches,
                             settings->samples,
                             {&observers, observers.details || observers.trace ? tell_span : NULL}};
    if (settings->is_timed || settings->shows_lowered)
        request.lowered_kernel =
            kernel_lowered(kernel, settings->registers ? UINT32_MAX : demand.registers_per_thread);
    if (settings->shows_lowered && !kernel->launches)
        record->lowered = describe_lowered(kernel, request.lowered_kernel);

    Outcome outcome = run(kernel, launch, request, &timed);

    record->counts = count_launch(&kernel->counting, &outcome, launch->warp_count,
                                  settings->is_timed ? &timed.stalls : NULL);
    double blocks = launch->sampled_blocks ? (double)launch->sampled_blocks
                                           : (double)launch->block_count - timed.total.blocks_left_out;
    record->metrics = launch_metrics(launch, &outcome, kernel->blocking_points, blocks);
    record->timing = timed.total;
    record->completed = !outcome.has_faulted;
    if (observers.checker) checker_finish(observers.checker, &outcome);
    if (observers.branches) branches_finish(observers.branches, &kernel->counting, &record->counts);
    if (observers.details) details_finish(observers.details, &outcome, &timed, demand, &device->listener);
    if (observers.trace) trace_end_launch(observers.trace, &timed.total, &outcome.findings);
    free(observers.public.next.items);
    device->clock += (uint64_t)timed.total.cycles;
    arena_release(&timed.arena);
    record->host_seconds = seconds_now() - start;

    add_notes(kernel, launch, record, &outcome);
    kernel->launches++;
    // A kernel that is launched a million times mostly does the same each time.
    if (record->completed && !(kernel->launches & (kernel->launches - 1)))
        give_advice(launch, demand, &outcome);
    return outcome;
}
