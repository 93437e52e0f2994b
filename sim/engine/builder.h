// What the steps of program_build share. For each routine they are: simplify, assign vector registers, emit
// ops.
#pragma once

#include "sim/engine/program.h"
#include "support/names.h"

typedef struct {
    uint64_t bits;
    Width width;
    int32_t vreg;
} Constant;

typedef ARRAY(Op) Ops;

typedef struct {
    Program *program;
    Image *image;
    ARRAY(uint64_t) addresses; // by variable index, each in its own space
    NameMap constant_of;       // by the bytes of `bits` and `width`
    ARRAY(Constant *) constants;
    uint32_t pool_bytes;
    Ops prelude;
} Builder;

typedef enum { FATE_RUN, FATE_HOISTED, FATE_DROPPED } Fate;

// A register that is HOME_SCRATCH never outlives a basic block, so idle lanes have nothing to lose in its
// vector register.
typedef enum { HOME_SCRATCH, HOME_FRAME, HOME_POOL } Home;

typedef struct {
    Routine *routine;
    const Body *body;
    const Flow *flow;
    uint8_t *fates; // by instruction
    uint8_t *homes; // by register
} Draft;

// A vector register that the prelude fills, and one that holds a value in every lane.
int32_t pool_vreg(Builder *builder, Width width);
int32_t constant_vreg(Builder *builder, Width width, uint64_t bits);
void fill_pool(Builder *builder);

// Before any routine is built, and once all have their flow.
void find_polls(Program *program);

// Fills routine->instructions. Addresses become immediates.
void simplify(Builder *builder, Draft *draft);
void allocate_registers(Builder *builder, Draft *draft);
void emit_routine(Builder *builder, const Draft *draft);
void finish_prelude(Builder *builder);
// Once every routine has its basic blocks.
void find_barrier_reach(Program *program);
