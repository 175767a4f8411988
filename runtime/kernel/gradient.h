/* For this room alone. */
#ifndef PDEC_KERNEL_GRADIENT_H
#define PDEC_KERNEL_GRADIENT_H

#include "kernel/engine.h"

/* pdec_engine_gradient on a range of points, whose integrals have been evaluated. */
void pdec_gradient_add(PdecEngine *engine, const PdecBatch *batch, PdecRows range, double *sums, size_t sum_count,
                       double *gradient);

#endif
