/* The terms at a set of points, as one sum of squares with a linear part:
 *
 *     merit = Σ (weight * (value + shift))² / 2  +  Σ weight * integrand
 *
 * A shift is a multiplier over its penalty, so this is the augmented Lagrangian. Vectors over the system have a *slot*
 * for each component at each point, block after block, each laid out as the engine's values are. */
#ifndef PDEC_TRAIN_JOINT_SYSTEM_H
#define PDEC_TRAIN_JOINT_SYSTEM_H

#include "kernel/engine.h"

typedef enum {
    PDEC_RESIDUALS, /* a row for each slot; an inequality's only while it is violated */
    PDEC_INTEGRAND, /* of `minimize`: it has a gradient, and no rows */
    PDEC_CURVATURE  /* follows its integrand: rows whose Gram matrix is that one's Gauss-Newton Hessian */
} PdecBlockKind;

typedef struct {
    PdecBlockKind kind;
    size_t term; /* PDEC_NONE for equalities that were appended */
    PdecBatch *batch;
    size_t first; /* slot */
    size_t rows;  /* for each point */
} PdecBlock;

typedef struct {
    const PdecInstance *instance;
    PdecEngine *engine;
    PdecBlock *blocks;
    size_t block_count, slot_count;
    double *weights, *shifts; /* zero at first */
    /* Of the last linearisation: */
    double *active; /* the weight of each slot that has a row, else 0 */
    double *base;   /* the values, with each Hessian replaced by a weighted factor of it */
    size_t row_count;
} PdecSystem;

/* Takes over a batch for each term, or nullptr where a term takes no part. */
PdecSystem *pdec_system_create(const PdecInstance *instance, PdecEngine *engine, PdecBatch *const *batches);
void pdec_system_destroy(PdecSystem *system);

/* Takes over a batch for a further block of equalities, of which there may be one for each network. */
const PdecBlock *pdec_system_append(PdecSystem *system, PdecBatch *batch);

/* Evaluates the model that is loaded, and returns its merit. */
double pdec_system_evaluate(const PdecSystem *system, double *values);

/* The merit of `values` without the appended blocks. */
double pdec_system_terms_merit(const PdecSystem *system, const double *values);

/* Fixes the rows at the model that gave `values`. The functions below need that model loaded. */
void pdec_system_linearise(PdecSystem *system, const double *values);

/* What the rows come to at `values`, which may be of another model. */
void pdec_system_residuals(const PdecSystem *system, const double *values, double *residuals);

/* Adds Jᵀ times a vector over the slots to `product`. */
void pdec_system_add_transposed(const PdecSystem *system, const double *vector, double *product);

/* Adds the gradient of the merit's linear part. */
void pdec_system_add_linear(const PdecSystem *system, double *gradient);

/* How to ask the engine for a block's weighted rows. `context` must outlast them. */
typedef struct {
    const PdecSystem *system;
    const PdecBlock *block;
} PdecBlockContext;
PdecRows pdec_block_rows(const PdecBlockContext *context, size_t first, size_t count);

#endif
