#include "train/joint/balance.h"

#include "base/memory.h"
#include "train/joint/sample.h"
#include "train/measure.h"

#include <math.h>
#include <stdlib.h>

static const PdecTerm *term_of(const PdecSystem *system, const PdecBlock *block) {
    return &system->instance->program->terms[block->term];
}

static double stated_weight(const PdecSystem *system, const PdecBlock *block) {
    return pdec_scalar(system->instance, term_of(system, block)->weight);
}

static double mean_of(const double *numbers, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += numbers[i];
    return sum / (double)count;
}

static double typical(const double *numbers, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += sqrt(sqrt(numbers[i]));
    return pow(sum / (double)count, 4);
}

/* The squared lengths of a block's unweighted rows, [row][point]. */
static double *row_lengths(const PdecSystem *system, const PdecBlock *block) {
    const PdecRows rows = {.count = block->batch->count, .rows = term_of(system, block)->component_count};
    double *lengths = PDEC_NEW(double, rows.rows *rows.count);
    pdec_engine_row_lengths(system->engine, block->batch, rows, lengths);
    return lengths;
}

static void balance_residuals(PdecSystem *system, const PdecBlock *block, double emphasis, double *scales) {
    const size_t count = block->batch->count;
    double *all_lengths = row_lengths(system, block);
    for (size_t c = 0; c < block->rows; c++) {
        const double *lengths = all_lengths + c * count,
                     mean = 1 > 0 ? typical(lengths, count) : mean_of(lengths, count);
        double *weights = system->weights + block->first + c * block->batch->stride;
        scales[c] = mean > 0 && isfinite(mean) ? stated_weight(system, block) / mean : 0;
        if (term_of(system, block)->kind != PDEC_EQUATION && term_of(system, block)->kind != PDEC_CONSTRAINT)
            scales[c] *= 1;
        const double floor = 0.1;
        const double single = term_of(system, block)->kind == PDEC_DATA ? 0 : 0.5;
        for (size_t i = 0; i < count; i++)
            weights[i] =
                sqrt(emphasis * scales[c] / (double)count * (mean > 0 ? pow(floor + lengths[i] / mean, -single) : 1));
    }
    free(all_lengths);
}

/* The trace of a block's Gauss-Newton Hessian. An integrand may be flat, so its gradient's length counts as well. */
static double stiffness(const PdecSystem *system, const PdecBlock *block) {
    const size_t count = block->batch->count;
    if (block->kind == PDEC_INTEGRAND) {
        double *lengths = row_lengths(system, block), sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += system->weights[block->first + i] * sqrt(lengths[i]);
        free(lengths);
        return sum;
    }
    const PdecBlockContext context = {system, block};
    double *lengths = PDEC_NEW(double, block->rows *count);
    pdec_engine_row_lengths(system->engine, block->batch, pdec_block_rows(&context, 0, count), lengths);
    const double trace = mean_of(lengths, block->rows * count) * (double)(block->rows * count);
    free(lengths);
    return trace;
}

static bool is_objective(const PdecSystem *system, const PdecBlock *block) {
    return pdec_term_is_objective(term_of(system, block));
}

/* The stated objective, times `scale`. */
static void weigh_objective(const PdecTraining *training, PdecSystem *system, const PdecBlock *block, double scale) {
    const PdecBatch *batch = block->batch;
    const double weight = scale * stated_weight(system, block);
    const double measure = pdec_source_extent(training->sources[block->term]).measure;
    for (size_t i = 0; i < batch->count; i++) {
        if (block->kind == PDEC_INTEGRAND)
            system->weights[block->first + i] = weight * measure * batch->weights[i];
        for (size_t c = 0; block->kind == PDEC_RESIDUALS && c < block->rows; c++)
            system->weights[block->first + c * batch->stride + i] = sqrt(2 * weight * batch->weights[i]);
    }
}

static void balance_objective(const PdecTraining *training, PdecSystem *system, double emphasis, double *scales) {
    const PdecBlock *const end = system->blocks + system->block_count;
    for (const PdecBlock *block = system->blocks; block < end; block++)
        if (is_objective(system, block))
            weigh_objective(training, system, block, 1);
    double *values = PDEC_NEW(double, system->slot_count), total = 0;
    pdec_system_evaluate(system, values);
    pdec_system_linearise(system, values);
    free(values);
    for (const PdecBlock *block = system->blocks; block < end; block++)
        total += is_objective(system, block) ? stiffness(system, block) : 0;
    const double scale = total > 0 && isfinite(total) ? 1 / total : 1;
    for (const PdecBlock *block = system->blocks; block < end; block++) {
        if (!is_objective(system, block))
            continue;
        weigh_objective(training, system, block, scale * emphasis);
        for (size_t c = 0; c < term_of(system, block)->component_count; c++)
            scales[pdec_first_component(system->instance->program, block->term) + c] = scale;
    }
}

void pdec_balance(const PdecTraining *training, PdecSystem *system, double emphasis, double *scales) {
    bool minimizes = false;
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++) {
        minimizes |= block->kind == PDEC_INTEGRAND;
        if (block->kind == PDEC_RESIDUALS)
            balance_residuals(system, block, is_objective(system, block) ? emphasis : 1,
                              scales + pdec_first_component(system->instance->program, block->term));
    }
    if (minimizes)
        balance_objective(training, system, emphasis, scales);
}
