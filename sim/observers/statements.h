// Turns the engine's basic blocks into one event for each PTX instruction, in order.
#pragma once

#include "sim/engine/state.h"

// Events are about the worker's running warp.
typedef struct {
    void *self;
    void (*statement)(void *self, const Worker *worker, uint32_t statement, LaneMask lanes);
    // After its statement's event, and before it takes effect. The addresses are generic.
    void (*access)(void *self, const Worker *worker, const Instruction *instruction, LaneMask lanes,
                   const uint64_t addresses[WARP_SIZE]);
    uint64_t first_block, last_block;
    ARRAY(uint32_t)
    next; // by the block's place and warp: the first statement untold, from 1; 0 between basic blocks
} StatementWatch;

// The program must be built to observe basic blocks, and these.
bool statements_observe(const Instruction *instruction);
// Free `next.items` after the launch.
void statements_attach(Launch *launch, StatementWatch *watch);
