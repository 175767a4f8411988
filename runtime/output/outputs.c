#include "output/outputs.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    CHUNK = 1 << 16,
    CHUNK_WITH_INTEGRALS = 32 /* each point may bring a quadrature of its own */
};

PdecEvaluator pdec_evaluator_create(const PdecInstance *instance, PdecEngine *engine, size_t place, size_t kernel,
                                    PdecDiagnostics *diagnostics) {
    const PdecProgram *program = instance->program;
    return (PdecEvaluator){instance, engine, pdec_source_create(instance, place, kernel, diagnostics),
                           &program->kernels[kernel], program->places[place].uses};
}

static bool spans_space(const PdecEvaluator *evaluator) {
    const PdecProgram *program = evaluator->instance->program;
    size_t spanned = 0;
    for (size_t a = 0; a < program->coordinate_count; a++) {
        if (program->coordinates[a].role == PDEC_SPACE && !evaluator->uses[a])
            return false;
        spanned += evaluator->uses[a];
    }
    return spanned > 0;
}

static bool repeats(const PdecEvaluator *evaluator, const double *coordinates, size_t count, size_t point,
                    size_t earlier) {
    for (size_t a = 0; a < evaluator->instance->program->coordinate_count; a++)
        if (evaluator->uses[a] && coordinates[a * count + point] != coordinates[a * count + earlier])
            return false;
    return true;
}

static void evaluate_chunk(const PdecEvaluator *evaluator, const double *coordinates, size_t count,
                           const size_t *points, size_t size, double *values) {
    const size_t axes = evaluator->instance->program->coordinate_count, components = evaluator->kernel->component_count;
    double *gathered = PDEC_NEW(double, (axes * size));
    for (size_t a = 0; a < axes; a++)
        for (size_t i = 0; i < size; i++)
            gathered[a * size + i] = coordinates[a * count + points[i]];
    PdecBatch *batch = pdec_source_at(evaluator->source, gathered, size, 0);
    double *results = PDEC_NEW(double, (components * batch->stride));
    pdec_engine_values(evaluator->engine, batch, results);
    for (size_t c = 0; c < components; c++)
        for (size_t i = 0; i < size; i++)
            values[c * count + points[i]] = results[c * batch->stride + i];
    free(results);
    pdec_batch_destroy(batch);
    free(gathered);
}

void pdec_evaluator_values(const PdecEvaluator *evaluator, const double *coordinates, size_t count, PdecOutside outside,
                           double *values) {
    const bool is_masked =
        outside == PDEC_MASKED && evaluator->instance->program->domain != PDEC_NONE && spans_space(evaluator);
    bool *inside = PDEC_NEW(bool, count);
    if (is_masked)
        pdec_domain_contains(evaluator->instance, coordinates, count, inside);

    /* Neighbours on a grid often differ only in what the kernel does not read, and then share one evaluation. */
    size_t *points = PDEC_NEW(size_t, count), *twins = PDEC_NEW(size_t, count), distinct = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_left_out = is_masked && !inside[i];
        if (!is_left_out && (distinct == 0 || !repeats(evaluator, coordinates, count, i, points[distinct - 1])))
            points[distinct++] = i;
        twins[i] = is_left_out ? PDEC_NONE : points[distinct - 1];
    }
    const size_t chunk = evaluator->kernel->input_count ? CHUNK_WITH_INTEGRALS : CHUNK;
    for (size_t first = 0; first < distinct; first += chunk)
        evaluate_chunk(evaluator, coordinates, count, points + first, pdec_min(chunk, distinct - first), values);
    for (size_t c = 0; c < evaluator->kernel->component_count; c++)
        for (size_t i = 0; i < count; i++)
            values[c * count + i] = twins[i] == PDEC_NONE ? NAN : values[c * count + twins[i]];
    free(twins);
    free(points);
    free(inside);
}

/* Brackets keep a spreadsheet from taking `-k*u_x` for a formula of its own. */
static char *column_name(const char *output) {
    return pdec_format(output[0] == '-' || output[0] == '+' ? "(%s)" : "%s", output);
}

PdecOutputs *pdec_outputs_create(const PdecInstance *instance, PdecEngine *engine, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = instance->program;
    PdecOutputs *outputs = PDEC_NEW(PdecOutputs, 1);
    outputs->instance = instance;
    outputs->evaluators = PDEC_NEW(PdecEvaluator, program->output_count);
    outputs->names = PDEC_NEW(char *, program->output_count);
    for (size_t c = 0; c < program->output_count; c++) {
        const PdecOutput *output = &program->outputs[c];
        outputs->evaluators[c] = pdec_evaluator_create(instance, engine, output->place, output->kernel, diagnostics);
        if (!outputs->evaluators[c].source) {
            pdec_outputs_destroy(outputs);
            return NULL;
        }
        outputs->names[outputs->column_count++] = column_name(output->name);
        for (size_t a = 0; a < program->coordinate_count; a++)
            outputs->uses[a] |= outputs->evaluators[c].uses[a];
    }
    return outputs;
}

void pdec_outputs_destroy(PdecOutputs *outputs) {
    if (!outputs)
        return;
    for (size_t c = 0; c < outputs->column_count; c++) {
        pdec_source_destroy(outputs->evaluators[c].source);
        free(outputs->names[c]);
    }
    free(outputs->names);
    free(outputs->evaluators);
    free(outputs);
}

void pdec_outputs_values(const PdecOutputs *outputs, const double *coordinates, size_t count, PdecOutside outside,
                         double *values) {
    for (size_t c = 0; c < outputs->column_count; c++)
        pdec_evaluator_values(&outputs->evaluators[c], coordinates, count, outside, values + c * count);
}
