// A module on a device: its global and constant variables get their memory when first needed.
#pragma once

#include "isa/module.h"
#include "sim/memory/memory.h"

typedef struct {
    Module *module;
    Memory *memory;
    ARRAY(Allocation *) placed; // by variable index; NULL until placed
} Image;

// Also places the variables that its initial value points to.
const Allocation *image_place(Image *image, const Variable *variable, Error *error);
// Frees the variables, but not the module.
void image_release(Image *image);
