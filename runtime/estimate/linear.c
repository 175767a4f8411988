#include "estimate/linear.h"

#include "base/memory.h"
#include "estimate/choose.h"
#include "kernel/gram.h"
#include "train/joint/cholesky.h"
#include "train/terms.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHEAP_ENTRIES = 1 << 16, /* of the Jacobian: few columns can have many rows */
    TABLE_ENTRIES = 1 << 22, /* noise averages out only over many rows */
    MOST_TABLE_ROWS = 1 << 17,
    MOST_ENTRIES = 1 << 25,
    PANEL_ROWS = 256,
    MOST_FACTORINGS = 4
};

constexpr double rows_per_column = 3;

/* Columns have unit length, so this is just above the rounding of their Gram matrix. */
constexpr double least_damping = 1e-12;
constexpr double damping_rise = 30;

/* Of the mean square of all columns: one that is shorter is not stretched further. */
constexpr double shortest_column = 1e-8;

double pdec_group_norm(const PdecRowGroup *group, const double *rows) {
    return cblas_dnrm2((blasint)group->count, rows + group->first, 1);
}

static double *column_of(const PdecLinear *linear, size_t column) {
    return linear->jacobian + column * linear->stride;
}

static const PdecTerm *term_of(const PdecLinear *linear, size_t term) {
    return &linear->training->instance->program->terms[term];
}

static PdecRowKind kind_of(const PdecLinear *linear, const PdecBlock *block, size_t row) {
    const PdecTerm *term = term_of(linear, block->term);
    if (pdec_term_is_objective(term))
        return term->kind == PDEC_DATA ? PDEC_DATA_ROWS : PDEC_CURVATURE_ROWS;
    return term->is_inequality[row] ? PDEC_INEQUALITY_ROWS : PDEC_EQUALITY_ROWS;
}

static void list_groups(PdecLinear *linear) {
    const PdecSystem *system = linear->system;
    size_t count = 0;
    for (size_t b = 0; b < system->block_count; b++)
        count += system->blocks[b].rows;
    linear->groups = PDEC_NEW(PdecRowGroup, count);
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++) {
        linear->minimizes |= block->kind == PDEC_INTEGRAND;
        for (size_t r = 0; r < block->rows; r++, linear->row_count += block->batch->count)
            linear->groups[linear->group_count++] =
                (PdecRowGroup){kind_of(linear, block, r), block->term,         r,
                               linear->row_count,         block->batch->count, .batch = block->batch};
    }
}

static double stated_weight(const PdecLinear *linear, size_t term) {
    return pdec_scalar(linear->training->instance, term_of(linear, term)->weight);
}

/* Fills in the Jacobian, the residuals and the gradient in the user's units. */
static void differentiate(PdecLinear *linear) {
    PdecSystem *system = linear->system;
    const PdecBlock *const end = system->blocks + system->block_count;
    for (const PdecBlock *block = system->blocks; block < end; block++)
        for (size_t i = 0; block->kind == PDEC_INTEGRAND && i < block->batch->count; i++)
            system->weights[block->first + i] = stated_weight(linear, block->term) * block->batch->weights[i] *
                                                pdec_source_extent(linear->training->sources[block->term]).measure;
    double *values = PDEC_NEW(double, system->slot_count);
    double *gradient = PDEC_NEW(double, linear->tangent.model->parameter_count);
    pdec_system_evaluate(system, values);
    pdec_system_linearise(system, values);
    pdec_system_add_linear(system, gradient);
    for (size_t c = 0; c < linear->order; c++)
        linear->gradient[c] = gradient[linear->tangent.columns[c]];
    size_t first = 0;
    for (const PdecBlock *block = system->blocks; block < end; first += block->rows * block->batch->count, block++) {
        const PdecBatch *batch = block->batch;
        const PdecBlockContext context = {system, block};
        const PdecRows rows =
            block->kind == PDEC_CURVATURE ? pdec_block_rows(&context, 0, 0) : (PdecRows){.rows = block->rows};
        if (block->rows)
            pdec_tangent_jacobian(&linear->tangent, system->engine, batch, rows, linear->jacobian + first,
                                  linear->stride);
        for (size_t r = 0; block->kind == PDEC_RESIDUALS && r < block->rows; r++)
            memcpy(linear->residuals + first + r * batch->count, values + block->first + r * batch->stride,
                   batch->count * sizeof(double));
    }
    free(gradient);
    free(values);
}

static void size_unknowns(const PdecLinear *linear) {
    for (size_t c = 0; c < linear->order; c++)
        linear->column_scales[c] = c < linear->tangent.unknown_count ? pdec_unknown_size(linear->tangent.model, c) : 1;
}

/* In the tame columns: the others would make a high derivative count for nothing beside a value. */
static double *row_lengths(const PdecLinear *linear) {
    double *lengths = PDEC_NEW(double, linear->row_count);
    for (size_t c = 0; c < linear->tangent.tame_count; c++) {
        const double *column = column_of(linear, c), scale = linear->column_scales[c];
        for (size_t i = 0; i < linear->row_count; i++)
            lengths[i] += (scale * column[i]) * (scale * column[i]);
    }
    for (size_t i = 0; i < linear->row_count; i++)
        lengths[i] = sqrt(lengths[i]);
    return lengths;
}

/* A group's rows get a Frobenius norm near 1. Those in a steep layer or at a singularity are far longer than the rest,
 * and are brought to the typical length. Observations all count alike. */
static void scale_group(const PdecLinear *linear, PdecRowGroup *group, const double *lengths) {
    const double *weights = group->batch->weights;
    double root = 0;
    for (size_t i = 0; i < group->count; i++)
        root += weights[i] * sqrt(lengths[i]);
    group->length = root * root;
    for (size_t i = 0; isnormal(group->length) && i < group->count; i++)
        linear->row_scales[group->first + i] =
            sqrt(weights[i]) / group->length /
            (group->kind == PDEC_DATA_ROWS ? 1 : hypot(1, lengths[i] / group->length));
}

/* Beside `minimize` the objective keeps its stated proportions, and shares one scale, which is returned. */
static double scale_objective(const PdecLinear *linear, const double *lengths) {
    double trace = cblas_dnrm2((blasint)linear->order, linear->gradient, 1);
    const PdecRowGroup *const end = linear->groups + linear->group_count;
    for (const PdecRowGroup *group = linear->groups; group < end; group++)
        for (size_t i = 0, row = group->first; group->kind >= PDEC_DATA_ROWS && i < group->count; i++, row++) {
            linear->row_scales[row] = group->kind == PDEC_DATA_ROWS
                                          ? sqrt(2 * stated_weight(linear, group->term) * group->batch->weights[i])
                                          : 1;
            trace += pow(linear->row_scales[row] * lengths[row], 2);
        }
    const double scale = isnormal(trace) ? 1 / trace : 1;
    for (const PdecRowGroup *group = linear->groups; group < end; group++)
        if (group->kind >= PDEC_DATA_ROWS)
            cblas_dscal((blasint)group->count, sqrt(scale), linear->row_scales + group->first, 1);
    return scale;
}

static void scale_rows(const PdecLinear *linear) {
    double *lengths = row_lengths(linear);
    for (PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++)
        scale_group(linear, group, lengths + group->first);
    if (linear->minimizes)
        cblas_dscal((blasint)linear->order, scale_objective(linear, lengths), linear->gradient, 1);
    for (size_t c = 0; c < linear->order; c++)
        for (size_t i = 0; i < linear->row_count; i++)
            column_of(linear, c)[i] *= linear->row_scales[i];
    for (size_t i = 0; i < linear->row_count; i++)
        linear->residuals[i] *= linear->row_scales[i];
    free(lengths);
}

static void scale_columns(const PdecLinear *linear) {
    const blasint rows = (blasint)linear->row_count;
    double *squares = PDEC_NEW(double, linear->order), mean = 0;
    for (size_t c = 0; c < linear->order; c++) {
        squares[c] = pow(linear->column_scales[c] * cblas_dnrm2(rows, column_of(linear, c), 1), 2);
        mean += squares[c] / (double)linear->order;
    }
    for (size_t c = 0; c < linear->order && mean > 0; c++) {
        linear->column_scales[c] /= sqrt(squares[c] + shortest_column * mean);
        cblas_dscal(rows, linear->column_scales[c], column_of(linear, c), 1);
        linear->gradient[c] *= linear->column_scales[c];
    }
    free(squares);
}

double pdec_smooth_effect(const PdecLinear *linear, const double *matrix, size_t stride, size_t count) {
    const PdecTangent *tangent = &linear->tangent;
    double effect = 0;
    for (size_t c = 0; c < tangent->unknown_count + tangent->smooth_count; c++) {
        /* The mean square of a unit is about a half. */
        const double step =
            c < tangent->unknown_count ? pdec_unknown_size(tangent->model, c) : 1 / sqrt(PDEC_SMOOTH_UNITS / 2.0);
        effect = hypot(effect, cblas_dnrm2((blasint)count, matrix + c * stride, 1) * step / linear->column_scales[c]);
    }
    return effect;
}

PdecLinear *pdec_linear_create(const PdecTraining *training, const PdecModel *model, bool is_thorough) {
    PdecLinear *linear = PDEC_NEW(PdecLinear, 1);
    *linear = (PdecLinear){training, pdec_tangent_create(model), .damping = least_damping};
    const size_t order = linear->order = linear->tangent.count;
    PdecBatch **batches =
        pdec_choose_points(training, pdec_max((size_t)(rows_per_column * (double)order), CHEAP_ENTRIES / (order + 1)),
                           pdec_min(TABLE_ENTRIES / (order + 1), MOST_TABLE_ROWS), is_thorough);
    linear->system = pdec_system_create(training->instance, training->engine, batches);
    free(batches);
    list_groups(linear);
    if (order == 0 || linear->row_count == 0 || order * (linear->row_count + 2 * order) > MOST_ENTRIES) {
        pdec_linear_destroy(linear);
        return nullptr;
    }
    /* Odd multiples of a vector, since a power of two would thrash the cache. */
    linear->stride = pdec_round_up(linear->row_count, PDEC_MAX_LANES) | PDEC_MAX_LANES;
    linear->gram_stride = pdec_round_up(order, PDEC_MAX_LANES) | PDEC_MAX_LANES;
    linear->jacobian = pdec_reserve(order * linear->stride, sizeof(double));
    linear->gram = PDEC_NEW(double, order * linear->gram_stride);
    linear->factor = PDEC_NEW(double, order * linear->gram_stride);
    linear->residuals = PDEC_NEW(double, linear->row_count);
    linear->row_scales = PDEC_NEW(double, linear->row_count);
    linear->emphasis = PDEC_NEW(double, linear->row_count);
    linear->gradient = PDEC_NEW(double, order);
    linear->column_scales = PDEC_NEW(double, order);
    pdec_engine_load(training->engine, linear->tangent.model);
    differentiate(linear);
    size_unknowns(linear);
    scale_rows(linear);
    scale_columns(linear);
    for (PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++)
        group->smooth_effect =
            pdec_smooth_effect(linear, linear->jacobian + group->first, linear->stride, group->count);
    return linear;
}

void pdec_linear_destroy(PdecLinear *linear) {
    if (!linear)
        return;
    pdec_tangent_destroy(&linear->tangent);
    pdec_system_destroy(linear->system);
    free(linear->groups);
    free(linear->jacobian);
    free(linear->residuals);
    free(linear->row_scales);
    free(linear->emphasis);
    free(linear->gradient);
    free(linear->column_scales);
    free(linear->gram);
    free(linear->factor);
    free(linear);
}

/* Brings the Gram matrix up to date in the rows whose emphasis changes with that sign. */
static void update_gram(const PdecLinear *linear, const double *emphasis, double sign) {
    double *panel = pdec_reserve(linear->order * PANEL_ROWS, sizeof(double)), roots[PANEL_ROWS];
    size_t rows[PANEL_ROWS];
    for (size_t next = 0; next < linear->row_count;) {
        size_t count = 0;
        for (; next < linear->row_count && count < PANEL_ROWS; next++)
            if (sign * (emphasis[next] - linear->emphasis[next]) > 0) {
                roots[count] = sqrt(fabs(emphasis[next] - linear->emphasis[next]));
                rows[count++] = next;
            }
        for (size_t c = 0; c < linear->order; c++)
            for (size_t i = 0; i < count; i++)
                panel[c * PANEL_ROWS + i] = roots[i] * column_of(linear, c)[rows[i]];
        pdec_gram_add(linear->training->instance->code, linear->order, count, sign, panel, PANEL_ROWS, linear->gram,
                      linear->gram_stride);
    }
    free(panel);
}

static bool factor_damped(const PdecLinear *linear, const bool *is_held) {
    memcpy(linear->factor, linear->gram, linear->order * linear->gram_stride * sizeof(double));
    for (size_t c = 0; c < linear->order; c++)
        linear->factor[c * (linear->gram_stride + 1)] +=
            is_held && c < linear->tangent.unknown_count && is_held[c] ? 1 / linear->damping : linear->damping;
    return pdec_cholesky_factor(linear->training->instance->code, nullptr, linear->factor, linear->order,
                                linear->gram_stride);
}

bool pdec_linear_factor(PdecLinear *linear, const double *emphasis, const bool *is_held) {
    update_gram(linear, emphasis, 1);
    update_gram(linear, emphasis, -1);
    memcpy(linear->emphasis, emphasis, linear->row_count * sizeof(double));
    for (size_t attempt = 0; attempt < MOST_FACTORINGS; attempt++) {
        if (factor_damped(linear, is_held))
            return true;
        linear->damping *= damping_rise;
    }
    return false;
}

void pdec_linear_invert(const PdecLinear *linear, double *vector) {
    pdec_cholesky_solve(linear->factor, linear->order, linear->gram_stride, vector);
}

void pdec_linear_solve(const PdecLinear *linear, const double *residuals, const double *gradient, double *change) {
    double *weighted = PDEC_NEW(double, linear->row_count);
    for (size_t i = 0; i < linear->row_count; i++)
        weighted[i] = linear->emphasis[i] * residuals[i];
    for (size_t c = 0; c < linear->order; c++)
        change[c] = gradient ? gradient[c] : 0;
    cblas_dgemv(CblasRowMajor, CblasNoTrans, (blasint)linear->order, (blasint)linear->row_count, -1, linear->jacobian,
                (blasint)linear->stride, weighted, 1, -1, change, 1);
    pdec_linear_invert(linear, change);
    free(weighted);
}

void pdec_linear_apply(const PdecLinear *linear, const double *change, double *rows) {
    cblas_dgemv(CblasRowMajor, CblasTrans, (blasint)linear->order, (blasint)linear->row_count, 1, linear->jacobian,
                (blasint)linear->stride, change, 1, 0, rows, 1);
}
