#include "sim/timing/cache.h"

#include "support/alloc.h"

#include <stdlib.h>

void cache_resize(Cache *cache, uint64_t bytes) {
    uint32_t lines = (uint32_t)(bytes / LINE_BYTES);
    cache->ways = MIN(lines, (uint32_t)MOST_WAYS);
    cache->sets = lines ? lines / cache->ways : 0;
    if (cache->sets <= cache->capacity && ++cache->generation) return;
    free(cache->storage);
    cache->storage = allocate(cache->sets + 1, sizeof(CacheSet)); // untouched pages cost nothing
    cache->contents = (CacheSet *)((char *)cache->storage + -(uintptr_t)cache->storage % sizeof(CacheSet));
    cache->capacity = cache->sets;
    cache->generation = 1;
}

void cache_release(Cache *cache) { free(cache->storage); }

static uint32_t with_way_first(uint32_t order, uint32_t way) {
    uint32_t differences = order ^ way * 0x11111111U;
    unsigned end = first_lane((differences - 0x11111111U) & 0x88888888U); // the top bit of its place
    uint32_t moved = (uint32_t)((UINT64_C(2) << end) - 1);
    return (order & ~moved) | (order << 4 & moved) | way;
}

static uint32_t tag_of(uint64_t number) { return (uint32_t)number ^ (uint32_t)(number >> 32) * 0x9e3779b1U; }

static uint32_t ways_with_tag(const Cache *cache, const CacheSet *set, uint32_t tag) {
    typedef uint32_t Ways __attribute__((vector_size(16), may_alias));
    const Ways *tags = (const Ways *)set->tags;
    Ways matches =
        ((Ways)(tags[0] == tag) & (Ways){1, 2, 4, 8}) | ((Ways)(tags[1] == tag) & (Ways){16, 32, 64, 128});
    return (matches[0] | matches[1] | matches[2] | matches[3]) & ((1U << cache->ways) - 1);
}

CacheLine *cache_peek(const Cache *cache, uint64_t number) {
    CacheSet *set = &cache->contents[scatter(number, cache->sets)];
    uint32_t hits = set->generation == cache->generation ? ways_with_tag(cache, set, tag_of(number)) : 0;
    return hits ? &set->lines[first_lane(hits)] : NULL;
}

CacheLine *cache_touch(Cache *cache, uint64_t number, unsigned *evicted) {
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
