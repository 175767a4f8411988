#include "train/measure.h"

#include "base/memory.h"
#include "base/random.h"
#include "network/shape.h"

#include <stdlib.h>

/* Training derives all of its keys from the seed, so it never draws with this one. */
constexpr uint64_t fresh_key = 0x6672657368U;

enum {
    RANGE_POINTS = 1 << 10,
    MOST_HALVINGS = 5, /* of a scale */
    MOST_GROWTH = 15,  /* in doublings beyond those; a smaller offset is the rounding of 0 */
    MOST_POINTS = 1 << 15,
    LEAST_POINTS = 1 << 12,
    POINTS_WITH_QUADRATURE = 1 << 7 /* where each point brings an integral over space */
};

constexpr double verdict_flops = 1e9; /* for one term */

constexpr double clash = 0.15;
constexpr double clash_over_mean = 15; /* of a condition's largest violation */

size_t pdec_dense_count(const PdecTraining *training, const PdecSource *source, size_t kernel) {
    const PdecProgram *program = training->instance->program;
    const size_t size = pdec_source_extent(source).size;
    if (size)
        return size;
    if (pdec_kernel_integrates(program, kernel))
        return POINTS_WITH_QUADRATURE;
    const double affordable = verdict_flops / (1 + pdec_engine_flops(training->engine, kernel));
    return pdec_max(LEAST_POINTS, pdec_min(MOST_POINTS, (size_t)affordable));
}

double *pdec_batch_values(const PdecTraining *training, const PdecBatch *batch) {
    double *values =
        PDEC_NEW(double, training->instance->program->kernels[batch->kernel].component_count * batch->stride);
    pdec_engine_values(training->engine, batch, values);
    return values;
}

double *pdec_sibling_values(const PdecTraining *training, const PdecBatch *batch, size_t kernel) {
    PdecBatch *points = pdec_batch_create(training->instance->program, kernel, batch->count);
    pdec_batch_gather(training->instance, points, batch, nullptr);
    double *values = pdec_batch_values(training, points);
    pdec_batch_destroy(points);
    return values;
}

PdecBatch *pdec_fresh_points(const PdecSource *source, size_t count) {
    return pdec_source_draw(source, (PdecDraw){.key = fresh_key, .count = count});
}

void pdec_term_sizes(const PdecTraining *training, size_t term, const PdecBatch *batch, double *sizes) {
    const PdecTerm *described = &training->instance->program->terms[term];
    double *values = pdec_sibling_values(training, batch, described->size);
    for (size_t c = 0; c < described->component_count; c++) {
        double square = 0;
        for (size_t i = 0; i < batch->count; i++) {
            const double size = values[c * batch->stride + i];
            square += isfinite(size) ? batch->weights[i] * size * size : 0;
        }
        sizes[c] = isnormal(square) ? sqrt(square) : 1;
    }
    free(values);
}

static double range_of(const double *values, size_t count) {
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, values[i]);
        high = fmax(high, values[i]);
    }
    return high - low;
}

/* An output that is rightly constant still needs a scale. But one that varies by as much as its offset is not constant,
 * and a scale far above both is left from a growth that has since collapsed. */
static double least_scale(PdecScaling scaling, double range) {
    const double least = ldexp(fabs(scaling.scale), -MOST_HALVINGS), offset = fabs(scaling.offset);
    return offset > ldexp(least, -MOST_GROWTH) && range > offset / 8 ? fmin(least, offset) : least;
}

PdecModel *pdec_measure_load(const PdecTraining *training, PdecSource *const *domains, const PdecModel *model) {
    PdecModel *sized = pdec_model_copy(model);
    pdec_engine_load(training->engine, model);
    for (size_t n = 0; n < model->program->network_count; n++) {
        const PdecNetwork *network = &model->program->networks[n];
        PdecBatch *batch = pdec_fresh_points(domains[n], RANGE_POINTS);
        double *values = pdec_batch_values(training, batch);
        for (size_t o = 0; o < network->output_count; o++) {
            const double range = range_of(values + o * batch->stride, batch->count);
            PdecScaling *scaling = &sized->outputs[network->first_output + o];
            const double least = fmax(M_SQRT2 * range, least_scale(*scaling, range));
            while (fabs(scaling->scale) > least) {
                scaling->scale /= 2;
                pdec_shape_scale_head(sized, network->first_output + o, 2);
            }
        }
        free(values);
        pdec_batch_destroy(batch);
    }
    pdec_engine_load(training->engine, sized);
    return sized;
}

/* Like fmax, but NaN wins. */
static double larger(double a, double b) {
    return isnan(a) || a > b ? a : b;
}

static PdecMeasure summarise(const PdecProgram *program, const PdecTerm *term, const PdecBatch *batch,
                             const double *values, const double *sizes) {
    PdecMeasure measure = {};
    double *squares = PDEC_NEW(double, 2 * term->component_count), *means = squares + term->component_count, worst = -1;
    size_t worst_point = 0;
    for (size_t i = 0; i < batch->count; i++) {
        double square = 0, scaled = 0;
        for (size_t c = 0; c < term->component_count; c++) {
            const double violation = pdec_violation(term, c, values[c * batch->stride + i]);
            squares[c] += batch->weights[i] * violation * violation;
            means[c] += batch->weights[i] * fabs(violation);
            square += violation * violation;
            scaled += fabs(violation) / sizes[c];
        }
        measure.max = larger(measure.max, square);
        measure.mean += batch->weights[i] * values[i];
        if (isfinite(worst) && !(scaled <= worst)) {
            worst = scaled;
            worst_point = i;
        }
    }
    for (size_t c = 0; c < term->component_count; c++) {
        measure.rms += squares[c];
        measure.relative = larger(measure.relative, sqrt(squares[c]) / sizes[c]);
        measure.spread = larger(measure.spread, means[c] / sizes[c]);
    }
    measure.rms = sqrt(measure.rms);
    measure.max = sqrt(measure.max);
    if (batch->count)
        pdec_batch_point(program, batch, worst_point, measure.worst);
    free(squares);
    return measure;
}

static bool is_value_condition(const PdecTerm *term) {
    return term->order == 0 &&
           (term->kind == PDEC_INITIAL || term->kind == PDEC_FINAL || term->kind == PDEC_BOUNDARY_TERM);
}

bool pdec_violation_clashes(const PdecTerm *term, double mean, double largest) {
    return is_value_condition(term) && largest > clash && largest > clash_over_mean * mean;
}

static bool term_clashes(const PdecTraining *training, size_t t, size_t count) {
    const PdecTerm *term = &training->instance->program->terms[t];
    PdecBatch *batch = pdec_fresh_points(training->sources[t], count);
    double *values = pdec_batch_values(training, batch), *sizes = PDEC_NEW(double, term->component_count);
    pdec_term_sizes(training, t, batch, sizes);
    bool clashes = false;
    for (size_t c = 0; c < term->component_count; c++) {
        double mean = 0, largest = 0;
        for (size_t i = 0; i < batch->count; i++) {
            const double violation = fabs(pdec_violation(term, c, values[c * batch->stride + i])) / sizes[c];
            mean += batch->weights[i] * violation;
            largest = fmax(largest, violation);
        }
        clashes |= pdec_violation_clashes(term, mean, largest);
    }
    free(sizes);
    free(values);
    pdec_batch_destroy(batch);
    return clashes;
}

bool pdec_conditions_clash(const PdecTraining *training, size_t most) {
    const PdecProgram *program = training->instance->program;
    for (size_t t = 0; t < program->term_count; t++) {
        if (!is_value_condition(&program->terms[t]))
            continue;
        const size_t dense = pdec_dense_count(training, training->sources[t], program->terms[t].kernel);
        if (term_clashes(training, t, pdec_min(dense, most)))
            return true;
    }
    return false;
}

/* Beside a clash the true solution's derivatives have no finite rms, so a few points would rule both the violation and
 * the size. There each point is held to its own size, where that is the larger. */
static double relative_beside_clash(const PdecTraining *training, const PdecTerm *term, const PdecBatch *batch,
                                    const double *values, const double *sizes) {
    double *own_sizes = pdec_sibling_values(training, batch, term->size), relative = 0;
    for (size_t c = 0; c < term->component_count; c++) {
        double square = 0;
        for (size_t i = 0, at = c * batch->stride; i < batch->count; i++, at++)
            square += batch->weights[i] * pow(pdec_violation(term, c, values[at]) / fmax(own_sizes[at], sizes[c]), 2);
        relative = larger(relative, sqrt(square));
    }
    free(own_sizes);
    return relative;
}

PdecMeasure pdec_term_measure(const PdecTraining *training, size_t term, size_t count, bool has_clash) {
    const PdecProgram *program = training->instance->program;
    PdecBatch *batch = pdec_fresh_points(training->sources[term], count);
    double *values = pdec_batch_values(training, batch),
           *sizes = PDEC_NEW(double, program->terms[term].component_count);
    /* A size is only a yardstick, so a share of a long table will do for it. */
    PdecBatch *share = count > MOST_POINTS ? pdec_fresh_points(training->sources[term], MOST_POINTS) : nullptr;
    pdec_term_sizes(training, term, share ? share : batch, sizes);
    pdec_batch_destroy(share);
    PdecMeasure measure = summarise(program, &program->terms[term], batch, values, sizes);
    if (program->terms[term].order > 0 && has_clash)
        measure.relative = relative_beside_clash(training, &program->terms[term], batch, values, sizes);
    free(sizes);
    free(values);
    pdec_batch_destroy(batch);
    return measure;
}
