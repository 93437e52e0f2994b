// Loads PTX, launches it, reads a count, and watches every barrier with an observer of its own.
//
//   cc count_barriers.c $(pkg-config --cflags --libs warpsim)
#include <stdio.h>
#include <string.h>
#include <warpsim.h>

static const char PTX[] = ".entry square(.param .u64 out) {\n"
                          "  .reg .u32 %t, %square;\n"
                          "  .reg .u64 %address;\n"
                          "  mov.u32 %t, %tid.x;\n"
                          "  mul.lo.u32 %square, %t, %t;\n"
                          "  bar.sync 0;\n"
                          "  ld.param.u64 %address, [out];\n"
                          "  mad.wide.u32 %address, %t, 4, %address;\n"
                          "  st.global.u32 [%address], %square;\n"
                          "}\n";

static void on_instruction(void *context, const WarpsimInstruction *instruction) {
    if (strcmp(instruction->kind, "barrier") != 0) return;
    printf("warp %u is at the barrier on line %u\n", instruction->warp, instruction->line);
    ++*(int *)context;
}

int main(void) {
    WarpsimDevice *device;
    WarpsimModule *module;
    WarpsimKernel *kernel;
    WarpsimAddress out;
    uint32_t squares[64];
    double instructions = 0;
    int barriers = 0;
    int failed = warpsim_open("{\"gpu\": \"g80\"}", &device) ||
                 warpsim_observe(device, &(WarpsimObserver){&barriers, .instruction = on_instruction}) ||
                 warpsim_load(device, &(WarpsimSource){"square.ptx", PTX, sizeof PTX - 1}, 1, &module) ||
                 warpsim_find_kernel(module, "square", &kernel) ||
                 warpsim_allocate(device, WARPSIM_MEMORY_DEVICE, sizeof squares, &out) ||
                 warpsim_launch(kernel, &(WarpsimLaunch){{1, 1, 1}, {64, 1, 1}, .parameters = &out}) ||
                 warpsim_read(device, squares, out, sizeof squares) ||
                 warpsim_count(device, "warp_instructions", &instructions);
    if (failed)
        fprintf(stderr, "%s\n", warpsim_error(device));
    else
        printf("63 squared is %u, after %g warp instructions and %d barriers\n", squares[63], instructions,
               barriers);
    warpsim_close(device);
    return failed;
}
