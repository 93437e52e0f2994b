#include "models/assembler/work.h"

static void start_job(Job *job) {
    const Body *body = job->body = job->function->body;
    Arena *arena = &job->arena;
    job->flow = job->function->flow;
    job->code = arena_copy(arena, body->instructions, body->instruction_count, sizeof *job->code);
    job->values = arena_allocate(arena, body->register_count, sizeof *job->values);
    job->current = arena_allocate(arena, body->register_count, sizeof *job->current);
    job->is_live_in = arena_allocate(arena, body->register_count, sizeof *job->is_live_in);
    job->slots = arena_allocate(arena, body->register_count, sizeof *job->slots);
    job->choices = arena_allocate(arena, body->instruction_count + 1, sizeof *job->choices);
    job->access_numbers = arena_allocate(arena, body->instruction_count + 1, sizeof *job->access_numbers);
    for (uint32_t n = 0; n < job->flow->count; n++) {
        for (uint32_t i = job->flow->nodes[n].first_instruction; i < job->flow->nodes[n].end_instruction;
             i++) {
            Instruction *instruction = &job->code[i];
            instruction->results =
                arena_copy(arena, instruction->results, instruction->result_count, sizeof(Operand));
            instruction->sources =
                arena_copy(arena, instruction->sources, instruction->source_count, sizeof(Operand));
            job->choices[i].node = n;
            job->access_numbers[i + 1] = job->access_numbers[i] + makes_request(instruction);
        }
    }
}

static uint32_t least_pressure(Job *job, const AssembledFunction *assembled) {
    uint32_t most = 0;
    for (const CodeRegion *region = assembled->regions; region < assembled->regions + assembled->region_count;
         region++) {
        Sequence sequence = sequence_of(job, region, 1);
        uint32_t pressure = sequence_pressure(job, &sequence, NULL);
        most = MAX(most, pressure);
        sequence_release(&sequence);
    }
    return most;
}

typedef struct {
    uint32_t budget, limit;
    uint32_t most, across_calls;
} Pressure;

static MachineOps assemble_region(Job *job, const CodeRegion *region, uint32_t copies, Pressure *pressure) {
    Sequence sequence = sequence_of(job, region, copies);
    schedule(job, &sequence, pressure->budget);
    uint32_t needed = sequence_pressure(job, &sequence, NULL);
    pressure->most = MAX(pressure->most, needed);
    if (sequence.steps.count &&
        sequence.steps.items[sequence.steps.count - 1].choice.operation == MACHINE_CALL)
        pressure->across_calls = MAX(pressure->across_calls, needed);
    if (needed > pressure->limit) add_spills(job, &sequence, needed - pressure->limit);
    MachineOps ops = place(job, &sequence);
    sequence_release(&sequence);
    return ops;
}

// An assembler spends registers on early loads as long as they cost no occupancy.
static uint32_t budget_for(const Machine *machine, uint32_t least) {
    uint32_t reserved = machine->assembler.reserved_registers,
             free_of_charge = machine->sm.registers / machine->sm.threads;
    uint32_t step = machine->allocation.registers == REGISTERS_PER_WARP
                        ? MAX(machine->allocation.register_unit / WARP_SIZE, 1)
                        : 1;
    return MAX(free_of_charge, (uint32_t)round_up(least + reserved, step)) - reserved;
}

static Pressure assemble_function(Job *job, AssembledFunction *assembled, uint32_t limit) {
    start_job(job);
    fold(job);
    remove_dead_code(job);
    study_values(job);
    choose_operations(job);
    fuse(job);
    job->liveness = liveness_of(job->body, job->code, job->flow);
    for (uint32_t bit = 0; bit < job->liveness.tracked_count; bit++)
        job->slots[job->liveness.tracked[bit]] = job->first_slot + bit;
    form_regions(job, assembled);
    uint32_t budget = budget_for(job->machine, least_pressure(job, assembled));
    Pressure pressure = {MIN(budget, limit), .limit = limit};
    for (CodeRegion *region = assembled->regions; region < assembled->regions + assembled->region_count;
         region++) {
        region->ops = assemble_region(job, region, 1, &pressure);
        if (region->copies > 1) region->unrolled = assemble_region(job, region, region->copies, &pressure);
        job->assembly->most_requests =
            MAX(job->assembly->most_requests, region->copies * region->access_count);
    }
    liveness_release(&job->liveness);
    arena_release(&job->arena);
    return pressure;
}

// Device functions share one range of slots, above the kernel's.
Assembly *assemble(const Machine *machine, const Function *const *functions, size_t count,
                   uint32_t register_limit) {
    Assembly *assembly = allocate(1, sizeof *assembly);
    assembly->functions = arena_allocate(&assembly->arena, count, sizeof *assembly->functions);
    assembly->function_count = count;
    uint32_t reserved = machine->assembler.reserved_registers,
             limit = MAX(register_limit, reserved + 1) - reserved;
    uint32_t first_slot = assembly->slot_count = FIRST_SLOT, most = 0, across_calls = 0;
    for (size_t f = 0; f < count; f++) {
        assembly->functions[f].function = functions[f];
        if (!functions[f]->body) continue;
        Job job = {machine, assembly, .function = functions[f], .first_slot = first_slot};
        Pressure pressure = assemble_function(&job, &assembly->functions[f], limit);
        most = MAX(most, across_calls + pressure.most);
        if (f > 0) continue;
        first_slot = assembly->slot_count;
        across_calls = pressure.across_calls;
    }
    assembly->wanted_registers = MAX(most + reserved, 1);
    assembly->registers = MIN(assembly->wanted_registers, register_limit);
    return assembly;
}

void assembly_free(Assembly *assembly) {
    if (assembly) arena_release(&assembly->arena);
    free(assembly);
}
