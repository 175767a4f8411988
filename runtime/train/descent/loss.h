/* The loss of the first-order methods: each term's residuals, freed of their units, reduced to a number, and added.
 * The scales are fixed when a stage starts, so the loss is one function throughout it. */
#ifndef PDEC_TRAIN_DESCENT_LOSS_H
#define PDEC_TRAIN_DESCENT_LOSS_H

#include "train/descent/sample.h"

typedef struct {
    size_t index;
    const PdecTerm *term;
    PdecSample sample;
    double *scales; /* for each component: what turns its value into a pure number */
    double weight;  /* 0 where the term is only reported */

    /* A method may set these. */
    PdecReduction reduction;
    double *multipliers;       /* for each component; nullptr counts as 1 */
    double *point_multipliers; /* [component][point of the pool]: the term is then an augmented Lagrangian's */
    double penalty;            /* of that Lagrangian */
    double *residuals;         /* where set, receives the scaled values, as [component][point of the batch] */

    /* From the latest evaluation: */
    double *reduced; /* for each component, before its multiplier and the weight */
    double *squares; /* each component's mean square violation, in the user's units */
} PdecLossTerm;

typedef struct {
    PdecTraining *training;
    PdecLossTerm *terms; /* all but the references */
    size_t term_count;
} PdecLoss;

/* Takes the scales from the model that is loaded, or from the state once the stage is under way. */
PdecLoss *pdec_loss_create(PdecTraining *training, const PdecSettings *settings);
void pdec_loss_destroy(PdecLoss *loss);

/* Moves to the points of the training's current step. Returns whether steps differ in their points. */
bool pdec_loss_advance(PdecLoss *loss);

/* The term's share of the loss, for the model that is loaded. Its gradient is added to `gradient` unless nullptr. */
double pdec_loss_term(const PdecLoss *loss, PdecLossTerm *term, double *gradient);

/* Loads the model, and gives the whole loss. Sets `gradient` unless nullptr. */
double pdec_loss_evaluate(const PdecLoss *loss, const PdecModel *model, double *gradient);

/* Sets the report's `rms` from the latest evaluation. */
void pdec_loss_report(const PdecLoss *loss, PdecStepReport *report);

/* The term's own array of that name in the stage's state. */
double *pdec_loss_array(const PdecLoss *loss, const PdecLossTerm *term, const char *name, size_t length);

#endif
