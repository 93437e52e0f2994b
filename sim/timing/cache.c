#include "sim/timing/cache.h"

#include "support/alloc.h"

enum { MOST_WAYS = 8 };

void cache_resize(Cache *cache, uint64_t bytes) {
    uint32_t lines = (uint32_t)(bytes / LINE_BYTES);
    cache->ways = MIN(lines, MOST_WAYS);
    cache->sets = lines ? lines / cache->ways : 0;
    if (lines <= cache->capacity && ++cache->generation) return;
    free(cache->lines);
    cache->lines = allocate(lines, sizeof *cache->lines);
    cache->capacity = lines;
    cache->generation = 1;
}

void cache_release(Cache *cache) { free(cache->lines); }

// Multiplying by the golden ratio spreads a run of lines, or of strides, almost evenly over the sets.
CacheLine *cache_touch(Cache *cache, uint64_t number, unsigned *evicted) {
    CacheLine *set = cache->lines + (size_t)scatter(number, cache->sets) * cache->ways;
    uint32_t tag = (uint32_t)number ^ (uint32_t)(number >> 32) * 0x9e3779b1U;
    CacheLine moved = {tag, cache->generation, 0, 0, 0};
    *evicted = 0;
    for (uint32_t way = 0; way < cache->ways; way++) {
        CacheLine here = set[way];
        set[way] = moved;
        if (here.generation != cache->generation) return set;
        if (here.tag == tag) {
            set[0] = here;
            return set;
        }
        moved = here;
    }
    *evicted = moved.dirty;
    return set;
}
