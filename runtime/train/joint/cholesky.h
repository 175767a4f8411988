/* Cholesky's factorisation, with the bulk of its work on the generated product. */
#ifndef PDEC_TRAIN_JOINT_CHOLESKY_H
#define PDEC_TRAIN_JOINT_CHOLESKY_H

#include "pdec/program.h"
#include "ranks/ranks.h"

/* Replaces the lower triangle of a matrix, stored by rows, by its factor L. `stride` is as for pdec_gram_add. False
 * where the matrix is not positive definite to rounding. */
bool pdec_cholesky_factor(const PdecCode *code, const PdecRanks *ranks, double *matrix, size_t order, size_t stride);

/* Replaces `vector` by (L Lᵀ)⁻¹ times it. */
void pdec_cholesky_solve(const double *factor, size_t order, size_t stride, double *vector);

/* Replace `vector` by L⁻¹ times it, and by L⁻ᵀ times it. */
void pdec_cholesky_forward(const double *factor, size_t order, size_t stride, double *vector);
void pdec_cholesky_backward(const double *factor, size_t order, size_t stride, double *vector);

/* Writes L⁻¹, with zeros above its diagonal. */
void pdec_cholesky_invert(const double *factor, size_t order, size_t stride, double *inverse);

#endif
