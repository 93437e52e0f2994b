// Every extern __shared__ array starts at the same address, which surprises those who declare two.
//
// It may also be meant: to reuse the memory in a later phase, or to read it as another type. So the warning
// is only for a read through one array, of a byte that was written through it and then through another.
#include "sim/engine/access.h"
#include "sim/engine/explain.h"
#include "sim/engine/handlers.h"

static void warn_of_aliases(Worker *worker, const Op *op, AliasWrites writes) {
    FOR_EACH (known, worker->findings)
        if (known->kind == FINDING_ALIASING) return;
    const Variable *const *aliases = worker->launch->program->aliases.items;
    const char *read = aliases[writes.overwritten - 1]->source_name,
               *written = aliases[writes.latest - 1]->source_name;
    Finding finding = launch_finding(
        worker->launch, FINDING_ALIASING, SEVERITY_WARNING,
        user_location(worker->frame, op->instruction->statement),
        format_string("%s and %s are the same memory: this read of %s gets what was written to %s", read,
                      written, read, written));
    finding.explanation = copy_string("Every extern __shared__ array starts at the same address.");
    finding.fix = format_string(
        "Declare only %s, and make %s a pointer past its last element. Launch with the bytes of both.", read,
        written);
    ARRAY_PUSH(worker->findings, finding);
}

// A copy of an access's op, with its address's origins as `result`.
const Op *watch_aliases(const Op *op, char *registers, LaneMask lanes, Worker *worker) {
    const Instruction *instruction = op->instruction;
    const Program *program = worker->launch->program;
    const SharedArray *dynamic = &worker->launch->shared_arrays[program->shared.count - 1];
    const Origin *origins = (const Origin *)operand_vreg(worker, registers, op->result);
    uint64_t addresses[WARP_SIZE];
    shared_addresses(worker, op, registers, lanes, addresses);
    FOR_EACH_LANE (lane, lanes) {
        uint64_t first = addresses[lane] - SHARED_WINDOW - dynamic->start,
                 number = origins[lane] - program->shared.count;
        uint8_t alias = number <= MIN(program->aliases.count, UINT8_MAX) ? (uint8_t)number : 0;
        for (uint64_t byte = first;
             byte < dynamic->bytes && byte < first + access_bytes(&instruction->access); byte++) {
            AliasWrites *writes = &worker->warp->block->alias_writes[byte];
            if (writes->latest == alias) continue;
            if (use_of(instruction) != USE_WRITE && alias && writes->latest && writes->overwritten == alias)
                warn_of_aliases(worker, op, *writes);
            if (use_of(instruction) != USE_READ) *writes = (AliasWrites){alias, writes->latest};
        }
    }
    return run_next(op, registers, lanes, worker);
}
