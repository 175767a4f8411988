/* Weights that take the units out of the terms. Each component is scaled so that its rows of the Jacobian have a
 * Frobenius norm near 1: its loss is then the squared distance, in weights, that it still asks to go. */
#ifndef PDEC_TRAIN_JOINT_BALANCE_H
#define PDEC_TRAIN_JOINT_BALANCE_H

#include "train/joint/system.h"
#include "train/method.h"

/* Sets the system's weights at the model that is loaded. `emphasis` is a further factor for the objective. `scales`
 * receives, for each component of each term, what its mean square is multiplied by without that emphasis. The
 * `minimize` terms, and `data` beside them, keep their proportions and share one scale. */
void pdec_balance(const PdecTraining *training, PdecSystem *system, double emphasis, double *scales);

/* Then weighs down the constraints' largest residuals. That is right where conditions clash, as nothing can be gained
 * there; elsewhere it would let a shock or a thin layer go unresolved. */
void pdec_balance_forgive(PdecSystem *system);

#endif
