/* A program's last term, ready to draw points for. */
#ifndef PDEC_TESTS_PLACED_H
#define PDEC_TESTS_PLACED_H

#include "compile.h"
#include "points/source.h"

typedef struct {
    Compiled *compiled;
    PdecInstance *instance;
    PdecSource *source; /* nullptr where anything on the way was refused */
    const PdecTerm *term;
    char *messages;
} Placed;

/* `table` is the content of the program's one file, if it has one. */
Placed placed_create(const char *text, const char *table);
void placed_destroy(Placed *placed);

/* The batch's column with that component of the normal. */
const double *placed_normal(const Placed *placed, const PdecBatch *batch, size_t axis);

#endif
