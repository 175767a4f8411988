#include "estimate/error.h"

#include "base/memory.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

/* What no column can take away is finer than they all are. So it does less than a typical change of its size would, and
 * less again for each derivative that its term takes. */
constexpr double fine_effect = 0.1;
constexpr double per_derivative = 0.3;

static double drawn_scatter(const PdecResponse *response, const double *changes) {
    double scatter = 0;
    for (size_t draw = 0; changes && draw < PDEC_NOISE_DRAWS; draw++)
        scatter = hypot(scatter, pdec_response_effect(response, changes + draw * response->order, nullptr));
    return scatter;
}

/* How much each row's residual lowers a mix of the response's points. */
static void find_influences(const PdecLinear *linear, const PdecResponse *response, const double *mix, double *rows) {
    double *change = PDEC_NEW(double, linear->order);
    pdec_response_ask(linear, response, mix, change);
    pdec_linear_apply(linear, change, rows);
    for (size_t i = 0; i < linear->row_count; i++)
        rows[i] *= linear->emphasis[i];
    free(change);
}

/* For a single number. */
static double exact_scatter(const PdecLinear *linear, const PdecResponse *response, const double *deviations) {
    double *rows = PDEC_NEW(double, linear->row_count);
    find_influences(linear, response, &(double){1}, rows);
    for (size_t i = 0; i < linear->row_count; i++)
        rows[i] *= deviations[i];
    const double scatter = cblas_dnrm2((blasint)linear->row_count, rows, 1);
    free(rows);
    return scatter;
}

static double scatter_of(const PdecLinear *linear, const PdecResponse *response, const double *deviations,
                         const double *changes) {
    return changes && response->count == 1 ? exact_scatter(linear, response, deviations)
                                           : drawn_scatter(response, changes);
}

/* Rows have unit length, so what is left of them is a distance in weights. */
static double distance_left(const PdecLinear *linear, const PdecCorrection *correction) {
    double distance = 0;
    for (const PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++) {
        const double order = (double)linear->training->instance->program->terms[group->term].order;
        if (group->kind < PDEC_DATA_ROWS)
            distance =
                hypot(distance, fine_effect * pow(per_derivative, order) * pdec_group_norm(group, correction->left));
    }
    return distance;
}

PdecError pdec_error_of(const PdecLinear *linear, const PdecCorrection *correction, const PdecResponse *response) {
    const blasint count = (blasint)response->count;
    double *corrected = PDEC_NEW(double, response->count);
    const double effect = pdec_response_effect(response, correction->change, corrected);
    cblas_daxpy(count, 1, response->values, 1, corrected, 1);
    /* Leaving rows of a table out adds a variance of its own to the correction. */
    const double luck = scatter_of(linear, response, correction->sampling, correction->sampling_changes);
    PdecError error = {.shift = effect > luck ? sqrt(effect - luck) * sqrt(effect + luck) : 0,
                       .noise = scatter_of(linear, response, correction->noise, correction->noise_changes),
                       .norm = cblas_dnrm2(count, corrected, 1)};
    free(corrected);
    const double epsilon = linear->training->instance->program->precision == PDEC_F32 ? FLT_EPSILON : DBL_EPSILON;
    const double rounding = hypot(DBL_EPSILON * error.norm, epsilon * response->size / 4);
    error.total =
        hypot(hypot(error.shift, error.noise), hypot(distance_left(linear, correction) * response->length, rounding));
    return error;
}

/* One solve says how much each row adds to the effect of the correction. */
size_t pdec_error_culprit(const PdecLinear *linear, const PdecCorrection *correction, const PdecResponse *response) {
    double *effects = PDEC_NEW(double, response->count), *shares = PDEC_NEW(double, linear->row_count);
    pdec_response_effect(response, correction->change, effects);
    find_influences(linear, response, effects, shares);
    size_t culprit = PDEC_NONE;
    double largest = 0;
    for (const PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++) {
        const double share =
            -cblas_ddot((blasint)group->count, shares + group->first, 1, linear->residuals + group->first, 1);
        if (group->kind < PDEC_DATA_ROWS && share > largest) {
            largest = share;
            culprit = group->term;
        }
    }
    free(shares);
    free(effects);
    return culprit;
}
