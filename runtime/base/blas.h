#ifndef PDEC_BASE_BLAS_H
#define PDEC_BASE_BLAS_H

/* Holds OpenBLAS to the instructions that this processor runs. Left alone, it goes by the processor's model or by
 * OPENBLAS_CORETYPE, and dies where a virtual machine lacks part of its model or the variable was meant for another
 * node. No call of BLAS may be under way. */
void pdec_blas_fit_processor(void);

#endif
