// A trap gives no reason. Two that the author never wrote are known by the code around them.
#include "sim/engine/access.h"
#include "sim/engine/fault.h"

// Where nvcc can tell that an atomic's address is local, it puts a trap before it. No branch leads past that
// trap, as one would past the author's own.
static bool precedes_local_atomic(const BasicBlock *bb) {
    const FlowNode *next = bb[1].node;
    if (is_guarded(bb->control->instruction)) return false;
    for (uint32_t p = 0; p < next->predecessor_count; p++)
        if (next->predecessors[p] != basic_block_node_index(bb)) return false;
    for (uint32_t i = next->first_instruction; i < next->end_instruction; i++) {
        const Instruction *each = &bb->routine->instructions[i];
        if (!is_lane_operation(each->opcode))
            return each->opcode == OP_atomic || each->opcode == OP_atomic_128;
    }
    return false;
}

static bool reads_grid_workspace(const Program *program) {
    FOR_EACH_BASIC_BLOCK (bb, program) {
        for (uint32_t i = bb->node->first_instruction; i < bb->node->end_instruction; i++) {
            const Instruction *each = &bb->routine->instructions[i];
            if (each->opcode == OP_special && each->variant == SPECIAL_GRID_WORKSPACE_LOW) return true;
        }
    }
    return false;
}

void report_trap(Worker *worker, const BasicBlock *bb, unsigned lane) {
    if (precedes_local_atomic(bb)) {
        report_local_atomic(worker, bb->control, lane);
        return;
    }
    char *thread = describe_thread(worker->warp, lane);
    Finding *fault = raise_fault(worker, bb->control, FINDING_TRAP, "%s trapped", thread);
    free(thread);
    if (worker->launch->workspace || !reads_grid_workspace(worker->launch->program)) {
        if (bb->node->end_instruction == bb->routine->function->body->instruction_count)
            fault->fix = copy_string(
                "If the source has no trap here, read the compiler's warnings: nvcc can leave only a "
                "trap in place of an atomic on a local variable.");
        return;
    }
    fault->explanation =
        copy_string("The kernel uses its grid group, whose sync() traps unless the launch is cooperative.");
    fault->fix =
        copy_string("Launch it with cudaLaunchCooperativeKernel instead of <<<...>>>, or split it into two "
                    "kernels at the sync().");
}
