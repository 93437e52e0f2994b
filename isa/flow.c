#include "isa/flow.h"

#include <string.h>

bool reads_clock(const Instruction *instruction) {
    return instruction->opcode == OP_special &&
           (instruction->variant == SPECIAL_CLOCK64 || instruction->variant == SPECIAL_GLOBAL_TIMER);
}

bool is_timed_event(const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    return reads_clock(instruction) || is_bulk(instruction) ||
           (opcode == OP_mbarrier && instruction->variant != MBARRIER_INITIALIZE) ||
           (opcode == OP_barrier && instruction->variant >= BARRIER_CLUSTER_ARRIVE) ||
           (opcode == OP_async_wait && instruction->variant != GROUP_COPIES);
}

bool has_site(const Instruction *instruction) {
    return OPERATIONS[instruction->opcode].traits & (TRAIT_ACCESSES | TRAIT_BULK) ||
           instruction->opcode == OP_texture;
}

bool has_slow_path(const Instruction *instruction) {
    Work work = is_lane_operation(instruction->opcode) ? OPERATIONS[instruction->opcode].work : WORK_COUNT;
    return work == WORK_FLOAT_DIV || work == WORK_FLOAT_RCP || work == WORK_FLOAT_SQRT;
}

bool ends_basic_block(const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    unsigned traits = OPERATIONS[opcode].traits;
    return (traits & TRAIT_CONTROL) || opcode == OP_atomic || opcode == OP_atomic_128 || opcode == OP_fence ||
           opcode == OP_proxy_fence || opcode == OP_sleep || is_timed_event(instruction) ||
           ((traits & TRAIT_ACCESSES) && instruction->access.order != ORDER_WEAK);
}

static uint32_t first_instruction_of(const Body *body, uint32_t statement) {
    return statement < body->statement_count ? body->statements[statement].first_instruction
                                             : body->instruction_count;
}

// Node 0 is never a branch target: where statement 0 has a label, it holds only the prologue.
static void split_into_nodes(Arena *arena, const Body *body, Flow *flow) {
    uint32_t statements = body->statement_count;
    bool *starts = allocate(statements + 1, sizeof *starts);
    starts[statements] = true;
    for (uint32_t i = 0; i < body->instruction_count; i++) {
        const Instruction *instruction = &body->instructions[i];
        if (ends_basic_block(instruction) && statements) starts[instruction->statement + 1] = true;
        if (is_timed_event(instruction)) starts[instruction->statement] = true;
        for (uint32_t s = 0; s < instruction->source_count; s++)
            if (instruction->sources[s].kind == OPERAND_LABEL) starts[instruction->sources[s].index] = true;
    }
    flow->count = 1;
    for (uint32_t s = 0; s <= statements; s++) flow->count += starts[s];
    flow->nodes = arena_allocate(arena, flow->count, sizeof *flow->nodes);
    flow->node_of_statement = arena_allocate(arena, statements + 1, sizeof *flow->node_of_statement);
    FlowNode *node = flow->nodes;
    for (uint32_t s = 0; s <= statements; s++) {
        if (starts[s]) {
            node->end_statement = s;
            node->end_instruction = first_instruction_of(body, s);
            node[1] =
                (FlowNode){s, s, node->end_instruction, node->end_instruction, .reconvergence = NO_NODE};
            node++;
        }
        flow->node_of_statement[s] = (uint32_t)(node - flow->nodes);
    }
    free(starts);
}

static void find_successors(Arena *arena, const Function *function, Flow *flow, uint32_t index) {
    FlowNode *node = &flow->nodes[index];
    if (node->end_instruction > node->first_instruction) {
        const Instruction *last = &function->body->instructions[node->end_instruction - 1];
        if (OPERATIONS[last->opcode].traits & TRAIT_CONTROL) node->control = last;
    }
    const Instruction *control = node->control;
    node->successors =
        arena_allocate(arena, control ? control->source_count + 2 : 1, sizeof *node->successors);
    bool falls_through = !control || is_guarded(control);
    switch (control ? control->opcode : OP_COUNT) {
    case OP_branch:
    case OP_branch_indexed:
        for (uint32_t s = control->opcode == OP_branch_indexed; s < control->source_count; s++)
            node->successors[node->successor_count++] = node_of_label(flow, &control->sources[s]);
        break;
    case OP_return:
    case OP_exit:
        if (function->is_kernel ? !is_guarded(control) : control->opcode == OP_return)
            node->successors[node->successor_count++] = flow->count - 1;
        break;
    case OP_trap:
    case OP_unsupported: break;
    default: falls_through = true;
    }
    if (falls_through) node->successors[node->successor_count++] = index + 1;
}

static void find_predecessors(Arena *arena, Flow *flow) {
    for (FlowNode *node = flow->nodes; node < flow->nodes + flow->count; node++)
        for (uint32_t s = 0; s < node->successor_count; s++)
            flow->nodes[node->successors[s]].predecessor_count++;
    for (FlowNode *node = flow->nodes; node < flow->nodes + flow->count; node++) {
        node->predecessors = arena_allocate(arena, node->predecessor_count, sizeof *node->predecessors);
        node->predecessor_count = 0;
    }
    for (uint32_t n = 0; n < flow->count; n++) {
        for (uint32_t s = 0; s < flow->nodes[n].successor_count; s++) {
            FlowNode *successor = &flow->nodes[flow->nodes[n].successors[s]];
            successor->predecessors[successor->predecessor_count++] = n;
        }
    }
}

// Nodes in post-order of a search backwards from the function's end.
typedef struct {
    uint32_t *order, count;
    uint32_t *rank; // place in `order`, from 1; 0 for a node that the search never met
    uint32_t *stack, *visited_predecessors;
    bool *closes_endless_loop;
    bool ignores_returns;
} Search;

static bool only_returns(const Flow *flow, uint32_t n) {
    const FlowNode *node = &flow->nodes[n];
    return n + 1 == flow->count || (is_lone_return(node) && !is_guarded(node->control));
}

// Whether it is a forward branch of which just one side returns at once.
static bool may_return(const Flow *flow, uint32_t n) {
    const FlowNode *node = &flow->nodes[n];
    return node->successor_count == 2 && node->successors[0] > n &&
           only_returns(flow, node->successors[0]) != only_returns(flow, node->successors[1]);
}

static bool is_ignored(const Flow *flow, const Search *search, uint32_t from, uint32_t to) {
    return search->ignores_returns && only_returns(flow, to) && may_return(flow, from);
}

static void search_back_from(const Flow *flow, Search *search, uint32_t root) {
    uint32_t depth = 0;
    search->stack[depth++] = root;
    search->rank[root] = NO_NODE;
    while (depth) {
        uint32_t n = search->stack[depth - 1];
        if (search->visited_predecessors[n] == flow->nodes[n].predecessor_count) {
            search->order[search->count++] = n;
            search->rank[n] = search->count;
            depth--;
            continue;
        }
        uint32_t predecessor = flow->nodes[n].predecessors[search->visited_predecessors[n]++];
        if (search->rank[predecessor] || is_ignored(flow, search, predecessor, n)) continue;
        search->rank[predecessor] = NO_NODE;
        search->stack[depth++] = predecessor;
    }
}

// An endless loop is given a way out at its last backward branch, so that paths in it still reconverge.
static void search_back(const Flow *flow, Search *search) {
    uint32_t end = flow->count - 1;
    search_back_from(flow, search, end);
    search->count--;
    for (uint32_t n = end; n-- > 0;) {
        if (search->rank[n] || !flow->nodes[n].successor_count || flow->nodes[n].successors[0] > n) continue;
        search->closes_endless_loop[n] = true;
        search_back_from(flow, search, n);
    }
    search->rank[end] = search->count + 1;
}

static uint32_t common_post_dominator(const Flow *flow, const Search *search, uint32_t a, uint32_t b) {
    while (a != b) {
        if (search->rank[a] < search->rank[b])
            a = flow->nodes[a].reconvergence;
        else
            b = flow->nodes[b].reconvergence;
    }
    return a;
}

// The iterative algorithm of Cooper, Harvey and Kennedy, on the reversed graph.
static void find_post_dominators(Flow *flow, bool ignores_returns) {
    uint32_t count = flow->count, end = count - 1;
    uint32_t *words = allocate(count, 4 * sizeof *words);
    Search search = {.order = words,
                     .rank = words + count,
                     .stack = words + 2 * count,
                     .visited_predecessors = words + 3 * count,
                     .closes_endless_loop = allocate(count, sizeof(bool)),
                     .ignores_returns = ignores_returns};
    search_back(flow, &search);
    for (uint32_t n = 0; n < count; n++) flow->nodes[n].reconvergence = n == end ? end : NO_NODE;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = search.count; i-- > 0;) {
            FlowNode *node = &flow->nodes[search.order[i]];
            uint32_t reconvergence = search.closes_endless_loop[search.order[i]] ? end : NO_NODE;
            for (uint32_t s = 0; s < node->successor_count; s++) {
                uint32_t next = node->successors[s];
                if (flow->nodes[next].reconvergence == NO_NODE ||
                    is_ignored(flow, &search, search.order[i], next))
                    continue;
                reconvergence = reconvergence == NO_NODE
                                    ? next
                                    : common_post_dominator(flow, &search, reconvergence, next);
            }
            changed |= reconvergence != node->reconvergence;
            node->reconvergence = reconvergence;
        }
    }
    for (uint32_t n = 0; n < count; n++)
        if (flow->nodes[n].reconvergence == end) flow->nodes[n].reconvergence = NO_NODE;
    free(search.closes_endless_loop);
    free(words);
}

static void find_reconvergence_points(Flow *flow, bool is_kernel) {
    FlowNode *end = flow->nodes + flow->count;
    find_post_dominators(flow, is_kernel);
    for (FlowNode *node = flow->nodes; node < end; node++) node->meeting = node->reconvergence;
    if (!is_kernel) return;
    find_post_dominators(flow, false);
    // A guard such as `if (i >= n) return` parts no lanes that stay, so its own are left to return together.
    for (uint32_t n = 0; n < flow->count; n++) {
        const FlowNode *node = &flow->nodes[n];
        if (node->successor_count > 1 && node->meeting != node->reconvergence && !may_return(flow, n)) return;
    }
    for (FlowNode *node = flow->nodes; node < end; node++) node->meeting = node->reconvergence;
}

const Flow *function_flow(Module *module, Function *function) {
    if (function->flow) return function->flow;
    Flow *flow = arena_allocate(&module->arena, 1, sizeof *flow);
    split_into_nodes(&module->arena, function->body, flow);
    for (uint32_t n = 0; n + 1 < flow->count; n++) find_successors(&module->arena, function, flow, n);
    find_predecessors(&module->arena, flow);
    find_reconvergence_points(flow, function->is_kernel);
    return function->flow = flow;
}

bool post_dominates(const Flow *flow, uint32_t later, uint32_t earlier) {
    for (uint32_t n = flow->nodes[earlier].reconvergence; n != NO_NODE; n = flow->nodes[n].reconvergence)
        if (n == later) return true;
    return false;
}

uint32_t reverse_postorder(const Flow *flow, uint32_t *order) {
    uint32_t *stack = allocate(flow->count, sizeof *stack), depth = 1, place = flow->count;
    uint32_t *visited_successors = allocate(flow->count, sizeof *visited_successors);
    bool *is_met = allocate(flow->count, sizeof *is_met);
    while (depth) {
        uint32_t n = stack[depth - 1];
        is_met[n] = true;
        if (visited_successors[n] == flow->nodes[n].successor_count) {
            order[--place] = stack[--depth];
            continue;
        }
        uint32_t next = flow->nodes[n].successors[visited_successors[n]++];
        if (!is_met[next]) stack[depth++] = next;
    }
    memmove(order, order + place, (flow->count - place) * sizeof *order);
    free(stack);
    free(visited_successors);
    free(is_met);
    return flow->count - place;
}
