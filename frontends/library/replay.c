#include "frontends/library/replay.h"

#include <inttypes.h>
#include <string.h>

ModuleSources captured_sources(const CaptureEvent *event) {
    ModuleSources sources = {0};
    for (const char *name = event->payload, *end = name + event->header.length; name < end;) {
        const char *text = MIN(name + strlen(name) + 1, end);
        ARRAY_PUSH(sources, (WarpsimSource){name, text, strlen(text)});
        name = text + strlen(text) + (text < end);
    }
    return sources;
}

LaunchShape captured_launch(const CaptureEvent *event) {
    CapturedShape shape;
    memcpy(&shape, event->payload, sizeof shape);
    LaunchShape launch = {.dynamic_shared_bytes = shape.dynamic_shared_bytes,
                          .parameters = event->payload + sizeof shape,
                          .cooperative = shape.is_cooperative != 0};
    memcpy(launch.grid, shape.grid, sizeof launch.grid);
    memcpy(launch.block, shape.block, sizeof launch.block);
    memcpy(launch.cluster, shape.cluster, sizeof launch.cluster);
    return launch;
}

void replay_release(Replay *replay) {
    warpsim_close(replay->device);
    free(replay->modules.items);
    free(replay->kernels.items);
    Replay fresh = {replay->settings, .listener = replay->listener};
    memcpy(replay, &fresh, sizeof fresh);
}

static bool succeeded(const Replay *replay, WarpsimStatus status, Error *error) {
    return status == WARPSIM_OK ||
           fail(error, "the capture cannot be replayed: %s", warpsim_error(replay->device));
}

static bool is_inconsistent(Error *error) {
    return fail(error, "the capture cannot be replayed: its events do not fit together");
}

static bool replay_module_event(Replay *replay, const CaptureEvent *event, Error *error) {
    const CaptureHeader *header = &event->header;
    WarpsimModule *module = header->id < replay->modules.count ? replay->modules.items[header->id] : NULL;
    if (!module) return is_inconsistent(error);
    if (header->kind == CAPTURE_UNLOAD) {
        warpsim_unload(module);
        replay->modules.items[header->id] = NULL;
        FOR_EACH (kernel, replay->kernels)
            if (kernel->module == header->id) kernel->kernel = NULL;
        return true;
    }
    WarpsimAddress address = 0;
    if (header->kind == CAPTURE_VARIABLE)
        return succeeded(replay, warpsim_find_variable(module, event->payload, &address, NULL), error) &&
               (address == header->address || is_inconsistent(error));
    ReplayedKernel kernel = {.module = header->id};
    if (!succeeded(replay, warpsim_find_kernel(module, event->payload, &kernel.kernel), error)) return false;
    ARRAY_PUSH(replay->kernels, kernel);
    return true;
}

static bool replay_load(Replay *replay, const CaptureEvent *event, Error *error) {
    ModuleSources sources = captured_sources(event);
    WarpsimModule *module = NULL;
    bool ok = succeeded(replay, warpsim_load(replay->device, sources.items, sources.count, &module), error);
    ARRAY_PUSH(replay->modules, module);
    free(sources.items);
    return ok;
}

static bool replay_allocation(Replay *replay, const CaptureHeader *header, Error *error) {
    WarpsimAddress address = 0;
    uint64_t fresh = session_memory(replay->device)->next_address[MEMORY_DEVICE];
    bool is_graphs = header->id == WARPSIM_MEMORY_DEVICE &&
                     header->address - DEVICE_ADDRESS_BASE < fresh - DEVICE_ADDRESS_BASE;
    if (header->size != (size_t)header->size) // where pointers have 32 bits
        return fail(error, "this computer has no room for the capture's %" PRIu64 " bytes", header->size);
    // A real driver, or another replay, may have this process's pages at the same addresses.
    session_memory(replay->device)->has_no_host = true;
    if (header->id == WARPSIM_MEMORY_REGISTERED || is_graphs)
        return memory_allocate_at(session_memory(replay->device), header->address, header->size) ||
               is_inconsistent(error);
    return succeeded(replay, warpsim_allocate(replay->device, header->id, header->size, &address), error) &&
           (address == header->address || is_inconsistent(error));
}

static WarpsimKernel *kernel_of(const Replay *replay, const CaptureHeader *header) {
    return header->id < replay->kernels.count ? replay->kernels.items[header->id].kernel : NULL;
}

static bool replay_launch(Replay *replay, const CaptureEvent *event, Error *error) {
    WarpsimKernel *kernel = kernel_of(replay, &event->header);
    if (!kernel ||
        event->header.length != sizeof(CapturedShape) + warpsim_kernel_info(kernel)->parameter_bytes)
        return is_inconsistent(error);
    LaunchShape launch = captured_launch(event);
    replay->status = session_launch(kernel, &launch);
    return true;
}

bool replay_event(Replay *replay, const CaptureEvent *event, Error *error) {
    const CaptureHeader *header = &event->header;
    WarpsimDevice *device = replay->device;
    uint64_t from = 0;
    if (header->kind == CAPTURE_END) return true;
    if (header->kind == CAPTURE_OPEN) {
        replay_release(replay);
        return (replay->device = session_open(replay->settings, replay->listener, error)) != NULL;
    }
    switch (device ? header->kind : CAPTURE_BEGIN) {
    case CAPTURE_LOAD: return replay_load(replay, event, error);
    case CAPTURE_UNLOAD:
    case CAPTURE_KERNEL:
    case CAPTURE_VARIABLE: return replay_module_event(replay, event, error);
    case CAPTURE_ALLOCATE: return replay_allocation(replay, header, error);
    case CAPTURE_FREE: return succeeded(replay, warpsim_free(device, header->address), error);
    case CAPTURE_LABEL:
        session_label_buffer(device, header->address, header->id, event->payload);
        return true;
    case CAPTURE_WRITE:
        return succeeded(replay, warpsim_write(device, header->address, event->payload, header->length),
                         error);
    case CAPTURE_FILL:
        return succeeded(replay,
                         warpsim_fill(device, header->address, event->payload, header->length, header->size),
                         error);
    case CAPTURE_COPY:
        memcpy(&from, event->payload, sizeof from);
        return succeeded(replay, warpsim_copy(device, header->address, from, header->size), error);
    case CAPTURE_HEAP: session_set_heap_bytes(device, header->size); return true;
    case CAPTURE_LIMIT: return session_set_limit(device, header->id, header->size) || is_inconsistent(error);
    case CAPTURE_DYNAMIC_SHARED:
        if (!kernel_of(replay, header)) return is_inconsistent(error);
        session_allow_dynamic_shared(kernel_of(replay, header), (uint32_t)header->size);
        return true;
    case CAPTURE_LAUNCH: return replay_launch(replay, event, error);
    default: return is_inconsistent(error);
    }
}

bool replay_file(Replay *replay, const char *path, Error *error) {
    CaptureReader reader;
    bool ok = capture_open(&reader, path, error);
    while (ok && reader.event.header.kind != CAPTURE_END && !replay_has_faulted(replay))
        ok = capture_next(&reader, error) && replay_event(replay, &reader.event, error);
    capture_close(&reader);
    return ok;
}
