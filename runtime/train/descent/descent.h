/* The first-order methods, and what they share: each step finds a direction on its points, and an optimiser follows
 * it. Each method's `self` is a PdecDescent. */
#ifndef PDEC_TRAIN_DESCENT_DESCENT_H
#define PDEC_TRAIN_DESCENT_DESCENT_H

#include "train/descent/loss.h"

extern const PdecMethod pdec_penalty_method; /* and `fit` */
extern const PdecMethod pdec_dual_method;
extern const PdecMethod pdec_pointwise_method;
extern const PdecMethod pdec_reduced_method;

typedef struct {
    PdecTraining *training;
    const PdecSettings *settings;
    PdecLoss *loss;
    double value;
    double *gradient;
    bool is_current; /* the two above hold for the weights, points and multipliers as they are now */
} PdecDescent;

PdecDescent *pdec_descent_create(PdecTraining *training, const PdecSettings *settings);
void pdec_descent_destroy(void *self);

/* Moves to the step's points, sets the value and the gradient of the loss, and reports them. */
void pdec_descent_evaluate(PdecDescent *descent, PdecStepReport *report);

/* Hands `gradient` to the optimiser, or goes back to the last good weights where it or `value` is not finite. */
PdecOutcome pdec_descent_move(PdecDescent *descent);

PdecModel *pdec_descent_best(void *self);

#endif
