// A GPU as named data. The members' paths are the keys of its JSON, such as sm.count.
#pragma once

#include "support/error.h"

#include <stdint.h>

typedef enum { COALESCE_HALF_WARP_IN_ORDER, COALESCE_SECTORS } CoalescingRule;
typedef enum { BROADCAST_ONE_WORD, BROADCAST_ANY_WORD } BroadcastRule;
typedef enum { REGISTERS_PER_BLOCK, REGISTERS_PER_WARP } RegisterAllocation;

typedef struct {
    char name[64];         // "g80"
    char description[128]; // "GeForce 8800 GTX"
    uint32_t architecture; // 10 for sm_10, 90 for sm_90
    uint32_t address_bits; // how much of a pointer costs registers and arithmetic
    double clock_mhz;
    struct {
        uint32_t count, scalar_processors, special_function_units;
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
    } shared;
    struct {
        uint64_t bytes;
        CoalescingRule coalescing;
        double clock_mhz; // data moves on both edges
        uint32_t bus_bits;
    } memory;
    struct {
        uint32_t bytes; // 0 if global memory is not cached
    } l2;
} Machine;

// `name` is a built-in machine, or the path of a JSON file, which may extend another machine.
bool machine_load(Machine *machine, const char *name, Error *error);
// Applies "KEY=VALUE". Call machine_validate after the last.
bool machine_set(Machine *machine, const char *assignment, Error *error);
bool machine_validate(const Machine *machine, Error *error);
// A numeric or true-or-false field by its key, such as "sm.count" or "limits.block[2]".
bool machine_get(const Machine *machine, const char *key, double *value);
