/* The coordinates, and their roles. */
#ifndef PDEC_MODEL_COORDINATE_H
#define PDEC_MODEL_COORDINATE_H

#include "model/checker.h"

void coordinate_declare(Checker *checker, PdecRole role, const Binding *binding);

/* PDEC_NONE where there is none. */
size_t coordinate_of_time(const Checker *checker);

typedef struct {
    size_t axes[PDEC_MAX_COORDINATES];
    size_t count;
} SpaceAxes;

/* Reports where there are none. */
SpaceAxes coordinates_of_space(Checker *checker, const Expr *at);

/* The coordinates that a network or field takes; nullptr after a mistake. */
const size_t *coordinates_named(Checker *checker, Exprs names);

#endif
