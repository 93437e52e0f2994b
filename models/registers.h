// The registers that a thread needs, from how many values are live at once.
#pragma once

#include "isa/liveness.h"

static inline uint32_t estimate_registers(const Function *function) {
    Liveness liveness = liveness_of(function->body, function->body->instructions, function->flow);
    uint32_t most = 0;
    for (uint32_t n = 0, reg; n < function->flow->count; n++) {
        uint32_t live = 0;
        for (uint32_t bit = 0; next_live(&liveness, liveness.live_in, n, &bit, &reg);)
            live += function->body->registers[reg].width != WIDTH_PREDICATE;
        most = MAX(most, live);
    }
    liveness_release(&liveness);
    return most + 2;
}
