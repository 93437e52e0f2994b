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
