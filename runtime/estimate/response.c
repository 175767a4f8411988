#include "estimate/response.h"

#include "base/memory.h"
#include "train/measure.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>

enum {
    OUTPUT_POINTS = 1000,
    POINTS_WITH_QUADRATURE = 8 /* where each point brings an integral over space */
};

static void centre(const PdecBatch *batch, double *entries) {
    double mean = 0;
    for (size_t i = 0; i < batch->count; i++)
        mean += sqrt(batch->weights[i]) * entries[i];
    for (size_t i = 0; i < batch->count; i++)
        entries[i] -= sqrt(batch->weights[i]) * mean;
}

static double spread_of(const PdecResponse *response) {
    double *centred = PDEC_NEW(double, response->count);
    cblas_dcopy((blasint)response->count, response->values, 1, centred, 1);
    centre(response->batch, centred);
    const double spread = cblas_dnrm2((blasint)response->count, centred, 1);
    free(centred);
    return spread;
}

/* Leaves out the points at which the output has no value. Returns the roots of the weights. */
static double *evaluate(const PdecEvaluator *evaluator, const PdecResponse *response) {
    const PdecBatch *batch = response->batch;
    const size_t axes = evaluator->instance->program->coordinate_count;
    double *coordinates = PDEC_NEW(double, axes * batch->count), *roots = PDEC_NEW(double, batch->count), total = 0;
    for (size_t axis = 0; axis < axes; axis++)
        cblas_dcopy((blasint)batch->count, pdec_batch_column(batch, axis), 1, coordinates + axis * batch->count, 1);
    pdec_evaluator_values(evaluator, coordinates, batch->count, response->values);
    for (size_t i = 0; i < batch->count; i++)
        total += batch->weights[i] *= isfinite(response->values[i]) ? 1 : 0;
    for (size_t i = 0; i < batch->count && total > 0; i++) {
        roots[i] = sqrt(batch->weights[i] /= total);
        response->values[i] = roots[i] > 0 ? roots[i] * response->values[i] : 0;
    }
    free(coordinates);
    return roots;
}

PdecResponse pdec_response_of_output(const PdecLinear *linear, const PdecEvaluator *evaluator, size_t kernel) {
    const bool integrates = pdec_kernel_integrates(evaluator->instance->program, kernel);
    PdecBatch *batch = pdec_fresh_points(evaluator->source, integrates ? POINTS_WITH_QUADRATURE : OUTPUT_POINTS);
    const size_t count = batch->count;
    PdecResponse response = {linear->order, count, batch, pdec_reserve(linear->order * count, sizeof(double)),
                             .values = PDEC_NEW(double, count)};
    double *roots = evaluate(evaluator, &response);
    pdec_tangent_jacobian(&linear->tangent, evaluator->engine, batch, (PdecRows){.rows = 1}, response.matrix, count);
    for (size_t c = 0; c < linear->order; c++) {
        double *column = response.matrix + c * count;
        for (size_t i = 0; i < count; i++)
            column[i] *= roots[i] * linear->column_scales[c];
        if (c < linear->tangent.tame_count)
            response.length = hypot(response.length, cblas_dnrm2((blasint)count, column, 1) / linear->column_scales[c]);
    }
    free(roots);
    response.size = fmax(spread_of(&response), pdec_smooth_effect(linear, response.matrix, count, count));
    return response;
}

PdecResponse pdec_response_of_unknown(const PdecLinear *linear, size_t index) {
    const PdecModel *model = linear->tangent.model;
    const double scale = model->unknowns[index].scale, size = scale * pdec_unknown_size(model, index);
    const PdecResponse response = {linear->order,       1,    nullptr, PDEC_NEW(double, linear->order),
                                   PDEC_NEW(double, 1), size, size};
    response.matrix[index] = scale * linear->column_scales[index];
    response.values[0] = pdec_model_unknown(model, index);
    return response;
}

void pdec_response_destroy(const PdecResponse *response) {
    pdec_batch_destroy(response->batch);
    free(response->matrix);
    free(response->values);
}

void pdec_response_centre(const PdecResponse *response) {
    for (size_t c = 0; c < response->order; c++)
        centre(response->batch, response->matrix + c * response->count);
}

double pdec_response_effect(const PdecResponse *response, const double *change, double *effects) {
    double *own = effects ? nullptr : (effects = PDEC_NEW(double, response->count));
    cblas_dgemv(CblasRowMajor, CblasTrans, (blasint)response->order, (blasint)response->count, 1, response->matrix,
                (blasint)response->count, change, 1, 0, effects, 1);
    const double effect = cblas_dnrm2((blasint)response->count, effects, 1);
    free(own);
    return effect;
}

void pdec_response_ask(const PdecLinear *linear, const PdecResponse *response, const double *mix, double *change) {
    cblas_dgemv(CblasRowMajor, CblasNoTrans, (blasint)response->order, (blasint)response->count, 1, response->matrix,
                (blasint)response->count, mix, 1, 0, change, 1);
    pdec_linear_invert(linear, change);
}
