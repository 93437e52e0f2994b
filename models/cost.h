// A cost table: the simplest model of time. Each class of instruction has a weight, and a launch's warp-ops
// are the sum of the weights of its warp instructions, however many lanes were active. No weight is negative.
#pragma once

#include "isa/operation.h"
#include "support/error.h"

typedef struct {
    char name[64];
    double weights[CLASS_COUNT];
} CostTable;

// `name` is a built-in table or the path of a JSON file.
bool cost_table_load(CostTable *table, const char *name, Error *error);
