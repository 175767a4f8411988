/* For this room alone. */
#ifndef PDEC_KERNEL_GRADIENT_H
#define PDEC_KERNEL_GRADIENT_H

#include "kernel/engine.h"

/* pdec_engine_values, shared among these ranks. */
void pdec_values_compute(PdecEngine *engine, const PdecRanks *ranks, const PdecBatch *batch, double *values);

/* This rank's share of pdec_engine_gradient on a range of points, whose integrals have been evaluated. */
void pdec_gradient_add(PdecEngine *engine, const PdecRanks *ranks, const PdecBatch *batch, PdecRows range, double *sums,
                       size_t sum_count, double *gradient);

#endif
