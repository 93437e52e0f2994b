// A set-associative cache of sectored lines, which replaces the least recently used. It holds no data.
#pragma once

#include "models/access.h"

#include <stdalign.h>

typedef int64_t Cycle;

typedef struct {
    uint8_t present, dirty; // a bit for each sector
    uint8_t written;        // bytes, since it became dirty
    uint32_t ready;         // when the latest of its sectors arrives, in the low half of the clock
} CacheLine;

// No fill takes anywhere near as long as a wrap of the clock's low half.
static inline double line_arrival(const CacheLine *line, double now) {
    uint32_t ahead = line->ready - (uint32_t)(Cycle)now;
    return ahead < 1 << 24 ? (double)((Cycle)now + ahead) : now;
}

enum { MOST_WAYS = 8 };

typedef struct {
    alignas(64) uint32_t tags[MOST_WAYS];
    uint32_t order;      // its ways in four bits each, the latest used lowest
    uint32_t generation; // it is empty unless this is the cache's
    CacheLine lines[MOST_WAYS];
} CacheSet;

// Zero is a cache of no bytes.
typedef struct {
    CacheSet *contents;
    void *storage;
    uint32_t sets, ways, capacity, generation;
} Cache;

// Empties it too.
void cache_resize(Cache *cache, uint64_t bytes);
void cache_release(Cache *cache);

// Multiplying by the golden ratio spreads a run of lines, or of strides, almost evenly.
static inline uint32_t scatter(uint64_t number, uint32_t range) {
    return (uint32_t)((number * UINT64_C(0x9e3779b97f4a7c15) >> 32) * range >> 32);
}

// The model of a large cache does not fit in the host's. GCC drops a call that only prefetches, unless it is
// inlined first.
__attribute__((always_inline)) static inline void cache_prefetch(const Cache *cache, uint64_t number) {
    if (!cache->sets) return;
    const CacheSet *set = &cache->contents[scatter(number, cache->sets)];
    __builtin_prefetch(set->tags);
    __builtin_prefetch(&set->lines[MOST_WAYS - 1]);
}

static inline uint32_t with_way_first(uint32_t order, uint32_t way) {
    uint32_t differences = order ^ way * 0x11111111U;
    unsigned end = first_lane((differences - 0x11111111U) & 0x88888888U); // the top bit of its place
    uint32_t moved = (uint32_t)((UINT64_C(2) << end) - 1);
    return (order & ~moved) | (order << 4 & moved) | way;
}

static inline uint32_t tag_of(uint64_t number) {
    return (uint32_t)number ^ (uint32_t)(number >> 32) * 0x9e3779b1U;
}

static inline uint32_t ways_with_tag(const Cache *cache, const CacheSet *set, uint32_t tag) {
    typedef uint32_t Ways __attribute__((vector_size(16), may_alias));
    const Ways *tags = (const Ways *)set->tags;
    Ways matches =
        ((Ways)(tags[0] == tag) & (Ways){1, 2, 4, 8}) | ((Ways)(tags[1] == tag) & (Ways){16, 32, 64, 128});
    return (matches[0] | matches[1] | matches[2] | matches[3]) & ((1U << cache->ways) - 1);
}

// NULL if it is absent. Looking does not count as a use.
static inline CacheLine *cache_peek(const Cache *cache, uint64_t number) {
    CacheSet *set = &cache->contents[scatter(number, cache->sets)];
    uint32_t hits = set->generation == cache->generation ? ways_with_tag(cache, set, tag_of(number)) : 0;
    return hits ? &set->lines[first_lane(hits)] : NULL;
}

// The line with that number, which is empty if it was absent. `evicted` gets the sectors that must be written
// back.
static inline CacheLine *cache_touch(Cache *cache, uint64_t number, unsigned *evicted) {
    CacheSet *set = &cache->contents[scatter(number, cache->sets)];
    if (set->generation != cache->generation)
        *set = (CacheSet){.order = 0x76543210, .generation = cache->generation};
    uint32_t tag = tag_of(number), hits = ways_with_tag(cache, set, tag);
    uint32_t way = hits ? first_lane(hits) : set->order >> 4 * (cache->ways - 1) & 15;
    set->order = with_way_first(set->order, way);
    CacheLine *line = &set->lines[way];
    *evicted = hits ? 0 : line->dirty;
    if (!hits) set->tags[way] = tag, *line = (CacheLine){0};
    return line;
}
