#include "train/loop.h"

#include "base/blas.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "train/audit.h"
#include "train/descent/descent.h"
#include "train/interrupt.h"
#include "train/joint/joint.h"
#include "train/measure.h"
#include "train/start.h"
#include "train/state.h"

#include <stdlib.h>

enum {
    QUICK_POINTS = 512,     /* of each term, for a first look */
    CHECKS_PER_DOUBLING = 8 /* of the tolerance, while the step count doubles */
};

/* What the loop itself keeps in a checkpoint. */
enum {
    SAVED_STAGE,
    SAVED_STEP,
    SAVED_STEPS,
    SAVED_SECONDS,
    SAVED_STAGE_SECONDS,
    SAVED_IS_FRESH,
    SAVED_COUNT
};

enum {
    RULE_STREAK,      /* losses in a row below the threshold */
    RULE_IS_FINISHED, /* so that resuming does not go on from a stage that ended by itself */
    RULE_COUNT
};

typedef struct {
    PdecSession *session;
    const PdecSettings *settings;
    const PdecObserver *observer;
    const PdecMethod *method;
    void *self;
    size_t steps;   /* the limit; SIZE_MAX is none */
    double seconds; /* likewise, with infinity */
    double *rules;
    double clock; /* when the session's seconds were last brought up to date */
} Stage;

PdecSession *pdec_session_create(const PdecInstance *instance, PdecModel *model, uint64_t seed,
                                 PdecDiagnostics *diagnostics) {
    const PdecProgram *program = instance->program;
    pdec_blas_fit_processor();
    PdecSession *session = PDEC_NEW(PdecSession, 1);
    session->seed = seed;
    session->history = pdec_history_create(program);
    session->training = (PdecTraining){.instance = instance,
                                       .engine = pdec_engine_create(instance),
                                       .model = model,
                                       .sources = PDEC_NEW(PdecSource *, program->term_count),
                                       .state = pdec_state_create(),
                                       .key = pdec_key(seed, 0),
                                       .is_fresh = !model};
    bool has_points = true;
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecTerm *term = &program->terms[t];
        if (term->kind == PDEC_REFERENCE)
            continue;
        session->training.sources[t] = pdec_source_create(instance, term->place, term->kernel, diagnostics);
        has_points &= session->training.sources[t] != NULL;
    }
    session->domains = PDEC_NEW(PdecSource *, program->network_count);
    for (size_t n = 0; n < program->network_count && has_points; n++) {
        const PdecNetwork *network = &program->networks[n];
        session->domains[n] = pdec_source_create(instance, network->place, network->kernel, diagnostics);
        has_points = session->domains[n] != NULL;
    }
    if (has_points && pdec_audit_places(instance, diagnostics))
        return session;
    pdec_session_destroy(session);
    return NULL;
}

void pdec_session_destroy(PdecSession *session) {
    if (!session)
        return;
    PdecTraining *training = &session->training;
    for (size_t t = 0; t < training->instance->program->term_count; t++)
        if (training->sources[t])
            pdec_source_destroy(training->sources[t]);
    for (size_t n = 0; n < training->instance->program->network_count; n++)
        if (session->domains[n])
            pdec_source_destroy(session->domains[n]);
    free(session->domains);
    free(training->sources);
    pdec_state_destroy(training->state);
    pdec_model_destroy(training->model);
    pdec_engine_destroy(training->engine);
    pdec_history_destroy(&session->history);
    free(session);
}

static void replace_model(PdecTraining *training, PdecModel *model) {
    pdec_model_destroy(training->model);
    training->model = model;
    pdec_engine_load(training->engine, model);
}

static void save_session(const PdecSession *session) {
    const PdecTraining *training = &session->training;
    double *saved = pdec_state_array(training->state, "session.position", SAVED_COUNT);
    saved[SAVED_STAGE] = (double)session->stage;
    saved[SAVED_STEP] = (double)training->step;
    saved[SAVED_STEPS] = (double)session->steps;
    saved[SAVED_SECONDS] = session->seconds;
    saved[SAVED_STAGE_SECONDS] = session->stage_seconds;
    saved[SAVED_IS_FRESH] = training->is_fresh;
    pdec_state_put_model(training->state, "session.model", training->model);
    pdec_history_save(&session->history, training->state);
}

bool pdec_session_restore(PdecSession *session, PdecState *state) {
    PdecTraining *training = &session->training;
    pdec_state_destroy(training->state);
    training->state = state;
    size_t length = 0;
    const double *saved = pdec_state_find(state, "session.position", &length);
    if (length != SAVED_COUNT || !pdec_history_restore(&session->history, state))
        return false;
    PdecModel *model = pdec_state_get_model(state, "session.model", training->instance->program);
    if (!model)
        return false;
    replace_model(training, model);
    session->stage = (size_t)saved[SAVED_STAGE];
    training->step = (size_t)saved[SAVED_STEP];
    session->steps = (size_t)saved[SAVED_STEPS];
    session->seconds = saved[SAVED_SECONDS];
    session->stage_seconds = saved[SAVED_STAGE_SECONDS];
    training->is_fresh = saved[SAVED_IS_FRESH] != 0;
    return true;
}

static const PdecMethod *method_of(const PdecSettings *settings) {
    switch (settings->method) {
    case PDEC_DUAL:
        return &pdec_dual_method;
    case PDEC_PENALTY:
    case PDEC_FIT:
        return &pdec_penalty_method;
    case PDEC_PROJECT:
        return &pdec_project_method;
    case PDEC_TANABE:
        break;
    }
    if (settings->mode == PDEC_JOINT)
        return &pdec_joint_method;
    return settings->mode == PDEC_POINTWISE ? &pdec_pointwise_method : &pdec_reduced_method;
}

static bool has_own_limit(const PdecScheduledStage *stage) {
    return stage->is_idle || stage->settings.steps || stage->settings.seconds > 0;
}

/* A stage without a limit would use all the time that it is given, so it shares what is left with those after it. */
static double seconds_allowed(const PdecSession *session, const PdecSchedule *schedule) {
    const PdecScheduledStage *stage = &schedule->stages[session->stage];
    const double own = stage->settings.seconds > 0 ? stage->settings.seconds : (double)INFINITY;
    if (schedule->seconds == 0)
        return own;
    const size_t sharers = has_own_limit(stage) ? 1 : schedule->count - session->stage;
    return fmin(own, (schedule->seconds - (session->seconds - session->stage_seconds)) / (double)sharers);
}

static size_t quick_count(const PdecTraining *training, size_t term) {
    const size_t kernel = training->instance->program->terms[term].kernel;
    return pdec_min(QUICK_POINTS, pdec_dense_count(training, training->sources[term], kernel));
}

static bool starts_finite(const PdecTraining *training, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = training->instance->program;
    const size_t errors = diagnostics->error_count;
    for (size_t t = 0; t < program->term_count; t++) {
        if (!training->sources[t])
            continue;
        const PdecMeasure measure = pdec_term_measure(training, t, quick_count(training, t));
        if (isfinite(measure.rms) || pdec_audit_blame(training, t, quick_count(training, t), diagnostics))
            continue;
        char *point = pdec_point_describe(program, t, measure.worst);
        pdec_report(diagnostics,
                    (PdecMessage){.file = pdec_program_text(program),
                                  .span = program->terms[t].span,
                                  .help = "look for a division by zero, or a `log`, `sqrt` or power of a value that is "
                                          "not positive; a network's first values can have either sign"},
                    "`%s` is %s%s before training starts", program->terms[t].name,
                    isnan(measure.rms) ? "not a number" : "infinite", point);
        free(point);
    }
    return diagnostics->error_count == errors;
}

/* Where nothing is enforced, the tolerance is one for the data. */
static bool is_within(const PdecTraining *training, const PdecSettings *settings, bool is_dense) {
    const PdecProgram *program = training->instance->program;
    size_t enforced = 0, measured = 0;
    for (size_t t = 0; t < program->term_count; t++)
        enforced += pdec_term_is_enforced(&program->terms[t], settings->method);
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecTerm *term = &program->terms[t];
        if (enforced ? !pdec_term_is_enforced(term, settings->method) : term->kind != PDEC_DATA)
            continue;
        const size_t count =
            is_dense ? pdec_dense_count(training, training->sources[t], term->kernel) : quick_count(training, t);
        if (!(pdec_term_measure(training, t, count).relative < settings->tolerance))
            return false;
        measured++;
    }
    return measured > 0;
}

/* Looks ever more rarely, on a schedule that depends on the step alone, and confirms on the verdict's own points. */
static bool meets_tolerance(const Stage *stage) {
    PdecTraining *training = &stage->session->training;
    size_t interval = 1;
    while (2 * interval * CHECKS_PER_DOUBLING <= training->step)
        interval *= 2;
    if (stage->settings->tolerance == 0 || training->step % interval)
        return false;
    PdecModel *best = stage->method->best(stage->self);
    pdec_measure_load(training, stage->session->domains, best);
    const bool is_met = is_within(training, stage->settings, false) && is_within(training, stage->settings, true);
    pdec_engine_load(training->engine, training->model);
    pdec_model_destroy(best);
    return is_met;
}

static bool fills_window(const Stage *stage, double loss) {
    stage->rules[RULE_STREAK] = loss < stage->settings->threshold ? stage->rules[RULE_STREAK] + 1 : 0;
    return stage->settings->window && stage->rules[RULE_STREAK] >= (double)stage->settings->window;
}

/* Returns the seconds since the last call. */
static double tick(Stage *stage) {
    const double elapsed = pdec_clock() - stage->clock;
    stage->clock += elapsed;
    stage->session->seconds += elapsed;
    stage->session->stage_seconds += elapsed;
    return elapsed;
}

static double seconds_remaining(const Stage *stage) {
    const PdecSession *session = stage->session;
    const double pace = session->stage_seconds / (double)session->training.step;
    const double by_steps =
        stage->steps == SIZE_MAX ? (double)INFINITY : pace * (double)(stage->steps - session->training.step);
    const double remaining = fmin(by_steps, stage->seconds - session->stage_seconds);
    return isfinite(remaining) ? fmax(remaining, 0) : (double)NAN;
}

static bool write_checkpoint(const Stage *stage, const PdecModel *best) {
    if (!stage->observer->checkpoint)
        return true;
    if (stage->method->save)
        stage->method->save(stage->self);
    save_session(stage->session);
    return stage->observer->checkpoint(stage->observer->context, stage->session, best);
}

static bool pause_for_checkpoint(const Stage *stage) {
    PdecModel *best = stage->method->best(stage->self);
    const bool is_written = write_checkpoint(stage, best);
    pdec_engine_load(stage->session->training.engine, stage->session->training.model);
    pdec_model_destroy(best);
    return is_written;
}

static PdecOutcome take_step(Stage *stage, PdecStepReport *report) {
    PdecSession *session = stage->session;
    for (size_t t = 0; t < session->training.instance->program->term_count; t++)
        report->rms[t] = report->multipliers[t] = NAN;
    const PdecOutcome outcome = stage->method->step(stage->self, report);
    if (outcome == PDEC_NOT_FINITE)
        return outcome;
    session->training.step++;
    session->training.is_fresh = false;
    session->steps++;
    return outcome == PDEC_FINISHED || fills_window(stage, report->loss) || meets_tolerance(stage) ? PDEC_FINISHED
                                                                                                   : PDEC_GOING;
}

static PdecEnding take_steps(Stage *stage, PdecStepReport *report) {
    PdecSession *session = stage->session;
    const PdecObserver *observer = stage->observer;
    double step_seconds = 0, checkpoint_due = session->seconds + observer->interval;
    while (stage->rules[RULE_IS_FINISHED] == 0) {
        if (session->training.step >= stage->steps || session->stage_seconds + step_seconds / 2 >= stage->seconds)
            return PDEC_ENDED_AT_LIMIT;
        if (pdec_is_interrupted())
            return PDEC_ENDED_BY_REQUEST;
        if (observer->checkpoint && session->seconds >= checkpoint_due) {
            if (!pause_for_checkpoint(stage))
                return PDEC_ENDED_IN_ERROR;
            tick(stage);
            checkpoint_due = session->seconds + observer->interval;
        }
        const PdecOutcome outcome = take_step(stage, report);
        step_seconds = tick(stage);
        if (outcome == PDEC_NOT_FINITE)
            return PDEC_ENDED_NOT_FINITE;
        stage->rules[RULE_IS_FINISHED] = outcome == PDEC_FINISHED;
        pdec_history_add(&session->history, session->steps, session->stage, session->seconds, report,
                         session->training.model);
        if (observer->step)
            observer->step(observer->context, session, report, seconds_remaining(stage));
    }
    return PDEC_ENDED_ITSELF;
}

static bool goes_on(const PdecSession *session, const PdecSchedule *schedule, PdecEnding ending) {
    return (ending == PDEC_ENDED_ITSELF || ending == PDEC_ENDED_AT_LIMIT) && session->stage + 1 < schedule->count &&
           (schedule->seconds == 0 || session->seconds < schedule->seconds);
}

static PdecEnding run_stage(Stage *stage, const PdecSchedule *schedule, PdecDiagnostics *diagnostics) {
    PdecSession *session = stage->session;
    PdecTraining *training = &session->training;
    const PdecScheduledStage *scheduled = &schedule->stages[session->stage];
    stage->settings = &scheduled->settings;
    stage->method = method_of(stage->settings);
    stage->steps = stage->settings->steps || scheduled->is_idle ? stage->settings->steps : SIZE_MAX;
    stage->seconds = seconds_allowed(session, schedule);
    stage->rules = pdec_state_array(training->state, "session.rules", RULE_COUNT);
    if (!(stage->self = stage->method->create(training, stage->settings, diagnostics)))
        return PDEC_ENDED_IN_ERROR;
    tick(stage);

    const size_t terms = training->instance->program->term_count;
    double *figures = PDEC_NEW(double, 2 * terms);
    PdecEnding ending = take_steps(stage, &(PdecStepReport){.rms = figures, .multipliers = figures + terms});
    free(figures);
    /* Stages that the time limit leaves out make the whole a stopped run. */
    if (ending == PDEC_ENDED_ITSELF && session->stage + 1 < schedule->count && !goes_on(session, schedule, ending))
        ending = PDEC_ENDED_AT_LIMIT;

    PdecModel *best = stage->method->best(stage->self);
    if (ending != PDEC_ENDED_IN_ERROR && !goes_on(session, schedule, ending) && !write_checkpoint(stage, best))
        ending = PDEC_ENDED_IN_ERROR;
    stage->method->destroy(stage->self);
    replace_model(training, best);
    return ending;
}

static void enter_stage(PdecSession *session, const PdecSchedule *schedule) {
    session->training.key = pdec_key(session->seed, session->stage);
    session->training.has_limit = has_own_limit(&schedule->stages[session->stage]) || schedule->seconds > 0;
}

/* A model from another problem may lack some of this one's unknowns, or have them outside their ranges. */
static void adopt_model(PdecTraining *training, const PdecSettings *settings) {
    PdecModel *given = training->model;
    training->model = NULL;
    for (size_t i = 0; i < given->program->unknown_total; i++) {
        if (!isnan(given->weights[i]))
            continue;
        if (!training->model)
            pdec_start_model(training, settings);
        given->weights[i] = training->model->weights[i];
        given->unknowns[i] = training->model->unknowns[i];
    }
    pdec_clamp_unknowns(training->instance, given);
    replace_model(training, given);
}

bool pdec_session_start(PdecSession *session, const PdecSchedule *schedule, PdecDiagnostics *diagnostics) {
    Stage stage = {.session = session, .clock = pdec_clock()};
    enter_stage(session, schedule);
    if (session->training.model)
        adopt_model(&session->training, &schedule->stages[0].settings);
    else
        pdec_start_model(&session->training, &schedule->stages[0].settings);
    tick(&stage);
    return starts_finite(&session->training, diagnostics);
}

PdecEnding pdec_train(PdecSession *session, const PdecSchedule *schedule, const PdecObserver *observer,
                      PdecDiagnostics *diagnostics) {
    PdecTraining *training = &session->training;
    Stage stage = {.session = session, .observer = observer, .clock = pdec_clock()};
    if (session->stage >= schedule->count) {
        pdec_report(diagnostics, (PdecMessage){0}, "the checkpoint is from a stage that this program lacks");
        return session->ending = PDEC_ENDED_IN_ERROR;
    }
    enter_stage(session, schedule);
    while (goes_on(session, schedule, session->ending = run_stage(&stage, schedule, diagnostics))) {
        session->stage++;
        session->stage_seconds = 0;
        training->step = 0;
        pdec_state_destroy(training->state);
        training->state = pdec_state_create();
        enter_stage(session, schedule);
    }
    return session->ending;
}
