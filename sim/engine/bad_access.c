// Says what is wrong with an address: which array it missed, and by how much.
#include "sim/engine/access.h"
#include "sim/engine/fault.h"

#include <inttypes.h>

typedef struct {
    char *where, *fix;
} Diagnosis;

// "at byte 2048 of NAME, which has 2048 (index 512 of 512)"
static Diagnosis missed(const char *name, int64_t offset, uint64_t size, uint64_t bytes) {
    const char *fix =
        offset < 0 ? "Check for a negative index."
                   : "Check the index against the array's length, and that surplus threads skip the access.";
    return (Diagnosis){format_string("at byte %" PRId64 " of %s, which has %" PRIu64 " bytes (index %" PRId64
                                     " of %" PRIu64 ")",
                                     offset, name, size, offset / (int64_t)bytes, size / bytes),
                       copy_string(fix)};
}

static Diagnosis diagnose_shared(const Worker *worker, uint32_t address, uint64_t bytes) {
    // An address just below an array's slot belongs to that array, by a negative index.
    uint32_t slot = (address + SHARED_SLOT / 4) / SHARED_SLOT;
    if (slot >= worker->shared_array_count)
        return (Diagnosis){format_string("at shared address 0x%x, which is in no shared array", address),
                           NULL};
    const SharedArray *array = &worker->shared_arrays[slot];
    bool is_dynamic = slot + 1 == worker->shared_array_count;
    char *name = array->variable ? format_string("%sshared array %s", is_dynamic ? "dynamic " : "",
                                                 array->variable->source_name)
                                 : copy_string("dynamic shared memory");
    Diagnosis diagnosis = missed(name, (int32_t)(address - array->start), array->bytes, bytes);
    free(name);
    if (is_dynamic) {
        free(diagnosis.fix);
        diagnosis.fix = copy_string("Its size, in bytes, is the third argument of <<<...>>>, or --shared.");
    }
    return diagnosis;
}

static Diagnosis diagnose_global(const Worker *worker, uint64_t address, uint64_t bytes) {
    enum { NULL_PAGES = 1 << 24 };
    const Launch *launch = worker->launch;
    const Allocation *allocation = space_of_address(address) == SPACE_PARAMETER
                                       ? &launch->parameters
                                       : memory_nearest(launch->memory, address);
    if (address < NULL_PAGES)
        return (Diagnosis){format_string("at 0x%" PRIx64 ", through a null pointer", address),
                           copy_string("Check that the pointer was set, and that its allocation succeeded.")};
    if (!allocation)
        return (Diagnosis){
            format_string("at 0x%" PRIx64 ", which is in no device allocation", address),
            copy_string(
                "If it points to the host's memory, use cudaMalloc and cudaMemcpy, or cudaMallocManaged.")};
    char *name = allocation->name ? copy_string(allocation->name)
                                  : format_string("the allocation at 0x%" PRIx64, allocation->start);
    Diagnosis diagnosis;
    if (!allocation->host && allocation_holds(allocation, address, 1))
        diagnosis = (Diagnosis){format_string("in %s, after it was freed", name),
                                copy_string("Free it after the last kernel that uses it.")};
    else if (allocation_holds(allocation, address, bytes))
        diagnosis = (Diagnosis){format_string("in %s, which is read-only", name), NULL};
    else
        diagnosis = missed(name, (int64_t)(address - allocation->start), allocation->bytes, bytes);
    free(name);
    return diagnosis;
}

static Diagnosis diagnose(const Worker *worker, const Op *op, uint64_t address, uint64_t bytes) {
    Space space = space_of_address(address);
    if (op->instruction->access.space == SPACE_GLOBAL && space != SPACE_GLOBAL &&
        op->instruction->opcode != OP_async_copy)
        return (Diagnosis){
            format_string("by a global instruction, at an address in %s memory", space_name(space)),
            copy_string("Use the instruction for that space, or a generic one.")};
    if (space == SPACE_SHARED) return diagnose_shared(worker, (uint32_t)address, bytes);
    if (space == SPACE_LOCAL)
        return missed("the thread's local memory", (int32_t)address, worker->frame->local_end, bytes);
    return diagnose_global(worker, address, bytes);
}

void report_bad_access(Worker *worker, const Op *op, unsigned lane, uint64_t address, uint64_t bytes,
                       Use use) {
    static const char *const VERBS[] = {"read", "write", "atomic update"};
    char *thread = describe_thread(worker->warp, lane);
    Finding *fault;
    if (address % bytes && lane_memory(worker, lane, address, 1, use) && op->instruction->opcode != OP_call) {
        Space space = space_of_address(address);
        fault = raise_fault(worker, op, FINDING_MISALIGNED,
                            "misaligned %s of %" PRIu64 " bytes at %s address 0x%" PRIx64, VERBS[use], bytes,
                            space_name(space), address - space_window(space));
        fault->fix = format_string(
            "The address must be a multiple of %" PRIu64 ". Look for a pointer cast to a wider type.", bytes);
    } else {
        Diagnosis diagnosis = diagnose(worker, op, address, bytes);
        fault = raise_fault(worker, op, FINDING_OUT_OF_BOUNDS, "%s of %" PRIu64 " byte%s %s", VERBS[use],
                            bytes, plural(bytes), diagnosis.where);
        fault->fix = diagnosis.fix;
        free(diagnosis.where);
    }
    fault->explanation = format_string("First by %s.", thread);
    free(thread);
}
