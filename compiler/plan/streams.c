#include "plan/streams.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_DIVIDED_ORDER = 3 /* below it, the quotients would be first derivatives, which are plain streams anyway */
};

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

size_t combination_order(const Combination *combination) {
    size_t order = 0;
    for (size_t i = 0; i < combination->count; i++)
        order = pdec_max(order, combination->partials[i].order);
    return order;
}

bool combination_divides(const Combination *combination, size_t term) {
    return combination->quotient_count && combination->partials[term].order == combination_order(combination);
}

static void add_below(PdecArena *arena, Streams *streams, PdecPartial partial) {
    for (size_t i = 0; i < partial.order; i++)
        streams_add(arena, streams, partial_without(partial, i));
}

void streams_add(PdecArena *arena, Streams *streams, PdecPartial partial) {
    if (streams_find(streams, partial) != PDEC_NONE)
        return;
    add_below(arena, streams, partial);
    PDEC_PUSH(arena, streams->partials, streams->partial_count, partial);
}

void streams_add_below_combinations(PdecArena *arena, Streams *streams) {
    for (size_t c = 0; c < streams->combination_count; c++)
        for (size_t i = 0; i < streams->combinations[c].count; i++)
            if (!combination_divides(&streams->combinations[c], i))
                add_below(arena, streams, streams->combinations[c].partials[i]);
}

static Combination quotient_of(PdecArena *arena, const Combination *whole, uint8_t axis) {
    Combination quotient = {PDEC_MAKE(arena, PdecPartial, whole->count), PDEC_MAKE(arena, Node, whole->count),
                            .axis = axis};
    const size_t order = combination_order(whole);
    for (size_t i = 0; i < whole->count; i++)
        if (whole->partials[i].order == order &&
            partial_split(whole->partials[i], (PdecPartial){1, {axis}}, &quotient.partials[quotient.count]))
            quotient.coefficients[quotient.count++] = whole->coefficients[i];
    return quotient;
}

/* A copy, in which one combination has its quotients. */
static Streams divided(PdecArena *arena, Streams streams, size_t whole) {
    Combination *combinations = PDEC_MAKE(arena, Combination, streams.combination_count + PDEC_MAX_COORDINATES);
    streams.combinations = memcpy(combinations, streams.combinations, streams.combination_count * sizeof(Combination));
    combinations[whole].first_quotient = streams.combination_count;
    for (size_t axis = 0; axis < PDEC_MAX_COORDINATES; axis++) {
        combinations[streams.combination_count] = quotient_of(arena, &combinations[whole], (uint8_t)axis);
        streams.combination_count += combinations[streams.combination_count].count > 0;
    }
    combinations[whole].quotient_count = streams.combination_count - combinations[whole].first_quotient;
    return streams;
}

static size_t final_count(PdecArena *arena, const Streams *streams) {
    Streams all = {.combinations = streams->combinations, .combination_count = streams->combination_count};
    for (size_t s = 0; s < streams->partial_count; s++)
        streams_add(arena, &all, streams->partials[s]);
    streams_add_below_combinations(arena, &all);
    return streams_count(&all);
}

void streams_divide_combinations(PdecArena *arena, Streams *streams) {
    for (size_t c = 0, count = streams->combination_count; c < count; c++) {
        if (combination_order(&streams->combinations[c]) < LEAST_DIVIDED_ORDER)
            continue;
        const Streams other = divided(arena, *streams, c);
        if (final_count(arena, &other) < final_count(arena, streams))
            *streams = other;
    }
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
