// A GPU as named data: every figure that differs from one chip to another. A member's path is its key in JSON
// and for --set, such as sm.count; machine_fields.def gives its range and its meaning.
//
// Times are in cycles of the SMs' clock unless their name gives a unit. A loaded and validated machine has
// every field in range. It holds no pointers and its padding is zero, so it may be copied and hashed as
// bytes.
//
// Stored files outlive this structure. So the first release's fields keep their places, a new operation is
// the last in its table, and any other new field goes at the end. A file that lacks a later field has that of
// the built-in machine of its generation, and machine_fingerprint does not change.
#pragma once

#include "support/error.h"

#include <stdint.h>

typedef enum { COALESCE_HALF_WARP_IN_ORDER, COALESCE_SECTORS } CoalescingRule;
typedef enum { BROADCAST_ONE_WORD, BROADCAST_ANY_WORD } BroadcastRule;
typedef enum { REGISTERS_PER_BLOCK, REGISTERS_PER_WARP } RegisterAllocation;

typedef enum {
    POLICY_ROUND_ROBIN,
    POLICY_GREEDY_THEN_OLDEST,
    POLICY_TWO_LEVEL,
    POLICY_OLDEST_BLOCK
} SchedulingPolicy;
typedef enum { CACHES_TEXTURES, CACHES_EVERYTHING } CacheUse;

// Each scheduler has its share of every unit but load_store, which the SM's schedulers take turns at.
#define UNIT_WORDS "none", "sp", "integer", "multiplier", "double", "sfu", "tensor", "load_store"
// clang-format off
typedef enum {
    UNIT_NONE, UNIT_SP, UNIT_INTEGER, UNIT_MULTIPLIER, UNIT_DOUBLE, UNIT_SFU, UNIT_TENSOR, UNIT_LOAD_STORE, UNIT_COUNT
} ExecutionUnit;
// clang-format on

typedef enum {
#define OPERATION(name, ...) MACHINE_##name,
#include "models/machine_operations.def"
#undef OPERATION
    MACHINE_OPERATION_COUNT
} MachineOperation;

// A pass takes 32 lanes through a unit, in as many cycles as its width needs.
typedef struct {
    ExecutionUnit unit, other_unit; // it takes the other if the first is busy
    double passes, other_passes;
    uint32_t latency;
    uint32_t instructions; // issue slots; 0 if it is folded into others
    bool assumed;          // the chip never had it, or nobody has measured it
} OperationCost;

typedef struct {
    char name[64];         // "g80"
    char description[128]; // "GeForce 8800 GTX"
    uint32_t architecture; // 10 for sm_10, 90 for sm_90
    uint32_t address_bits; // how much of a pointer costs registers and arithmetic
    double clock_mhz;
    struct {
        uint32_t count, scalar_processors, special_function_units;
        uint32_t integer_units, multiplier_units, double_units, tensor_units,
            load_store_units; // 0: the SPs do it
        uint32_t schedulers, issue_cycles, warps_per_group, load_store_queue_cycles;
        SchedulingPolicy policy;
        uint32_t registers, threads, blocks, shared_bytes;
        bool independent_thread_scheduling; // paths yield to each other, and barriers count threads
    } sm;
    struct {
        uint32_t threads_per_block, block[3], grid[3];
        uint32_t registers_per_thread, registers_per_block;
        uint32_t shared_bytes_per_block, shared_bytes_per_block_opt_in;
        uint32_t parameter_bytes, constant_bytes, local_bytes_per_thread;
    } limits;
    struct {
        RegisterAllocation registers;
        uint32_t register_unit, warp_unit, shared_unit, reserved_shared_bytes;
        bool parameters_in_shared;
    } allocation;
    struct {
        uint32_t banks, lanes_per_pass;
        BroadcastRule broadcast;
        double cycles_per_pass, cycles_per_conflict;
    } shared;
    struct {
        uint64_t bytes;
        CoalescingRule coalescing;
        double clock_mhz; // data moves on both edges
        uint32_t bus_bits, partitions, interleave_bytes, latency, access_bytes;
        uint32_t latency_spread; // between the nearest address and the furthest
        uint32_t loaded_latency; // added in full when the bus is always busy, and by the square of its load
                                 // below that
        bool hashes_addresses;
        double overhead_bytes, row_miss_bytes; // bus time that an access wastes
    } memory;
    struct {
        uint32_t bytes, latency;
        bool holds_shared_memory;
        CacheUse caches;
        double cycles_per_line;
    } l1;
    struct {
        double bytes_per_cycle, store_bytes_per_cycle, cycles_per_request; // of one SM's link
        uint32_t queue_cycles;
    } crossbar;
    struct {
        uint32_t bytes, dirty_bytes, slices, interleave_bytes, read_copies, latency;
        CacheUse caches;
        double cycles_per_sector, cycles_per_store, cycles_per_request; // of one slice
        double cycles_per_atomic, cycles_per_atomic_repeat, float_atomic_latency;
    } l2;
    struct {
        uint32_t cycles; // from an empty kernel's start to its end
        double cycles_per_block, sm_cycles_per_block, sm_cycles_per_warp;
        uint32_t block_latency;
    } launch;
    struct {
        uint32_t bytes, line_bytes, bytes_per_instruction, miss_latency;
    } instruction_cache;
    struct {
        uint32_t bytes, miss_latency;
    } constant_cache;
    struct {
        double gigabytes_per_second, latency_us;
        uint32_t engines; // copies that can overlap a kernel
    } pcie;
    struct {
        uint32_t reserved_registers, predicated_instructions, unrolled_instructions;
        bool three_inputs, merges_shared_accesses, shared_operands;
    } assembler;
    union { // by index, or by name
        OperationCost costs[MACHINE_OPERATION_COUNT];
        struct {
#define OPERATION(name, key, text) OperationCost key;
#include "models/machine_operations.def"
#undef OPERATION
        } operations;
    };
    struct {
        uint32_t latency; // beyond the memory system's
        uint32_t fence_latency;
        double cycles_per_copy, cycles_per_line;
    } copy_engine;
    struct {
        uint32_t latency; // there and back, beyond shared memory's
        double bytes_per_cycle, store_bytes_per_cycle, cycles_per_atomic;
        uint32_t barrier_latency, release_latency;
        double cycles_per_release;
    } sm_network;
    struct {
        uint32_t latency;
        double cycles_per_column;
    } wgmma;
    struct {
        uint32_t blocks, blocks_opt_in; // the portable size, and the largest; 0 if there are no clusters
        uint32_t blocks_per_sm;
        uint32_t groups[16]; // SMs that can share a cluster, up to a 0; repeated or cut to sm.count
    } cluster;
    struct {
        uint32_t cycles, first_cycles, cycles_per_thread;
    } child_launch;
    bool unchecked; // its timing was never compared with a card's
    struct {
        double link_cycles, l2_cycles_per_sector, l2_cycles_per_reduction, dram_overhead_bytes;
        uint32_t partial_bytes, merged_lines;
    } writes;
    struct {
        uint32_t least_bytes;
        bool evicts_at_random; // what is left as L1 does
    } carve_out;
    struct {
        uint32_t interval, cycles;
    } refresh;
    uint32_t lines_fetched_ahead, block_release_latency, wavefront_latency, indirect_latency;
    struct {
        uint32_t latency;
        double cycles_per_sector;
    } l2_fabric; // between the sides of an L2 that has several read_copies
} Machine;

// `name` is a built-in machine, or the path of a JSON file, which may extend another machine.
bool machine_load(Machine *machine, const char *name, Error *error);
// The name of a built-in card, given that or the name that its driver reports. Otherwise NULL.
const char *machine_card(const char *name);
// The built-in card that is most like one of this architecture, from sm_70 on.
const char *machine_nearest(uint32_t architecture);
// Applies "KEY=VALUE". Call machine_validate after the last.
bool machine_set(Machine *machine, const char *assignment, Error *error);
bool machine_validate(const Machine *machine, Error *error);
// A numeric or true-or-false field by its key, such as "sm.count" or "limits.block[2]".
bool machine_get(const Machine *machine, const char *key, double *value);
// A hash of every field, by which stored results are matched.
uint64_t machine_fingerprint(uint64_t seed, const Machine *machine);

// The share of lines whose home in L2 is on another side than an SM's own.
static inline double far_share(const Machine *machine) { return 1 - 1.0 / machine->l2.read_copies; }

// Whether a contracted multiply and add round only once. Single precision has had that since sm_20.
static inline bool machine_contracts(const Machine *machine) { return machine->architecture >= 20; }

// Bytes that the memory bus can move in one of the SMs' cycles.
static inline double memory_bytes_per_cycle(const Machine *machine) {
    return machine->memory.bus_bits / 8.0 * 2 * machine->memory.clock_mhz / machine->clock_mhz;
}
