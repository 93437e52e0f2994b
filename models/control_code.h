// What ptxas tells the SM about each SASS instruction, in place of hardware that would track dependences.
//
// After an instruction, its warp stalls for a count of cycles, which covers every fixed latency. One whose
// latency varies raises one of six scoreboards until it has written its result, and perhaps another until it
// has read its sources. A later instruction has a mask of the scoreboards that it waits for.
#pragma once

#include "models/machine.h"

enum { SCOREBOARDS = 6, NO_BARRIER = 7, REGISTER_BANKS = 2 };

typedef struct ControlCode {
    uint8_t stall, write_barrier, read_barrier, waits;
    // The rest comes from the opcode and operands.
    uint8_t operation;                  // a MachineOperation
    uint8_t bank_reads[REGISTER_BANKS]; // of the register file
    bool is_uniform;                    // it runs once for the warp, on a datapath of its own
    bool takes_other_unit;              // of the two that its operation may use
    bool is_indexed;                    // a constant load whose lanes may differ
    bool reconverges;                   // BSYNC, which takes as long as a taken branch
    bool combines_lanes;                // as in MachineOp
} ControlCode;
