/* `penalty` descends the sum of all terms under fixed weights; `fit` gives weight to the data alone. */
#include "train/descent/descent.h"

static void *create(PdecTraining *training, const PdecSettings *settings, PdecDiagnostics *) {
    return pdec_descent_create(training, settings);
}

static PdecOutcome step(void *self, PdecStepReport *report) {
    pdec_descent_evaluate(self, report);
    return pdec_descent_move(self);
}

const PdecMethod pdec_penalty_method = {
    .create = create, .step = step, .best = pdec_descent_best, .destroy = pdec_descent_destroy};
