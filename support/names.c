#include "support/names.h"

#include "support/alloc.h"

#include <string.h>

struct NameSlot {
    const char *name;
    size_t length;
    void *value;
};

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t length) {
    const char *next = bytes;
    uint64_t hash = mix(seed, length), word = 0;
    for (; length >= sizeof word; length -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = mix(hash, word);
    }
    word = 0;
    if (length) memcpy(&word, next, length);
    return mix(mix(hash, word), 0);
}

static struct NameSlot *slot_for(const NameMap *map, const char *name, size_t length) {
    for (size_t i = hash_bytes(0, name, length);; i++) {
        struct NameSlot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->name || (slot->length == length && memcmp(slot->name, name, length) == 0)) return slot;
    }
}

static void grow(NameMap *map) {
    NameMap old = *map;
    map->capacity = MAX(16, 2 * old.capacity);
    map->slots = allocate(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].name) *slot_for(map, old.slots[i].name, old.slots[i].length) = old.slots[i];
    free(old.slots);
}

void *names_find(const NameMap *map, const char *name, size_t length) {
    return map->count ? slot_for(map, name, length)->value : NULL;
}

void names_set(NameMap *map, const char *name, size_t length, void *value) {
    if (2 * map->count >= map->capacity) grow(map);
    struct NameSlot *slot = slot_for(map, name, length);
    map->count += !slot->name;
    *slot = (struct NameSlot){name, length, value};
}

void names_release(NameMap *map) {
    free(map->slots);
    *map = (NameMap){0};
}
