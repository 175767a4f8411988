#include "run/verdict.h"

#include "base/memory.h"
#include "run/refinement.h"
#include "run/review.h"

#include <math.h>
#include <stdlib.h>

PdecJudge *pdec_judge_create(const PdecSession *session, PdecDiagnostics *diagnostics) {
    const PdecInstance *instance = session->training.instance;
    const size_t errors = diagnostics->error_count;
    PdecJudge *judge = PDEC_NEW(PdecJudge, 1);
    judge->term_count = instance->program->term_count;
    judge->references = PDEC_NEW(PdecSource *, judge->term_count);
    for (size_t t = 0; t < judge->term_count; t++) {
        const PdecTerm *term = &instance->program->terms[t];
        if (term->kind == PDEC_REFERENCE)
            judge->references[t] = pdec_source_create(instance, term->place, term->kernel, diagnostics);
    }
    judge->outputs = pdec_outputs_create(instance, session->training.engine, diagnostics);
    if (diagnostics->error_count == errors)
        return judge;
    pdec_judge_destroy(judge);
    return nullptr;
}

void pdec_judge_destroy(PdecJudge *judge) {
    if (!judge)
        return;
    for (size_t t = 0; t < judge->term_count; t++)
        pdec_source_destroy(judge->references[t]);
    pdec_outputs_destroy(judge->outputs);
    free(judge->references);
    free(judge);
}

static PdecTermVerdict compare(const PdecTraining *training, const PdecSource *source, size_t kernel) {
    const size_t components = training->instance->program->kernels[kernel].component_count / 2;
    PdecBatch *batch = pdec_fresh_points(source, pdec_dense_count(training, source, kernel));
    double *values = pdec_batch_values(training, batch);
    double error = 0, size = 0, variance = 0, largest = 0;
    for (size_t c = 0; c < components; c++) {
        const double *found = values + c * batch->stride, *right = values + (components + c) * batch->stride;
        double mean = 0;
        for (size_t i = 0; i < batch->count; i++)
            mean += batch->weights[i] * (right[i] - right[0]);
        for (size_t i = 0; i < batch->count; i++) {
            const double miss = found[i] - right[i], spread = right[i] - right[0] - mean;
            error += batch->weights[i] * miss * miss;
            size += batch->weights[i] * right[i] * right[i];
            variance += batch->weights[i] * spread * spread;
            largest = fmax(largest, fabs(miss));
        }
    }
    free(values);
    pdec_batch_destroy(batch);
    return (PdecTermVerdict){.extent = pdec_source_extent(source),
                             .relative_l2 = sqrt(error / size),
                             .max_error = isnan(error) ? error : largest,
                             .r2 = 1 - error / variance};
}

static PdecTermVerdict judge_term(const PdecTraining *training, size_t index, PdecMethodKind method, bool has_clash) {
    const PdecTerm *term = &training->instance->program->terms[index];
    const PdecSource *source = training->sources[index];
    PdecTermVerdict verdict = {
        .extent = pdec_source_extent(source),
        .measure = pdec_term_measure(training, index, pdec_dense_count(training, source, term->kernel), has_clash),
        .is_enforced = pdec_term_is_enforced(term, method)};
    verdict.holds = verdict.measure.relative < PDEC_HOLDING_LIMIT;
    return verdict;
}

static double *scalar_output(const PdecEvaluator *evaluator) {
    if (pdec_evaluator_varies(evaluator))
        return nullptr;
    double *value = PDEC_NEW(double, 1);
    *value = pdec_evaluator_number(evaluator);
    return value;
}

/* All constraints, or just those that the last stage answers for. */
static bool all_hold(const PdecProgram *program, const PdecVerdict *verdict, bool enforced) {
    for (size_t t = 0; t < program->term_count; t++)
        if (!verdict->terms[t].holds &&
            (enforced ? verdict->terms[t].is_enforced : pdec_term_is_enforced(&program->terms[t], PDEC_TANABE)))
            return false;
    return true;
}

static PdecStatus status_of(PdecEnding ending, bool holds) {
    if (ending == PDEC_ENDED_ITSELF)
        return holds ? PDEC_CONVERGED : PDEC_UNSATISFIED;
    if (ending == PDEC_ENDED_AT_LIMIT)
        return PDEC_STOPPED;
    return ending == PDEC_ENDED_NOT_FINITE ? PDEC_DIVERGED : PDEC_INTERRUPTED;
}

PdecVerdict *pdec_verdict_create(const PdecJudge *judge, const PdecSession *session, const PdecSchedule *schedule) {
    const PdecTraining *training = &session->training;
    const PdecProgram *program = training->instance->program;
    PdecVerdict *verdict = PDEC_NEW(PdecVerdict, 1);
    verdict->terms = PDEC_NEW(PdecTermVerdict, program->term_count);
    PdecModel *sized = pdec_measure_load(training, session->domains, training->model);
    const bool has_clash = pdec_conditions_clash(training, SIZE_MAX);
    for (size_t t = 0; t < program->term_count; t++)
        verdict->terms[t] =
            judge->references[t]
                ? compare(training, judge->references[t], program->terms[t].kernel)
                : judge_term(training, t, schedule->stages[schedule->count - 1].settings.method, has_clash);
    verdict->estimate = pdec_estimate_create(training, sized, judge->outputs, all_hold(program, verdict, false));
    pdec_model_destroy(sized);
    pdec_review_terms(training->instance, verdict->estimate, verdict->terms);
    verdict->status = status_of(session->ending, all_hold(program, verdict, true));
    verdict->output_count = program->output_count;
    verdict->outputs = PDEC_NEW(double *, program->output_count);
    for (size_t o = 0; o < program->output_count; o++)
        verdict->outputs[o] = scalar_output(&judge->outputs->evaluators[o]);
    pdec_check_integrals(judge, training, verdict);
    pdec_engine_load(training->engine, training->model);
    return verdict;
}

void pdec_verdict_destroy(PdecVerdict *verdict) {
    if (!verdict)
        return;
    for (size_t o = 0; o < verdict->output_count; o++)
        free(verdict->outputs[o]);
    pdec_estimate_destroy(verdict->estimate);
    free(verdict->outputs);
    free(verdict->coarse);
    free(verdict->terms);
    free(verdict);
}

const char *pdec_status_name(PdecStatus status) {
    static const char *const names[] = {"converged", "stopped", "unsatisfied", "diverged", "interrupted"};
    return names[status];
}

PdecExit pdec_status_exit(PdecStatus status) {
    if (status == PDEC_CONVERGED || status == PDEC_STOPPED)
        return PDEC_EXIT_SUCCESS;
    return status == PDEC_INTERRUPTED ? PDEC_EXIT_INTERRUPTED : PDEC_EXIT_UNSOLVED;
}
