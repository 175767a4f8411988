/* Memory that is released all at once: trees, graphs and descriptions live as long as their arena. */
#ifndef PDEC_BASE_ARENA_H
#define PDEC_BASE_ARENA_H

#include <stddef.h>

typedef struct PdecArena PdecArena;

PdecArena *pdec_arena_create(void);
void pdec_arena_destroy(PdecArena *arena);

/* Zeroed. */
void *pdec_arena_allocate(PdecArena *arena, size_t count, size_t size);
void *pdec_arena_copy(PdecArena *arena, const void *items, size_t count, size_t size);
[[gnu::format(printf, 2, 3)]]
char *pdec_arena_format(PdecArena *arena, const char *format, ...);

/* Returns the array with room for one more item. It must start empty and grow by this call alone. */
void *pdec_arena_grow(PdecArena *arena, void *items, size_t count, size_t size);

#define PDEC_MAKE(arena, Type, count) ((Type *)pdec_arena_allocate((arena), (count), sizeof(Type)))

/* Appends an item and gives its index. The array may move. */
#define PDEC_PUSH(arena, items, count, ...)                                                                            \
    __extension__({                                                                                                    \
        typeof(*(items)) pushed_ = (__VA_ARGS__);                                                                      \
        (items) = pdec_arena_grow((arena), (items), (count), sizeof pushed_);                                          \
        (items)[count] = pushed_;                                                                                      \
        (count)++;                                                                                                     \
    })

#endif
