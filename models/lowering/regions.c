// Groups basic blocks into regions, the units of scheduling, and picks the loops to unroll.
//
// Short forward branches become predicates: if-conversion (Allen, Kennedy, Porterfield and Warren). So a
// region is like a hyperblock (Mahlke and others): consecutive nodes, entered only at the first and here also
// left only from the last. Every node is in exactly one. A loop is unrolled only if it is a single region.
#include "models/lowering/passes.h"

#include <stdlib.h>

// The bound on accesses keeps an unrolled region's request numbers within their 16 bits.
enum { COPIES = 4, MOST_ACCESSES = 2000 };

// What some consecutive nodes hold, leaving out their branches.
typedef struct {
    uint32_t instructions, global_loads, shared_loads;
    uint32_t tests; // instructions whose result is a predicate
    bool has_long_sequence, has_exchange;
} Contents;

// ptxas measures code before it combines instructions or splits 64-bit ones. It has by then expanded bit
// counts and the scaling of subnormals.
static uint32_t size_of(const Machine *machine, const Choice *choice) {
    enum { WIDE_BIT_COUNT = 5 };
    if (!has_modern_ptxas(machine) || choice->operation == MACHINE_SFU_SCALED)
        return choice->times * machine->costs[choice->operation].instructions;
    if (choice->operation == MACHINE_BIT_COUNT && choice->times > 1) return WIDE_BIT_COUNT;
    return 1U + choice->is_combined;
}

static void add_contents(const Lowerer *lowerer, uint32_t first_node, uint32_t last_node,
                         Contents *contents) {
    for (uint32_t i = lowerer->flow->nodes[first_node].first_instruction;
         i < lowerer->flow->nodes[last_node].end_instruction; i++) {
        const Choice *choice = &lowerer->choices[i];
        const Instruction *instruction = &lowerer->code[i];
        if (choice->is_dropped || instruction->opcode == OP_branch) continue;
        uint32_t count = size_of(lowerer->machine, choice);
        bool loads = instruction->opcode == OP_load || instruction->opcode == OP_texture;
        contents->instructions += count;
        contents->tests +=
            instruction->result_count && instruction->results->width == WIDTH_PREDICATE ? count : 0;
        contents->global_loads += loads && leaves_the_sm(choice->operation);
        contents->shared_loads += loads && choice->operation == MACHINE_SHARED;
        contents->has_long_sequence |= is_long_sequence(lowerer->machine, choice->operation);
        contents->has_exchange |= is_exchange(instruction);
    }
}

static Contents contents_of(const Lowerer *lowerer, uint32_t first_node, uint32_t last_node) {
    Contents contents = {0};
    add_contents(lowerer, first_node, last_node, &contents);
    return contents;
}

// Whether nothing in it but a branch or an exchange ends a basic block.
static bool is_plain(const Lowerer *lowerer, uint32_t n) {
    const FlowNode *node = &lowerer->flow->nodes[n];
    for (uint32_t i = node->first_instruction; i < node->end_instruction; i++) {
        const Instruction *instruction = &lowerer->body->instructions[i];
        if (ends_basic_block(instruction) && instruction->opcode != OP_branch && !is_exchange(instruction))
            return false;
    }
    return n + 1 < lowerer->flow->count;
}

// The function's end and a lone return do, and so does what must happen on time.
static bool starts_own_region(const Lowerer *lowerer, uint32_t n) {
    const FlowNode *node = &lowerer->flow->nodes[n];
    for (uint32_t i = node->first_instruction; i < node->end_instruction; i++)
        if (is_timed_event(&lowerer->body->instructions[i])) return true;
    return n + 1 == lowerer->flow->count || is_lone_return(node);
}

// Whether control goes only forwards from `from` to `to`, and enters nowhere between.
static bool is_single_entry(const Lowerer *lowerer, uint32_t from, uint32_t to) {
    for (uint32_t n = from; n < to; n++) {
        const FlowNode *node = &lowerer->flow->nodes[n], *next = node + 1;
        if (!is_plain(lowerer, n)) return false;
        for (uint32_t s = 0; s < node->successor_count; s++)
            if (node->successors[s] <= n || node->successors[s] > to) return false;
        for (uint32_t p = 0; p < next->predecessor_count; p++)
            if (next->predecessors[p] < from || next->predecessors[p] > n) return false;
    }
    return true;
}

// The instructions on one way from a branch to `join`, or UINT32_MAX if that way branches again. A test that
// comes first and skips the rest does not count: as in `a && b`, it joins the outer one.
static uint32_t arm_length(const Lowerer *lowerer, uint32_t n, uint32_t join) {
    Contents arm = {0};
    while (n != join) {
        const FlowNode *node = &lowerer->flow->nodes[n];
        add_contents(lowerer, n, n, &arm);
        if (!node->successor_count) break;
        n = node->successors[0];
        if (node->successor_count == 1) continue;
        if (arm.instructions > arm.tests || (n != join && node->successors[1] != join)) return UINT32_MAX;
        if (n == join) n = node->successors[1];
    }
    return arm.instructions;
}

// ptxas limits each arm by itself, and goes further to get a global load started early.
static bool is_if_converted(const Lowerer *lowerer, uint32_t n, uint32_t join) {
    enum { MOST_WITH_A_LOAD = 20 };
    const FlowNode *node = &lowerer->flow->nodes[n];
    Contents all = contents_of(lowerer, n + 1, join - 1);
    uint32_t most = lowerer->machine->assembler.predicated_instructions;
    if (all.has_exchange) return false;
    if (!has_modern_ptxas(lowerer->machine)) return all.instructions <= most;
    if (most && all.global_loads) most = MAX(most, MOST_WITH_A_LOAD);
    for (uint32_t s = 0; s < node->successor_count; s++)
        if (arm_length(lowerer, node->successors[s], join) > most) return false;
    return !all.has_long_sequence;
}

// Whether `n` ends in a branch over just the next node. Others may jump to the same place, as an outer `if`
// does.
static bool skips_one_node(const Lowerer *lowerer, uint32_t n) {
    const FlowNode *node = &lowerer->flow->nodes[n], *arm = node + 1;
    return node->successor_count == 2 && node->successors[0] == n + 2 && node->reconvergence == n + 2 &&
           arm->predecessor_count == 1 && arm->successor_count == 1 && arm->successors[0] == n + 2 &&
           is_plain(lowerer, n) && is_plain(lowerer, n + 1);
}

// The node at which a region that has reached `n` goes on, or NO_NODE.
static uint32_t continuation(const Lowerer *lowerer, uint32_t n) {
    enum { MOST_NODES = 8 };
    const FlowNode *node = &lowerer->flow->nodes[n];
    uint32_t next = node->successor_count > 1 ? node->reconvergence : n + 1;
    if (next <= n || next >= lowerer->flow->count || next > n + MOST_NODES ||
        starts_own_region(lowerer, next))
        return NO_NODE;
    if (is_single_entry(lowerer, n, next))
        return next == n + 1 || is_if_converted(lowerer, n, next) ? next : NO_NODE;
    bool ends_with_arm =
        has_modern_ptxas(lowerer->machine) && skips_one_node(lowerer, n) && is_if_converted(lowerer, n, next);
    return ends_with_arm ? n + 1 : NO_NODE;
}

// A basic one: the region steps it by a constant.
static bool is_induction_variable(const Lowerer *lowerer, const Operand *counter, const CodeRegion *region) {
    if (!is_register(counter)) return false;
    uint32_t writer = lowerer->values[counter->index].writer, node = lowerer->choices[writer].node;
    const Instruction *step = &lowerer->code[writer];
    return lowerer->values[counter->index].writes > 1 && node >= region->first_node &&
           node <= region->last_node && work_of(step) == WORK_INT_ADD && step->source_count == 2 &&
           is_register(step->sources) && step->sources->index == counter->index &&
           is_literal(&step->sources[1]);
}

// ptxas allows a longer body if it has loads, whose latencies the copies would overlap. It does not matter
// whether NVVM has unrolled the loop already.
static bool is_worth_unrolling(const Lowerer *lowerer, const CodeRegion *region) {
    enum { FOR_A_SHARED_LOAD = 4 };
    Contents body = contents_of(lowerer, region->first_node, region->last_node);
    uint32_t most = lowerer->machine->assembler.unrolled_instructions / COPIES;
    if (!most || body.has_long_sequence) return false;
    return body.global_loads ? body.instructions + body.global_loads < 2 * most
                             : body.instructions <= most + FOR_A_SHARED_LOAD * body.shared_loads;
}

// More than 1 for a small loop whose trip count is known when it starts.
static uint32_t unroll_factor(const Lowerer *lowerer, const CodeRegion *region) {
    const FlowNode *first = &lowerer->flow->nodes[region->first_node],
                   *last = &lowerer->flow->nodes[region->last_node];
    const Instruction *branch = last->control ? &lowerer->code[last->end_instruction - 1] : NULL;
    if (!branch || branch->opcode != OP_branch || last->successors[0] != region->first_node ||
        !is_plain(lowerer, region->last_node))
        return 1;
    const Instruction *test = only_writer(lowerer, &branch->guard);
    if (!test || work_of(test) != WORK_COMPARE || test->source_count != 2 ||
        lowerer->body->statements[first->first_statement].forbids_unrolling)
        return 1;
    if (!is_induction_variable(lowerer, &test->sources[0], region) &&
        !is_induction_variable(lowerer, &test->sources[1], region))
        return 1;
    return is_worth_unrolling(lowerer, region) ? COPIES : 1;
}

// A dropped branch keeps its guard, which sequence.c makes the predicate of what follows.
static void drop_inner_branches(Lowerer *lowerer, const CodeRegion *region) {
    for (uint32_t n = region->first_node; n <= region->last_node; n++) {
        const FlowNode *node = &lowerer->flow->nodes[n];
        if (!node->control || node->control->opcode != OP_branch) continue;
        // A lone jump is absorbed by the branch before it.
        bool is_lone = node->successor_count == 1 && node->successors[0] > n &&
                       (node->successors[0] == n + 1 || !contents_of(lowerer, n, n).instructions);
        if (n < region->last_node || is_lone) lowerer->choices[node->end_instruction - 1].is_dropped = true;
    }
}

// Marks each branch that leaves a loop, or that reconverges where an earlier one does.
static bool *find_covered_branches(const Flow *flow) {
    bool *is_covered = allocate(flow->count, sizeof *is_covered),
         *is_join = allocate(flow->count, sizeof *is_join);
    for (uint32_t n = 0; n < flow->count; n++) {
        uint32_t join = flow->nodes[n].reconvergence;
        if (flow->nodes[n].successor_count < 2 || join >= flow->count) continue;
        is_covered[n] = is_join[join];
        is_join[join] = true;
    }
    // The last nodes of the loops around `n`, with the innermost on top.
    uint32_t *latches = allocate(flow->count, sizeof *latches), depth = 0;
    for (uint32_t n = flow->count; n-- > 0;) {
        if (flow->nodes[n].successor_count) latches[depth++] = n;
        while (depth && flow->nodes[latches[depth - 1]].successors[0] > n) depth--;
        is_covered[n] |= depth && latches[depth - 1] < flow->nodes[n].reconvergence;
    }
    free(latches);
    free(is_join);
    return is_covered;
}

// A branch that may split a warp comes with BSSY and BSYNC, which bring its lanes together again. A loop's
// are outside it, a chain of `else if` shares one pair, and lanes that go on to return need none.
static void add_convergence_barrier(Lowerer *lowerer, uint32_t n) {
    const FlowNode *node = &lowerer->flow->nodes[n];
    if (!lowerer->machine->sm.independent_thread_scheduling || !node->control ||
        node->control->opcode != OP_branch || node->reconvergence == NO_NODE || node->reconvergence <= n ||
        starts_own_region(lowerer, node->reconvergence))
        return;
    const Operand *guard = &lowerer->code[node->end_instruction - 1].guard;
    if (is_register(guard) && !lowerer->values[guard->index].is_uniform)
        lowerer->choices[node->end_instruction - 1].times += 2;
}

void form_regions(Lowerer *lowerer, LoweredFunction *lowered) {
    const Flow *flow = lowerer->flow;
    lowered->regions = arena_allocate(&lowerer->lowered_kernel->arena, flow->count, sizeof *lowered->regions);
    lowered->region_of_node =
        arena_allocate(&lowerer->lowered_kernel->arena, flow->count, sizeof *lowered->region_of_node);
    bool *is_covered = find_covered_branches(flow);
    for (uint32_t first = 0, last; first < flow->count; first = last + 1) {
        uint32_t first_access = lowerer->access_numbers[flow->nodes[first].first_instruction], next;
        for (last = first; (next = continuation(lowerer, last)) != NO_NODE; last = next)
            if (lowerer->access_numbers[flow->nodes[next].end_instruction] - first_access > MOST_ACCESSES)
                break;
        for (uint32_t n = first; n <= last; n++) lowered->region_of_node[n] = lowered->region_count;
        CodeRegion *region = &lowered->regions[lowered->region_count++];
        *region = (CodeRegion){first, last, first_access,
                               .access_count =
                                   lowerer->access_numbers[flow->nodes[last].end_instruction] - first_access};
        region->copies = unroll_factor(lowerer, region);
        drop_inner_branches(lowerer, region);
        if (!is_covered[last]) add_convergence_barrier(lowerer, last);
    }
    free(is_covered);
}
