/* The multipliers of a few constraints whose gradients may depend on each other. */
#ifndef PDEC_TRAIN_DESCENT_PSEUDO_INVERSE_H
#define PDEC_TRAIN_DESCENT_PSEUDO_INVERSE_H

#include "pdec/program.h"

/* Replaces `vector` by gram⁺ vector. `gram` is symmetric, made from gradients in that precision, and is destroyed.
 * `scratch` is as large as it. */
void pdec_pseudo_solve(size_t order, double *gram, double *vector, double *scratch, PdecPrecision precision);

#endif
