#include "train/joint/balance.h"

#include "base/memory.h"
#include "train/joint/growth.h"
#include "train/measure.h"

#include <math.h>
#include <stdlib.h>

/* In typical residuals. */
constexpr double OUTLIER = 4;

static const PdecTerm *term_of(const PdecSystem *system, const PdecBlock *block) {
    return &system->instance->program->terms[block->term];
}

static double stated_weight(const PdecSystem *system, const PdecBlock *block) {
    return pdec_scalar(system->instance, term_of(system, block)->weight);
}

/* The lengths of a block's unweighted rows, [row][point]. */
static double *row_lengths(const PdecSystem *system, const PdecBlock *block) {
    const PdecRows rows = {.count = block->batch->count, .rows = term_of(system, block)->component_count};
    double *lengths = PDEC_NEW(double, rows.rows *rows.count);
    pdec_engine_row_lengths(system->engine, block->batch, rows, lengths);
    for (size_t i = 0; i < rows.rows * rows.count; i++)
        lengths[i] = sqrt(lengths[i]);
    return lengths;
}

/* A mean that a few huge entries do not rule. */
static double typical(const double *numbers, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += sqrt(fabs(numbers[i]));
    return pow(sum / (double)count, 2);
}

/* Cauchy's loss, by reweighting: far beyond the typical residual, a row pulls ever less. */
static void forgive_outliers(PdecSystem *system, const PdecBlock *block) {
    const size_t count = block->batch->count, stride = block->batch->stride;
    double *values = PDEC_NEW(double, block->rows *stride);
    pdec_engine_values(system->engine, block->batch, values);
    for (size_t c = 0; c < block->rows; c++) {
        if (term_of(system, block)->is_inequality[c])
            continue;
        double *weights = system->weights + block->first + c * stride, *residuals = values + c * stride;
        for (size_t i = 0; i < count; i++)
            residuals[i] *= weights[i];
        const double limit = OUTLIER * typical(residuals, count);
        for (size_t i = 0; limit > 0 && i < count; i++)
            weights[i] /= hypot(1, residuals[i] / limit);
    }
    free(values);
}

/* Rows in a steep layer are far longer than the rest, and would take the step for themselves. Those of a constraint are
 * brought halfway, on a logarithmic scale, to the typical length. Observations all count alike. */
static void balance_residuals(const PdecTraining *training, PdecSystem *system, const PdecBlock *block, double emphasis,
                              double *scales) {
    const size_t count = block->batch->count;
    const bool is_data = term_of(system, block)->kind == PDEC_DATA;
    double *all_lengths = row_lengths(system, block),
           *all_gains = pdec_growth_weights(training, block->term, block->batch);
    for (size_t c = 0; c < block->rows; c++) {
        const double *lengths = all_lengths + c * count, length = typical(lengths, count);
        double *weights = system->weights + block->first + c * block->batch->stride;
        const double *gains = all_gains + c * block->batch->stride;
        scales[c] = isnormal(length * length) ? stated_weight(system, block) / (length * length) : 0;
        for (size_t i = 0; scales[c] > 0 && i < count; i++)
            weights[i] = gains[i] * sqrt(scales[c] * block->batch->weights[i] *
                                         (is_data ? emphasis : 1 / hypot(1.0 / 3, lengths[i] / length)));
    }
    free(all_gains);
    free(all_lengths);
}

/* The trace of a block's Gauss-Newton Hessian. An integrand may be flat, so its gradient's length counts as well. */
static double stiffness(const PdecSystem *system, const PdecBlock *block) {
    const size_t count = block->batch->count;
    if (block->kind == PDEC_INTEGRAND) {
        double *lengths = row_lengths(system, block), sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += system->weights[block->first + i] * lengths[i];
        free(lengths);
        return sum;
    }
    const PdecBlockContext context = {system, block};
    double *lengths = PDEC_NEW(double, block->rows *count);
    pdec_engine_row_lengths(system->engine, block->batch, pdec_block_rows(&context, 0, count), lengths);
    double trace = 0;
    for (size_t i = 0; i < block->rows * count; i++)
        trace += lengths[i];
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
            balance_residuals(training, system, block, emphasis,
                              scales + pdec_first_component(system->instance->program, block->term));
    }
    if (minimizes)
        balance_objective(training, system, emphasis, scales);
}

void pdec_balance_forgive(PdecSystem *system) {
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++)
        if (!is_objective(system, block))
            forgive_outliers(system, block);
}
