#include "train/joint/rescale.h"

#include "base/memory.h"
#include "train/measure.h"

#include <math.h>
#include <stdlib.h>

/* Of a scale. */
constexpr double FAR_BELOW = 1e-3;

/* Of a scale or an offset: an output that is rightly constant needs a scale too. */
constexpr double LEAST = 1e-6;

static void add_reaches(const PdecTraining *training, const PdecNetwork *network, const PdecBatch *batch,
                        double *reaches) {
    double *values = pdec_sibling_values(training, batch, network->kernel);
    for (size_t o = 0, output = network->first_output; o < network->output_count; o++, output++) {
        const PdecScaling scaling = training->model->outputs[output];
        reaches[output] = fmax(reaches[output], LEAST * fmax(1, fabs(scaling.offset / scaling.scale)));
        for (size_t i = 0; i < batch->count; i++)
            reaches[output] =
                fmax(reaches[output], fabs((values[o * batch->stride + i] - scaling.offset) / scaling.scale));
    }
    free(values);
}

bool pdec_rescale(const PdecTraining *training, const PdecSurvey *survey) {
    const PdecProgram *program = training->instance->program;
    double *reaches = PDEC_NEW(double, program->output_total);
    for (size_t t = 0; t < program->term_count; t++)
        for (size_t n = 0; survey->terms[t].batch && n < program->network_count; n++)
            if (program->terms[t].kind == PDEC_EQUATION && pdec_kernel_reads(program, program->terms[t].kernel, n))
                add_reaches(training, &program->networks[n], survey->terms[t].batch, reaches);
    bool is_lost = false;
    for (size_t o = 0; o < program->output_total; o++)
        is_lost |= reaches[o] > 0 && reaches[o] < FAR_BELOW;
    for (size_t o = 0; is_lost && o < program->output_total; o++)
        training->model->outputs[o].scale *= reaches[o] > 0 ? fmin(reaches[o], 1) : 1;
    free(reaches);
    return is_lost;
}
