// mbarrier: barrier objects in shared memory. The engine's mbarrier.c has the layout of their state.
#include "frontends/ptx/rules.h"

static Instruction *emit_mbarrier(Lowering *l, MbarrierMode mode, const Term *object, Space space,
                                  Operand operand) {
    bool has_result = mode != MBARRIER_INITIALIZE;
    Access access = take_ordering(l, !has_result             ? ORDER_WEAK
                                     : mode >= MBARRIER_TEST ? ORDER_ACQUIRE
                                                             : ORDER_RELEASE);
    access.scope = SCOPE_BLOCK;
    access.element_bytes = 8;
    access.elements = 1;
    Instruction *instruction =
        emit_access(l, OP_mbarrier, address_of_term(l, object, space), access, has_result, 2);
    instruction->variant = mode;
    instruction->sources[1] = operand;
    return instruction;
}

// cp.async.mbarrier.arrive comes here too, with no result.
static void arrive(Lowering *l, Space space, MbarrierMode mode) {
    size_t has_result = is_mnemonic(l, "mbarrier");
    const Term *terms = expect_terms(l, has_result + 1, has_result + 2);
    take(l, "noComplete");
    Operand count =
        l->terms.count > has_result + 1 ? value_of(l, &terms[has_result + 1], PTX_U32) : immediate_32(1);
    Operand state = new_result(l, emit_mbarrier(l, mode, &terms[has_result], space, count), 0, WIDTH_64);
    if (has_result) assign(l, terms, state);
}

static Operand parity_of(Lowering *l, Operand state) {
    return glue(l, OP_low_32, glue(l, OP_shr_u64, state, immediate_32(63)));
}

static void test_phase(Lowering *l, Space space, MbarrierMode mode) {
    const Term *terms = expect_terms(l, 3, 4);
    Operand parity =
        take(l, "parity") ? value_of(l, &terms[2], PTX_U32) : parity_of(l, value_of(l, &terms[2], PTX_B64));
    assign(l, terms, new_result(l, emit_mbarrier(l, mode, &terms[1], space, parity), 0, WIDTH_PREDICATE));
}

void lower_memory_barrier(Lowering *l) {
    enum { INITIALISE, INVALIDATE, ARRIVE, ARRIVE_AND_DROP, COUNT_PENDING, TEST, TRY_WAIT };
    int action = require_one_of(l, "init inval arrive arrive_drop pending_count test_wait try_wait");
    Space space = take_space(l);
    take_type(l);
    const Term *pair = action == INITIALISE || action == COUNT_PENDING ? expect_terms(l, 2, 2) : NULL;
    switch (action) {
    case INITIALISE:
        emit_mbarrier(l, MBARRIER_INITIALIZE, pair, space, value_of(l, &pair[1], PTX_U32));
        break;
    case INVALIDATE: break;
    case ARRIVE: arrive(l, space, MBARRIER_ARRIVE); break;
    case ARRIVE_AND_DROP: arrive(l, space, MBARRIER_ARRIVE_AND_DROP); break;
    case COUNT_PENDING: assign(l, pair, compute(l, OP_low_32, value_of(l, &pair[1], PTX_B64))); break;
    default: test_phase(l, space, action == TEST ? MBARRIER_TEST : MBARRIER_TRY_WAIT);
    }
}
