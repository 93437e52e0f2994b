// What a command was asked to do: its command line, split up.
#pragma once

#include "frontends/library/options.h"
#include "support/process.h"

typedef struct {
    Options options;
    Words operands;
    Words program_arguments; // after --
    bool wants_help;
} Invocation;

static inline void invocation_release(Invocation *invocation) {
    options_release(&invocation->options);
    words_release(&invocation->operands);
    words_release(&invocation->program_arguments);
}
