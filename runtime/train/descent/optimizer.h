/* Optimisers: each moves weights against a gradient, and keeps what it remembers in the stage's state. */
#ifndef PDEC_TRAIN_DESCENT_OPTIMIZER_H
#define PDEC_TRAIN_DESCENT_OPTIMIZER_H

#include "train/method.h"

typedef struct {
    PdecState *state;
    size_t step; /* from 0 */
    double rate;
    double *weights;
    size_t count;
    double loss;
    double *gradient;
    /* For a line search: brings the weights within their bounds, sets the gradient there and returns the loss. */
    double (*evaluate)(void *context);
    void *context;
} PdecMove;

/* Returns false, with the weights unchanged, where no way down was found. */
typedef bool PdecOptimizer(const PdecMove *move);

PdecOptimizer pdec_sgd_move, pdec_adam_move;

/* Its last evaluation is at the weights that it leaves. `rate` is the length that it tries until it knows a curvature.
 */
PdecOptimizer pdec_lbfgs_move;

#endif
