#include "train/joint/mixing.h"

#include "base/memory.h"

#include <cblas.h>
#include <f77blas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr double RIDGE = 1e-8; /* late corrections are nearly parallel */

PdecMixing pdec_mixing_create(size_t length) {
    return (PdecMixing){.length = length,
                        .trials = PDEC_NEW(double, PDEC_MIXING_DEPTH *length),
                        .corrections = PDEC_NEW(double, PDEC_MIXING_DEPTH *length)};
}

void pdec_mixing_destroy(PdecMixing *mixing) {
    free(mixing->trials);
    free(mixing->corrections);
}

/* The shares, of sum 1, that make the shortest mean of the corrections. */
static bool find_shares(const PdecMixing *mixing, double *shares) {
    double matrix[PDEC_MIXING_DEPTH][PDEC_MIXING_DEPTH], sum = 0;
    memcpy(matrix, mixing->products, sizeof matrix);
    for (size_t k = 0; k < mixing->count; k++) {
        matrix[k][k] *= 1 + RIDGE;
        shares[k] = 1;
    }
    blasint order = (blasint)mixing->count, one = 1, leading = PDEC_MIXING_DEPTH, pivots[PDEC_MIXING_DEPTH], info = 0;
    BLASFUNC(dgesv)(&order, &one, &matrix[0][0], &leading, pivots, shares, &leading, &info);
    for (size_t k = 0; k < mixing->count; k++)
        sum += shares[k];
    for (size_t k = 0; k < mixing->count; k++)
        shares[k] /= sum;
    return info == 0 && sum > 0 && isfinite(sum);
}

void pdec_mixing_add(PdecMixing *mixing, double *trial, const double *correction, const double *gradient) {
    const size_t last = mixing->count++, length = mixing->length;
    memcpy(mixing->trials + last * length, trial, length * sizeof(double));
    memcpy(mixing->corrections + last * length, correction, length * sizeof(double));
    for (size_t k = 0; k <= last; k++)
        mixing->products[k][last] = mixing->products[last][k] =
            -cblas_ddot((blasint)length, mixing->corrections + k * length, 1, gradient, 1);
    double shares[PDEC_MIXING_DEPTH];
    if (!find_shares(mixing, shares))
        return;
    /* By differences, so that a weight which no trial has moved keeps its bits. */
    for (size_t k = 0; k < last; k++)
        for (size_t p = 0; p < length; p++)
            trial[p] += shares[k] * (mixing->trials[k * length + p] - mixing->trials[last * length + p]);
}
