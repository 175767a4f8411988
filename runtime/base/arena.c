#include "base/arena.h"

#include "base/memory.h"

#include <stdckdint.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 1 << 16,
    FIRST_CAPACITY = 4
};

typedef struct Chunk {
    struct Chunk *previous;
    size_t used, size;
    alignas(max_align_t) char bytes[];
} Chunk;

struct PdecArena {
    Chunk *last;
};

PdecArena *pdec_arena_create(void) {
    return PDEC_NEW(PdecArena, 1);
}

void pdec_arena_destroy(PdecArena *arena) {
    while (arena && arena->last) {
        Chunk *previous = arena->last->previous;
        free(arena->last);
        arena->last = previous;
    }
    free(arena);
}

void *pdec_arena_allocate(PdecArena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (ckd_mul(&bytes, count, size) || bytes > SIZE_MAX / 2)
        bytes = SIZE_MAX / 2; /* fails below, as any request that is too large */
    bytes = pdec_round_up(bytes, alignof(max_align_t));
    if (!arena->last || arena->last->size - arena->last->used < bytes) {
        const size_t capacity = pdec_max(bytes, CHUNK_BYTES);
        Chunk *chunk = pdec_allocate(sizeof(Chunk) + capacity, 1);
        chunk->previous = arena->last;
        chunk->size = capacity;
        arena->last = chunk;
    }
    arena->last->used += bytes;
    return arena->last->bytes + arena->last->used - bytes;
}

void *pdec_arena_copy(PdecArena *arena, const void *items, size_t count, size_t size) {
    void *copy = pdec_arena_allocate(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *pdec_arena_format(PdecArena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = pdec_vformat(format, arguments);
    va_end(arguments);
    char *copy = pdec_arena_copy(arena, text, strlen(text) + 1, 1);
    free(text);
    return copy;
}

/* The capacity is not stored: it is the count rounded up to a power of two. */
void *pdec_arena_grow(PdecArena *arena, void *items, size_t count, size_t size) {
    if (count == 0)
        return pdec_arena_allocate(arena, FIRST_CAPACITY, size);
    if (count < FIRST_CAPACITY || (count & (count - 1)))
        return items;
    return memcpy(pdec_arena_allocate(arena, 2 * count, size), items, count * size);
}
