// Reads a machine, and times a small kernel on it.
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static const char PTX[] = ".entry k(.param .u64 p) { .reg .b32 %t; .reg .b64 %p; .shared .u32 s; "
                              "ld.param.u64 %p, [p]; ld.global.u32 %t, [%p];"
                              "st.shared.u32 [s], %t; bar.sync 0; red.global.add.u32 [%p], %t; }";
    static Settings small;
    if (!small.jobs) small = small_settings(", \"timing\": true");
    Settings settings = small;
    Error error;
    if (!machine_load(&settings.machine, as_file(bytes, length), &error)) return 0;
    WarpsimDevice *device = session_open(&settings, (Listener){0}, &error);
    WarpsimModule *module;
    WarpsimKernel *kernel;
    WarpsimAddress buffer;
    if (!warpsim_allocate(device, WARPSIM_MEMORY_DEVICE, 4, &buffer) &&
        !warpsim_load(device, &(WarpsimSource){"k.ptx", PTX, sizeof PTX - 1}, 1, &module) &&
        !warpsim_find_kernel(module, "k", &kernel))
        warpsim_launch(kernel, &(WarpsimLaunch){{3, 1, 1}, {64, 1, 1}, .parameters = &buffer});
    warpsim_close(device);
    return 0;
}
