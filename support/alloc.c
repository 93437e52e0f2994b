#include "support/alloc.h"

#include <stdalign.h>
#include <string.h>

enum { CACHE_LINE = 64, CHUNK_BYTES = 32768 };

struct ArenaChunk {
    struct ArenaChunk *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

static void *or_abort(void *memory) {
    if (!memory) abort();
    return memory;
}

void *allocate(size_t count, size_t size) { return or_abort(calloc(MAX(count, 1), MAX(size, 1))); }

void *allocate_aligned(size_t bytes) {
    bytes = round_up(MAX(bytes, 1), CACHE_LINE);
    return memset(or_abort(aligned_alloc(CACHE_LINE, bytes)), 0, bytes);
}

void *reallocate(void *old, size_t count, size_t size) {
    return or_abort(reallocarray(old, MAX(count, 1), size));
}

char *copy_string(const char *text) { return or_abort(strdup(text)); }

void *array_make_room(void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity) return items;
    *capacity = MAX(8, 2 * count);
    return reallocate(items, *capacity, size);
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    size_t bytes = round_up(count * size, alignof(max_align_t));
    struct ArenaChunk *chunk = arena->chunks;
    if (!chunk || chunk->size - chunk->used < bytes) {
        // Most arenas stay small, and every launch has some to zero.
        size_t room = MAX(bytes, chunk ? MIN(2 * chunk->size, (size_t)CHUNK_BYTES) : CHUNK_BYTES / 16);
        chunk = allocate(1, sizeof *chunk + room);
        chunk->size = room;
        chunk->next = arena->chunks;
        arena->chunks = chunk;
    }
    chunk->used += bytes;
    return chunk->bytes + chunk->used - bytes;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_allocate(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_allocate(arena, length + 1, 1), text, length);
}

void arena_release(Arena *arena) {
    while (arena->chunks) {
        struct ArenaChunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
}
