/* The joint method works in rounds. A round takes a few steps on one system; then a survey judges the model, the course
 * says what is to change, and the survey's points make the next system. */
#include "train/joint/joint.h"

#include "base/memory.h"
#include "base/random.h"
#include "train/joint/balance.h"
#include "train/joint/course.h"
#include "train/joint/growth.h"
#include "train/joint/judge.h"
#include "train/joint/leverage.h"
#include "train/joint/objective.h"
#include "train/joint/rescale.h"
#include "train/joint/spectrum.h"
#include "train/joint/step.h"
#include "train/start.h"
#include "train/state.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROUND_STEPS = 3,
    FEW_ROWS = 2,           /* for each weight */
    QUADRATURE_DENSITY = 4, /* so that a network cannot lower an integral between its points */
    CLASH_ROUNDS = 8        /* as a clash narrows, surveys start to miss it */
};

constexpr double FIRST_DAMPING = 1e-2;
constexpr double DAMPING_PER_LOSS = 1e-3;
constexpr double FEW_ROWS_DAMPING = 5e-2;
constexpr double MUCH_WORSE = 30;

/* Doubles alone, so that it can live in the stage's state. With the model at which the round began, it decides the
 * round's system. */
typedef struct {
    PdecCourse course;
    PdecObjective objective;
    double draw;  /* the number of the round's survey */
    double steps; /* of this round */
    double damping, best_damping;
    double clash; /* rounds for which conditions are still taken to clash */
} Progress;

typedef struct {
    PdecTraining *training;
    const PdecSettings *settings;
    Progress *progress;
    PdecSampler *sampler;
    PdecNormal *normal;
    PdecSystem *system;
    double *values;  /* over the system's slots */
    double emphasis; /* of the objective, in this round */
    double *scales;  /* for each component */
    double loss;     /* at the round's start, on fresh points */
    bool minimizes;
} Joint;

static PdecSampling sampling_of(const Joint *joint, double draw) {
    const PdecCourse *course = &joint->progress->course;
    const size_t parameters = joint->training->model->parameter_count;
    return (PdecSampling){pdec_key(joint->training->key, (uint64_t)draw), pdec_course_rows(course, parameters),
                          course->horizon, pdec_course_table_rows(course, parameters)};
}

/* The quadrature's gap stands in for the loss of `minimize`. So it is judged, and it holds up the damping. */
static PdecSurvey take_survey(const Joint *joint, double draw) {
    const PdecProgram *program = joint->training->instance->program;
    const PdecSurvey survey = pdec_survey_take(joint->sampler, sampling_of(joint, draw));
    if (joint->minimizes)
        survey.squares[pdec_first_component(program, pdec_first_minimize(program))] = joint->progress->objective.gap;
    return survey;
}

static PdecSurvey next_survey(Joint *joint) {
    return take_survey(joint, ++joint->progress->draw);
}

/* Multipliers belong to points, so beside `minimize` these change only when their number does. */
static PdecSystem *sample(const Joint *joint, PdecSurvey *survey) {
    if (!joint->minimizes) {
        pdec_leverage_measure(joint->training, survey);
        return pdec_sample_adaptively(joint->sampler, survey);
    }
    PdecSampling sampling = survey->sampling;
    sampling.key = joint->training->key;
    sampling.rows *= QUADRATURE_DENSITY;
    return pdec_sample_evenly(joint->sampler, sampling);
}

static void begin_round(Joint *joint, PdecSurvey *survey) {
    pdec_system_destroy(joint->system);
    joint->system = sample(joint, survey);
    joint->emphasis = joint->progress->objective.emphasis;
    pdec_balance(joint->training, joint->system, joint->emphasis, joint->scales);
    if (joint->minimizes)
        pdec_multipliers_apply(joint->training, joint->system, joint->emphasis, joint->scales);
    else if (joint->progress->clash > 0)
        pdec_balance_forgive(joint->system);
    joint->loss = pdec_judge_loss(joint->training->instance->program, survey->squares, joint->scales, joint->emphasis);
    free(joint->values);
    joint->values = PDEC_NEW(double, joint->system->slot_count);
    pdec_state_put_model(joint->training->state, "joint.round", joint->training->model);
}

static double *velocity_of(const Joint *joint) {
    return pdec_state_array(joint->training->state, "joint.velocity", joint->training->model->parameter_count);
}

static void replace_model(Joint *joint, PdecModel *model) {
    pdec_model_destroy(joint->training->model);
    joint->training->model = model;
    pdec_engine_load(joint->training->engine, model);
    memset(velocity_of(joint), 0, model->parameter_count * sizeof(double));
}

/* Those of the best model so far, within the time range that every entrant has seen. */
static double *best_frequencies(Joint *joint) {
    PdecModel *best = pdec_judge_best(joint->training);
    if (!best)
        return nullptr;
    replace_model(joint, best);
    pdec_growth_restore(joint->training);
    PdecSurvey survey = next_survey(joint);
    double *frequencies = pdec_spectrum_frequencies(joint->training, &survey);
    pdec_survey_release(joint->sampler, &survey);
    return frequencies;
}

static void start_entrant(Joint *joint) {
    const PdecCourse *course = &joint->progress->course;
    const PdecProgram *program = joint->training->instance->program;
    PdecStyle style = pdec_course_style(course, program);
    double *frequencies = pdec_course_is_tuned(course) ? best_frequencies(joint) : nullptr;
    style.frequencies = frequencies;
    PdecModel *model = pdec_shape_create(program, style, pdec_course_parameters(course),
                                         pdec_key(~joint->training->key, (uint64_t)joint->progress->draw));
    free(frequencies);
    pdec_model_copy_scalings(model, joint->training->model);
    pdec_growth_undo(joint->training, model);
    pdec_clamp_unknowns(joint->training->instance, model);
    replace_model(joint, model);
    pdec_leverage_forget(joint->training);
    joint->progress->damping = FIRST_DAMPING;
    joint->progress->objective = pdec_objective_start(program);
    joint->progress->clash = 0;
}

static void take_best(Joint *joint) {
    PdecModel *best = pdec_judge_best(joint->training);
    if (!best)
        return;
    replace_model(joint, best);
    pdec_growth_restore(joint->training);
    pdec_leverage_forget(joint->training);
    joint->progress->course.horizon = pdec_judge_best_score(joint->training).horizon;
    joint->progress->damping = joint->progress->best_damping;
}

static void grow(Joint *joint) {
    const PdecCourse *course = &joint->progress->course;
    replace_model(joint, pdec_shape_widen(joint->training->model,
                                          pdec_course_style(course, joint->training->instance->program),
                                          pdec_course_parameters(course),
                                          pdec_key(~joint->training->key, (uint64_t)joint->progress->draw)));
}

static PdecScore score_of(const Joint *joint, const PdecSurvey *survey) {
    return (PdecScore){survey->sampling.horizon, survey->squares, joint->scales};
}

static double gain_of(const Joint *joint, const PdecSurvey *survey, double relative) {
    const double gain = pdec_judge_gain(joint->training, score_of(joint, survey), joint->emphasis);
    return pdec_course_gain(&joint->progress->course, gain, pdec_judge_best_score(joint->training).horizon, relative);
}

/* In floating-point operations at the speed of a Gram matrix. A step passes through the kernels about 45 times, with
 * its share of the survey, at half of that speed; and each entry of the Jacobian goes through memory. */
static double step_work(const Joint *joint) {
    const PdecSystem *system = joint->system;
    const size_t parameters = joint->training->model->parameter_count;
    double work = pdec_normal_work(joint->normal) + 100 * (double)(system->row_count * parameters);
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++)
        work += 90 * (double)block->batch->count * pdec_engine_flops(system->engine, block->batch->kernel);
    return work;
}

/* By how much a model may be worse than the best and still win for being later. The loss cannot rank models that also
 * minimise, and to rank them by a few noisy rows would be to fit those. */
static double tie_of(const Joint *joint, const PdecSurvey *survey) {
    if (joint->minimizes)
        return log(MUCH_WORSE);
    return pdec_course_is_racing(&joint->progress->course)
               ? 0
               : pdec_objective_luck(joint->training->instance->program, survey);
}

static PdecRoundResult judge_round(Joint *joint, const PdecSurvey *survey) {
    const PdecTraining *training = joint->training;
    Progress *progress = joint->progress;
    const PdecStanding standing = pdec_judge_standing(training, survey);
    progress->clash = standing.clashes ? CLASH_ROUNDS : fmax(progress->clash - 1, 0);
    PdecRoundResult round = {.steps = (size_t)progress->steps,
                             .work = progress->steps * step_work(joint),
                             .gain = gain_of(joint, survey, standing.relative),
                             .relative = standing.relative};
    if (round.gain > -tie_of(joint, survey)) {
        const PdecScore score = score_of(joint, survey);
        pdec_judge_keep(training, round.gain > 0 ? &score : nullptr);
        pdec_growth_keep(training);
        progress->best_damping = progress->damping;
    }
    round.is_settled =
        pdec_objective_review(&progress->objective, training, joint->system, joint->values, survey, joint->scales);
    if (joint->minimizes)
        pdec_multipliers_update(training, joint->system, joint->values, joint->emphasis, joint->scales);
    return round;
}

static PdecTurn next_turn(Joint *joint, const PdecSurvey *survey, PdecRoundResult round) {
    PdecCourse *course = &joint->progress->course;
    if (!pdec_course_shows_scales(course, joint->training, round.relative) || !pdec_rescale(joint->training, survey))
        return pdec_course_advance(course, joint->training, round);
    pdec_judge_forget(joint->training);
    pdec_course_restart(course, joint->training);
    return PDEC_NEXT_ENTRANT;
}

static PdecOutcome end_round(Joint *joint) {
    if (joint->minimizes)
        pdec_objective_measure_gap(&joint->progress->objective, joint->training, joint->system, joint->values,
                                   sampling_of(joint, joint->progress->draw).key);
    PdecSurvey survey = next_survey(joint);
    const PdecRoundResult round = judge_round(joint, &survey);
    const PdecTurn turn = next_turn(joint, &survey, round);
    joint->progress->steps = 0;
    pdec_leverage_draw(joint->training, joint->normal, ~survey.sampling.key);
    if (turn == PDEC_NEXT_ENTRANT)
        start_entrant(joint);
    else if (turn == PDEC_TAKE_LEADER)
        take_best(joint);
    else if (turn == PDEC_EXTEND)
        pdec_follow_growth(joint->training, &survey);
    else if (turn == PDEC_GROW)
        grow(joint);
    if (turn != PDEC_CARRY_ON && turn != PDEC_STOP) {
        pdec_survey_release(joint->sampler, &survey);
        survey = next_survey(joint);
    }
    begin_round(joint, &survey);
    pdec_survey_release(joint->sampler, &survey);
    return turn == PDEC_STOP ? PDEC_FINISHED : PDEC_GOING;
}

static PdecOutcome step(void *self, PdecStepReport *report) {
    Joint *joint = self;
    Progress *progress = joint->progress;
    /* With fewer rows than weights a step can fit its own points exactly, so each needs new ones. Momentum then
     * carries what the earlier points taught. */
    const bool is_wide = !joint->minimizes && joint->system->slot_count < joint->training->model->parameter_count;
    /* The loss is a squared distance in weights. Far less damping than that buys its gains between the points. */
    const bool has_few_rows = joint->system->slot_count < FEW_ROWS * joint->training->model->parameter_count;
    progress->damping = fmax(progress->damping, (has_few_rows ? FEW_ROWS_DAMPING : DAMPING_PER_LOSS) * joint->loss);
    const PdecStepOptions options = {.rate = joint->settings->rate,
                                     .velocity = is_wide ? velocity_of(joint) : nullptr,
                                     .may_sharpen = pdec_course_wants_digits(&progress->course, joint->training)};
    const PdecStepResult result =
        pdec_step_take(joint->training, joint->system, joint->normal, options, &progress->damping, joint->values);
    pdec_step_report(joint->training, joint->system, joint->values, report);
    /* Once some model has been finite, there is one to go back to. */
    if (result == PDEC_STEP_NOT_FINITE && !pdec_judge_best_score(joint->training).squares)
        return PDEC_NOT_FINITE;
    const bool is_over = ++progress->steps >= (is_wide ? 1 : ROUND_STEPS) || result != PDEC_STEP_TAKEN;
    return is_over ? end_round(joint) : PDEC_GOING;
}

/* Builds the round's system from the model at which the round began, which a resumed stage has left behind. */
static void enter_round(Joint *joint) {
    PdecTraining *training = joint->training;
    PdecModel *current = training->model;
    PdecModel *first = pdec_state_get_model(training->state, "joint.round", current->program);
    training->model = first ? first : current;
    pdec_engine_load(training->engine, training->model);
    PdecSurvey survey = take_survey(joint, joint->progress->draw);
    begin_round(joint, &survey);
    const PdecScore score = score_of(joint, &survey);
    if (!first && !training->is_fresh && !joint->minimizes)
        pdec_judge_keep(training, &score);
    pdec_survey_release(joint->sampler, &survey);
    pdec_model_destroy(first);
    training->model = current;
    pdec_engine_load(training->engine, current);
}

static void destroy(void *self) {
    Joint *joint = self;
    pdec_system_destroy(joint->system);
    pdec_normal_destroy(joint->normal);
    pdec_sampler_destroy(joint->sampler);
    free(joint->values);
    free(joint->scales);
    free(joint);
}

static void *create(PdecTraining *training, const PdecSettings *settings, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = training->instance->program;
    const bool is_resumed = pdec_state_find(training->state, "joint.progress", nullptr);
    Joint *joint = PDEC_NEW(Joint, 1);
    *joint = (Joint){
        .training = training,
        .settings = settings,
        .progress = (Progress *)pdec_state_array(training->state, "joint.progress", sizeof(Progress) / sizeof(double)),
        .sampler = pdec_sampler_create(training, settings),
        .normal = pdec_normal_create(),
        .scales = PDEC_NEW(double, pdec_first_component(program, program->term_count))};
    joint->minimizes = pdec_first_minimize(program) != PDEC_NONE;
    if (!is_resumed) {
        *joint->progress =
            (Progress){pdec_course_start(training), pdec_objective_start(program), .damping = FIRST_DAMPING};
        if (training->is_fresh)
            start_entrant(joint);
    }
    enter_round(joint);
    if (pdec_step_fits(training->instance->program, joint->system->slot_count, training->model->parameter_count,
                       diagnostics))
        return joint;
    destroy(joint);
    return nullptr;
}

/* The steps since the last survey count too. */
static PdecModel *best(void *self) {
    const Joint *joint = self;
    pdec_engine_load(joint->training->engine, joint->training->model);
    PdecSurvey survey = take_survey(joint, joint->progress->draw + 1);
    const double gain = gain_of(joint, &survey, pdec_judge_standing(joint->training, &survey).relative);
    pdec_survey_release(joint->sampler, &survey);
    PdecModel *kept =
        gain > 0 && !joint->minimizes && joint->progress->steps > 0 ? nullptr : pdec_judge_best(joint->training);
    return kept ? kept : pdec_model_copy(joint->training->model);
}

const PdecMethod pdec_joint_method = {.create = create, .step = step, .best = best, .destroy = destroy};
