/* Integrals over space that a kernel reads. They depend on the weights, so each call works them out first. For this
 * room alone. */
#ifndef PDEC_KERNEL_INTEGRALS_H
#define PDEC_KERNEL_INTEGRALS_H

#include "kernel/pass.h"

/* Fills the batch's columns of integrals. */
void pdec_integrals_evaluate(PdecEngine *engine, const PdecRanks *ranks, const PdecBatch *batch);

/* For each input: an integral's gradient for each run of its quadrature, [run][parameter]; else nullptr. */
double **pdec_integrals_differentiate(PdecEngine *engine, const PdecRanks *ranks, const PdecBatch *batch);
void pdec_integrals_release(const PdecBatch *batch, double **gradients);

/* After the backward half: adds what one point of the tile owes to the unknowns and the integrals, to
 * derivatives[parameter * stride]. */
void pdec_integrals_chain(const Pass *pass, double *const *gradients, size_t point, double *derivatives, size_t stride);

#endif
