/* What a point carries besides its coordinates: the normal on a boundary, and the columns of a table. */
#ifndef PDEC_MODEL_INPUT_H
#define PDEC_MODEL_INPUT_H

#include "model/checker.h"

/* The leaf of a normal's component or of a column. */
Node input_leaf(Checker *checker, PdecInput input);

/* Reports a normal or a column in a place that has none. */
bool inputs_check(Checker *checker, const Expr *at, const Node *nodes, size_t count, bool has_normal, bool has_table);

#endif
