#include "train/joint/spectrum.h"

#include "base/memory.h"
#include "network/shape.h"
#include "train/measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_POINTS = 512
};

/* The network's outputs on the points of the first equation that reads it, or nullptr. */
static PdecBatch *points_of(const PdecTraining *training, const PdecSurvey *survey, size_t network) {
    const PdecProgram *program = training->instance->program;
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecBatch *batch = survey->terms[t].batch;
        if (!batch || program->terms[t].kind != PDEC_EQUATION || !pdec_kernel_reads(program, batch->kernel, network))
            continue;
        PdecBatch *points =
            pdec_batch_create(program, program->networks[network].kernel, pdec_min(batch->count, MOST_POINTS));
        pdec_batch_gather(training->instance, points, batch, nullptr);
        return points;
    }
    return nullptr;
}

static double spread_of(const double *values, size_t count) {
    double mean = 0, square = 0;
    for (size_t i = 0; i < count; i++)
        mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        square += pow(values[i] - mean, 2);
    return square;
}

/* To move a feature is to move each bias of the first layer by its weight for that feature. */
static double frequency_of(const PdecTraining *training, const PdecLayer *first, size_t feature,
                           const PdecBatch *points, const double *values) {
    const PdecModel *model = training->model;
    const size_t outputs = model->program->networks[first->network].output_count;
    double *direction = PDEC_NEW(double, model->parameter_count), *slopes = PDEC_NEW(double, outputs * points->count);
    memcpy(direction + first->offset + first->inputs * first->outputs,
           model->weights + first->offset + feature * first->outputs, first->outputs * sizeof(double));
    pdec_engine_jv(training->engine, points, (PdecRows){.count = points->count, .rows = outputs}, direction, slopes);
    double square = 0;
    for (size_t o = 0; o < outputs; o++) {
        const double spread = spread_of(values + o * points->stride, points->count);
        for (size_t i = 0; i < points->count; i++)
            square += pow(slopes[o * points->count + i], 2) / spread / (double)outputs;
    }
    free(direction);
    free(slopes);
    return isnormal(square) ? sqrt(square) : 1;
}

static void measure_network(const PdecTraining *training, const PdecSurvey *survey, const PdecLayer *first,
                            double *frequencies) {
    PdecBatch *points = first->is_frozen ? nullptr : points_of(training, survey, first->network);
    double *values = points ? pdec_batch_values(training, points) : nullptr;
    for (size_t f = 0; f < first->inputs; f++)
        frequencies[f] = points ? frequency_of(training, first, f, points, values) : 1;
    free(values);
    pdec_batch_destroy(points);
}

double *pdec_spectrum_frequencies(const PdecTraining *training, const PdecSurvey *survey) {
    const PdecModel *model = training->model;
    const PdecProgram *program = model->program;
    double *frequencies = PDEC_NEW(double, pdec_first_feature(program, program->network_count));
    for (const PdecLayer *layer = model->layers; layer < model->layers + model->layer_count; layer++)
        if (layer->is_first)
            measure_network(training, survey, layer, frequencies + pdec_first_feature(program, layer->network));
    return frequencies;
}
