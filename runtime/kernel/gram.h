/* Gram matrices on the generated product, which runs near the machine's peak whichever kernels OpenBLAS picks. */
#ifndef PDEC_KERNEL_GRAM_H
#define PDEC_KERNEL_GRAM_H

#include "pdec/program.h"

/* gram += factor * a aᵀ on all threads, where `a` has `order` rows of `depth` numbers. Both are stored by rows. The
 * lower triangle is updated; entries just above the diagonal are overwritten with junk. `gram_stride` must be at least
 * `order` rounded up to PDEC_MAX_LANES. The bits do not depend on the number of threads. */
void pdec_gram_add(const PdecCode *code, size_t order, size_t depth, double factor, const double *a, size_t a_stride,
                   double *gram, size_t gram_stride);

/* Likewise, but leaves the rows of `gram` above row `top` alone. */
void pdec_gram_add_below(const PdecCode *code, size_t top, size_t order, size_t depth, double factor, const double *a,
                         size_t a_stride, double *gram, size_t gram_stride);

#endif
