#include "estimate/estimate.h"

#include "base/memory.h"
#include "estimate/error.h"
#include "estimate/freedom.h"

#include <math.h>
#include <stdlib.h>

/* A change that the terms notice less than this is free at any model, and not just at one that is off the solution. */
constexpr double exactly_free = 1e-9;

/* Of a size: a model that is corrected by less is at a solution. */
constexpr double small_shift = 0.2;

/* Of an unknown's size. */
constexpr double on_bound = 1e-9;

typedef struct {
    const PdecLinear *linear;
    const PdecCorrection *correction;
    bool terms_hold;
} Solved;

/* The curvature of the constraints is not in the linear problem, so under a flat objective anything may look free. */
static bool is_flat(const PdecLinear *linear) {
    for (const PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++)
        if (group->kind >= PDEC_DATA_ROWS && group->length > 0)
            return false;
    return linear->minimizes;
}

/* Far from a solution the linearised terms can be slack where the problem is not: at a population of 0, say. */
static bool is_free(Solved solved, const PdecResponse *response, PdecSlack slack, PdecError error) {
    const bool is_at_solution = solved.terms_hold && error.shift < small_shift * response->size;
    return !is_flat(solved.linear) && slack.noticed < (is_at_solution ? (double)INFINITY : exactly_free);
}

static void describe_freedom(Solved solved, const PdecResponse *response, PdecSlack slack,
                             PdecOutputEstimate *estimate) {
    pdec_response_centre(response);
    const bool is_level = response->count > 1 && isinf(pdec_find_slack(solved.linear, response).noticed);
    estimate->freedom = is_level ? PDEC_FREE_CONSTANT : PDEC_FREE;
    const PdecProgram *program = solved.linear->training->instance->program;
    estimate->freest = PDEC_NEW(double, program->coordinate_count);
    pdec_batch_point(program, response->batch, slack.point, estimate->freest);
}

static void estimate_output(Solved solved, const PdecResponse *response, PdecOutputEstimate *estimate) {
    const PdecSlack slack = pdec_find_slack(solved.linear, response);
    const PdecError error = pdec_error_of(solved.linear, solved.correction, response);
    if (is_free(solved, response, slack, error)) {
        describe_freedom(solved, response, slack, estimate);
        return;
    }
    if (isfinite(slack.noticed) && is_flat(solved.linear))
        return;
    /* What the terms hardly hold could be anything. */
    const double least = isfinite(slack.noticed) ? 1 : 0;
    estimate->error = error.total < least * error.norm ? least : error.total / error.norm;
    /* An output that is rightly 0 has no relative error. */
    if (error.norm < error.total / 10 && error.total < response->size / 100)
        estimate->error = NAN;
    estimate->shift = response->size > 0 ? error.shift / response->size : 0;
    estimate->doubt = response->size > 0 ? fmax(error.total / response->size, least) : 0;
}

static void estimate_outputs(Solved solved, const PdecOutputs *outputs, PdecEstimate *estimate) {
    const PdecProgram *program = outputs->instance->program;
    double largest = 0;
    for (size_t o = 0; o < program->output_count; o++) {
        const PdecResponse response =
            pdec_response_of_output(solved.linear, &outputs->evaluators[o], program->outputs[o].kernel);
        estimate_output(solved, &response, &estimate->outputs[o]);
        if (estimate->outputs[o].shift > largest) {
            largest = estimate->outputs[o].shift;
            estimate->moved = o;
            estimate->culprit = pdec_error_culprit(solved.linear, solved.correction, &response);
        }
        pdec_response_destroy(&response);
    }
}

static void estimate_unknown(Solved solved, size_t index, PdecUnknownEstimate *estimate) {
    const PdecResponse response = pdec_response_of_unknown(solved.linear, index);
    const PdecSlack slack = pdec_find_slack(solved.linear, &response);
    const PdecError error = pdec_error_of(solved.linear, solved.correction, &response);
    estimate->error = isinf(slack.noticed) ? error.total : (double)NAN;
    estimate->is_undetermined = is_free(solved, &response, slack, error) || error.noise > response.size;
    pdec_response_destroy(&response);
}

static bool is_near(const PdecTraining *training, const PdecModel *model, size_t index, size_t bound) {
    return bound != PDEC_NONE && fabs(pdec_model_unknown(model, index) - pdec_scalar(training->instance, bound)) <=
                                     on_bound * model->unknowns[index].scale * pdec_unknown_size(model, index);
}

/* Returns a new array of the same flags, or nullptr where none is set. */
static bool *find_bounds(const PdecTraining *training, const PdecModel *model, PdecUnknownEstimate *estimates) {
    const PdecProgram *program = model->program;
    bool *is_held = nullptr;
    for (const PdecUnknown *unknown = program->unknowns; unknown < program->unknowns + program->unknown_count;
         unknown++)
        for (size_t i = unknown->first; i < unknown->first + unknown->size; i++) {
            if (!is_near(training, model, i, unknown->low) && !is_near(training, model, i, unknown->high))
                continue;
            is_held = is_held ? is_held : PDEC_NEW(bool, program->unknown_total);
            is_held[i] = estimates[i].is_at_bound = true;
        }
    return is_held;
}

static PdecEstimate *create_empty(const PdecProgram *program) {
    PdecEstimate *estimate = PDEC_NEW(PdecEstimate, 1);
    *estimate = (PdecEstimate){PDEC_NEW(PdecOutputEstimate, program->output_count), program->output_count,
                               PDEC_NEW(PdecUnknownEstimate, program->unknown_total), PDEC_NONE, PDEC_NONE};
    for (size_t o = 0; o < program->output_count; o++)
        estimate->outputs[o].error = estimate->outputs[o].doubt = NAN;
    for (size_t i = 0; i < program->unknown_total; i++)
        estimate->unknowns[i].error = NAN;
    return estimate;
}

PdecEstimate *pdec_estimate_create(const PdecTraining *training, const PdecModel *model, const PdecOutputs *outputs,
                                   bool terms_hold) {
    PdecEstimate *estimate = create_empty(model->program);
    bool *is_held = find_bounds(training, model, estimate->unknowns);
    PdecLinear *linear = pdec_linear_create(training, model, !terms_hold);
    PdecCorrection *correction = linear ? pdec_correction_create(linear, is_held) : nullptr;
    if (correction) {
        const Solved solved = {linear, correction, terms_hold};
        estimate_outputs(solved, outputs, estimate);
        for (size_t i = 0; i < linear->tangent.unknown_count; i++)
            estimate_unknown(solved, i, &estimate->unknowns[i]);
    }
    pdec_correction_destroy(correction);
    pdec_linear_destroy(linear);
    free(is_held);
    pdec_engine_load(training->engine, model);
    return estimate;
}

void pdec_estimate_destroy(PdecEstimate *estimate) {
    if (!estimate)
        return;
    for (size_t o = 0; o < estimate->output_count; o++)
        free(estimate->outputs[o].freest);
    free(estimate->outputs);
    free(estimate->unknowns);
    free(estimate);
}
