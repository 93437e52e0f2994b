// A set-associative cache of sectored lines, which replaces the least recently used. It holds no data.
#pragma once

#include "models/access.h"

typedef int64_t Cycle;

typedef struct {
    uint32_t tag;
    uint16_t generation;
    uint8_t present, dirty; // a bit for each sector
    Cycle ready;            // when the latest of its sectors arrives
} CacheLine;

// Zero is a cache of no bytes.
typedef struct {
    CacheLine *lines;
    uint32_t sets, ways, capacity;
    uint16_t generation; // lines of any other are empty
} Cache;

// Empties it too.
void cache_resize(Cache *cache, uint64_t bytes);
void cache_release(Cache *cache);
// The line with that number, which is empty if it was absent. `evicted` gets the sectors that must be written
// back.
CacheLine *cache_touch(Cache *cache, uint64_t number, unsigned *evicted);

static inline uint32_t scatter(uint64_t number, uint32_t range) {
    return (uint32_t)((number * UINT64_C(0x9e3779b97f4a7c15) >> 32) * range >> 32);
}
