/* The Lagrangian dual method of Rong, Zhang and Wang (2022): the weights descend the Lagrangian, and its multipliers
 * ascend it. The augmented form has a multiplier for each point, and a penalty that grows. */
#include "base/memory.h"
#include "train/descent/descent.h"
#include "train/measure.h"

#include <math.h>

/* The penalty starts where `penalty` has it, and grows tenfold in about 500 steps. A larger one than the last would
 * hide the objective from a first-order optimiser. */
constexpr double first_penalty = 2;
constexpr double last_penalty = 20;
constexpr double penalty_growth = 1.005;

/* The textbook update, λ += ρg, is for a loss that has been minimised, which takes a hundred steps or more. */
constexpr double steps_per_update = 100;

static bool has_multipliers(const PdecLossTerm *term, const PdecSettings *settings) {
    if (settings->augmented)
        return !pdec_term_is_objective(term->term);
    return term->term->kind == PDEC_EQUATION || term->term->kind == PDEC_CONSTRAINT;
}

static void add_multipliers(const PdecDescent *descent, PdecLossTerm *term) {
    const size_t components = term->term->component_count;
    if (descent->settings->augmented) {
        term->point_multipliers =
            pdec_loss_array(descent->loss, term, "point_multipliers", components * term->sample.pool->count);
        term->residuals = PDEC_NEW(double, components * term->sample.batch->stride);
        return;
    }
    term->reduction = descent->settings->violation;
    term->multipliers = pdec_loss_array(descent->loss, term, "multipliers", components);
    for (size_t c = 0; c < components && descent->training->step == 0; c++)
        term->multipliers[c] = 1;
}

static void set_penalty(const PdecDescent *descent, size_t step) {
    for (size_t t = 0; t < descent->loss->term_count; t++)
        descent->loss->terms[t].penalty = fmin(last_penalty, first_penalty * pow(penalty_growth, (double)step));
}

static void *create(PdecTraining *training, const PdecSettings *settings, PdecDiagnostics *) {
    PdecDescent *descent = pdec_descent_create(training, settings);
    for (size_t t = 0; t < descent->loss->term_count; t++)
        if (has_multipliers(&descent->loss->terms[t], settings))
            add_multipliers(descent, &descent->loss->terms[t]);
    set_penalty(descent, training->step);
    return descent;
}

/* Returns the largest of the term's multipliers. */
static double raise_multipliers(const PdecLossTerm *term, double ascent) {
    double largest = 0;
    for (size_t c = 0; c < term->term->component_count; c++) {
        term->multipliers[c] += ascent * term->reduced[c];
        largest = fmax(largest, term->multipliers[c]);
    }
    return largest;
}

/* Returns the rms of those that were moved. */
static double move_point_multipliers(const PdecLossTerm *term, double ascent) {
    const PdecSample *sample = &term->sample;
    const double gain = ascent * term->penalty / steps_per_update;
    double square = 0;
    for (size_t c = 0; c < term->term->component_count; c++)
        for (size_t i = 0; i < sample->batch->count; i++) {
            double *multiplier =
                &term->point_multipliers[c * sample->pool->count + (sample->indices ? sample->indices[i] : i)];
            *multiplier =
                pdec_violation(term->term, c, *multiplier + gain * term->residuals[c * sample->batch->stride + i]);
            square += sample->batch->weights[i] * *multiplier * *multiplier;
        }
    return sqrt(square);
}

static PdecOutcome step(void *self, PdecStepReport *report) {
    PdecDescent *descent = self;
    pdec_descent_evaluate(descent, report);
    const PdecOutcome outcome = pdec_descent_move(descent);
    if (outcome == PDEC_NOT_FINITE)
        return outcome;
    for (const PdecLossTerm *term = descent->loss->terms; term < descent->loss->terms + descent->loss->term_count;
         term++)
        if (term->multipliers)
            report->multipliers[term->index] = raise_multipliers(term, descent->settings->ascent);
        else if (term->point_multipliers)
            report->multipliers[term->index] = move_point_multipliers(term, descent->settings->ascent);
    set_penalty(descent, descent->training->step + 1);
    descent->is_current = false;
    return outcome;
}

const PdecMethod pdec_dual_method = {
    .create = create, .step = step, .best = pdec_descent_best, .destroy = pdec_descent_destroy};
