// docs/operations.md: what each machine operation covers, and its cost on the built-in machines.
#include "models/machine.h"
#include "tools/dev/reference/pages.h"

#include <stdio.h>

static const struct {
    const char *key, *covers;
} MACHINE_OPERATIONS[] = {
#define OPERATION(name, key, text) {#key, text},
#include "models/machine_operations.def"
#undef OPERATION
};

static bool write_costs(const char *name, Error *error) {
    static const char *const UNITS[] = {UNIT_WORDS};
    Machine machine;
    if (!machine_load(&machine, name, error)) return false;
    printf("\n## Costs on `%s`\n\n"
           "| Operation | `unit` | `latency` | `passes` | `instructions` | `other_unit` | `other_passes` | "
           "`assumed` |\n"
           "|---|---|---|---|---|---|---|---|\n",
           name);
    for (MachineOperation i = 0; i < MACHINE_OPERATION_COUNT; i++) {
        const OperationCost *cost = &machine.costs[i];
        printf("| `%s` | %s | %u | %g | %u |", MACHINE_OPERATIONS[i].key, UNITS[cost->unit], cost->latency,
               cost->passes, cost->instructions);
        if (cost->other_unit != UNIT_NONE)
            printf(" %s | %g |", UNITS[cost->other_unit], cost->other_passes);
        else
            printf(" | |");
        printf(cost->assumed ? " yes |\n" : " |\n");
    }
    return true;
}

bool write_operations_page(Error *error) {
    printf("# Machine operations\n\n"
           "[Timing](timing.md#lowering) turns each PTX instruction into one of these. "
           "[machines.md](machines.md#operations)\n"
           "explains the columns of the costs. `build/bin/write_reference operations` writes this page.\n\n"
           "| Operation | Covers |\n|---|---|\n");
    for (MachineOperation i = 0; i < MACHINE_OPERATION_COUNT; i++)
        printf("| `%s` | %s |\n", MACHINE_OPERATIONS[i].key, MACHINE_OPERATIONS[i].covers);
    return write_costs("h100", error) && write_costs("g80", error);
}
