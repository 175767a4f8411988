#include "train/joint/growth.h"

#include "network/shape.h"
#include "train/measure.h"

#include <math.h>
#include <stdlib.h>

static const double OUTGROWN = 3; /* scales from the offset */

static void follow_network(const PdecTraining *training, const PdecNetwork *network, const PdecBatch *batch) {
    double *values = pdec_sibling_values(training, batch, network->kernel);
    for (size_t o = 0; o < network->output_count; o++) {
        PdecScaling *scaling = &training->model->outputs[network->first_output + o];
        double reach = 0;
        for (size_t i = 0; i < batch->count; i++)
            reach = fmax(reach, fabs((values[o * batch->stride + i] - scaling->offset) / scaling->scale));
        if (reach > OUTGROWN && isfinite(reach)) {
            scaling->scale *= reach;
            pdec_shape_scale_head(training->model, network->first_output + o, 1 / reach);
        }
    }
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
