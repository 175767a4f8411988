/* The domain, and the places that are cut from it. A place is a draft until the program ends, since a coordinate or
 * the domain may be declared after a term. */
#ifndef PDEC_MODEL_PLACE_H
#define PDEC_MODEL_PLACE_H

#include "model/checker.h"

void domain_declare(Checker *checker, const Statement *statement);
bool domain_has_boundary(const Checker *checker);

/* A condition on the point alone. It may read the columns of a table where `has_table`. */
Value place_condition(Checker *checker, const Expr *expr, bool has_table);

PdecPlace place_without_table(PdecRegion region, PdecSpan span);

/* Returns its index among the program's places. */
size_t place_draft(Checker *checker, PdecPlace place, PlaceDraft draft);

/* Settles the coordinates and the levels of all drafts. */
void places_close(Checker *checker);

#endif
