#include "isa/module.h"

const char *space_name(Space space) {
    static const char *const NAMES[] = {"generic", "global", "shared", "local", "constant", "parameter"};
    return NAMES[space];
}

const Location *location_shown(const Location *location) {
    while (location->file->is_library && location->inlined_at) location = location->inlined_at;
    return location;
}

bool module_lower(Module *module, Function *function, Error *error) {
    return function->body || !function->is_defined || module->lower(module, function, error);
}

bool module_lower_all(Module *module, Error *error) {
    for (size_t i = 0; i < module->functions.count; i++)
        if (!module_lower(module, module->functions.items[i], error)) return false;
    return true;
}

void module_free(Module *module) {
    if (!module) return;
    if (module->release_frontend) module->release_frontend(module->frontend);
    free(module->functions.items);
    free(module->variables.items);
    arena_release(&module->arena);
    free(module);
}
