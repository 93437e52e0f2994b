// The latency and rate of each kind of instruction.
#include "models/lowering/lowering.h"
#include "tools/warpsim/calibrate/calibrate.h"

#include <math.h>

typedef enum {
    LATENCY_ALONE,
    ONE_INSTRUCTION, // its rate gives its passes
    SEQUENCE,        // its rate gives the issue slots that it takes
} Finds;

#define TWICE(text, type) \
    text " %a" type ", %b" type ", %a" type "; " text " %b" type ", %a" type ", %b" type ";", 2
#define DIVISION(text, type) \
    text " %a" type ", %b" type ", %a" type "; or.b" type " %a" type ", %a" type ", 77;", 1
#define CHAIN(name, key, ...) \
    { MACHINE_##name, "operations." key, __VA_ARGS__ }
static const struct {
    MachineOperation operation;
    const char *key, *body;
    unsigned count;
    Finds finds;
} CHAINS[] = {
    CHAIN(INT_ADD, "int_add", TWICE("add.u32", "32"), LATENCY_ALONE),
    CHAIN(LOGIC, "logic", "prmt.b32 %a32, %a32, %b32, %a32;", 1, ONE_INSTRUCTION),
    CHAIN(BIT_COUNT, "bit_count", "popc.b32 %a32, %a32;", 1, ONE_INSTRUCTION),
    CHAIN(INT_MAD, "int_mad", "mad.lo.u32 %a32, %a32, %a32, %b32;", 1, ONE_INSTRUCTION),
    CHAIN(INT_MUL_WIDE, "int_mul_wide", "mul.hi.u32 %a32, %a32, %b32;", 1, LATENCY_ALONE),
    CHAIN(UINT_DIV, "uint_div", DIVISION("div.u32", "32"), LATENCY_ALONE),
    CHAIN(INT_DIV, "int_div", DIVISION("div.s32", "32"), LATENCY_ALONE),
    CHAIN(UINT_REM, "uint_rem", DIVISION("rem.u32", "32"), LATENCY_ALONE),
    CHAIN(INT_REM, "int_rem", DIVISION("rem.s32", "32"), LATENCY_ALONE),
    CHAIN(INT64_DIV, "int64_div", DIVISION("div.u64", "64"), LATENCY_ALONE),
    CHAIN(FLOAT_ADD, "float_add", "add.rn.f32 %af32, %af32, %bf32;", 1, ONE_INSTRUCTION),
    CHAIN(FLOAT_MUL, "float_mul", "mul.rn.f32 %af32, %af32, %bf32;", 1, ONE_INSTRUCTION),
    CHAIN(FLOAT_FMA, "float_fma", "fma.rn.f32 %af32, %af32, %bf32, %bf32;", 1, ONE_INSTRUCTION),
    CHAIN(FLOAT_DIV, "float_div", "div.rn.f32 %af32, %bf32, %af32;", 1, SEQUENCE),
    CHAIN(FLOAT_ROOT, "float_root", "sqrt.rn.f32 %af32, %af32;", 1, SEQUENCE),
    CHAIN(SFU, "sfu", "rsqrt.approx.ftz.f32 %af32, %af32;", 1, ONE_INSTRUCTION),
    CHAIN(SFU_REDUCED, "sfu_reduced", "sin.approx.ftz.f32 %af32, %af32;", 1, ONE_INSTRUCTION),
    CHAIN(CONVERT, "convert", "cvt.rzi.s32.f32 %af32, %af32;", 1, ONE_INSTRUCTION),
    CHAIN(HALF, "half", "fma.rn.f16x2 %a32, %a32, %b32, %b32;", 1, LATENCY_ALONE),
    CHAIN(DOUBLE, "double_fma", "fma.rn.f64 %af64, %af64, %bf64, %bf64;", 1, ONE_INSTRUCTION),
    CHAIN(DOUBLE_DIV, "double_div", "div.rn.f64 %af64, %bf64, %af64;", 1, ONE_INSTRUCTION),
    CHAIN(TENSOR, "tensor",
          "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%af32, %bf32, %x0, %x1}, {%a32, %b32, %a32, "
          "%b32}, {%a32, %b32}, {%af32, %bf32, %x0, %x1};",
          1, ONE_INSTRUCTION),
    CHAIN(SHUFFLE, "shuffle", "shfl.sync.idx.b32 %a32, %a32, %b32, 31, -1;", 1, ONE_INSTRUCTION),
    CHAIN(WARP_REDUCE, "warp_reduce", "redux.sync.add.u32 %a32, %a32, -1; add.u32 %a32, %a32, %t;", 1,
          ONE_INSTRUCTION),
    CHAIN(BARRIER, "barrier", "bar.sync 0;", 1, LATENCY_ALONE),
};

static void set_member(Calibration *calibration, const char *group, const char *member, double value,
                       const char *method) {
    char *key = format_string("%s.%s", group, member);
    set_field(calibration, key, value, method);
    free(key);
}

void measure_operations(Calibration *calibration) {
    enum { FULL_BLOCK = 1024 };
    const Machine *machine = &calibration->machine;
    for (size_t i = 0; i < COUNT_OF(CHAINS); i++) {
        if (calibration->gpu->architecture < 80 &&
            (CHAINS[i].operation == MACHINE_TENSOR || CHAINS[i].operation == MACHINE_WARP_REDUCE))
            continue;
        Microbenchmark chain = {"mov.b32 %x0, 0; mov.b32 %x1, 0;",
                                CHAINS[i].body,
                                machine->costs[CHAINS[i].operation].instructions > 6 ? 16 : 256,
                                64,
                                1,
                                WARP_SIZE};
        set_member(calibration, CHAINS[i].key, "latency",
                   round(run_microbenchmark(calibration, chain).cycles / CHAINS[i].count),
                   "one warp's chain of dependent instructions");
        if (CHAINS[i].finds == LATENCY_ALONE) continue;
        chain.threads = FULL_BLOCK;
        ExecutionUnit unit = machine->costs[CHAINS[i].operation].unit;
        double warps =
            (double)FULL_BLOCK / WARP_SIZE / (unit == UNIT_LOAD_STORE ? 1 : machine->sm.schedulers);
        double cycles = run_microbenchmark(calibration, chain).cycles / CHAINS[i].count / warps;
        if (CHAINS[i].finds == SEQUENCE)
            set_member(calibration, CHAINS[i].key, "instructions", round(cycles / machine->sm.issue_cycles),
                       "the rate of 32 warps on one SM");
        else
            set_member(calibration, CHAINS[i].key, "passes",
                       round(10 * cycles / cycles_per_pass(machine, unit)) / 10,
                       "the rate of 32 warps on one SM");
    }
}
