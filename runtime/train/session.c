#include "train/session.h"

#include "base/blas.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "train/audit.h"
#include "train/glance.h"
#include "train/joint/step.h"
#include "train/start.h"
#include "train/state.h"

#include <stdlib.h>

/* What the session itself keeps in a checkpoint. */
enum {
    SAVED_STAGE,
    SAVED_STEP,
    SAVED_STEPS,
    SAVED_SECONDS,
    SAVED_STAGE_SECONDS,
    SAVED_IS_FRESH,
    SAVED_COUNT
};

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
        has_points &= session->training.sources[t] != nullptr;
    }
    session->domains = PDEC_NEW(PdecSource *, program->network_count);
    for (size_t n = 0; n < program->network_count && has_points; n++) {
        const PdecNetwork *network = &program->networks[n];
        session->domains[n] = pdec_source_create(instance, network->place, network->kernel, diagnostics);
        has_points = session->domains[n] != nullptr;
    }
    if (has_points && pdec_audit_places(instance, diagnostics))
        return session;
    pdec_session_destroy(session);
    return nullptr;
}

void pdec_session_destroy(PdecSession *session) {
    if (!session)
        return;
    PdecTraining *training = &session->training;
    for (size_t t = 0; t < training->instance->program->term_count; t++)
        pdec_source_destroy(training->sources[t]);
    for (size_t n = 0; n < training->instance->program->network_count; n++)
        pdec_source_destroy(session->domains[n]);
    free(session->domains);
    free(training->sources);
    pdec_state_destroy(training->state);
    pdec_model_destroy(training->model);
    pdec_engine_destroy(training->engine);
    pdec_history_destroy(&session->history);
    free(session);
}

void pdec_session_save(const PdecSession *session) {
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
    pdec_training_replace_model(training, model);
    session->stage = (size_t)saved[SAVED_STAGE];
    training->step = (size_t)saved[SAVED_STEP];
    session->steps = (size_t)saved[SAVED_STEPS];
    session->seconds = saved[SAVED_SECONDS];
    session->stage_seconds = saved[SAVED_STAGE_SECONDS];
    training->is_fresh = saved[SAVED_IS_FRESH] != 0;
    return true;
}

double pdec_session_tick(PdecSession *session, double *clock) {
    const double elapsed = pdec_ranks_most(session->training.instance->ranks, pdec_clock() - *clock);
    *clock += elapsed;
    session->seconds += elapsed;
    session->stage_seconds += elapsed;
    return elapsed;
}

void pdec_session_enter(PdecSession *session, const PdecSchedule *schedule) {
    session->training.key = pdec_key(session->seed, session->stage);
    session->training.has_limit = pdec_stage_has_limit(&schedule->stages[session->stage]) || schedule->seconds > 0;
}

/* A model from another problem may lack some of this one's unknowns, or have them outside their ranges. */
static void adopt_model(PdecTraining *training, const PdecSettings *settings) {
    PdecModel *given = training->model;
    training->model = nullptr;
    for (size_t i = 0; i < given->program->unknown_total; i++) {
        if (!isnan(given->weights[i]))
            continue;
        if (!training->model)
            pdec_start_model(training, settings);
        given->weights[i] = training->model->weights[i];
        given->unknowns[i] = training->model->unknowns[i];
    }
    pdec_clamp_unknowns(training->instance, given);
    pdec_training_replace_model(training, given);
}

/* The rows that a step has at the least. */
static size_t least_rows(const PdecTraining *training, size_t batch) {
    const PdecProgram *program = training->instance->program;
    size_t rows = 0;
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecTerm *term = &program->terms[t];
        if (term->kind == PDEC_EQUATION && pdec_source_extent(training->sources[t]).size == 0)
            rows += term->points ? pdec_min(term->points, batch) : batch;
    }
    return rows;
}

/* What is sure not to fit is refused before any weight is drawn. A method knows its exact need only once it starts. */
static bool stages_may_fit(const PdecTraining *training, const PdecSchedule *schedule, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = training->instance->program;
    size_t weights = program->unknown_total;
    for (size_t n = 0; n < program->network_count; n++)
        weights += program->networks[n].weight_count;
    for (size_t s = 0; s < schedule->count; s++) {
        const PdecSettings *settings = &schedule->stages[s].settings;
        const bool solves = settings->method == PDEC_PROJECT
                                ? settings->optimizer != PDEC_ADAM
                                : settings->method == PDEC_TANABE && settings->mode == PDEC_JOINT;
        if (solves && !pdec_step_fits(program, least_rows(training, settings->batch), weights, diagnostics))
            return false;
    }
    return true;
}

bool pdec_session_start(PdecSession *session, const PdecSchedule *schedule, PdecDiagnostics *diagnostics) {
    if (!stages_may_fit(&session->training, schedule, diagnostics))
        return false;
    double clock = pdec_clock();
    pdec_session_enter(session, schedule);
    if (session->training.model)
        adopt_model(&session->training, &schedule->stages[0].settings);
    else
        pdec_start_model(&session->training, &schedule->stages[0].settings);
    pdec_session_tick(session, &clock);
    return pdec_terms_are_finite(&session->training, diagnostics);
}
