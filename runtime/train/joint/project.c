/* The nearest weights that satisfy the constraints, as the end of a path: each round minimises
 *
 *     pull * |weights - anchor|² / 2  +  the constraints' merit
 *
 * and the next one pulls less. A network can seldom satisfy its constraints exactly, and past some point the path would
 * trade much distance for little violation, or shrink the solution towards zero. Violation is therefore judged relative
 * to the solution's own size, and the path ends where that stops falling. */
#include "train/joint/joint.h"

#include "base/memory.h"
#include "base/random.h"
#include "train/joint/balance.h"
#include "train/joint/judge.h"
#include "train/joint/step.h"
#include "train/start.h"
#include "train/state.h"

#include <stdlib.h>
#include <string.h>

enum {
    NEWTON_ROUND = 6,
    ADAM_ROUND = 200,
    ROWS_PER_WEIGHT = 3,
    MAX_ROWS = 4096,
    PATIENCE = 3
};

static const double FIRST_PULL = 1e-2, PULL_FACTOR = 0.1, SATISFIED = 1e-10, WORTHWHILE = 0.8;

/* Doubles alone, so that it can live in the stage's state. */
typedef struct {
    double round, steps, damping;
    double least; /* relative violation */
    double stalls;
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
    return (PdecSampling){pdec_key(training->key, (uint64_t)projection->progress->round),
                          pdec_min(ROWS_PER_WEIGHT * training->model->parameter_count + 512, MAX_ROWS), 1};
}

static double relative_violation(const Projection *projection) {
    PdecSampling sampling = sampling_of(projection);
    sampling.key = ~projection->training->key;
    PdecSurvey survey = pdec_survey_take(projection->sampler, sampling);
    const double relative = pdec_judge_relative(projection->training, &survey);
    pdec_survey_release(projection->sampler, &survey);
    return relative;
}

/* The terms are balanced at the anchor, so a round's system depends on its number alone. */
static void begin_round(Projection *projection) {
    const PdecTraining *training = projection->training;
    const PdecProgram *program = training->instance->program;
    pdec_system_destroy(projection->system);
    projection->system = pdec_sample_evenly(projection->sampler, sampling_of(projection));
    PdecModel *anchor = pdec_model_copy(training->model);
    memcpy(anchor->weights, projection->anchor, anchor->parameter_count * sizeof(double));
    pdec_engine_load(training->engine, anchor);
    double *scales = PDEC_NEW(double, pdec_first_component(program, program->term_count));
    pdec_balance(training, projection->system, 1, scales);
    pdec_engine_load(training->engine, training->model);
    pdec_model_destroy(anchor);
    free(scales);
    free(projection->values);
    projection->values = PDEC_NEW(double, projection->system->slot_count);
}

static PdecOutcome end_round(Projection *projection) {
    Progress *progress = projection->progress;
    const double relative = relative_violation(projection);
    const bool is_worthwhile = relative < WORTHWHILE * progress->least;
    if (is_worthwhile) {
        progress->least = relative;
        pdec_state_put_model(projection->training->state, "project.best", projection->training->model);
    }
    /* While the pull outweighs the constraints nothing moves, and that is no stall. */
    const bool has_moved = is_worthwhile || progress->stalls > 0;
    progress->stalls = is_worthwhile ? 1 : progress->stalls + has_moved;
    progress->round++;
    progress->steps = 0;
    begin_round(projection);
    return relative < SATISFIED || progress->stalls > PATIENCE || progress->round > 14 ? PDEC_FINISHED : PDEC_GOING;
}

static PdecOutcome step(void *self, PdecStepReport *report) {
    Projection *projection = self;
    Progress *progress = projection->progress;
    const PdecStepOptions options = {projection->settings->rate, FIRST_PULL * pow(PULL_FACTOR, progress->round),
                                     projection->anchor};
    progress->damping = progress->steps > 0 ? progress->damping : fmin(progress->damping, options.pull / 10);
    const PdecStepResult result = pdec_step_take(projection->training, projection->system, projection->normal, options,
                                                 &progress->damping, projection->values);
    pdec_step_report(projection->training, projection->system, projection->values, report);
    if (result == PDEC_STEP_NOT_FINITE)
        return PDEC_NOT_FINITE;
    return ++progress->steps >= NEWTON_ROUND || result == PDEC_STEP_STUCK ? end_round(projection) : PDEC_GOING;
}

static void *create(PdecTraining *training, const PdecSettings *settings, PdecDiagnostics *diagnostics) {
    (void)diagnostics;
    const bool is_resumed = pdec_state_find(training->state, "project.progress", NULL);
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
        pdec_engine_load(training->engine, training->model);
        *projection->progress = (Progress){.damping = FIRST_PULL, .least = relative_violation(projection)};
        pdec_state_put_model(training->state, "project.best", training->model);
    }
    begin_round(projection);
    return projection;
}

static PdecModel *best(void *self) {
    const Projection *projection = self;
    const PdecTraining *training = projection->training;
    pdec_engine_load(training->engine, training->model);
    if (relative_violation(projection) < projection->progress->least && projection->progress->steps > 0)
        return pdec_model_copy(training->model);
    return pdec_state_get_model(training->state, "project.best", training->instance->program);
}

static void destroy(void *self) {
    Projection *projection = self;
    pdec_system_destroy(projection->system);
    pdec_normal_destroy(projection->normal);
    pdec_sampler_destroy(projection->sampler);
    free(projection->values);
    free(projection);
}

const PdecMethod pdec_project_method = {.create = create, .step = step, .best = best, .destroy = destroy};
