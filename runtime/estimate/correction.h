/* The change that would take a trained model to the solution of its linearised terms, and what blurs it. */
#ifndef PDEC_ESTIMATE_CORRECTION_H
#define PDEC_ESTIMATE_CORRECTION_H

#include "estimate/linear.h"

enum {
    PDEC_NOISE_DRAWS = 12
};

typedef struct {
    double *change;
    double *left; /* for each row: the violation or misfit that the change leaves */
    /* For each row of a table of data: how far noise scatters it, as if it stood for all the rows that the linear
     * problem left out; and how much further because it does not. */
    double *noise, *sampling;
    /* PDEC_NOISE_DRAWS changes each, or nullptr. The squares of their effects add up to about the variance. */
    double *noise_changes, *sampling_changes;
} PdecCorrection;

/* Leaves the problem factored, with no unknown held. nullptr where something is not finite. */
PdecCorrection *pdec_correction_create(PdecLinear *linear, const bool *is_held);
void pdec_correction_destroy(PdecCorrection *correction);

#endif
