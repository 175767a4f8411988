/* The terms, linearised at a trained model in the directions of a tangent, as a damped problem of least squares:
 *
 *     the least over d of  Σ emphasis * (J d + residuals)² / 2  +  gradient · d  +  damping * |d|² / 2
 *
 * Rows and columns are scaled so that no units are left. A *change* is such a vector d. */
#ifndef PDEC_ESTIMATE_LINEAR_H
#define PDEC_ESTIMATE_LINEAR_H

#include "estimate/tangent.h"
#include "train/joint/system.h"
#include "train/method.h"

/* The constraints come before the objective. */
typedef enum {
    PDEC_EQUALITY_ROWS,
    PDEC_INEQUALITY_ROWS,
    PDEC_DATA_ROWS,
    PDEC_CURVATURE_ROWS
} PdecRowKind;

/* The rows of one component of a term. */
typedef struct {
    PdecRowKind kind;
    size_t term, component;
    size_t first, count;
    const PdecBatch *batch;
    double length;        /* of a typical row, before scaling */
    double smooth_effect; /* as pdec_smooth_effect, after scaling */
} PdecRowGroup;

/* The length of a group's part of a vector over the rows. */
double pdec_group_norm(const PdecRowGroup *group, const double *rows);

typedef struct {
    const PdecTraining *training;
    PdecTangent tangent;
    PdecSystem *system;
    PdecRowGroup *groups;
    size_t group_count, row_count, order;
    bool minimizes;
    double *jacobian; /* [column][row] */
    size_t stride;
    double *residuals, *row_scales, *emphasis; /* for each row; emphases start at 0 */
    double *gradient, *column_scales;          /* for each column */
    double *gram, *factor;
    size_t gram_stride;
    double damping;
} PdecLinear;

/* For a model that is loaded. It leaves the tangent's model loaded, which gives the same values. nullptr where nothing
 * is trained, or the matrices would be too large. `is_thorough` is as for pdec_choose_points. */
PdecLinear *pdec_linear_create(const PdecTraining *training, const PdecModel *model, bool is_thorough);
void pdec_linear_destroy(PdecLinear *linear);

/* The length of some rows of a matrix over the columns under a smooth change of everything by about its scale. */
double pdec_smooth_effect(const PdecLinear *linear, const double *matrix, size_t stride, size_t count);

/* Takes new emphases, and factors. `is_held` says for each unknown whether it is to stay, or is nullptr. False where
 * something is not finite. */
bool pdec_linear_factor(PdecLinear *linear, const double *emphasis, const bool *is_held);

/* Replaces a vector over the columns by the inverse of the damped Gram matrix times it. */
void pdec_linear_invert(const PdecLinear *linear, double *vector);

/* The best change for these residuals. `gradient` may be nullptr. */
void pdec_linear_solve(const PdecLinear *linear, const double *residuals, const double *gradient, double *change);

/* J times a change. */
void pdec_linear_apply(const PdecLinear *linear, const double *change, double *rows);

#endif
