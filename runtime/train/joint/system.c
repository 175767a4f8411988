#include "train/joint/system.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t block_slots(const PdecSystem *system, const PdecBlock *block) {
    return system->instance->program->kernels[block->batch->kernel].component_count * block->batch->stride;
}

static void add_block(PdecSystem *system, PdecBlockKind kind, size_t term, PdecBatch *batch, size_t rows) {
    PdecBlock *block = &system->blocks[system->block_count++];
    *block = (PdecBlock){kind, term, batch, system->slot_count, rows};
    system->slot_count += block_slots(system, block);
}

PdecSystem *pdec_system_create(const PdecInstance *instance, PdecEngine *engine, PdecBatch *const *batches) {
    const PdecProgram *program = instance->program;
    PdecSystem *system = PDEC_NEW(PdecSystem, 1);
    *system =
        (PdecSystem){instance, engine, .blocks = PDEC_NEW(PdecBlock, 2 * program->term_count + program->network_count)};
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecTerm *term = &program->terms[t];
        if (!batches[t])
            continue;
        if (term->kind != PDEC_MINIMIZE) {
            add_block(system, PDEC_RESIDUALS, t, batches[t], term->component_count);
            continue;
        }
        PdecBatch *curvature = pdec_batch_create(program, term->curvature, batches[t]->count);
        pdec_batch_gather(instance, curvature, batches[t], nullptr);
        add_block(system, PDEC_INTEGRAND, t, batches[t], 0);
        add_block(system, PDEC_CURVATURE, t, curvature, term->curvature_size);
    }
    system->weights = PDEC_NEW(double, system->slot_count);
    system->shifts = PDEC_NEW(double, system->slot_count);
    system->active = PDEC_NEW(double, system->slot_count);
    system->base = PDEC_NEW(double, system->slot_count);
    return system;
}

const PdecBlock *pdec_system_append(PdecSystem *system, PdecBatch *batch) {
    const size_t old_count = system->slot_count;
    add_block(system, PDEC_RESIDUALS, PDEC_NONE, batch,
              system->instance->program->kernels[batch->kernel].component_count);
    double **vectors[] = {&system->weights, &system->shifts, &system->active, &system->base};
    for (size_t v = 0; v < PDEC_LENGTH(vectors); v++) {
        double *longer = memcpy(PDEC_NEW(double, system->slot_count), *vectors[v], old_count * sizeof(double));
        free(*vectors[v]);
        *vectors[v] = longer;
    }
    return &system->blocks[system->block_count - 1];
}

void pdec_system_destroy(PdecSystem *system) {
    if (!system)
        return;
    for (size_t b = 0; b < system->block_count; b++)
        pdec_batch_destroy(system->blocks[b].batch);
    free(system->blocks);
    free(system->weights);
    free(system->shifts);
    free(system->active);
    free(system->base);
    free(system);
}

static bool is_slack(const PdecSystem *system, const PdecBlock *block, size_t component, double shifted) {
    return shifted <= 0 && block->term != PDEC_NONE &&
           system->instance->program->terms[block->term].is_inequality[component];
}

static double block_merit(const PdecSystem *system, const PdecBlock *block, const double *values) {
    double merit = 0;
    for (size_t i = 0; block->kind == PDEC_INTEGRAND && i < block->batch->count; i++)
        merit += system->weights[block->first + i] * values[block->first + i];
    for (size_t c = 0; block->kind == PDEC_RESIDUALS && c < block->rows; c++)
        for (size_t i = 0, s = block->first + c * block->batch->stride; i < block->batch->count; i++, s++) {
            const double shifted = values[s] + system->shifts[s], residual = system->weights[s] * shifted;
            merit += is_slack(system, block, c, shifted) ? 0 : residual * residual / 2;
        }
    return merit;
}

double pdec_system_evaluate(const PdecSystem *system, double *values) {
    double merit = 0;
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++) {
        pdec_engine_values(system->engine, block->batch, values + block->first);
        merit += block_merit(system, block, values);
    }
    return merit;
}

double pdec_system_terms_merit(const PdecSystem *system, const double *values) {
    double merit = 0;
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++)
        merit += block->term == PDEC_NONE ? 0 : block_merit(system, block, values);
    return merit;
}

/* The slot at which a curvature block holds an entry of a point's Hessian. */
static size_t entry(const PdecBlock *block, size_t row, size_t column, size_t point) {
    return block->first + (block->rows + row * block->rows + column) * block->batch->stride + point;
}

/* Replaces a point's Hessian by an upper triangle R with RᵀR = weight * Hessian, leaving out the directions in which
 * that does not curve upwards. */
static void factor_hessian(PdecSystem *system, const PdecBlock *block, size_t point) {
    double *hessian = system->base;
    const double weight = system->weights[block[-1].first + point];
    for (size_t r = 0; r < block->rows; r++) {
        const double diagonal = weight * hessian[entry(block, r, r, point)];
        double root = 0;
        for (size_t c = 0; c < block->rows; c++) {
            double value = c < r ? 0 : weight * hessian[entry(block, r, c, point)];
            for (size_t k = 0; c >= r && k < r; k++)
                value -= hessian[entry(block, k, r, point)] * hessian[entry(block, k, c, point)];
            if (c == r && value > 1e-12 * fabs(diagonal))
                root = sqrt(value);
            hessian[entry(block, r, c, point)] = root > 0 ? value / root : 0;
        }
        system->active[block->first + r * block->batch->stride + point] = root > 0;
    }
}

void pdec_system_linearise(PdecSystem *system, const double *values) {
    memcpy(system->base, values, system->slot_count * sizeof(double));
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++) {
        for (size_t i = 0; block->kind == PDEC_CURVATURE && i < block->batch->count; i++)
            factor_hessian(system, block, i);
        for (size_t c = 0; block->kind == PDEC_RESIDUALS && c < block->rows; c++)
            for (size_t i = 0, s = block->first + c * block->batch->stride; i < block->batch->count; i++, s++)
                system->active[s] = is_slack(system, block, c, values[s] + system->shifts[s]) ? 0 : system->weights[s];
    }
    system->row_count = 0;
    for (size_t s = 0; s < system->slot_count; s++)
        system->row_count += system->active[s] != 0;
}

static double curvature_residual(const PdecSystem *system, const PdecBlock *block, const double *values, size_t row,
                                 size_t point) {
    double residual = 0;
    for (size_t c = row; c < block->rows; c++) {
        const size_t s = block->first + c * block->batch->stride + point;
        residual += system->base[entry(block, row, c, point)] * (values[s] - system->base[s]);
    }
    return residual;
}

void pdec_system_residuals(const PdecSystem *system, const double *values, double *residuals) {
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++)
        for (size_t c = 0; c < block->rows; c++)
            for (size_t i = 0, s = block->first + c * block->batch->stride; i < block->batch->count; i++, s++)
                residuals[s] = block->kind == PDEC_CURVATURE ? curvature_residual(system, block, values, c, i)
                                                             : system->active[s] * (values[s] + system->shifts[s]);
}

/* Adds `factor` times what one row takes of each component's gradient to a point's adjoints, `stride` apart. */
static void add_row(const PdecSystem *system, const PdecBlock *block, size_t row, size_t point, double factor,
                    double *adjoints, size_t stride) {
    if (block->kind == PDEC_RESIDUALS)
        adjoints[row * stride] += factor * system->active[block->first + row * block->batch->stride + point];
    for (size_t c = row; block->kind == PDEC_CURVATURE && c < block->rows; c++)
        adjoints[c * stride] += factor * system->base[entry(block, row, c, point)];
}

void pdec_system_add_transposed(const PdecSystem *system, const double *vector, double *product) {
    double *adjoints = PDEC_NEW(double, system->slot_count);
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++) {
        const size_t stride = block->batch->stride;
        for (size_t r = 0; r < block->rows; r++)
            for (size_t i = 0; i < block->batch->count; i++)
                add_row(system, block, r, i, vector[block->first + r * stride + i], adjoints + block->first + i,
                        stride);
        if (block->rows)
            pdec_engine_jtv(system->engine, block->batch, adjoints + block->first, product);
    }
    free(adjoints);
}

void pdec_system_add_linear(const PdecSystem *system, double *gradient) {
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++)
        if (block->kind == PDEC_INTEGRAND)
            pdec_engine_jtv(system->engine, block->batch, system->weights + block->first, gradient);
}

static void weigh_row(const void *argument, const PdecTile *tile) {
    const PdecBlockContext *context = argument;
    for (size_t i = 0; i < tile->count; i++)
        add_row(context->system, context->block, tile->row, tile->first + i, 1, tile->adjoints + i, tile->stride);
}

PdecRows pdec_block_rows(const PdecBlockContext *context, size_t first, size_t count) {
    return (PdecRows){first, count, context->block->rows, weigh_row, context};
}
