// Weights for each class of instruction, which turn counts into warp-ops.
#pragma once

#include "isa/operation.h"
#include "support/error.h"

typedef struct {
    char name[64];
    double weights[CLASS_COUNT];
} CostTable;

// `name` is a built-in table or the path of a JSON file.
bool cost_table_load(CostTable *table, const char *name, Error *error);
