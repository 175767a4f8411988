/* What a term says, as pairs of scalars. */
#ifndef PDEC_MODEL_RELATION_H
#define PDEC_MODEL_RELATION_H

#include "model/checker.h"

/* A term's scalar parts. The residual is `left - right`. */
typedef struct {
    Node *left, *right;
    bool *is_inequality;
    size_t count;
} Relation;

/* Its count is 0 after a mistake. */
Relation relation_evaluate(Checker *checker, PdecTermKind kind, const Expr *body);

#endif
