#include "estimate/freedom.h"

#include "base/memory.h"
#include "base/random.h"

#include <cblas.h>
#include <stdlib.h>

enum {
    ITERATIONS = 4
};

static const uint64_t start_key = 0x66726565U;

/* The tangent only approximates a free change, so the terms notice that a little. */
static const double unnoticed = 3e-3;

/* In a sensitive problem too they notice little, but there they are what limits the change. A free one is limited as
 * much by the damping. This is the least share of the damping in its cost. */
static const double damped_share = 0.3;

/* Inverse iteration, towards the change that does most to the response for what it costs. Returns its effect. */
static double find_cheapest(const PdecLinear *linear, const PdecResponse *response, double *change, double *effects) {
    double effect = 0;
    for (size_t i = 0; i < response->count; i++)
        effects[i] = 1 + pdec_normal(start_key, i);
    for (size_t k = 0; k < (response->count > 1 ? ITERATIONS : 1); k++) {
        cblas_dgemv(CblasRowMajor, CblasNoTrans, (blasint)response->order, (blasint)response->count,
                    1 / response->size / cblas_dnrm2((blasint)response->count, effects, 1), response->matrix,
                    (blasint)response->count, effects, 1, 0, change, 1);
        pdec_linear_invert(linear, change);
        effect = pdec_response_effect(response, change, effects);
    }
    return effect;
}

static double smooth_effect(const PdecLinear *linear, const PdecRowGroup *group) {
    return pdec_smooth_effect(linear, linear->jacobian + group->first, linear->stride, group->count);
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
        noticed = square > 0 ? fmax(noticed, sqrt(square) / smooth_effect(linear, group)) : noticed;
    }
    free(rows);
    const double damped = linear->damping * pow(cblas_dnrm2((blasint)linear->order, change, 1), 2);
    return damped > damped_share * (damped + cost) ? noticed : (double)INFINITY;
}

static void weigh_component(const void *context, const PdecTile *tile) {
    const PdecRowGroup *group = context;
    for (size_t i = 0; i < tile->count; i++)
        tile->adjoints[group->component * tile->stride + i] = 1;
}

/* The same on other points, since a change can hide between the rows. */
static double notice_elsewhere(const PdecLinear *linear, const double *change) {
    const PdecTraining *training = linear->training;
    double *direction = PDEC_NEW(double, linear->tangent.model->parameter_count), noticed = 0;
    for (size_t c = 0; c < linear->order; c++)
        direction[linear->tangent.columns[c]] = change[c] * linear->column_scales[c];
    for (const PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++) {
        if ((group->kind != PDEC_EQUALITY_ROWS && group->kind != PDEC_DATA_ROWS) || !(smooth_effect(linear, group) > 0))
            continue;
        PdecBatch *batch =
            pdec_source_draw(training->sources[group->term], (PdecDraw){.key = start_key, .count = group->count});
        double *changes = PDEC_NEW(double, batch->count), square = 0;
        pdec_engine_jv(training->engine, batch, (PdecRows){0, batch->count, 1, weigh_component, group}, direction,
                       changes);
        for (size_t i = 0; i < batch->count; i++)
            square += batch->weights[i] * changes[i] * changes[i];
        noticed = fmax(noticed, sqrt(square) / group->length / smooth_effect(linear, group));
        free(changes);
        pdec_batch_destroy(batch);
    }
    free(direction);
    return noticed;
}

PdecSlack pdec_find_slack(const PdecLinear *linear, const PdecResponse *response) {
    double *change = PDEC_NEW(double, linear->order), *effects = PDEC_NEW(double, response->count);
    const double effect = find_cheapest(linear, response, change, effects);
    PdecSlack slack = {INFINITY, (size_t)cblas_idamax((blasint)response->count, effects, 1)};
    if (effect > 0) {
        cblas_dscal((blasint)linear->order, response->size / effect, change, 1);
        const double noticed = notice(linear, change);
        if (noticed < unnoticed && notice_elsewhere(linear, change) < 3 * unnoticed)
            slack.noticed = noticed;
    }
    free(effects);
    free(change);
    return slack;
}
