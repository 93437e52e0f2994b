// One handler for each row of the operation table, stamped around its lane function.
//
// A handler computes all 32 lanes, idle ones too, which lets the compiler vectorise it; lane functions never
// trap.
#include "isa/lanes/all.h"
#include "isa/lanes/modifiers.h"
#include "sim/engine/simd/vreg.h"

// Rows are either the same or apart, so no lane depends on another.
#ifdef __clang__
#define INDEPENDENT_LANES
#else
#define INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

// A result goes straight to its vector register, unless idle lanes have values to keep there.
INLINE char *destination(const Op *op, char *registers, LaneMask lanes, Worker *worker, ValueType type) {
    return type != TYPE_PRED && (lanes | op->spare) == ALL_LANES ? registers + op->result : worker->staging;
}

// The operations that whole words and blends do better than a loop over lanes. `opcode` is a constant
// in every handler, so the others lose nothing.
INLINE bool run_without_loop(Opcode opcode, const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    char *result = registers + op->result;
    LaneMask a = operand_word(worker, registers, op->source[0]),
             b = operand_word(worker, registers, op->source[1]);
    switch (opcode) {
    case OP_move_pred: write_word(result, lane_move_pred(a), lanes); return true;
    case OP_not_pred: write_word(result, lane_not_pred(a), lanes); return true;
    case OP_and_pred: write_word(result, lane_and_pred(a, b), lanes); return true;
    case OP_or_pred: write_word(result, lane_or_pred(a, b), lanes); return true;
    case OP_xor_pred: write_word(result, lane_xor_pred(a, b), lanes); return true;
    case OP_select_32:
    case OP_select_64: {
        Width width = opcode == OP_select_64 ? WIDTH_64 : WIDTH_32;
        char *chosen = destination(op, registers, lanes, worker, TYPE_U32);
        choose_lanes(chosen, operand_word(worker, registers, op->source[2]), SOURCE_VREG(0), SOURCE_VREG(1),
                     width);
        if (chosen != result) choose_lanes(result, lanes, chosen, result, width);
        return true;
    }
    default: return false;
    }
}

// A predicate is computed in lanes as wide as its first source, so that nothing has to be narrowed.
INLINE Width working_width(ValueType result, ValueType first_source) {
    return type_width(result == TYPE_PRED ? first_source : result);
}

INLINE void write_result(const Op *op, char *registers, LaneMask lanes, const void *values, ValueType type,
                         Width width) {
    if (type == TYPE_PRED)
        write_word(registers + op->result, negative_lanes(values, width) ^ op->flip, lanes);
    else if (values != registers + op->result)
        choose_lanes(registers + op->result, lanes, values, registers + op->result, width);
}

#define LANE(type, vreg)                                                            \
    (TYPE_##type == TYPE_PRED ? (Value_##type)(*(const Lane_PRED *)(vreg) >> i & 1) \
                              : (Value_##type)((const Lane_##type *)(vreg))[i])

#define HANDLER(name, type, first_type, ...)                                                          \
    static const Op *run_##name(const Op *op, char *registers, LaneMask lanes, Worker *worker) {      \
        if (!run_without_loop(OP_##name, op, registers, lanes, worker)) {                             \
            __attribute__((unused)) const char *a = SOURCE_VREG(0), *b = SOURCE_VREG(1),              \
                                               *c = SOURCE_VREG(2), *d = SOURCE_VREG(3);              \
            Width width = working_width(TYPE_##type, TYPE_##first_type);                              \
            char *values =                                                                            \
                __builtin_assume_aligned(destination(op, registers, lanes, worker, TYPE_##type), 64); \
            INDEPENDENT_LANES for (unsigned i = 0; i < WARP_SIZE; i++) {                              \
                if (TYPE_##type == TYPE_PRED && width == WIDTH_64)                                    \
                    ((Lane_U64 *)values)[i] = lane_##name(__VA_ARGS__) ? UINT64_MAX : 0;              \
                else if (TYPE_##type == TYPE_PRED)                                                    \
                    ((Lane_U32 *)values)[i] = lane_##name(__VA_ARGS__) ? UINT32_MAX : 0;              \
                else                                                                                  \
                    ((Lane_##type *)values)[i] = lane_##name(__VA_ARGS__);                            \
            }                                                                                         \
            write_result(op, registers, lanes, values, TYPE_##type, width);                           \
        }                                                                                             \
        return run_next(op, registers, lanes, worker);                                                \
    }

#define LANE1(name, ptx, work, allows, R, A) HANDLER(name, R, A, LANE(A, a))
#define LANE2(name, ptx, work, allows, R, A, B) HANDLER(name, R, A, LANE(A, a), LANE(B, b))
#define LANE3(name, ptx, work, allows, R, A, B, C) HANDLER(name, R, A, LANE(A, a), LANE(B, b), LANE(C, c))
#define LANE4(name, ptx, work, allows, R, A, B, C, D) \
    HANDLER(name, R, A, LANE(A, a), LANE(B, b), LANE(C, c), LANE(D, d))
#include "isa/operations.def"
#undef LANE1
#undef LANE2
#undef LANE3
#undef LANE4

#define LANE1(name, ...) run_##name,
#define LANE2 LANE1
#define LANE3 LANE1
#define LANE4 LANE1
Handler *const SIMD(lane_handlers)[LANE_OP_COUNT] = {
#include "isa/operations.def"
};

static void flush_row(char *vreg, ValueType type) {
    Lane_U32 *lane = (Lane_U32 *)vreg;
    if (type == TYPE_F32) // by far the commonest, and a constant type vectorises
        for (unsigned i = 0; i < WARP_SIZE; i++) lane[i] = flush_subnormals(TYPE_F32, lane[i]);
    else if (type_width(type) == WIDTH_32)
        for (unsigned i = 0; i < WARP_SIZE; i++) lane[i] = flush_subnormals(type, lane[i]);
}

// Whether a result on the very edge of flushing stays is evaluate_lane's to say.
static void settle_edge_results(const Op *op, const char *registers, const Worker *worker,
                                Lane_U32 *results) {
    uint32_t on_edge = 0;
    for (unsigned i = 0; i < WARP_SIZE; i++) on_edge |= is_least_normal(results[i]);
    for (unsigned i = 0; on_edge && i < WARP_SIZE; i++) {
        uint64_t sources[MAX_LANE_SOURCES] = {0};
        for (unsigned s = 0; s < op->instruction->source_count; s++)
            sources[s] = source_lane(worker, op, registers, s, i);
        results[i] = (uint32_t)evaluate_lane(op->instruction->opcode, op->instruction->modifiers, sources);
    }
}

// Runs the plain handler on copies of the sources, in a frame of its own.
static void apply_modified(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    const Operation *operation = &OPERATIONS[op->instruction->opcode];
    unsigned modifiers = op->instruction->modifiers & operation->allowed_modifiers;
    alignas(64) char frame[(1 + MAX_LANE_SOURCES) * WIDE_VREG_BYTES];
    static const Op CHAIN[2] = {
        {.source = {WIDE_VREG_BYTES, 2 * WIDE_VREG_BYTES, 3 * WIDE_VREG_BYTES, 4 * WIDE_VREG_BYTES}},
        {.run = end_chain},
    };
    *(Lane_PRED *)frame = 0;
    for (unsigned i = 0; i < operation->source_count; i++) {
        write_vreg(frame + CHAIN->source[i], SOURCE_VREG(i), type_width(operation->sources[i]), ALL_LANES);
        if (modifiers & MOD_FLUSH) flush_row(frame + CHAIN->source[i], operation->sources[i]);
    }
    if (modifiers & MOD_ROUNDING) fesetround(host_rounding_mode(modifiers));
    SIMD(lane_handlers)[op->instruction->opcode](CHAIN, frame, ALL_LANES, worker);
    if (modifiers & MOD_ROUNDING) fesetround(FE_TONEAREST);
    if (modifiers & MOD_FLUSH) flush_row(frame, operation->result);
    if (modifiers & MOD_FLUSH && operation->result == TYPE_F32)
        settle_edge_results(op, registers, worker, (Lane_U32 *)frame);
    for (unsigned i = 0; modifiers & MOD_SATURATE && i < WARP_SIZE; i++)
        ((Lane_U32 *)frame)[i] = saturate(operation->result, ((Lane_U32 *)frame)[i]);
    *(Lane_PRED *)frame ^= op->flip;
    write_vreg(registers + op->result, frame, type_width(operation->result), lanes);
}

const Op *SIMD(run_modified)(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    apply_modified(op, registers, lanes, worker);
    return run_next(op, registers, lanes, worker);
}
