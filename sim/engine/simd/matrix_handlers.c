// Tensor core products, and moves between matrix layouts.
//
// A warp's fragments are gathered into whole matrices, multiplied with an H100's order of rounding, and
// scattered back.
#include "isa/lanes/all.h"
#include "isa/lanes/modifiers.h"
#include "isa/matrix.h"
#include "sim/engine/fault.h"
#include "sim/engine/simd/vreg.h"

// How an H100 adds: up to 32 bytes of factors at once, each term cut to 25 bits below the largest exponent.
enum { FUSED_BITS = 256, KEPT_BITS = 25, NO_EXPONENT = -2000 };

// Element (line, place) is at `line * line_step + place * place_step`.
typedef struct {
    double values[MAX_MATRIX_ELEMENTS];
    int32_t exponents[MAX_MATRIX_ELEMENTS];
    unsigned line_step, place_step;
} Matrix;

static double decode(MatrixElement element, uint64_t bits) {
    switch (element) {
    case MATRIX_F16: return lane_f32_from_f16((uint32_t)bits);
    case MATRIX_BF16: return f32_from_bits((uint32_t)bits << 16);
    case MATRIX_TF32: return f32_from_bits((uint32_t)bits & TF32_BITS);
    case MATRIX_F32: return f32_from_bits((uint32_t)bits);
    case MATRIX_F64: return f64_from_bits(bits);
    case MATRIX_E4M3: return lane_f32_from_f16(f16_from_e4m3((uint32_t)bits));
    case MATRIX_E5M2: return lane_f32_from_f16(f16_from_e5m2((uint32_t)bits));
    case MATRIX_S32: return (int32_t)bits;
    case MATRIX_S8: return (int8_t)bits;
    case MATRIX_S4: return (int8_t)(bits << 4) >> 4;
    default: return (double)(bits & ((1U << element_bits(element)) - 1));
    }
}

// A subnormal has its type's least exponent.
static int32_t exponent_of(double value, MatrixElement element) {
    int32_t least = element == MATRIX_F16 || element >= MATRIX_E4M3 ? -14 : -126;
    return value == 0 ? NO_EXPONENT : MAX((int32_t)(f64_bits(value) >> 52 & 0x7ff) - 1023, least);
}

static unsigned index_in(const Matrix *matrix, const Fragment *fragment, unsigned lane, unsigned index) {
    MatrixPosition position = fragment_position(fragment, lane, index);
    return position.line * matrix->line_step + position.place * matrix->place_step;
}

static void gather(Matrix *matrix, const Fragment *fragment, bool is_b, const Op *op, const char *registers,
                   unsigned first, const Worker *worker) {
    matrix->line_step = is_b ? 1 : fragment->length;
    matrix->place_step = is_b ? fragment->lines : 1;
    unsigned packed = elements_per_register(fragment->element), bits = element_bits(fragment->element);
    for (unsigned index = 0; index < elements_per_lane(fragment); index++) {
        MatrixPosition first_position = fragment_position(fragment, 0, index);
        unsigned place = first_position.place, run = fragment->run;
        // 8-bit floats are multiplied as halves: the lower pair of each register first, then the upper.
        if (fragment->element >= MATRIX_E4M3) place = (place & 2) * 8 + place / 16 * 8 + place % 2, run = 2;
        unsigned start = first_position.line * matrix->line_step + place * matrix->place_step;
        for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
            unsigned at = start + lane / 4 * matrix->line_step + lane % 4 * run * matrix->place_step;
            matrix->values[at] =
                decode(fragment->element, source_lane(worker, op, registers, first + index / packed, lane) >>
                                              index % packed * bits);
            matrix->exponents[at] = exponent_of(matrix->values[at], fragment->element);
        }
    }
}

static double toward_zero_f32(double value) {
    float near = (float)value;
    return fabs(value) >= 0x1p128 || fabs((double)near) <= fabs(value) ? near
                                                                       : f32_from_bits(f32_bits(near) - 1);
}

// Adds `count` products to each of eight neighbouring sums. `b` has `n` columns.
static void add_fused(const MatrixProduct *product, const Matrix *a, unsigned a_at, const Matrix *b,
                      unsigned b_at, unsigned count, double sums[8]) {
    unsigned n = product->b.lines;
    int32_t top[8];
    double scale[8], total[8];
    for (unsigned j = 0; j < 8; j++) top[j] = MAX(exponent_of(sums[j], product->d.element), -300);
    for (unsigned k = 0; k < count; k++)
        for (unsigned j = 0; j < 8; j++)
            top[j] = MAX(top[j], a->exponents[a_at + k] + b->exponents[b_at + k * n + j]);
    for (unsigned j = 0; j < 8; j++) {
        scale[j] = f64_from_bits((uint64_t)(1023 + KEPT_BITS - MIN(top[j], 300)) << 52);
        total[j] = trunc(sums[j] * scale[j]) + 0.0;
    }
    for (unsigned k = 0; k < count; k++)
        for (unsigned j = 0; j < 8; j++)
            total[j] += trunc(a->values[a_at + k] * b->values[b_at + k * n + j] * scale[j]);
    for (unsigned j = 0; j < 8; j++) {
        double sum = total[j] / scale[j];
        sums[j] = product->d.element == MATRIX_F16 ? lane_f32_from_f16(lane_f16_from_f64(sum))
                                                   : toward_zero_f32(sum);
    }
}

// Integers are exact in doubles, and f64 is a chain of fused multiply-adds.
static void add_in_turn(const MatrixProduct *product, const double *a, const double *b, double sums[8]) {
    for (unsigned k = 0; k < product->a.length; k++, b += product->b.lines)
        for (unsigned j = 0; j < 8; j++)
            sums[j] =
                product->counts_differences ? sums[j] + (a[k] != b[j]) : lane_fma_f64(a[k], b[j], sums[j]);
}

static uint64_t encode(const MatrixProduct *product, double value) {
    switch (product->d.element) {
    case MATRIX_F16: return isnan(value) ? HALF_NAN : lane_f16_from_f64(value);
    case MATRIX_F32: return isnan(value) ? F32_NAN : f32_bits((float)value);
    case MATRIX_F64: return f64_bits(value);
    default:
        return (uint32_t)lane_s64_from_f64(product->saturates ? fmin(fmax(value, INT32_MIN), INT32_MAX)
                                                              : value);
    }
}

static void multiply(const Op *op, char *registers, const Worker *worker) {
    const MatrixProduct *product = op->instruction->product;
    Matrix a, b, c;
    gather(&a, &product->a, false, op, registers, 0, worker);
    gather(&b, &product->b, true, op, registers, product->a.registers, worker);
    gather(&c, &product->c, false, op, registers, product->a.registers + product->b.registers, worker);
    unsigned n = product->b.lines, depth = product->a.length,
             fused = MIN(depth, FUSED_BITS / MAX(element_bits(product->a.element), 16));
    bool is_fused = product->d.element == MATRIX_F16 || product->d.element == MATRIX_F32;
    if (product->rounding) fesetround(host_rounding_mode(product->rounding));
    for (unsigned i = 0; i < product->a.lines; i++) {
        for (unsigned j = 0; j < n; j += 8) {
            double *sums = &c.values[i * n + j], added_last[8] = {0};
            bool adds_last = product->a.element >= MATRIX_E4M3;
            for (unsigned e = 0; e < 8 && adds_last; e++) added_last[e] = sums[e], sums[e] = 0;
            for (unsigned k = 0; is_fused && k < depth; k += fused)
                add_fused(product, &a, i * depth + k, &b, k * n + j, fused, sums);
            for (unsigned e = 0; e < 8 && adds_last; e++) sums[e] += added_last[e];
            if (!is_fused) add_in_turn(product, &a.values[i * depth], &b.values[j], sums);
        }
    }
    if (product->rounding) fesetround(FE_TONEAREST);
    unsigned packed = elements_per_register(product->d.element);
    for (unsigned r = 0; r < product->d.registers; r++) {
        for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
            const double *sum = &c.values[index_in(&c, &product->d, lane, r * packed)];
            set_result_lane(op, registers, r, lane,
                            encode(product, sum[0]) | (packed > 1 ? encode(product, sum[1]) << 16 : 0));
        }
    }
}

// One 16-bit element of four 8 x 8 matrices, for half `half` of a lane's register.
static unsigned element_at(MatrixLayout layout, unsigned reg, unsigned lane, unsigned half) {
    if (layout == LAYOUT_ROWS) return lane * 8 + reg * 2 + half;
    unsigned line = lane / 4, place = lane % 4 * 2 + half;
    return reg * 64 + (layout == LAYOUT_FRAGMENTS ? line * 8 + place : place * 8 + line);
}

static void rearrange(const Op *op, char *registers, const Worker *worker) {
    const Instruction *instruction = op->instruction;
    MatrixLayout from = instruction->variant & 3, to = instruction->variant >> 2;
    uint16_t elements[4 * 64] = {0};
    for (unsigned s = 0; s < instruction->source_count; s++)
        for (unsigned i = 0; i < 2 * WARP_SIZE; i++)
            elements[element_at(from, s, i / 2, i % 2)] = ((const uint16_t *)SOURCE_VREG(s))[i];
    for (unsigned r = 0; r < instruction->result_count; r++)
        for (unsigned i = 0; i < 2 * WARP_SIZE; i++)
            ((uint16_t *)(registers + op->operands[r]))[i] = elements[element_at(to, r, i / 2, i % 2)];
}

const Op *SIMD(run_matrix)(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    if (lanes != ALL_LANES) {
        raise_fault(worker, op, FINDING_BAD_BARRIER,
                    "a matrix instruction needs all 32 lanes of a warp, but only %u reached it together",
                    lane_count(lanes));
        return op;
    }
    if (op->instruction->opcode == OP_matrix_product)
        multiply(op, registers, worker);
    else
        rearrange(op, registers, worker);
    return run_next(op, registers, lanes, worker);
}
