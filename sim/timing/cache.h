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

// The line with that number, which is empty if it was absent. `evicted` gets the sectors that must be written
// back.
CacheLine *cache_touch(Cache *cache, uint64_t number, unsigned *evicted);

// NULL if it is absent. Looking does not count as a use.
CacheLine *cache_peek(const Cache *cache, uint64_t number);

// Multiplying by the golden ratio spreads a run of lines, or of strides, almost evenly.
static inline uint32_t scatter(uint64_t number, uint32_t range) {
    return (uint32_t)((number * UINT64_C(0x9e3779b97f4a7c15) >> 32) * range >> 32);
}

// The model of a large cache does not fit in the host's.
static inline void cache_prefetch(const Cache *cache, uint64_t number) {
    if (!cache->sets) return;
    const CacheSet *set = &cache->contents[scatter(number, cache->sets)];
    __builtin_prefetch(set->tags);
    __builtin_prefetch(&set->lines[MOST_WAYS - 1]);
}
