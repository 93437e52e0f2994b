// The rows that all threads of a launch share. The pool grows downwards from its end.
#include "sim/engine/builder.h"
#include "sim/engine/state.h"

#include <stddef.h>

int32_t pool_row(Builder *builder, Width width) {
    builder->pool_bytes += (uint32_t)round_up(row_bytes(width), 64);
    return -(int32_t)builder->pool_bytes;
}

int32_t constant_row(Builder *builder, Width width, uint64_t bits) {
    const size_t key_bytes = offsetof(Constant, row);
    Constant wanted = {width == WIDTH_64 ? bits : (uint32_t)bits, width, 0};
    Constant *constant = names_find(&builder->constant_of, (const char *)&wanted, key_bytes);
    if (constant) return constant->row;
    wanted.row = pool_row(builder, width);
    constant = arena_copy(&builder->program->arena, &wanted, 1, sizeof wanted);
    names_set(&builder->constant_of, (const char *)constant, key_bytes, constant);
    ARRAY_PUSH(builder->constants, constant);
    return constant->row;
}

void fill_pool(Builder *builder) {
    Program *program = builder->program;
    program->pool = allocate_aligned(builder->pool_bytes + WIDE_ROW_BYTES);
    program->pool_end = program->pool + builder->pool_bytes;
    FOR_EACH (entry, builder->constants)
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            set_row_lane(program->pool_end + (*entry)->row, (*entry)->width, lane, (*entry)->bits);
}
