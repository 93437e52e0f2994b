#include "traces/sm_details.h"

static const char *const UNITS[] = {UNIT_WORDS};

static void put_resources(JsonWriter *json, const char *key, SmResources resources) {
    json_begin_object(json, key);
    json_put_whole(json, "warps", resources.warps);
    json_put_whole(json, "registers", resources.registers);
    json_put_whole(json, "sharedBytes", resources.shared_bytes);
    json_end_object(json);
}

// Where warps get registers one by one, block_resources also counts a share of what no warp can use.
static SmResources allocated_to_block(const Launch *launch) {
    const __auto_type allocation = &launch->machine->allocation;
    SmResources block = block_resources(launch->machine, launch->demand);
    if (allocation->registers == REGISTERS_PER_WARP)
        block.registers =
            block.warps * (uint32_t)round_up((size_t)launch->demand.registers_per_thread * WARP_SIZE,
                                             allocation->register_unit);
    return block;
}

static void put_machine(JsonWriter *json, const Launch *launch) {
    static const char *const POLICIES[] = {[POLICY_ROUND_ROBIN] = "round-robin",
                                           [POLICY_GREEDY_THEN_OLDEST] = "greedy-then-oldest",
                                           [POLICY_TWO_LEVEL] = "two-level",
                                           [POLICY_OLDEST_BLOCK] = "oldest-block"};
    const Machine *machine = launch->machine;
    json_begin_object(json, "machine");
    json_put_whole(json, "schedulers", machine->sm.schedulers);
    json_put_whole(json, "issueCycles", machine->sm.issue_cycles);
    json_put_string(json, "policy", POLICIES[machine->sm.policy]);
    json_put_flag(json, "hasL1", machine->l1.caches == CACHES_EVERYTHING);
    json_put_flag(json, "hasL2", machine->l2.caches == CACHES_EVERYTHING);
    json_begin_array(json, "units");
    for (ExecutionUnit unit = UNIT_SP; unit < UNIT_COUNT; unit++) {
        if (actual_unit(machine, unit) != unit) continue;
        json_begin_array(json, NULL);
        json_put_whole(json, NULL, unit);
        json_put_string(json, NULL, UNITS[unit]);
        json_put_real(json, NULL, WARP_SIZE / cycles_per_pass(machine, unit));
        json_end_array(json);
    }
    json_end_array(json);
    put_resources(json, "sm", sm_resources(machine));
    put_resources(json, "block", allocated_to_block(launch));
    json_end_object(json);
}

static void put_slots(JsonWriter *json, const uint16_t *slots, size_t count) {
    json_begin_array(json, NULL);
    for (size_t i = 0; i < count; i++)
        if (slots[i] >= FIRST_SLOT) json_put_whole(json, NULL, slots[i] - FIRST_SLOT);
    json_end_array(json);
}

// NULL if it has none, or one that the frontend made up.
static const char *result_name(const LoggedOp *logged) {
    const Instruction *instruction = logged->op->instruction;
    return instruction->result_count
               ? logged->routine->function->body->registers[instruction->results->index].name
               : NULL;
}

static bool writes_memory(const MachineOp *op) {
    if (op->role == ROLE_SPILL) return op->results[0] == UNREAD_SLOT;
    Opcode opcode = op->instruction->opcode;
    return opcode == OP_store || opcode == OP_atomic || opcode == OP_atomic_128;
}

static void put_op(JsonWriter *json, const LoggedOp *logged) {
    const MachineOp *op = logged->op;
    json_begin_array(json, NULL);
    json_put_whole(json, NULL, logged->routine->first_statement + op->instruction->statement);
    json_put_flag(json, NULL, op->role == ROLE_SPILL);
    json_put_flag(json, NULL, writes_memory(op));
    json_put_string(json, NULL, result_name(logged));
    put_slots(json, op->sources, MOST_SOURCES);
    put_slots(json, op->results, op->control ? 1 : MOST_RESULTS);
    put_slots(json, op->results + 1, op->control ? 1 : 0);
    json_end_array(json);
}

static void put_stack(JsonWriter *json, const LoggedStack *stack) {
    json_begin_array(json, NULL);
    json_put_whole(json, NULL, stack->depth);
    for (uint32_t i = 0; i < stack->count; i++)
        json_put_wholes(json, NULL, (uint32_t[]){stack->entries[i].lanes, stack->entries[i].statement}, 2);
    json_end_array(json);
}

// Times count from the issue, which is shorter.
static void put_issue(JsonWriter *json, const LoggedIssue *issue) {
    Cycle cycle = issue->cycle;
    json_begin_array(json, NULL);
    PUT_WHOLES(json, (uint64_t)cycle, issue->slot, issue->scheduler, issue->op, issue->stack,
               issue->idle_lanes, issue->instructions, issue->diverges,
               (uint64_t)(issue->scheduler_free - cycle), (uint64_t)MAX(issue->done - cycle, 0),
               (uint64_t)MAX(issue->read - cycle, 0));
    for (const UnitUse *use = issue->uses; use < issue->uses + COUNT_OF(issue->uses) && use->unit; use++) {
        json_put_whole(json, NULL, use->unit);
        json_put_real(json, NULL, use->start - (double)cycle);
        json_put_real(json, NULL, use->cycles);
    }
    json_end_array(json);
}

static void put_accesses(JsonWriter *json, const IssueLog *log) {
    static const char *const LEVELS[] = {MEMORY_LEVEL_WORDS};
    json_begin_array(json, "accesses");
    FOR_EACH (issue, log->issues) {
        if (!issue->level) continue;
        json_begin_array(json, NULL);
        json_put_string(json, NULL, LEVELS[issue->level]);
        PUT_WHOLES(json, (uint64_t)(issue - log->issues.items), issue->transactions, issue->conflicts);
        json_end_array(json);
    }
    json_end_array(json);
}

static void put_arrivals(JsonWriter *json, const IssueLog *log) {
    json_begin_array(json, "arrivals");
    FOR_EACH (issue, log->issues) {
        if (!issue->arrival) continue;
        const LoggedArrival *arrival = &log->arrivals.items[issue->arrival - 1];
        json_put_wholes(json, NULL,
                        (uint32_t[]){(uint32_t)(issue - log->issues.items), arrival->barrier,
                                     arrival->expected_warps, arrival->release, arrival->waits},
                        5);
    }
    json_end_array(json);
}

void put_sm_details(JsonWriter *json, const Launch *launch, const IssueLog *log) {
    json_begin_object(json, "smLog");
    put_machine(json, launch);
    json_begin_array(json, "ops");
    FOR_EACH (op, log->ops) put_op(json, op);
    json_end_array(json);
    json_begin_array(json, "stacks");
    FOR_EACH (stack, log->stacks) put_stack(json, *stack);
    json_end_array(json);
    json_begin_array(json, "issues");
    FOR_EACH (issue, log->issues) put_issue(json, issue);
    json_end_array(json);
    put_accesses(json, log);
    put_arrivals(json, log);
    json_end_object(json);
}
