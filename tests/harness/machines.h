// Machines for tests.
#pragma once

#include "harness/suite.h"
#include "models/machine.h"

static inline Machine machine_named(const char *name) {
    Machine machine;
    Error error;
    ck_assert_msg(machine_load(&machine, name, &error), "%s", error.message);
    return machine;
}
