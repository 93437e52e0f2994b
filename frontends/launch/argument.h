// One --arg: a scalar such as i32:7, or a buffer such as f32[512]=1.
#pragma once

#include "frontends/launch/values.h"
#include "isa/module.h"

typedef struct {
    Values values;
    bool is_buffer;
    const char *contents; // the text that fills the values; NULL for zeros
} Argument;

// Reads the type and the count, leaving the values without bytes. It borrows the text.
bool argument_parse(Argument *argument, const char *text, Error *error);
bool argument_fits(const Argument *argument, const Parameter *parameter, size_t position, Error *error);
