#include "train/descent/descent.h"

#include "base/memory.h"
#include "train/descent/optimizer.h"
#include "train/start.h"
#include "train/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* These methods creep on for ever, so without a limit they end after a fixed effort. */
    USUAL_STEPS = 10000,
    USUAL_LBFGS_STEPS = 3000,
    PATIENCE_FOR_GOAL = 10, /* times as many, where a tolerance or a window is waited for */
    AVERAGED_SHARE = 20     /* the running average reaches back about a twentieth of the steps */
};

static double *weights_named(const PdecDescent *descent, const char *name) {
    return pdec_state_array(descent->training->state, name, descent->training->model->parameter_count);
}

static void copy_weights(const PdecDescent *descent, double *to, const double *from) {
    memcpy(to, from, descent->training->model->parameter_count * sizeof(double));
}

PdecDescent *pdec_descent_create(PdecTraining *training, const PdecSettings *settings) {
    PdecDescent *descent = PDEC_NEW(PdecDescent, 1);
    descent->training = training;
    descent->settings = settings;
    descent->loss = pdec_loss_create(training, settings);
    descent->gradient = PDEC_NEW(double, training->model->parameter_count);
    if (training->step == 0) {
        copy_weights(descent, weights_named(descent, "descent.last_good"), training->model->weights);
        copy_weights(descent, weights_named(descent, "descent.average"), training->model->weights);
    }
    return descent;
}

void pdec_descent_destroy(void *self) {
    PdecDescent *descent = self;
    pdec_loss_destroy(descent->loss);
    free(descent->gradient);
    free(descent);
}

/* An unknown that rests on a bound and is pushed against it is no longer free, and a line search must know that. */
static void hold_bounds(const PdecDescent *descent) {
    const PdecInstance *instance = descent->training->instance;
    const PdecModel *model = descent->training->model;
    for (size_t u = 0; u < instance->program->unknown_count; u++) {
        const PdecUnknown *unknown = &instance->program->unknowns[u];
        for (size_t i = unknown->first; i < unknown->first + unknown->size; i++) {
            const double scale = model->unknowns[i].scale;
            const size_t bound = descent->gradient[i] * scale > 0 ? unknown->low : unknown->high;
            if (bound != PDEC_NONE &&
                fabs(pdec_model_unknown(model, i) - pdec_scalar(instance, bound)) <= 1e-12 * fabs(scale))
                descent->gradient[i] = 0;
        }
    }
}

static double evaluate(void *self) {
    PdecDescent *descent = self;
    descent->value = pdec_loss_evaluate(descent->loss, descent->training->model, descent->gradient);
    hold_bounds(descent);
    descent->is_current = true;
    return descent->value;
}

static double evaluate_trial(void *self) {
    const PdecDescent *descent = self;
    pdec_clamp_unknowns(descent->training->instance, descent->training->model);
    return evaluate(self);
}

void pdec_descent_evaluate(PdecDescent *descent, PdecStepReport *report) {
    if (pdec_loss_advance(descent->loss) || !descent->is_current)
        evaluate(descent);
    report->loss = descent->value;
    pdec_loss_report(descent->loss, report);
}

static bool is_finite(const PdecDescent *descent) {
    bool finite = isfinite(descent->value);
    for (size_t i = 0; i < descent->training->model->parameter_count; i++)
        finite &= isfinite(descent->gradient[i]) != 0;
    return finite;
}

static void update_average(const PdecDescent *descent) {
    const PdecModel *model = descent->training->model;
    double *average = weights_named(descent, "descent.average");
    const double share = AVERAGED_SHARE / ((double)descent->training->step + AVERAGED_SHARE);
    for (size_t i = 0; i < model->parameter_count; i++)
        average[i] += share * (model->weights[i] - average[i]);
}

static bool has_spent_effort(const PdecDescent *descent) {
    const PdecSettings *settings = descent->settings;
    const size_t usual = settings->optimizer == PDEC_LBFGS ? USUAL_LBFGS_STEPS : USUAL_STEPS;
    const size_t steps = settings->tolerance > 0 || settings->window ? PATIENCE_FOR_GOAL * usual : usual;
    return !descent->training->has_limit && descent->training->step + 1 >= steps;
}

PdecOutcome pdec_descent_move(PdecDescent *descent) {
    static PdecOptimizer *const optimizers[] = {
        [PDEC_ADAM] = pdec_adam_move, [PDEC_SGD] = pdec_sgd_move, [PDEC_LBFGS] = pdec_lbfgs_move};
    PdecTraining *training = descent->training;
    const PdecOptimizerKind optimizer = descent->settings->optimizer;
    double *weights = training->model->weights, *last_good = weights_named(descent, "descent.last_good");
    if (!is_finite(descent)) {
        copy_weights(descent, weights, last_good);
        return PDEC_NOT_FINITE;
    }
    copy_weights(descent, last_good, weights);
    descent->is_current = false;
    const bool has_moved = optimizers[optimizer](&(PdecMove){.state = training->state,
                                                             .step = training->step,
                                                             .rate = descent->settings->rate,
                                                             .weights = weights,
                                                             .count = training->model->parameter_count,
                                                             .loss = descent->value,
                                                             .gradient = descent->gradient,
                                                             .evaluate = evaluate_trial,
                                                             .context = descent});
    if (optimizer != PDEC_LBFGS)
        pdec_clamp_unknowns(training->instance, training->model);
    if (optimizer == PDEC_ADAM)
        update_average(descent);
    return has_moved && !has_spent_effort(descent) ? PDEC_GOING : PDEC_FINISHED;
}

/* At a constant rate Adam circles a minimum and never settles. The average of its last steps lies near the centre, and
 * is kept where its loss is the lower. */
PdecModel *pdec_descent_best(void *self) {
    PdecDescent *descent = self;
    const PdecModel *latest = descent->training->model;
    PdecModel *best = pdec_model_copy(latest);
    if (descent->settings->optimizer != PDEC_ADAM)
        return best;
    copy_weights(descent, best->weights, weights_named(descent, "descent.average"));
    pdec_clamp_unknowns(descent->training->instance, best);
    pdec_loss_advance(descent->loss);
    const double averaged_loss = pdec_loss_evaluate(descent->loss, best, nullptr);
    if (isnan(averaged_loss) || pdec_loss_evaluate(descent->loss, latest, nullptr) <= averaged_loss)
        copy_weights(descent, best->weights, latest->weights);
    return best;
}
