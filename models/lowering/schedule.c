// List scheduling of one region, by critical path (Gibbons and Muchnick), under a limit on register pressure
// (as in Goodman and Hsu).
//
// Of the steps whose predecessors are done, the one that can start soonest goes next, and among equals the
// one at the head of the longest chain of latencies. That hoists loads. The first step left in program order
// is always allowed, so the schedule always completes; any other must keep the pressure within the budget.
#include "models/lowering/passes.h"

enum { WINDOW = 192 }; // how far ahead of its turn a step can move

typedef struct {
    uint32_t to, latency;
} Edge;

typedef struct {
    ARRAY(Edge) successors;
    uint32_t predecessors_left;
    uint32_t height;   // the critical path from here to the region's end, in cycles
    uint32_t earliest; // the cycle at which its sources are ready
    bool is_done;
} Node;

typedef struct {
    const Lowerer *lowerer;
    const Sequence *sequence;
    Node *nodes;
    uint32_t *writers;      // by value, from 1
    uint32_t *readers_left; // by value
    uint32_t *pressure;     // by step: the words live after it, with those of steps hoisted above it
    uint32_t live;          // the words live after the steps that are done
} Graph;

static uint32_t expected_latency(const Machine *machine, const Step *step) {
    MachineOperation operation = step->choice.operation;
    return step_latency(machine, step, machine->costs[operation].latency) +
           (leaves_the_sm(operation) ? machine->memory.latency : 0);
}

static void link_steps(Graph *graph, uint32_t from, uint32_t to, uint32_t latency) {
    ARRAY_PUSH(graph->nodes[from].successors, (Edge){to, latency});
    graph->nodes[to].predecessors_left++;
}

// Alias analysis. Different offsets from one base are taken to be apart, and different bases to overlap.
static bool may_overlap(const Instruction *a, const Instruction *b) {
    if (!((OPERATIONS[a->opcode].traits | OPERATIONS[b->opcode].traits) & TRAIT_WRITES)) return false;
    if (a->access.cache == CACHE_READ_ONLY || b->access.cache == CACHE_READ_ONLY) return false;
    if (a->opcode == OP_async_copy || b->opcode == OP_async_copy) return true;
    if (a->access.space != b->access.space)
        return a->access.space == SPACE_GENERIC || b->access.space == SPACE_GENERIC;
    bool has_same_base =
        is_register(a->sources) && is_register(b->sources) && a->sources->index == b->sources->index;
    return !has_same_base || a->offset == b->offset;
}

// Nothing moves across a step that ends a basic block, or a sequence with branches of its own.
static bool is_fixed(const Graph *graph, const Step *step) {
    Opcode opcode = step->instruction->opcode;
    return (ends_basic_block(step->instruction) && !is_exchange(step->instruction)) ||
           opcode == OP_async_commit || opcode == OP_async_wait ||
           has_own_branches(graph->lowerer->machine, step->choice.operation);
}

// An anti-dependence: a register that is live out of the region may not get its new value while the old one
// is needed.
static bool overwrites(const Graph *graph, const Step *later, const Step *earlier) {
    const LocalValue *values = graph->sequence->values.items;
    for (uint32_t r = 0; r < later->result_count; r++)
        for (uint32_t s = 0; s < earlier->source_count && values[later->results[r]].is_live_out; s++)
            if (values[earlier->sources[s]].reg == values[later->results[r]].reg) return true;
    return false;
}

static void build_graph(Graph *graph) {
    const Step *steps = graph->sequence->steps.items;
    for (uint32_t i = 0; i < graph->sequence->steps.count; i++) {
        const Step *step = &steps[i];
        for (uint32_t s = 0; s < step->source_count; s++) {
            uint32_t writer = graph->writers[step->sources[s]];
            if (writer)
                link_steps(graph, writer - 1, i,
                           expected_latency(graph->lowerer->machine, &steps[writer - 1]));
            graph->readers_left[step->sources[s]]++;
        }
        bool is_live_out = false;
        for (uint32_t r = 0; r < step->result_count; r++) {
            graph->writers[step->results[r]] = i + 1;
            is_live_out |= graph->sequence->values.items[step->results[r]].is_live_out;
        }
        for (uint32_t earlier = i - MIN(i, WINDOW);
             earlier < i && (is_live_out || is_access(step->instruction)); earlier++)
            if ((is_access(step->instruction) && is_access(steps[earlier].instruction) &&
                 may_overlap(steps[earlier].instruction, step->instruction)) ||
                (is_live_out && overwrites(graph, step, &steps[earlier])))
                link_steps(graph, earlier, i, 0);
    }
    for (size_t i = graph->sequence->steps.count; i-- > 0;) {
        Node *node = &graph->nodes[i];
        node->height = steps[i].result_count ? expected_latency(graph->lowerer->machine, &steps[i]) : 0;
        FOR_EACH (edge, node->successors)
            node->height = MAX(node->height, edge->latency + graph->nodes[edge->to].height);
    }
}

// How many more registers are live after the step than before, were it next.
static int growth(const Graph *graph, const Step *step) {
    int words = 0;
    for (uint32_t r = 0; r < step->result_count; r++)
        words += (int)value_words(graph->lowerer, graph->sequence, step->results[r]);
    for (uint32_t s = 0; s < step->source_count; s++) {
        uint32_t value = step->sources[s];
        if (graph->readers_left[value] == 1 && !graph->sequence->values.items[value].is_live_out)
            words -= (int)value_words(graph->lowerer, graph->sequence, value);
    }
    return words;
}

// Whether a step may go early, with so many registers to spare and a critical path of `tallest` cycles left.
static bool may_hoist(const Graph *graph, uint32_t index, uint32_t tallest, uint32_t spare) {
    const Machine *machine = graph->lowerer->machine;
    int words = growth(graph, &graph->sequence->steps.items[index]);
    if (words <= 0 || !has_modern_ptxas(machine)) return words <= (int)spare;
    // Arithmetic that is far off the critical path would take the registers that loads are waiting for.
    enum { MOST_SLACK = 64 };
    uint32_t height = graph->nodes[index].height;
    return words <= (int)spare && (height >= machine->memory.latency || height + MOST_SLACK >= tallest);
}

// A step that is hoisted keeps its results live across all that it passes, so it must fit at their peak.
static uint32_t pick(const Graph *graph, uint32_t first, uint32_t now, uint32_t budget) {
    const Step *steps = graph->sequence->steps.items;
    uint32_t end = first + 1, tallest = graph->nodes[first].height;
    for (; end < MIN(first + WINDOW, graph->sequence->steps.count) && !is_fixed(graph, &steps[first]) &&
           !is_fixed(graph, &steps[end]);
         end++)
        if (!graph->nodes[end].is_done) tallest = MAX(tallest, graph->nodes[end].height);
    uint32_t best = first, peak_pressure = graph->pressure[first];
    // ptxas's target is a hard one. The G80's budget is not, and may be overrun by the sources that die in
    // `first`.
    if (has_modern_ptxas(graph->lowerer->machine)) peak_pressure = MAX(peak_pressure, graph->live);
    for (uint32_t i = first + 1; i < end; i++) {
        const Node *node = &graph->nodes[i], *leader = &graph->nodes[best];
        if (node->is_done) continue;
        uint32_t start = MAX(node->earliest, now), leaders_start = MAX(leader->earliest, now);
        bool is_better = !node->predecessors_left &&
                         (start < leaders_start || (start == leaders_start && node->height > leader->height));
        if (is_better && may_hoist(graph, i, tallest, budget - MIN(peak_pressure, budget))) best = i;
        peak_pressure = MAX(peak_pressure, graph->pressure[i]);
    }
    return best;
}

static void take_step(Graph *graph, uint32_t first, uint32_t chosen, uint32_t now) {
    const Step *step = &graph->sequence->steps.items[chosen];
    int more = growth(graph, step);
    graph->live = chosen == first ? graph->pressure[first] : (uint32_t)MAX((int)graph->live + more, 0);
    for (uint32_t i = first; i < chosen; i++)
        graph->pressure[i] = (uint32_t)MAX((int)graph->pressure[i] + more, 0);
    for (uint32_t s = 0; s < step->source_count; s++) graph->readers_left[step->sources[s]]--;
    graph->nodes[chosen].is_done = true;
    FOR_EACH (edge, graph->nodes[chosen].successors) {
        graph->nodes[edge->to].predecessors_left--;
        graph->nodes[edge->to].earliest = MAX(graph->nodes[edge->to].earliest, now + edge->latency);
    }
    free(graph->nodes[chosen].successors.items);
}

void schedule(const Lowerer *lowerer, Sequence *sequence, uint32_t budget) {
    size_t count = sequence->steps.count;
    Graph graph = {lowerer,
                   sequence,
                   allocate(count, sizeof(Node)),
                   allocate(sequence->values.count, sizeof(uint32_t)),
                   allocate(sequence->values.count, sizeof(uint32_t)),
                   .pressure = allocate(count, sizeof(uint32_t))};
    build_graph(&graph);
    sequence_pressure(lowerer, sequence, graph.pressure);
    graph.live = sequence->live_through_words;
    for (uint32_t v = 0; v < sequence->values.count; v++)
        if (!graph.writers[v]) graph.live += value_words(lowerer, sequence, v);
    Step *order = allocate(count, sizeof *order);
    for (uint32_t placed = 0, first = 0, now = 0; placed < count; placed++) {
        while (graph.nodes[first].is_done) first++;
        uint32_t chosen = pick(&graph, first, now, budget);
        now = MAX(now, graph.nodes[chosen].earliest);
        take_step(&graph, first, chosen, now);
        order[placed] = sequence->steps.items[chosen];
        now += lowerer->machine->sm.issue_cycles;
    }
    free(sequence->steps.items);
    sequence->steps.items = order;
    sequence->steps.capacity = count;
    free(graph.nodes);
    free(graph.writers);
    free(graph.readers_left);
    free(graph.pressure);
}
