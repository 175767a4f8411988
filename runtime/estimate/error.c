#include "estimate/error.h"

#include "base/memory.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

/* What no column can take away is finer than they all are. So it does less than a typical change of its size would, and
 * less again for each derivative that its term takes. */
static const double fine_effect = 0.1, per_derivative = 0.3;

static double drawn_scatter(const PdecResponse *response, const double *changes) {
    double scatter = 0;
    for (size_t draw = 0; changes && draw < PDEC_NOISE_DRAWS; draw++)
        scatter = hypot(scatter, pdec_response_effect(response, changes + draw * response->order, NULL));
    return scatter;
}

/* For a single number, one solve says how much each row matters to it. */
static double exact_scatter(const PdecLinear *linear, const PdecResponse *response, const double *deviations) {
    double *change = PDEC_NEW(double, linear->order), *rows = PDEC_NEW(double, linear->row_count);
    cblas_dcopy((blasint)linear->order, response->matrix, 1, change, 1);
    pdec_linear_invert(linear, change);
    pdec_linear_apply(linear, change, rows);
    for (size_t i = 0; i < linear->row_count; i++)
        rows[i] *= linear->emphasis[i] * deviations[i];
    const double scatter = cblas_dnrm2((blasint)linear->row_count, rows, 1);
    free(rows);
    free(change);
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

size_t pdec_error_culprit(const PdecLinear *linear, const PdecResponse *response) {
    double *rows = PDEC_NEW(double, linear->row_count), *change = PDEC_NEW(double, linear->order), largest = -1;
    size_t culprit = PDEC_NONE;
    for (const PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++) {
        if (group->kind >= PDEC_DATA_ROWS)
            continue;
        cblas_dcopy((blasint)group->count, linear->residuals + group->first, 1, rows + group->first, 1);
        pdec_linear_solve(linear, rows, NULL, change);
        cblas_dscal((blasint)group->count, 0, rows + group->first, 1);
        const double effect = pdec_response_effect(response, change, NULL);
        culprit = effect > largest ? group->term : culprit;
        largest = fmax(largest, effect);
    }
    free(change);
    free(rows);
    return culprit;
}
