#include "estimate/freedom.h"

#include "base/memory.h"
#include "base/random.h"

#include <cblas.h>
#include <stdlib.h>

enum {
    ITERATIONS = 4
};

constexpr uint64_t start_key = 0x66726565U;

/* The tangent only approximates a free change, so the terms notice that a little. */
constexpr double unnoticed = 3e-3;
constexpr double unnoticed_elsewhere = 1e-2;

/* In a sensitive problem too they notice little, but there they are what limits the change. A free one is limited as
 * much by the damping. This is the least share of the damping in its cost. */
constexpr double damped_share = 0.3;

/* Inverse iteration, towards the change that does most to the response for what it costs. Returns its effect. */
static double find_cheapest(const PdecLinear *linear, const PdecResponse *response, double *change, double *effects) {
    double effect = 0;
    for (size_t i = 0; i < response->count; i++)
        effects[i] = 1 + pdec_normal(start_key, i);
    for (size_t k = 0; k < (response->count > 1 ? ITERATIONS : 1); k++) {
        cblas_dscal((blasint)response->count, 1 / response->size / cblas_dnrm2((blasint)response->count, effects, 1),
                    effects, 1);
        pdec_response_ask(linear, response, effects, change);
        effect = pdec_response_effect(response, change, effects);
    }
    return effect;
}

/* The most that any group notices of a change, or infinity where the damping has little part in its cost. */
static double notice(const PdecLinear *linear, const double *change) {
    double *rows = PDEC_NEW(double, linear->row_count), noticed = 0, cost = 0;
    pdec_linear_apply(linear, change, rows);
    for (const PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++) {
        double square = 0;
        for (size_t i = group->first; i < group->first + group->count; i++) {
            square += linear->emphasis[i] > 0 ? rows[i] * rows[i] : 0;
            cost += linear->emphasis[i] * rows[i] * rows[i];
        }
        noticed = square > 0 ? fmax(noticed, sqrt(square) / group->smooth_effect) : noticed;
    }
    free(rows);
    const double damped = linear->damping * pow(cblas_dnrm2((blasint)linear->order, change, 1), 2);
    return damped > damped_share * (damped + cost) ? noticed : (double)INFINITY;
}

/* What the components of one term notice of a change of the parameters, on points of its own. */
static double notice_in_term(const PdecLinear *linear, const PdecRowGroup *groups, const double *direction) {
    const PdecTraining *training = linear->training;
    const size_t components = training->instance->program->terms[groups->term].component_count;
    PdecBatch *batch = pdec_source_draw(training->sources[groups->term],
                                        (PdecDraw){.key = start_key, .count = groups->count, .is_graded = true});
    double *changes = PDEC_NEW(double, components * batch->count), noticed = 0;
    pdec_engine_jv(training->engine, batch, (PdecRows){.count = batch->count, .rows = components}, direction, changes);
    for (size_t c = 0; c < components; c++) {
        double square = 0;
        for (size_t i = 0; i < batch->count; i++)
            square += batch->weights[i] * pow(changes[c * batch->count + i], 2);
        if (groups[c].kind != PDEC_INEQUALITY_ROWS && groups[c].smooth_effect > 0)
            noticed = fmax(noticed, sqrt(square) / groups[c].length / groups[c].smooth_effect);
    }
    free(changes);
    pdec_batch_destroy(batch);
    return noticed;
}

/* A change can hide between the rows, most of all at a singularity. */
static bool is_noticed_elsewhere(const PdecLinear *linear, const double *change) {
    double *direction = PDEC_NEW(double, linear->tangent.model->parameter_count);
    for (size_t c = 0; c < linear->order; c++)
        direction[linear->tangent.columns[c]] = change[c] * linear->column_scales[c];
    bool is_noticed = false;
    for (const PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++)
        if (!is_noticed && group->component == 0 && group->kind != PDEC_CURVATURE_ROWS)
            is_noticed = notice_in_term(linear, group, direction) > unnoticed_elsewhere;
    free(direction);
    return is_noticed;
}

PdecSlack pdec_find_slack(const PdecLinear *linear, const PdecResponse *response) {
    double *change = PDEC_NEW(double, linear->order), *effects = PDEC_NEW(double, response->count);
    const double effect = find_cheapest(linear, response, change, effects);
    PdecSlack slack = {INFINITY, (size_t)cblas_idamax((blasint)response->count, effects, 1)};
    if (effect > 0) {
        cblas_dscal((blasint)linear->order, response->size / effect, change, 1);
        const double noticed = notice(linear, change);
        if (noticed < unnoticed && !is_noticed_elsewhere(linear, change))
            slack.noticed = noticed;
    }
    free(effects);
    free(change);
    return slack;
}
