// One block's every step, as JSON for the page's stepper.
#pragma once

#include "sim/observers/statements.h"

typedef struct {
    StatementWatch watch;
    const uint32_t *first_statements; // by routine
    Text events;
    size_t room;
    bool is_cut_short;
    Text stacks[MAX_WARPS]; // as last written
    uint32_t *shared;       // likewise
    bool may_have_written;
} Steps;

// Stops once `room` bytes are written.
void steps_attach(Steps *steps, Launch *launch, uint64_t block, const uint32_t *first_statements,
                  size_t room);
// Appends the events, each followed by a comma.
void steps_finish(Steps *steps, Text *out);
