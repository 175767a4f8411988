#include "train/joint/growth.h"

#include "base/memory.h"
#include "network/shape.h"
#include "train/measure.h"
#include "train/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    EPOCHS = 64 /* equal parts of the time range */
};

constexpr double OUTGROWN = 3; /* scales from the offset */

/* For each output: the logarithm of its growth since the start of each epoch. */
static double *growths_in(const PdecTraining *training, const char *name) {
    return pdec_state_array(training->state, name, training->instance->program->output_total * EPOCHS);
}

static size_t epoch_of(const PdecInstance *instance, const PdecBatch *batch, size_t index) {
    for (size_t axis = 0; axis < instance->program->coordinate_count; axis++)
        if (instance->program->coordinates[axis].role == PDEC_TIME) {
            const PdecRange range = pdec_range(instance, axis);
            const double share = (pdec_batch_column(batch, axis)[index] - range.low) / range.size;
            return (size_t)fmin(fmax(share * EPOCHS, 0), EPOCHS - 1);
        }
    return 0;
}

static void follow_output(const PdecTraining *training, size_t output, const PdecBatch *batch, const double *values) {
    PdecScaling *scaling = &training->model->outputs[output];
    double reaches[EPOCHS] = {}, *growths = growths_in(training, "growth") + output * EPOCHS;
    for (size_t i = 0; i < batch->count; i++) {
        double *reach = &reaches[epoch_of(training->instance, batch, i)];
        *reach = fmax(*reach, fabs((values[i] - scaling->offset) / scaling->scale));
    }
    for (size_t e = 1; e < EPOCHS; e++)
        reaches[e] = fmax(reaches[e], reaches[e - 1]);
    const double reach = reaches[EPOCHS - 1];
    if (reach <= OUTGROWN || !isfinite(reach))
        return;
    scaling->scale *= reach;
    pdec_shape_scale_head(training->model, output, 1 / reach);
    for (size_t e = 0; e < EPOCHS; e++)
        growths[e] += log(reach / (e ? fmax(reaches[e - 1], 1) : 1));
}

static void follow_network(const PdecTraining *training, const PdecNetwork *network, const PdecBatch *batch) {
    double *values = pdec_sibling_values(training, batch, network->kernel);
    for (size_t o = 0; o < network->output_count; o++)
        follow_output(training, network->first_output + o, batch, values + o * batch->stride);
    free(values);
}

void pdec_follow_growth(const PdecTraining *training, const PdecSurvey *survey) {
    const PdecProgram *program = training->instance->program;
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecBatch *batch = survey->terms[t].batch;
        for (size_t n = 0; batch && program->terms[t].time_order && n < program->network_count; n++)
            if (pdec_kernel_reads(program, batch->kernel, n))
                follow_network(training, &program->networks[n], batch);
    }
    pdec_engine_load(training->engine, training->model);
}

double *pdec_growth_weights(const PdecTraining *training, size_t term, const PdecBatch *batch) {
    const PdecProgram *program = training->instance->program;
    const size_t components = program->terms[term].component_count, total = program->output_total;
    const bool *reads = program->kernels[batch->kernel].reads_output;
    const double *growths = growths_in(training, "growth");
    double *weights = PDEC_NEW(double, components * batch->stride);
    for (size_t c = 0; c < components; c++) {
        double factors[EPOCHS];
        for (size_t e = 0; e < EPOCHS; e++) {
            double largest = 0;
            for (size_t o = 0; o < total; o++)
                largest = fmax(largest, reads[c * total + o] ? growths[o * EPOCHS + e] : 0);
            factors[e] = exp(largest);
        }
        for (size_t i = 0; i < batch->count; i++)
            weights[c * batch->stride + i] = factors[0] > 1 ? factors[epoch_of(training->instance, batch, i)] : 1;
    }
    return weights;
}

void pdec_growth_undo(const PdecTraining *training, PdecModel *model) {
    double *growths = growths_in(training, "growth");
    for (size_t o = 0; o < model->program->output_total; o++)
        model->outputs[o].scale /= exp(growths[o * EPOCHS]);
    memset(growths, 0, model->program->output_total * EPOCHS * sizeof(double));
}

static void copy_growths(const PdecTraining *training, const char *to, const char *from) {
    memcpy(growths_in(training, to), growths_in(training, from),
           training->instance->program->output_total * EPOCHS * sizeof(double));
}

void pdec_growth_keep(const PdecTraining *training) {
    copy_growths(training, "best.growth", "growth");
}

void pdec_growth_restore(const PdecTraining *training) {
    copy_growths(training, "growth", "best.growth");
}
