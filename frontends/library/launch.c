// Checks a launch, runs it, and tells the listener what came of it.
#include "frontends/library/device.h"

enum { WORKSPACE_BYTES = 256 };

static WarpsimStatus check_bounds(const WarpsimKernel *kernel, const WarpsimLaunch *shape, uint32_t threads) {
    WarpsimDevice *device = kernel->module->device;
    const Function *function = kernel->function;
    const uint32_t *required = function->required_block;
    if (function->refusal) return device_fail(device, WARPSIM_UNSUPPORTED, "%s", function->refusal);
    if (required[0] && memcmp(required, shape->block, sizeof shape->block) != 0)
        return device_fail(device, WARPSIM_BAD_SHAPE, "the kernel requires blocks of %u x %u x %u threads",
                           required[0], required[1], required[2]);
    if (function->max_threads && threads > function->max_threads)
        return device_fail(
            device, WARPSIM_BAD_SHAPE,
            "a block has %u threads, but the kernel's launch bounds allow %u; use smaller blocks", threads,
            function->max_threads);
    return WARPSIM_OK;
}

static WarpsimStatus check_launch(const WarpsimKernel *kernel, const WarpsimLaunch *shape, BlockDemand demand,
                                  Occupancy occupancy) {
    WarpsimDevice *device = kernel->module->device;
    const Machine *machine = &device->settings.machine;
    if (!launch_fits(machine, shape->grid, shape->block, demand, &device->error)) {
        Error ignored;
        demand.registers_per_thread = 0;
        return launch_fits(machine, shape->grid, shape->block, demand, &ignored) ? WARPSIM_OUT_OF_RESOURCES
                                                                                 : WARPSIM_BAD_SHAPE;
    }
    if (kernel->info.parameter_bytes && !shape->parameters)
        return device_fail(device, WARPSIM_BAD_ARGUMENT, "the kernel has parameters, but none were given");
    unsigned long long blocks = (uint64_t)shape->grid[0] * shape->grid[1] * shape->grid[2],
                       room = (uint64_t)occupancy.blocks_per_sm * machine->sm.count;
    if (shape->cooperative && blocks > room)
        return device_fail(device, WARPSIM_GRID_NOT_RESIDENT,
                           "a cooperative grid has %llu blocks, but %s holds %llu at once; launch fewer",
                           blocks, machine->name, room);
    return check_bounds(kernel, shape, demand.threads);
}

static Finding refusal(const WarpsimKernel *kernel, WarpsimStatus status) {
    const Function *function = kernel->function;
    return (Finding){.kind = status == WARPSIM_UNSUPPORTED ? FINDING_UNSUPPORTED : FINDING_LAUNCH_REFUSED,
                     .severity = SEVERITY_ERROR,
                     .is_fatal = true,
                     .file = copy_string(function->location->file->path),
                     .line = function->location->line,
                     .kernel = copy_string(function->source_name),
                     .message = format_string("%s cannot be launched: %s", function->source_name,
                                              kernel->module->device->error.message)};
}

static WarpsimStatus status_of_fault(FindingKind kind) {
    switch (kind) {
    case FINDING_OUT_OF_BOUNDS: return WARPSIM_ILLEGAL_ADDRESS;
    case FINDING_MISALIGNED: return WARPSIM_MISALIGNED_ADDRESS;
    case FINDING_STACK_OVERFLOW: return WARPSIM_STACK_OVERFLOW;
    case FINDING_ASSERTION: return WARPSIM_ASSERTION_FAILED;
    case FINDING_UNSUPPORTED: return WARPSIM_UNSUPPORTED;
    case FINDING_DEADLOCK: return WARPSIM_DEADLOCK;
    case FINDING_INTERRUPTED:
    case FINDING_TIMEOUT: return WARPSIM_INTERRUPTED;
    default: return WARPSIM_KERNEL_FAULT;
    }
}

static Launch describe_launch(const WarpsimKernel *kernel, const WarpsimLaunch *shape, Occupancy occupancy) {
    WarpsimDevice *device = kernel->module->device;
    device->parameters->bytes = kernel->info.parameter_bytes;
    if (kernel->info.parameter_bytes)
        memcpy(device->parameters->host, shape->parameters, kernel->info.parameter_bytes);
    if (shape->cooperative && !device->workspace)
        device->workspace = memory_allocate(&device->memory, MEMORY_HOST, WORKSPACE_BYTES, 1);
    if (device->workspace) device->workspace->is_internal = true;
    Launch launch = {kernel->program,
                     &device->settings.machine,
                     &device->memory,
                     .dynamic_shared_bytes = (uint32_t)shape->dynamic_shared_bytes,
                     .blocks_per_sm = occupancy.blocks_per_sm,
                     .relaxed_barriers = device->settings.barriers == BARRIERS_RELAXED,
                     .serial = ++device->launches,
                     .workspace = shape->cooperative && device->workspace ? device->workspace->start : 0,
                     .start_clock = device->clock,
                     .seed = device->settings.seed,
                     .sampled_blocks = MIN(device->settings.sampled_blocks,
                                           (uint64_t)shape->grid[0] * shape->grid[1] * shape->grid[2])};
    memcpy(launch.grid, shape->grid, sizeof launch.grid);
    memcpy(launch.block, shape->block, sizeof launch.block);
    return launch;
}

static void capture_launch(const WarpsimKernel *kernel, const WarpsimLaunch *shape) {
    WarpsimDevice *device = kernel->module->device;
    CapturedShape captured = {.dynamic_shared_bytes = (uint32_t)MIN(shape->dynamic_shared_bytes, UINT32_MAX),
                              .is_cooperative = shape->cooperative != 0};
    memcpy(captured.grid, shape->grid, sizeof captured.grid);
    memcpy(captured.block, shape->block, sizeof captured.block);
    Text payload = {0};
    text_append(&payload, &captured, sizeof captured);
    if (shape->parameters) text_append(&payload, shape->parameters, kernel->info.parameter_bytes);
    capture_host_memory(device, true);
    capture_event(device, (CaptureHeader){CAPTURE_LAUNCH, kernel->number, .length = payload.length},
                  payload.bytes);
    text_release(&payload);
}

WarpsimStatus warpsim_launch(WarpsimKernel *kernel, const WarpsimLaunch *shape) {
    WarpsimDevice *device = kernel->module->device;
    BlockDemand demand = kernel_demand(kernel, shape->block[0] * shape->block[1] * shape->block[2],
                                       shape->dynamic_shared_bytes);
    LaunchRecord *record = &device->latest;
    *record =
        (LaunchRecord){kernel->function->source_name,
                       kernel->function->name,
                       .registers_per_thread = demand.registers_per_thread,
                       .shared_bytes = demand.shared_bytes,
                       .register_source = device->settings.registers ? REGISTERS_GIVEN : REGISTERS_ESTIMATED,
                       .occupancy = occupancy_of(&device->settings.machine, demand)};
    memcpy(record->grid, shape->grid, sizeof record->grid);
    memcpy(record->block, shape->block, sizeof record->block);
    if (device->settings.captures) capture_launch(kernel, shape);
    WarpsimStatus status = check_launch(kernel, shape, demand, record->occupancy);
    Outcome outcome = {0};
    if (status == WARPSIM_OK) {
        Launch launch = describe_launch(kernel, shape, record->occupancy);
        outcome = simulate(kernel, &launch, demand, record);
    } else {
        ARRAY_PUSH(outcome.findings, refusal(kernel, status));
    }
    if (device->settings.captures) capture_host_memory(device, false);
    if (device->listener.launch) device->listener.launch(device->listener.context, record);
    device->error_count = 0;
    FOR_EACH (finding, outcome.findings) {
        device->error_count += finding->severity == SEVERITY_ERROR;
        if (finding->is_fatal && outcome.has_faulted)
            status = device_fail(device, status_of_fault(finding->kind), "%s:%u: %s", finding->file,
                                 finding->line, finding->message);
        device_tell(device, *finding);
    }
    outcome.findings.count = 0;
    Text earlier = device->output;
    device->output = outcome.output;
    outcome.output = earlier;
    outcome_release(&outcome);
    record_release(record);
    return status;
}
