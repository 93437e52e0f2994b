// The observer that warpsim.h lets a program attach.
#include "frontends/library/device.h"

WarpsimStatus warpsim_observe(WarpsimDevice *device, const WarpsimObserver *observer) {
    if (device->kernel_count)
        return device_fail(device, WARPSIM_BAD_ARGUMENT, "attach an observer before finding any kernel");
    device->observer = *observer;
    return WARPSIM_OK;
}

static WarpsimInstruction describe(const Worker *worker, uint32_t index, LaneMask lanes) {
    const Statement *statement = &worker->frame->routine->function->body->statements[index];
    const Location *place = location_shown(statement->location);
    return (WarpsimInstruction){worker->warp->block->index,
                                worker->warp->index,
                                lanes,
                                class_name(statement->class),
                                statement->text,
                                statement->text_length,
                                place->file->path,
                                place->line};
}

static void tell_instruction(void *self, const Worker *worker, uint32_t statement, LaneMask lanes) {
    const WarpsimObserver *observer = self;
    WarpsimInstruction instruction = describe(worker, statement, lanes);
    if (observer->instruction) observer->instruction(observer->context, &instruction);
}

static void tell_access(void *self, const Worker *worker, const Instruction *access, LaneMask lanes,
                        const uint64_t addresses[WARP_SIZE]) {
    const WarpsimObserver *observer = self;
    WarpsimInstruction instruction = describe(worker, access->statement, lanes);
    if (observer->access)
        observer->access(observer->context, &instruction, addresses, access_bytes(&access->access));
}

void attach_public_observer(WarpsimDevice *device, Launch *launch, StatementWatch *watch) {
    *watch = (StatementWatch){&device->observer, tell_instruction, tell_access, .last_block = UINT64_MAX};
    statements_attach(launch, watch);
}
