// The vector registers that all threads of a launch share. The pool grows downwards from its end.
//
// It holds each distinct constant once, in every lane, so a handler reads an immediate as it reads a
// register; and it has room for the values that each launch computes once.
#include "sim/engine/builder.h"
#include "sim/engine/state.h"

#include <stddef.h>

int32_t pool_vreg(Builder *builder, Width width) {
    builder->pool_bytes += (uint32_t)round_up(vreg_bytes(width), 64);
    return -(int32_t)builder->pool_bytes;
}

int32_t constant_vreg(Builder *builder, Width width, uint64_t bits) {
    const size_t key_bytes = offsetof(Constant, vreg);
    Constant wanted = {width == WIDTH_64 ? bits : (uint32_t)bits, width, 0};
    Constant *constant = names_find(&builder->constant_of, (const char *)&wanted, key_bytes);
    if (constant) return constant->vreg;
    wanted.vreg = pool_vreg(builder, width);
    constant = arena_copy(&builder->program->arena, &wanted, 1, sizeof wanted);
    names_set(&builder->constant_of, (const char *)constant, key_bytes, constant);
    ARRAY_PUSH(builder->constants, constant);
    return constant->vreg;
}

void fill_pool(Builder *builder) {
    Program *program = builder->program;
    program->pool_bytes = builder->pool_bytes;
    program->constants = allocate_aligned(program->pool_bytes + 1);
    char *pool_end = program->constants + program->pool_bytes;
    FOR_EACH (entry, builder->constants)
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            set_vreg_lane(pool_end + (*entry)->vreg, (*entry)->width, lane, (*entry)->bits);
}
