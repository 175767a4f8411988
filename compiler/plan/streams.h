/* The derivatives that one call site carries through the layers. They are taken by coordinates scaled to [-1, 1], so
 * that their sizes do not depend on the user's units, and divided by the factorials of Taylor's series, so that
 * products need no binomial coefficients. */
#ifndef PDEC_PLAN_STREAMS_H
#define PDEC_PLAN_STREAMS_H

#include "model/problem.h"

/* A sum of derivatives that travels as one stream. None of them is needed by a higher one, so each enters every layer
 * linearly, beside products of lower streams. */
typedef struct {
    PdecPartial *partials;
    Node *coefficients; /* of the point; their absolute values add up to at most 1 */
    size_t count;
    /* The derivatives of a sum's highest order need those one order lower only in a sum for each axis: its quotient by
     * that axis. Where those are combinations too, they stand in a row from `first_quotient`. */
    size_t first_quotient, quotient_count;
    uint8_t axis; /* of a quotient */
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

size_t combination_order(const Combination *combination);

/* Whether the quotients stand in for the derivatives just below the combination's term number `term`. */
bool combination_divides(const Combination *combination, size_t term);

/* Adds every derivative that `partial` is built from, and then `partial` itself. */
void streams_add(PdecArena *arena, Streams *streams, PdecPartial partial);

/* Adds the plain streams that the combinations are built from. */
void streams_add_below_combinations(PdecArena *arena, Streams *streams);

/* Gives each combination its quotients, where that saves streams. The plain streams so far are those needed anyway. */
void streams_divide_combinations(PdecArena *arena, Streams *streams);

/* Puts the plain streams in their order, once all are added. */
void streams_sort(Streams *streams);

/* Whether `part` can be picked from `whole`, and what then remains. */
bool partial_split(PdecPartial whole, PdecPartial part, PdecPartial *rest);

#endif
