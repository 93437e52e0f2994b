// Big-endian Patricia tries (Okasaki and Gill, 1998), with reference counts. A join returns one of its
// arguments wherever it can, so equal subtrees stay one object and are skipped by comparing pointers.
#include "sim/check/vector_clock.h"

#include "support/alloc.h"

#include <stdlib.h>

struct VectorClock {
    uint64_t references;
    uint64_t key; // of a branch: the bits above `bit` that all under it share
    uint64_t bit; // which of the two halves a key is in; 0 for a leaf
    VectorClock *halves[2];
    Epoch epochs[]; // of a leaf
};

static VectorClock *keep(VectorClock *clock) {
    if (clock) clock->references++;
    return clock;
}

void clock_drop(VectorClock *clock) {
    if (!clock || --clock->references) return;
    clock_drop(clock->halves[0]);
    clock_drop(clock->halves[1]);
    free(clock);
}

VectorClock *clock_of(uint64_t key, LaneMask lanes, Epoch epoch) {
    VectorClock *leaf = allocate(1, sizeof *leaf + WARP_SIZE * sizeof(Epoch));
    leaf->references = 1;
    leaf->key = key;
    FOR_EACH_LANE (lane, lanes) leaf->epochs[lane] = epoch;
    return leaf;
}

static uint64_t bits_above(uint64_t key, uint64_t bit) { return key & ~(2 * bit - 1); }

// Takes over the halves. `a` or `b` is used again if it has just those.
static VectorClock *branch(uint64_t key, uint64_t bit, VectorClock *halves[2], VectorClock *a,
                           VectorClock *b) {
    VectorClock *same = a->halves[0] == halves[0] && a->halves[1] == halves[1]   ? a
                        : b->halves[0] == halves[0] && b->halves[1] == halves[1] ? b
                                                                                 : NULL;
    if (same) {
        halves[0]->references--;
        halves[1]->references--;
        return keep(same);
    }
    VectorClock *made = allocate(1, sizeof *made);
    *made = (VectorClock){1, bits_above(key, bit), bit, {halves[0], halves[1]}};
    return made;
}

static VectorClock *join_leaves(VectorClock *a, VectorClock *b) {
    bool a_is_later = false, b_is_later = false;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        a_is_later |= a->epochs[lane] > b->epochs[lane];
        b_is_later |= b->epochs[lane] > a->epochs[lane];
    }
    if (!a_is_later || !b_is_later) return keep(b_is_later ? b : a);
    VectorClock *leaf = clock_of(a->key, 0, 0);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        leaf->epochs[lane] = MAX(a->epochs[lane], b->epochs[lane]);
    return leaf;
}

static VectorClock *join(VectorClock *a, VectorClock *b) {
    if (a == b || !a || !b) return keep(a ? a : b);
    if (a->bit < b->bit) return join(b, a);
    VectorClock *halves[2];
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

void clock_add(VectorClock **known, VectorClock *more) {
    if (!more || more == *known) return;
    VectorClock *joined = join(*known, more);
    clock_drop(*known);
    *known = joined;
}

Epoch clock_epoch(const VectorClock *clock, uint64_t key, unsigned lane) {
    while (clock && clock->bit) clock = clock->halves[!!(key & clock->bit)];
    return clock && clock->key == key ? clock->epochs[lane] : 0;
}
