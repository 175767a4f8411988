#include "points/batch.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

PdecBatch *pdec_batch_create(const PdecProgram *program, size_t kernel, size_t count) {
    const PdecKernel *info = &program->kernels[kernel];
    PdecBatch *batch = PDEC_NEW(PdecBatch, 1);
    batch->kernel = kernel;
    batch->count = count;
    /* One vector more lets a range start at any point, and keeps columns out of each other's cache sets. */
    batch->stride = pdec_round_up(count, PDEC_MAX_LANES) + PDEC_MAX_LANES;
    batch->input_count = info->input_count;
    batch->column_count = program->coordinate_count + info->input_count + info->hoisted_count;
    batch->columns = PDEC_NEW(double, batch->column_count * batch->stride);
    batch->weights = PDEC_NEW(double, batch->stride);
    batch->integrals = PDEC_NEW(PdecBatch *, info->input_count);
    batch->runs = 1;
    for (size_t i = 0; i < count; i++)
        batch->weights[i] = 1 / (double)count;
    return batch;
}

void pdec_batch_destroy(PdecBatch *batch) {
    if (!batch)
        return;
    for (size_t i = 0; i < batch->input_count; i++)
        pdec_batch_destroy(batch->integrals[i]);
    free(batch->integrals);
    free(batch->columns);
    free(batch->weights);
    free(batch);
}

/* Spare lanes repeat the last point, so that they are finite wherever it is. */
void pdec_batch_pad(const PdecBatch *batch, size_t first_column, size_t column_count) {
    for (size_t c = first_column; c < first_column + column_count && batch->count; c++) {
        double *column = pdec_batch_column(batch, c);
        for (size_t i = batch->count; i < batch->stride; i++)
            column[i] = column[batch->count - 1];
    }
}

void pdec_batch_hoist(const PdecInstance *instance, PdecBatch *batch) {
    const size_t chunk = 512;
    const PdecKernel *kernel = &instance->program->kernels[batch->kernel];
    const size_t given = batch->column_count - kernel->hoisted_count;
    pdec_batch_pad(batch, 0, given);
    if (kernel->hoist == PDEC_NONE)
        return;
    const PdecShare own = pdec_ranks_share(instance->ranks, batch->count);
#pragma omp parallel for schedule(static) if (own.count > chunk)
    for (size_t i = own.first; i < own.end; i += chunk)
        pdec_map_run(instance, kernel->hoist, batch->columns + i, batch->stride, pdec_batch_column(batch, given) + i,
                     batch->stride, pdec_min(chunk, own.end - i));
    pdec_ranks_gather(instance->ranks, pdec_batch_column(batch, given), kernel->hoisted_count, batch->stride,
                      batch->count);
    pdec_batch_pad(batch, given, kernel->hoisted_count);
}

/* The runs of a quadrature that belong to the chosen points. */
static PdecBatch *gather_runs(const PdecInstance *instance, const PdecBatch *from, const size_t *indices,
                              size_t count) {
    const size_t runs = from->runs == 1 ? 1 : count, length = from->count / from->runs;
    PdecBatch *to = pdec_batch_create(instance->program, from->kernel, runs * length);
    size_t *points = PDEC_NEW(size_t, to->count);
    to->runs = runs;
    for (size_t i = 0; i < to->count; i++) {
        points[i] = from->runs > 1 && indices ? indices[i / length] * length + i % length : i;
        to->weights[i] = from->weights[points[i]];
    }
    pdec_batch_gather(instance, to, from, points);
    free(points);
    return to;
}

static void copy_columns(PdecBatch *to, const PdecBatch *from, size_t count, const size_t *indices, PdecShare share) {
    for (size_t c = 0; c < count; c++) {
        const double *source = pdec_batch_column(from, c);
        double *column = pdec_batch_column(to, c);
        for (size_t i = share.first; i < share.end; i++)
            column[i] = source[indices ? indices[i] : i];
    }
}

void pdec_batch_gather_share(PdecBatch *to, const PdecBatch *from, const size_t *indices, PdecShare share) {
    copy_columns(to, from, to->column_count, indices, share);
    pdec_batch_pad(to, 0, to->column_count);
}

void pdec_batch_gather(const PdecInstance *instance, PdecBatch *to, const PdecBatch *from, const size_t *indices) {
    const bool is_same = to->kernel == from->kernel;
    const size_t copied = is_same ? to->column_count : instance->program->coordinate_count + to->input_count;
    copy_columns(to, from, copied, indices, pdec_ranks_share(nullptr, to->count));
    for (size_t i = 0; i < to->input_count; i++) {
        pdec_batch_destroy(to->integrals[i]);
        to->integrals[i] = from->integrals[i] ? gather_runs(instance, from->integrals[i], indices, to->count) : nullptr;
    }
    if (is_same)
        pdec_batch_pad(to, 0, copied);
    else
        pdec_batch_hoist(instance, to);
}

void pdec_batch_point(const PdecProgram *program, const PdecBatch *batch, size_t index, double *point) {
    for (size_t axis = 0; axis < program->coordinate_count; axis++)
        point[axis] = pdec_batch_column(batch, axis)[index];
}
