/* Which of OpenBLAS's kernels run. No call of BLAS may be under way while they change. */
#ifndef PDEC_BASE_BLAS_H
#define PDEC_BASE_BLAS_H

#include "base/isa.h"

/* Holds OpenBLAS to the instructions that this processor runs. Left alone, it goes by the processor's model or by
 * OPENBLAS_CORETYPE, and dies where a virtual machine lacks part of its model or the variable was meant for another
 * node. */
void pdec_blas_fit_processor(void);

/* Holds it to one set of kernels for every processor that runs `isa`. */
void pdec_blas_hold(PdecIsa isa);

#endif
