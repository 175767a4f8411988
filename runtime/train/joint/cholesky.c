#include "train/joint/cholesky.h"

#include "base/memory.h"
#include "kernel/gram.h"

#include <cblas.h>
#include <f77blas.h>
#include <math.h>
#include <omp.h>
#include <string.h>

enum {
    BLOCK = 48,             /* whole vectors, and small enough that little of the work is left to LAPACK */
    SHARED_PER_THREAD = 512 /* the order from which a rank takes longer to factor a matrix than to send it */
};

/* Where a rank's rows start, so that all ranks have equal parts of a triangle. */
static size_t first_row(const PdecRanks *ranks, size_t rank, size_t order) {
    return (size_t)((double)order * sqrt((double)rank / (double)pdec_ranks_count(ranks)));
}

/* What is still to be factored is the sum of the ranks' matrices. So any rank can update any part of it, and a block of
 * columns is added up only when its turn comes. */
bool pdec_cholesky_factor(const PdecCode *code, const PdecRanks *ranks, double *matrix, size_t order, size_t stride) {
    if (order < SHARED_PER_THREAD * (size_t)omp_get_max_threads())
        ranks = nullptr;
    const size_t rank = pdec_ranks_own(ranks);
    if (rank > 0)
        memset(matrix, 0, order * stride * sizeof(double));
    for (size_t first = 0; first < order; first += BLOCK) {
        const size_t size = pdec_min(BLOCK, order - first), rest = order - first - size;
        double *corner = matrix + first * stride + first;
        pdec_ranks_sum_lower(ranks, corner, size + rest, size, stride);
        char upper = 'U'; /* by columns */
        blasint n = (blasint)size, leading = (blasint)stride, info = 0;
        BLASFUNC(dpotrf)(&upper, &n, corner, &leading, &info);
        if (info != 0 || !isfinite(corner[(size - 1) * (stride + 1)]))
            return false;
        if (rest == 0)
            break;
        double *below = corner + size * stride;
        cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (blasint)rest, n, 1, corner,
                    leading, below, leading);
        pdec_gram_add_below(code, first_row(ranks, rank, rest), first_row(ranks, rank + 1, rest), size, -1, below,
                            stride, below + size, stride);
    }
    return true;
}

static void substitute(const double *factor, size_t order, size_t stride, CBLAS_TRANSPOSE way, double *vector) {
    if (order)
        cblas_dtrsv(CblasRowMajor, CblasLower, way, CblasNonUnit, (blasint)order, factor, (blasint)stride, vector, 1);
}

void pdec_cholesky_forward(const double *factor, size_t order, size_t stride, double *vector) {
    substitute(factor, order, stride, CblasNoTrans, vector);
}

void pdec_cholesky_backward(const double *factor, size_t order, size_t stride, double *vector) {
    substitute(factor, order, stride, CblasTrans, vector);
}

void pdec_cholesky_solve(const double *factor, size_t order, size_t stride, double *vector) {
    pdec_cholesky_forward(factor, order, stride, vector);
    pdec_cholesky_backward(factor, order, stride, vector);
}

void pdec_cholesky_invert(const double *factor, size_t order, size_t stride, double *inverse) {
    memset(inverse, 0, order * stride * sizeof(double));
    for (size_t i = 0; i < order; i++)
        memcpy(inverse + i * stride, factor + i * stride, (i + 1) * sizeof(double));
    char upper = 'U', general = 'N'; /* by columns */
    blasint n = (blasint)order, leading = (blasint)stride, info = 0;
    BLASFUNC(dtrtri)(&upper, &general, &n, inverse, &leading, &info);
}
