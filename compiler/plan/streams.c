#include "plan/streams.h"

#include <stdlib.h>
#include <string.h>

/* The order is a partial's first byte, so this sorts by order and then by axes. */
static int compare_partials(const void *a, const void *b) {
    return memcmp(a, b, sizeof(PdecPartial));
}

size_t streams_find(const Streams *streams, PdecPartial partial) {
    for (size_t s = 0; s < streams->partial_count; s++)
        if (compare_partials(&streams->partials[s], &partial) == 0)
            return s;
    return PDEC_NONE;
}

void streams_add_below(PdecArena *arena, Streams *streams, PdecPartial partial) {
    for (size_t i = 0; i < partial.order; i++)
        streams_add(arena, streams, partial_without(partial, i));
}

void streams_add(PdecArena *arena, Streams *streams, PdecPartial partial) {
    if (streams_find(streams, partial) != PDEC_NONE)
        return;
    streams_add_below(arena, streams, partial);
    PDEC_PUSH(arena, streams->partials, streams->partial_count, partial);
}

void streams_sort(Streams *streams) {
    qsort(streams->partials, streams->partial_count, sizeof(PdecPartial), compare_partials);
}

bool partial_split(PdecPartial whole, PdecPartial part, PdecPartial *rest) {
    *rest = whole;
    for (size_t i = 0; i < part.order; i++) {
        const uint8_t *axis = memchr(rest->axes, part.axes[i], rest->order);
        if (!axis)
            return false;
        *rest = partial_without(*rest, (size_t)(axis - rest->axes));
    }
    return true;
}
