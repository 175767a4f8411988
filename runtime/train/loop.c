#include "train/loop.h"

#include "base/clock.h"
#include "base/memory.h"
#include "train/descent/descent.h"
#include "train/glance.h"
#include "train/interrupt.h"
#include "train/joint/joint.h"
#include "train/measure.h"
#include "train/start.h"
#include "train/state.h"

#include <math.h>
#include <stdlib.h>

enum {
    CHECKS_PER_DOUBLING = 8 /* of the tolerance, while the step count doubles */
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
    PdecDiagnostics *diagnostics;
    const PdecMethod *method;
    void *self;
    size_t steps;   /* the limit; SIZE_MAX is none */
    double seconds; /* likewise, with infinity */
    double *rules;
    double clock; /* when the session's seconds were last brought up to date */
} Stage;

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

/* A stage without a limit would use all the time that it is given, so it shares what is left with those after it. */
static double seconds_allowed(const PdecSession *session, const PdecSchedule *schedule) {
    const PdecScheduledStage *stage = &schedule->stages[session->stage];
    const double own = stage->settings.seconds > 0 ? stage->settings.seconds : (double)INFINITY;
    if (schedule->seconds == 0)
        return own;
    const size_t sharers = pdec_stage_has_limit(stage) ? 1 : schedule->count - session->stage;
    return fmin(own, (schedule->seconds - (session->seconds - session->stage_seconds)) / (double)sharers);
}

/* Looks ever more rarely, on a schedule that depends on the step alone. */
static bool meets_tolerance(const Stage *stage) {
    PdecTraining *training = &stage->session->training;
    size_t interval = 1;
    while (2 * interval * CHECKS_PER_DOUBLING <= training->step)
        interval *= 2;
    if (stage->settings->tolerance == 0 || training->step % interval)
        return false;
    PdecModel *best = stage->method->best(stage->self);
    pdec_model_destroy(pdec_measure_load(training, stage->session->domains, best));
    const bool is_met = pdec_terms_meet_tolerance(training, stage->settings);
    pdec_engine_load(training->engine, training->model);
    pdec_model_destroy(best);
    return is_met;
}

static bool fills_window(const Stage *stage, double loss) {
    stage->rules[RULE_STREAK] = loss < stage->settings->threshold ? stage->rules[RULE_STREAK] + 1 : 0;
    return stage->settings->window && stage->rules[RULE_STREAK] >= (double)stage->settings->window;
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
    pdec_session_save(stage->session);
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

/* Ranks that differ in one bit soon take different branches, and would then wait for each other for ever. */
static bool ranks_keep_together(const Stage *stage) {
    const PdecTraining *training = &stage->session->training;
    if (pdec_ranks_agree(training->instance->ranks, training->model->weights,
                         training->model->weight_count * sizeof(double)))
        return true;
    pdec_report(stage->diagnostics,
                (PdecMessage){.help = "run on nodes of one kind; --resume goes on from the last checkpoint"},
                "the ranks have different weights after step %zu", stage->session->steps);
    return false;
}

static PdecEnding take_steps(Stage *stage, PdecStepReport *report) {
    PdecSession *session = stage->session;
    const PdecObserver *observer = stage->observer;
    double step_seconds = 0, checkpoint_due = session->seconds + observer->interval;
    while (stage->rules[RULE_IS_FINISHED] == 0) {
        if (session->training.step >= stage->steps || session->stage_seconds + step_seconds / 2 >= stage->seconds)
            return PDEC_ENDED_AT_LIMIT;
        if (pdec_ranks_any(session->training.instance->ranks, pdec_is_interrupted()))
            return PDEC_ENDED_BY_REQUEST;
        if (observer->checkpoint && session->seconds >= checkpoint_due) {
            if (!pause_for_checkpoint(stage))
                return PDEC_ENDED_IN_ERROR;
            pdec_session_tick(session, &stage->clock);
            checkpoint_due = session->seconds + observer->interval;
        }
        const PdecOutcome outcome = take_step(stage, report);
        step_seconds = pdec_session_tick(session, &stage->clock);
        if (outcome == PDEC_NOT_FINITE)
            return PDEC_ENDED_NOT_FINITE;
        if (!ranks_keep_together(stage))
            return PDEC_ENDED_IN_ERROR;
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

static PdecEnding run_stage(Stage *stage, const PdecSchedule *schedule) {
    PdecSession *session = stage->session;
    PdecTraining *training = &session->training;
    const PdecScheduledStage *scheduled = &schedule->stages[session->stage];
    stage->settings = &scheduled->settings;
    stage->method = method_of(stage->settings);
    stage->steps = stage->settings->steps || scheduled->is_idle ? stage->settings->steps : SIZE_MAX;
    stage->seconds = seconds_allowed(session, schedule);
    stage->rules = pdec_state_array(training->state, "session.rules", RULE_COUNT);
    if (!(stage->self = stage->method->create(training, stage->settings, stage->diagnostics)))
        return PDEC_ENDED_IN_ERROR;
    pdec_session_tick(session, &stage->clock);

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
    pdec_training_replace_model(training, best);
    return ending;
}

PdecEnding pdec_train(PdecSession *session, const PdecSchedule *schedule, const PdecObserver *observer,
                      PdecDiagnostics *diagnostics) {
    PdecTraining *training = &session->training;
    Stage stage = {.session = session, .observer = observer, .diagnostics = diagnostics, .clock = pdec_clock()};
    if (session->stage >= schedule->count) {
        pdec_report(diagnostics, (PdecMessage){}, "the checkpoint is from a stage that this program lacks");
        return session->ending = PDEC_ENDED_IN_ERROR;
    }
    pdec_session_enter(session, schedule);
    while (goes_on(session, schedule, session->ending = run_stage(&stage, schedule))) {
        session->stage++;
        session->stage_seconds = 0;
        training->step = 0;
        pdec_state_destroy(training->state);
        training->state = pdec_state_create();
        pdec_session_enter(session, schedule);
    }
    return session->ending;
}
