#include "kernel/integrals.h"

#include "base/memory.h"
#include "kernel/gradient.h"

#include <stdlib.h>

static size_t run_of(const PdecBatch *quadrature, size_t point) {
    return quadrature->runs == 1 ? 0 : point;
}

void pdec_integrals_evaluate(PdecEngine *engine, const PdecRanks *ranks, const PdecBatch *batch) {
    for (size_t input = 0; input < batch->input_count; input++) {
        const PdecBatch *quadrature = batch->integrals[input];
        if (!quadrature || batch->count == 0)
            continue;
        const size_t length = quadrature->count / quadrature->runs, column = engine->program->coordinate_count + input;
        double *values = PDEC_NEW(double, quadrature->stride), *sums = PDEC_NEW(double, quadrature->runs);
        pdec_values_compute(engine, ranks, quadrature, values);
        for (size_t i = 0; i < quadrature->count; i++)
            sums[i / length] += quadrature->weights[i] * values[i];
        for (size_t i = 0; i < batch->count; i++)
            pdec_batch_column(batch, column)[i] = sums[run_of(quadrature, i)];
        pdec_batch_pad(batch, column, 1);
        free(values);
        free(sums);
    }
}

static void weigh_quadrature(const void *, const PdecTile *tile) {
    for (size_t i = 0; i < tile->count; i++)
        tile->adjoints[i] = tile->batch->weights[tile->first + i];
}

double **pdec_integrals_differentiate(PdecEngine *engine, const PdecRanks *ranks, const PdecBatch *batch) {
    const size_t parameters = engine->model->parameter_count;
    double **gradients = PDEC_NEW(double *, batch->input_count);
    for (size_t input = 0; input < batch->input_count; input++) {
        const PdecBatch *quadrature = batch->integrals[input];
        if (!quadrature || batch->count == 0)
            continue;
        const size_t length = quadrature->count / quadrature->runs;
        gradients[input] = PDEC_NEW(double, quadrature->runs *parameters);
        for (size_t run = 0; run < quadrature->runs; run++)
            pdec_gradient_add(engine, ranks, quadrature, (PdecRows){run * length, length, 1, weigh_quadrature, nullptr},
                              nullptr, 0, gradients[input] + run * parameters);
        pdec_ranks_sum(ranks, gradients[input], quadrature->runs * parameters);
    }
    return gradients;
}

void pdec_integrals_release(const PdecBatch *batch, double **gradients) {
    for (size_t input = 0; input < batch->input_count; input++)
        free(gradients[input]);
    free(gradients);
}

void pdec_integrals_chain(const Pass *pass, double *const *gradients, size_t point, double *derivatives,
                          size_t stride) {
    const PdecModel *model = pass->engine->model;
    const PdecTile *tile = &pass->tile;
    const double *adjoint = tile->adjoints + pass->kernel->component_count * tile->stride + point;
    const size_t unknowns = model->program->unknown_total;
    for (size_t u = 0; u < unknowns; u++)
        derivatives[u * stride] += model->unknowns[u].scale * adjoint[u * tile->stride];
    for (size_t input = 0; input < tile->batch->input_count; input++) {
        if (!gradients[input])
            continue;
        const double *gradient =
            gradients[input] + run_of(tile->batch->integrals[input], tile->first + point) * model->parameter_count;
        for (size_t p = 0; p < model->parameter_count; p++)
            derivatives[p * stride] += adjoint[(unknowns + input) * tile->stride] * gradient[p];
    }
}
