// Kernels through warpsim.h, in the test's own process.
#pragma once

#include "harness/suite.h"
#include "frontends/library/warpsim.h"
#include "support/text.h"

#include <string.h>

typedef struct {
    WarpsimDevice *device;
    WarpsimKernel *kernel;
} Loaded;

#define assert_done(device, call) ck_assert_msg((call) == WARPSIM_OK, "%s", warpsim_error(device))

// The kernel is called k.
static inline Loaded load_kernel(const char *options, const char *ptx) {
    Loaded loaded;
    WarpsimModule *module;
    WarpsimStatus opened = warpsim_open(options, &loaded.device);
    assert_done(loaded.device, opened);
    assert_done(loaded.device,
                warpsim_load(loaded.device, &(WarpsimSource){"k.ptx", ptx, strlen(ptx)}, 1, &module));
    assert_done(loaded.device, warpsim_find_kernel(module, "k", &loaded.kernel));
    return loaded;
}

// Launches with one buffer, which is copied there and back.
static inline WarpsimStatus launch_with(Loaded loaded, uint32_t blocks, uint32_t threads, void *buffer,
                                        size_t bytes) {
    WarpsimAddress address;
    assert_done(loaded.device, warpsim_allocate(loaded.device, WARPSIM_MEMORY_DEVICE, bytes, &address));
    assert_done(loaded.device, warpsim_write(loaded.device, address, buffer, bytes));
    WarpsimStatus status = warpsim_launch(
        loaded.kernel, &(WarpsimLaunch){{blocks, 1, 1}, {threads, 1, 1}, .parameters = &address});
    assert_done(loaded.device, warpsim_read(loaded.device, buffer, address, bytes));
    assert_done(loaded.device, warpsim_free(loaded.device, address));
    return status;
}

static inline double count_of(Loaded loaded, const char *name) {
    double value;
    assert_done(loaded.device, warpsim_count(loaded.device, name, &value));
    return value;
}

static inline uint32_t random_word(uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (uint32_t)(*state >> 32);
}
