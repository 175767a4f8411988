/* A term's place: its kind's region, cut by `where`, `otherwise` and pinned calls, or the rows of a table. */
#ifndef PDEC_MODEL_LOCATE_H
#define PDEC_MODEL_LOCATE_H

#include "model/relation.h"

/* Where a term holds. A column that stands for a coordinate is replaced by it: from[i] by to[i]. */
typedef struct {
    PdecPlace place;
    PlaceDraft draft;
    Node stated; /* its condition, apart from pinned calls */
    Node covers; /* the part of the boundary that it speaks for */
    Node from[2 * PDEC_MAX_COORDINATES], to[2 * PDEC_MAX_COORDINATES];
    size_t replacement_count;
} Location;

/* `sketch` is the relation under QUADRATURE_SKETCHED, where the nodes of an integral pin nothing. */
bool term_locate(Checker *checker, const Statement *statement, Relation sketch, Location *location);
Node location_apply(Checker *checker, const Location *location, Node node);

#endif
