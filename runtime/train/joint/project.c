/* The nearest weights that satisfy the constraints, as the end of a path: each round minimises
 *
 *     pull * |weights - anchor|² / 2  +  the constraints' merit
 *
 * and the next one pulls less. A network can seldom satisfy its constraints exactly, and past some point the path would
 * trade much distance for little violation. It ends where the violation stops falling. */
#include "train/joint/joint.h"

#include "base/memory.h"
#include "base/random.h"
#include "train/descent/optimizer.h"
#include "train/joint/balance.h"
#include "train/joint/judge.h"
#include "train/joint/step.h"
#include "train/joint/tether.h"
#include "train/start.h"
#include "train/state.h"

#include <stdlib.h>
#include <string.h>

enum {
    NEWTON_ROUND = 6,
    ADAM_ROUND = 500,
    ROWS_PER_WEIGHT = 3,
    MIN_ROWS = 1024,
    MOST_WIDE_ROWS = 2048,
    PATIENCE = 3
};

constexpr double MOST_PULL = 1e-2;
constexpr double LEAST_PULL = 1e-18;
constexpr double PULL_FACTOR = 0.1;
constexpr double SATISFIED = 1e-10;
constexpr double WORTHWHILE = 0.8;

/* Outputs that move by their own size count as the weights moving by a thousand. */
constexpr double TETHER = 1e6;

/* The share by which the outputs may shrink towards zero once they have come to rest. */
constexpr double LEAST_SHRINKAGE = 1e-3;

/* Doubles alone, so that it can live in the stage's state. */
typedef struct {
    double round, steps, pull, damping;
    double least; /* violation */
    double stalls;
    double tether; /* its strength in this round; 0 unless zero is a solution */
    double reach;  /* how far the outputs were from the anchor's after the last round, against their size */
} Progress;

typedef struct {
    PdecTraining *training;
    const PdecSettings *settings;
    Progress *progress;
    const double *anchor;
    PdecSampler *sampler;
    PdecNormal *normal;
    PdecSystem *system;
    double *values;
} Projection;

static PdecSampling sampling_of(const Projection *projection) {
    const PdecTraining *training = projection->training;
    const size_t count = training->model->parameter_count;
    const size_t rows = count > MOST_WIDE_ROWS ? MOST_WIDE_ROWS : pdec_max(ROWS_PER_WEIGHT * count, MIN_ROWS);
    return (PdecSampling){pdec_key(training->key, (uint64_t)projection->progress->round), rows, .horizon = 1};
}

static double violation(const Projection *projection) {
    PdecSampling sampling = sampling_of(projection);
    sampling.key = ~projection->training->key;
    PdecSurvey survey = pdec_survey_take(projection->sampler, sampling);
    const double relative = pdec_judge_standing(projection->training, &survey).relative;
    pdec_survey_release(projection->sampler, &survey);
    return relative;
}

static PdecModel *anchor_model(const Projection *projection) {
    PdecModel *anchor = pdec_model_copy(projection->training->model);
    memcpy(anchor->weights, projection->anchor, anchor->parameter_count * sizeof(double));
    return anchor;
}

/* The terms are balanced at the anchor, so a round's system depends on its number alone. */
static void begin_round(Projection *projection) {
    const PdecTraining *training = projection->training;
    const PdecProgram *program = training->instance->program;
    pdec_system_destroy(projection->system);
    projection->system = pdec_sample_evenly(projection->sampler, sampling_of(projection));
    PdecModel *anchor = anchor_model(projection);
    pdec_engine_load(training->engine, anchor);
    double *scales = PDEC_NEW(double, pdec_first_component(program, program->term_count));
    pdec_balance(training, projection->system, 1, scales);
    if (projection->progress->tether > 0)
        pdec_tether_add(training, projection->system, projection->progress->tether);
    pdec_engine_load(training->engine, training->model);
    pdec_model_destroy(anchor);
    free(scales);
    free(projection->values);
    projection->values = PDEC_NEW(double, projection->system->slot_count);
}

/* The constraints shrink the outputs by twice their merit over the tether's strength. A tether that always forbade that
 * would also hold the outputs back from a solution that is far away. So it allows half of the last round's movement,
 * which shrinking alone cannot keep up. */
static void slacken_tether(const Projection *projection) {
    Progress *progress = projection->progress;
    const double total = pdec_system_evaluate(projection->system, projection->values);
    const double merit = pdec_system_terms_merit(projection->system, projection->values);
    const double reach = sqrt(2 * fmax(total - merit, 0) / progress->tether);
    const double shrinkage = fmax(fabs(reach - progress->reach) / 2, LEAST_SHRINKAGE);
    progress->reach = reach;
    progress->tether = fmax(TETHER * progress->pull, 2 * merit / shrinkage);
}

static PdecOutcome end_round(Projection *projection) {
    Progress *progress = projection->progress;
    const double relative = violation(projection);
    progress->stalls = relative < WORTHWHILE * progress->least ? 0 : progress->stalls + 1;
    if (progress->stalls == 0) {
        progress->least = relative;
        pdec_state_put_model(projection->training->state, "project.best", projection->training->model);
    }
    progress->round++;
    progress->steps = 0;
    progress->pull = fmax(PULL_FACTOR * progress->pull, LEAST_PULL);
    progress->damping = fmin(progress->damping, progress->pull);
    if (progress->tether > 0)
        slacken_tether(projection);
    begin_round(projection);
    const bool is_over = relative < SATISFIED || !isfinite(relative) || progress->stalls >= PATIENCE;
    return is_over ? PDEC_FINISHED : PDEC_GOING;
}

static PdecStepResult adam_step(const Projection *projection) {
    const PdecTraining *training = projection->training;
    PdecSystem *system = projection->system;
    PdecModel *model = training->model;
    if (!isfinite(pdec_system_evaluate(system, projection->values)))
        return PDEC_STEP_NOT_FINITE;
    double *residuals = PDEC_NEW(double, system->slot_count), *gradient = PDEC_NEW(double, model->parameter_count);
    for (size_t p = 0; p < model->parameter_count; p++)
        gradient[p] = projection->progress->pull * (model->weights[p] - projection->anchor[p]);
    pdec_system_linearise(system, projection->values);
    pdec_system_residuals(system, projection->values, residuals);
    pdec_system_add_transposed(system, residuals, gradient);
    pdec_adam_move(&(PdecMove){training->state, training->step, projection->settings->rate, model->weights,
                               model->parameter_count, .gradient = gradient});
    pdec_clamp_unknowns(training->instance, model);
    pdec_engine_load(training->engine, model);
    free(residuals);
    free(gradient);
    return PDEC_STEP_TAKEN;
}

static PdecOutcome step(void *self, PdecStepReport *report) {
    Projection *projection = self;
    Progress *progress = projection->progress;
    const bool is_adam = projection->settings->optimizer == PDEC_ADAM;
    const PdecStepOptions options = {projection->settings->rate, progress->pull, .anchor = projection->anchor};
    const PdecStepResult result = is_adam ? adam_step(projection)
                                          : pdec_step_take(projection->training, projection->system, projection->normal,
                                                           options, &progress->damping, projection->values);
    pdec_step_report(projection->training, projection->system, projection->values, report);
    if (result == PDEC_STEP_NOT_FINITE)
        return PDEC_NOT_FINITE;
    const bool is_over = ++progress->steps >= (is_adam ? ADAM_ROUND : NEWTON_ROUND) || result == PDEC_STEP_STUCK;
    return is_over ? end_round(projection) : PDEC_GOING;
}

/* The first pull lets the weights move a little, however small the violation already is. */
static void start_path(Projection *projection) {
    Progress *progress = projection->progress;
    const PdecTraining *training = projection->training;
    begin_round(projection);
    const bool is_tethered = pdec_tether_is_needed(projection->system, training->model);
    pdec_engine_load(training->engine, training->model);
    const double merit = pdec_system_evaluate(projection->system, projection->values);
    progress->damping = fmax(fmin(MOST_PULL, 100 * merit), LEAST_PULL);
    progress->pull = fmax(progress->damping / (is_tethered ? TETHER : 1), LEAST_PULL);
    progress->tether = is_tethered ? progress->damping : 0;
    progress->least = violation(projection);
    pdec_state_put_model(projection->training->state, "project.best", projection->training->model);
}

static void destroy(void *self) {
    Projection *projection = self;
    pdec_system_destroy(projection->system);
    pdec_normal_destroy(projection->normal);
    pdec_sampler_destroy(projection->sampler);
    free(projection->values);
    free(projection);
}

static void *create(PdecTraining *training, const PdecSettings *settings, PdecDiagnostics *diagnostics) {
    const bool is_resumed = pdec_state_find(training->state, "project.progress", nullptr);
    const size_t count = training->model->parameter_count;
    double *anchor = pdec_state_array(training->state, "project.anchor", count);
    Projection *projection = PDEC_NEW(Projection, 1);
    *projection = (Projection){
        training,
        settings,
        (Progress *)pdec_state_array(training->state, "project.progress", sizeof(Progress) / sizeof(double)),
        anchor,
        pdec_sampler_create(training, settings),
        .normal = pdec_normal_create()};
    if (!is_resumed) {
        memcpy(anchor, training->model->weights, count * sizeof(double));
        start_path(projection);
    }
    begin_round(projection);
    if (settings->optimizer == PDEC_ADAM || pdec_step_fits(training->instance->program, projection->system->slot_count,
                                                           training->model->parameter_count, diagnostics))
        return projection;
    destroy(projection);
    return nullptr;
}

/* The steps since the last round count too. */
static PdecModel *best(void *self) {
    const Projection *projection = self;
    const PdecTraining *training = projection->training;
    pdec_engine_load(training->engine, training->model);
    if (projection->progress->steps > 0 && violation(projection) < projection->progress->least)
        return pdec_model_copy(training->model);
    return pdec_state_get_model(training->state, "project.best", training->instance->program);
}

const PdecMethod pdec_project_method = {.create = create, .step = step, .best = best, .destroy = destroy};
