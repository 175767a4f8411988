#include "train/joint/amplitude.h"

#include "base/memory.h"
#include "network/shape.h"
#include "train/measure.h"

#include <math.h>
#include <stdlib.h>

enum {
    POINTS = 512,
    MAX_NOTCHES = 100
};

static const double NOTCH = 1.02;

typedef struct {
    PdecBatch *batch;
    double *values; /* the anchor's */
} Output;

struct PdecAmplitude {
    const PdecTraining *training;
    Output *outputs;
    size_t count;
};

static bool zero_satisfies(const PdecSystem *system, const PdecModel *model) {
    PdecModel *zero = pdec_model_copy(model);
    for (size_t o = 0; o < model->program->output_total; o++) {
        pdec_shape_scale_head(zero, o, 0);
        zero->outputs[o].offset = 0;
    }
    pdec_engine_load(system->engine, zero);
    double *values = PDEC_NEW(double, system->slot_count);
    const double merit = pdec_system_evaluate(system, values);
    free(values);
    pdec_model_destroy(zero);
    return merit == 0;
}

PdecAmplitude *pdec_amplitude_create(const PdecTraining *training, const PdecSystem *system, const PdecModel *anchor,
                                     PdecDiagnostics *diagnostics) {
    const PdecProgram *program = training->instance->program;
    PdecAmplitude *amplitude = PDEC_NEW(PdecAmplitude, 1);
    *amplitude = (PdecAmplitude){training, PDEC_NEW(Output, program->output_count), 0};
    const size_t count = zero_satisfies(system, anchor) ? program->output_count : 0;
    pdec_engine_load(training->engine, anchor);
    for (const PdecOutput *output = program->outputs; output < program->outputs + count; output++) {
        if (pdec_kernel_integrates(program, output->kernel))
            continue;
        PdecSource *source = pdec_source_create(training->instance, output->place, output->kernel, diagnostics);
        if (!source)
            continue;
        PdecBatch *batch = pdec_fresh_points(source, POINTS);
        amplitude->outputs[amplitude->count++] = (Output){batch, pdec_batch_values(training, batch)};
        pdec_source_destroy(source);
    }
    pdec_engine_load(training->engine, training->model);
    return amplitude;
}

void pdec_amplitude_destroy(PdecAmplitude *amplitude) {
    for (size_t o = 0; o < amplitude->count; o++) {
        pdec_batch_destroy(amplitude->outputs[o].batch);
        free(amplitude->outputs[o].values);
    }
    free(amplitude->outputs);
    free(amplitude);
}

/* The sum over the outputs of the squared relative distance from the anchor's. */
static double distance(const PdecAmplitude *amplitude, const PdecModel *model) {
    pdec_engine_load(amplitude->training->engine, model);
    double sum = 0;
    for (const Output *output = amplitude->outputs; output < amplitude->outputs + amplitude->count; output++) {
        double *values = pdec_batch_values(amplitude->training, output->batch), difference = 0, size = 0;
        for (size_t i = 0; i < output->batch->count; i++) {
            difference += pow(values[i] - output->values[i], 2);
            size += pow(output->values[i], 2);
        }
        sum += isnormal(size) ? difference / size : 0;
        free(values);
    }
    return sum;
}

double pdec_amplitude_restore(const PdecAmplitude *amplitude, PdecModel *model) {
    PdecModel *trial = pdec_model_copy(model);
    double least = distance(amplitude, model);
    size_t notches = 0;
    for (; notches < MAX_NOTCHES; notches++) {
        pdec_shape_magnify(trial, NOTCH);
        const double magnified = distance(amplitude, trial);
        if (!(magnified < least))
            break;
        least = magnified;
        pdec_shape_magnify(model, NOTCH);
    }
    pdec_model_destroy(trial);
    pdec_engine_load(amplitude->training->engine, model);
    return notches < MAX_NOTCHES ? sqrt(least / (double)pdec_max(amplitude->count, 1)) : INFINITY;
}
