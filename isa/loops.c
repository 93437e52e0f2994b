#include "isa/loops.h"

#include <stdlib.h>

// A depth-first search numbers each node when it first comes, and again when it leaves.
typedef struct {
    uint32_t entered, left, next_successor;
} Visit;

// Gives the reachable nodes in the order in which they were entered.
static uint32_t search(const Flow *flow, Visit *visits, uint32_t *order) {
    uint32_t *stack = allocate(flow->count, sizeof *stack), depth = 1, count = 1;
    visits[0].entered = 1;
    while (depth) {
        const FlowNode *node = &flow->nodes[stack[depth - 1]];
        Visit *visit = &visits[stack[depth - 1]];
        if (visit->next_successor == node->successor_count) {
            visit->left = count;
            depth--;
            continue;
        }
        uint32_t next = node->successors[visit->next_successor++];
        if (visits[next].entered) continue;
        stack[depth++] = order[count++] = next;
        visits[next].entered = count;
    }
    free(stack);
    return count;
}

static bool descends_from(const Visit *visits, uint32_t node, uint32_t ancestor) {
    return visits[node].entered >= visits[ancestor].entered && visits[node].entered <= visits[ancestor].left;
}

// Walks backwards from the edges that return to the header, stepping over loops that are known already.
static void find_loop(const Flow *flow, const Visit *visits, uint32_t header, Loops *loops) {
    uint32_t loop = (uint32_t)loops->loops.count;
    ARRAY(uint32_t) left = {0};
    ARRAY_PUSH(left, header);
    while (left.count) {
        const FlowNode *node = &flow->nodes[left.items[--left.count]];
        for (uint32_t p = 0; p < node->predecessor_count; p++) {
            uint32_t before = node->predecessors[p];
            if (!descends_from(visits, before, header)) continue;
            if (loops->loops.count == loop) ARRAY_PUSH(loops->loops, (Loop){header, NO_LOOP});
            loops->innermost[header] = loop;
            uint32_t *owner = &loops->innermost[before];
            while (*owner != NO_LOOP && *owner != loop) {
                before = loops->loops.items[*owner].header;
                owner = &loops->loops.items[*owner].parent;
            }
            if (*owner == NO_LOOP) ARRAY_PUSH(left, before);
            *owner = loop;
        }
    }
    free(left.items);
}

Loops loops_of(const Flow *flow) {
    Loops loops = {.innermost = allocate(flow->count, sizeof(uint32_t))};
    Visit *visits = allocate(flow->count, sizeof *visits);
    uint32_t *order = allocate(flow->count, sizeof *order);
    for (uint32_t n = 0; n < flow->count; n++) loops.innermost[n] = NO_LOOP;
    for (uint32_t i = search(flow, visits, order); i-- > 0;) find_loop(flow, visits, order[i], &loops);
    free(visits);
    free(order);
    return loops;
}

void loops_release(Loops *loops) {
    free(loops->loops.items);
    free(loops->innermost);
}

bool loop_holds(const Loops *loops, uint32_t loop, uint32_t node) {
    uint32_t each = loops->innermost[node];
    while (each != NO_LOOP && each != loop) each = loops->loops.items[each].parent;
    return each != NO_LOOP;
}

bool closes_or_leaves_loop(const Flow *flow, const Loops *loops, uint32_t node) {
    uint32_t loop = loops->innermost[node];
    for (uint32_t s = 0; loop != NO_LOOP && s < flow->nodes[node].successor_count; s++) {
        uint32_t next = flow->nodes[node].successors[s];
        if (next == loops->loops.items[loop].header || !loop_holds(loops, loop, next)) return true;
    }
    return false;
}
