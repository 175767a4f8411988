#include "output/evaluator.h"

#include "base/memory.h"
#include "points/domain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK = 1 << 16,
    CHUNK_WITH_INTEGRALS = 32 /* each point may bring a quadrature of its own */
};

PdecEvaluator pdec_evaluator_create(const PdecInstance *instance, PdecEngine *engine, size_t place, size_t kernel,
                                    PdecDiagnostics *diagnostics) {
    const PdecProgram *program = instance->program;
    return (PdecEvaluator){instance, engine, pdec_source_create(instance, place, kernel, diagnostics),
                           &program->kernels[kernel], .uses = program->places[place].uses};
}

void pdec_evaluator_destroy(const PdecEvaluator *evaluator) {
    if (evaluator->strays)
        pdec_evaluator_destroy(evaluator->strays);
    free(evaluator->strays);
    pdec_source_destroy(evaluator->source);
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

/* For each point, whether it is to have a value. */
static bool *find_known(const PdecEvaluator *evaluator, const double *coordinates, size_t count) {
    bool *is_known = PDEC_NEW(bool, count);
    if (evaluator->extrapolates)
        return memset(is_known, true, count);
    if (!evaluator->strays) {
        pdec_domain_contains(evaluator->instance, evaluator->uses, coordinates, count, is_known);
        return is_known;
    }
    double *strays = PDEC_NEW(double, count);
    pdec_evaluator_values(evaluator->strays, coordinates, count, strays);
    for (size_t i = 0; i < count; i++)
        is_known[i] = strays[i] == 0;
    free(strays);
    return is_known;
}

void pdec_evaluator_values(const PdecEvaluator *evaluator, const double *coordinates, size_t count, double *values) {
    bool *is_known = find_known(evaluator, coordinates, count);
    /* Neighbours on a grid often differ only in what the kernel does not read, and then share one evaluation. */
    size_t *points = PDEC_NEW(size_t, count), *twins = PDEC_NEW(size_t, count), distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_known[i] && (distinct == 0 || !repeats(evaluator, coordinates, count, i, points[distinct - 1])))
            points[distinct++] = i;
        twins[i] = is_known[i] ? points[distinct - 1] : PDEC_NONE;
    }
    const size_t chunk = evaluator->kernel->input_count ? CHUNK_WITH_INTEGRALS : CHUNK;
    for (size_t first = 0; first < distinct; first += chunk)
        evaluate_chunk(evaluator, coordinates, count, points + first, pdec_min(chunk, distinct - first), values);
    for (size_t c = 0; c < evaluator->kernel->component_count; c++)
        for (size_t i = 0; i < count; i++)
            values[c * count + i] = twins[i] == PDEC_NONE ? NAN : values[c * count + twins[i]];
    free(twins);
    free(points);
    free(is_known);
}

bool pdec_evaluator_varies(const PdecEvaluator *evaluator) {
    for (size_t a = 0; a < evaluator->instance->program->coordinate_count; a++)
        if (evaluator->uses[a])
            return true;
    return false;
}

double pdec_evaluator_number(const PdecEvaluator *evaluator) {
    const PdecProgram *program = evaluator->instance->program;
    double corner[PDEC_MAX_COORDINATES] = {}, value = NAN;
    for (size_t a = 0; a < program->coordinate_count; a++)
        corner[a] = pdec_range(evaluator->instance, a).low;
    pdec_evaluator_values(evaluator, corner, 1, &value);
    return value;
}
