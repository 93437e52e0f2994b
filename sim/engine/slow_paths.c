// A rounded division or square root has a quick sequence for ordinary operands, and calls a subroutine if any
// lane has a zero, a subnormal, an infinity or a NaN. PTX shows no such branch, so timing is told of it here.
#include "sim/engine/handlers.h"

static bool is_ordinary(uint64_t bits, bool is_double, bool must_be_positive) {
    unsigned fraction_bits = is_double ? 52 : 23, top = is_double ? 0x7ff : 0xff;
    uint64_t exponent = bits >> fraction_bits & top;
    return exponent && exponent != top && !(must_be_positive && bits >> (is_double ? 63 : 31));
}

const Op *count_slow_path(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    const Operation *operation = &OPERATIONS[op->instruction->opcode];
    bool is_double = operation->sources[0] == TYPE_F64, is_quick = true;
    for (unsigned s = 0; s < op->instruction->source_count; s++)
        FOR_EACH_LANE (lane, lanes)
            is_quick &= is_ordinary(source_lane(worker, op, registers, s, lane), is_double,
                                    operation->work == WORK_FLOAT_SQRT);
    worker->warp->slow_paths += !is_quick;
    return run_next(op, registers, lanes, worker);
}
