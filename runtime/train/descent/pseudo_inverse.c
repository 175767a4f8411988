/* By Jacobi's rotations: there is a matrix for each point, mostly of order 1 to 3, where LAPACK's overhead would be all
 * the cost. */
#include "train/descent/pseudo_inverse.h"

#include <float.h>
#include <math.h>

enum {
    MOST_SWEEPS = 30
};

static void rotate(double *a, double *b, size_t count, size_t stride, double cosine, double sine) {
    for (size_t i = 0; i < count * stride; i += stride) {
        const double first = a[i], second = b[i];
        a[i] = cosine * first - sine * second;
        b[i] = sine * first + cosine * second;
    }
}

/* Leaves the eigenvalues on the diagonal, and the eigenvectors in the rows of `basis`. */
static void diagonalise(size_t order, double *gram, double *basis) {
    for (size_t i = 0; i < order * order; i++)
        basis[i] = i % (order + 1) == 0;
    bool has_rotated = true;
    for (size_t sweep = 0; sweep < MOST_SWEEPS && has_rotated; sweep++) {
        has_rotated = false;
        for (size_t p = 0; p < order; p++)
            for (size_t q = p + 1; q < order; q++) {
                const double pp = gram[p * order + p], qq = gram[q * order + q], pq = gram[p * order + q];
                if (!(fabs(pq) > DBL_EPSILON * sqrt(fabs(pp * qq))))
                    continue;
                const double angle = atan(2 * pq / (qq - pp)) / 2, cosine = cos(angle), sine = sin(angle);
                rotate(gram + p, gram + q, order, order, cosine, sine);
                rotate(gram + p * order, gram + q * order, order, 1, cosine, sine);
                rotate(basis + p * order, basis + q * order, order, 1, cosine, sine);
                gram[p * order + q] = gram[q * order + p] = 0;
                has_rotated = true;
            }
    }
}

void pdec_pseudo_solve(size_t order, double *gram, double *vector, double *scratch, PdecPrecision precision) {
    diagonalise(order, gram, scratch);
    double largest = 0;
    for (size_t e = 0; e < order; e++)
        largest = fmax(largest, gram[e * (order + 1)]);
    const double negligible = largest * (precision == PDEC_F32 ? 1e-6 : 1e-13);
    for (size_t e = 0; e < order; e++) {
        double along = 0, *eigenvalue = &gram[e * (order + 1)];
        for (size_t i = 0; i < order; i++)
            along += scratch[e * order + i] * vector[i];
        *eigenvalue = *eigenvalue > negligible ? along / *eigenvalue : 0;
    }
    for (size_t i = 0; i < order; i++) {
        vector[i] = 0;
        for (size_t e = 0; e < order; e++)
            vector[i] += scratch[e * order + i] * gram[e * (order + 1)];
    }
}
