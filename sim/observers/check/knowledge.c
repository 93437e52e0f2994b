#include "sim/observers/check/knowledge.h"

#include "support/alloc.h"

#include <stdlib.h>

struct Knowledge {
    uint64_t references;
    uint64_t key; // of a branch: the bits above `bit` that all under it share
    uint64_t bit; // which of the two halves a key is in; 0 for a leaf
    Knowledge *halves[2];
    Tick ticks[]; // of a leaf
};

static Knowledge *keep(Knowledge *knowledge) {
    if (knowledge) knowledge->references++;
    return knowledge;
}

void knowledge_drop(Knowledge *knowledge) {
    if (!knowledge || --knowledge->references) return;
    knowledge_drop(knowledge->halves[0]);
    knowledge_drop(knowledge->halves[1]);
    free(knowledge);
}

Knowledge *knowledge_of(uint64_t key, LaneMask lanes, Tick tick) {
    Knowledge *leaf = allocate(1, sizeof *leaf + WARP_SIZE * sizeof(Tick));
    leaf->references = 1;
    leaf->key = key;
    FOR_EACH_LANE (lane, lanes) leaf->ticks[lane] = tick;
    return leaf;
}

static uint64_t bits_above(uint64_t key, uint64_t bit) { return key & ~(2 * bit - 1); }

// Takes over the halves. `a` or `b` is used again if it has just those.
static Knowledge *branch(uint64_t key, uint64_t bit, Knowledge *halves[2], Knowledge *a, Knowledge *b) {
    Knowledge *same = a->halves[0] == halves[0] && a->halves[1] == halves[1]   ? a
                      : b->halves[0] == halves[0] && b->halves[1] == halves[1] ? b
                                                                               : NULL;
    if (same) {
        halves[0]->references--;
        halves[1]->references--;
        return keep(same);
    }
    Knowledge *made = allocate(1, sizeof *made);
    *made = (Knowledge){1, bits_above(key, bit), bit, {halves[0], halves[1]}};
    return made;
}

static Knowledge *join_leaves(Knowledge *a, Knowledge *b) {
    bool a_is_later = false, b_is_later = false;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        a_is_later |= a->ticks[lane] > b->ticks[lane];
        b_is_later |= b->ticks[lane] > a->ticks[lane];
    }
    if (!a_is_later || !b_is_later) return keep(b_is_later ? b : a);
    Knowledge *leaf = knowledge_of(a->key, 0, 0);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) leaf->ticks[lane] = MAX(a->ticks[lane], b->ticks[lane]);
    return leaf;
}

static Knowledge *join(Knowledge *a, Knowledge *b) {
    if (a == b || !a || !b) return keep(a ? a : b);
    if (a->bit < b->bit) return join(b, a);
    Knowledge *halves[2];
    if (a->bit == b->bit && a->key == b->key) {
        if (!a->bit) return join_leaves(a, b);
        for (unsigned h = 0; h < 2; h++) halves[h] = join(a->halves[h], b->halves[h]);
    } else if (a->bit > b->bit && bits_above(b->key, a->bit) == a->key) {
        for (unsigned h = 0; h < 2; h++) halves[h] = join(a->halves[h], h == !!(b->key & a->bit) ? b : NULL);
    } else {
        uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(a->key ^ b->key));
        halves[!!(a->key & bit)] = keep(a);
        halves[!(a->key & bit)] = keep(b);
        return branch(a->key, bit, halves, a, b);
    }
    return branch(a->key, a->bit, halves, a, b);
}

void knowledge_add(Knowledge **known, Knowledge *more) {
    if (!more || more == *known) return;
    Knowledge *joined = join(*known, more);
    knowledge_drop(*known);
    *known = joined;
}

Tick knowledge_tick(const Knowledge *knowledge, uint64_t key, unsigned lane) {
    while (knowledge && knowledge->bit) knowledge = knowledge->halves[!!(key & knowledge->bit)];
    return knowledge && knowledge->key == key ? knowledge->ticks[lane] : 0;
}
