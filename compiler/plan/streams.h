/* The derivatives that one call site carries through the layers. They are taken by coordinates scaled to [-1, 1], so
 * that their sizes do not depend on the user's units, and divided by the factorials of Taylor's series, so that
 * products need no binomial coefficients. */
#ifndef PDEC_PLAN_STREAMS_H
#define PDEC_PLAN_STREAMS_H

#include "model/problem.h"

/* A sum of derivatives that travels as one stream. None of them is needed by a higher one, so each enters every layer
 * linearly, beside products of the plain streams. */
typedef struct {
    PdecPartial *partials;
    Node *coefficients; /* of the point; their absolute values add up to 1 */
    size_t count;
} Combination;

typedef struct {
    PdecPartial *partials; /* the plain streams by rising order, with all that lies below each */
    Combination *combinations;
    size_t partial_count, combination_count;
} Streams;

static inline size_t streams_count(const Streams *streams) {
    return streams->partial_count + streams->combination_count;
}

/* The position among the plain streams, or PDEC_NONE. */
size_t streams_find(const Streams *streams, PdecPartial partial);

/* Adds every derivative that `partial` is built from, and then `partial` itself. */
void streams_add(PdecArena *arena, Streams *streams, PdecPartial partial);
void streams_add_below(PdecArena *arena, Streams *streams, PdecPartial partial);

/* Puts the plain streams in their order, once all are added. */
void streams_sort(Streams *streams);

/* Whether `part` can be picked from `whole`, and what then remains. */
bool partial_split(PdecPartial whole, PdecPartial part, PdecPartial *rest);

#endif
