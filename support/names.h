// A hash table from names to pointers. It borrows the names. Zero is empty.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct NameSlot *slots;
    size_t count, capacity;
} NameMap;

void *names_find(const NameMap *map, const char *name, size_t length); // NULL if absent
void names_set(NameMap *map, const char *name, size_t length, void *value);
void names_release(NameMap *map);

// Quick and well mixed, but no defence against a chosen collision.
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t length);
