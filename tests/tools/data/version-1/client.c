// A program written for the warpsim.h beside it. It calls every function there, and prints what it learns.
#include "warpsim.h"

#include <stdio.h>
#include <stdlib.h>

static const char PTX[] = ".global .u32 step = 3;\n"
                          ".extern .shared .u32 tile[];\n"
                          ".entry add(.param .u32 extra, .param .u64 values) {\n"
                          "  .reg .u32 %a, %b; .reg .u64 %own;\n"
                          "  ld.param.u64 %own, [values]; mad.wide.u32 %own, %tid.x, 4, %own;\n"
                          "  ld.global.u32 %a, [step]; ld.param.u32 %b, [extra]; add.u32 %a, %a, %b;\n"
                          "  st.shared.u32 [tile+12], %a;\n"
                          "  red.global.add.u32 [%own], %a; }\n";

static WarpsimDevice *device;

static void need(WarpsimStatus status) {
    if (status == WARPSIM_OK) return;
    fprintf(stderr, "%s\n", warpsim_error(device));
    exit(1);
}

static void on_instruction(void *count, const WarpsimInstruction *instruction) {
    *(int *)count += instruction->line > 0;
}

static void on_access(void *count, const WarpsimInstruction *instruction, const uint64_t addresses[32],
                      uint32_t bytes) {
    (void)count;
    if (instruction->line == 8 && instruction->block == 1)
        printf("%s:%u %.3s is %s in warp %u, lanes %x, %u bytes, %d apart\n", instruction->file,
               instruction->line, instruction->text, instruction->kind, instruction->warp, instruction->lanes,
               bytes, (int)(addresses[1] - addresses[0]));
}

static void use_host_memory(void) {
    static uint32_t own[4];
    WarpsimAddress managed, start;
    WarpsimMemoryKind kind;
    size_t bytes;
    uint64_t before = warpsim_free_bytes(device);
    need(warpsim_allocate(device, WARPSIM_MEMORY_MANAGED, 64, &managed));
    need(warpsim_find_allocation(device, managed + 8, &kind, &start, &bytes));
    *(uint32_t *)(uintptr_t)managed = 77;
    need(warpsim_register(device, own, sizeof own));
    need(warpsim_copy(device, (uintptr_t)own, managed, 4));
    need(warpsim_free(device, (uintptr_t)own));
    need(warpsim_free(device, managed));
    printf("kind %d, start %d, %zu bytes, copied %u, leaked %d\n", kind, start == managed, bytes, own[0],
           (int)(before - warpsim_free_bytes(device)));
}

int main(void) {
    int instructions = 0;
    double value;
    size_t bytes;
    WarpsimModule *module;
    WarpsimKernel *kernel;
    WarpsimAddress step;
    need(warpsim_open("{\"gpu\": \"g80\", \"set\": [\"sm.count=4\"]}", &device));
    need(warpsim_machine_value(device, "sm.count", &value));
    printf("%s with %g SMs\n", warpsim_machine_description(device), value);
    need(warpsim_observe(device, &(WarpsimObserver){&instructions, on_instruction, on_access}));
    need(warpsim_load(device, &(WarpsimSource){"add.ptx", PTX, sizeof PTX - 1}, 1, &module));
    need(warpsim_find_kernel(module, "add", &kernel));
    need(warpsim_find_variable(module, "step", &step, &bytes));
    need(warpsim_write(device, step, &(uint32_t){5}, bytes));
    const WarpsimKernelInfo *info = warpsim_kernel_info(kernel);
    printf("%s has %u parameters in %u bytes, the last of %u at %u; %u threads, %u blocks\n", info->name,
           info->parameter_count, info->parameter_bytes, info->parameter_sizes[1], info->parameter_offsets[1],
           info->max_threads_per_block, warpsim_blocks_per_sm(kernel, 256, 16));

    struct {
        uint32_t extra;
        WarpsimAddress values;
    } parameters = {100, 0};
    uint32_t values[4];
    need(warpsim_allocate(device, WARPSIM_MEMORY_DEVICE, sizeof values, &parameters.values));
    need(warpsim_fill(device, parameters.values, &(uint32_t){1}, 4, 4));
    // What follows the launch in memory is not zero: the library may not read a longer structure.
    struct {
        WarpsimLaunch launch;
        int64_t after[4];
    } two_blocks = {{{2, 1, 1}, {4, 1, 1}, 16, &parameters, 1}, {-1, -1, -1, -1}};
    WarpsimLaunch *launch = &two_blocks.launch;
    need(warpsim_launch(kernel, launch));
    need(warpsim_read(device, values, parameters.values, sizeof values));
    need(warpsim_count(device, "warp_instructions", &value));
    warpsim_output(device, &bytes);
    printf("%u after %g instructions, %d seen, %zu bytes printed\n", values[3], value, instructions, bytes);
    use_host_memory();

    WarpsimKernel *absent;
    printf("statuses %d", warpsim_find_kernel(module, "absent", &absent) == WARPSIM_NOT_FOUND);
    launch->grid[0] = 1000;
    printf(" %d", warpsim_launch(kernel, launch) == WARPSIM_GRID_NOT_RESIDENT);
    launch->grid[0] = 1, launch->block[0] = 5;
    printf(" %d", warpsim_launch(kernel, launch) == WARPSIM_ILLEGAL_ADDRESS);
    warpsim_interrupt(device);
    printf(" %d\n", warpsim_launch(kernel, launch) == WARPSIM_INTERRUPTED);
    warpsim_unload(module);
    warpsim_close(device);
}
