#include "train/joint/cholesky.h"

#include "base/memory.h"
#include "kernel/gram.h"

#include <cblas.h>
#include <f77blas.h>
#include <math.h>

/* Whole vectors, and small enough that little of the work is left to LAPACK. */
enum {
    BLOCK = 48
};

bool pdec_cholesky_factor(const PdecCode *code, double *matrix, size_t order, size_t stride) {
    for (size_t first = 0; first < order; first += BLOCK) {
        const size_t size = pdec_min(BLOCK, order - first), rest = order - first - size;
        double *corner = matrix + first * stride + first;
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
        pdec_gram_add(code, rest, size, -1, below, stride, below + size, stride);
    }
    return true;
}

void pdec_cholesky_solve(const double *factor, size_t order, size_t stride, double *vector) {
    if (order == 0)
        return;
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, (blasint)order, factor, (blasint)stride, vector,
                1);
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasTrans, CblasNonUnit, (blasint)order, factor, (blasint)stride, vector,
                1);
}
