/* Rows of the Jacobian, a tile at a time, and what is made of them while they are in cache. */
#include "base/memory.h"
#include "kernel/derivatives.h"
#include "kernel/integrals.h"
#include "kernel/sweep.h"

#include <string.h>

typedef struct RowJob RowJob;

/* Takes one row of each of the tile's points, as [parameter][point]. `results` is where the first of them belongs. */
typedef void TakeRows(const RowJob *job, const Pass *pass, const double *rows, double *results);

struct RowJob {
    PdecRows rows;
    TakeRows *take;
    double *results;
    bool has_two_results; /* for each row */
    size_t stride;        /* of a Jacobian, to which the layers can write whole vectors themselves; else 0 */
    const double *direction;
    double **integrals;
};

static void weigh_one_component(const void *, const PdecTile *tile) {
    for (size_t i = 0; i < tile->count; i++)
        tile->adjoints[tile->row * tile->stride + i] = 1;
}

/* Leaves the tile's current row in f64 at rows[parameter * stride + point]. Layers in f32 write to `narrow` first. */
static void compute_rows(const RowJob *job, Pass *pass, double *rows, size_t stride, float *narrow) {
    const size_t narrow_count = narrow ? pass->engine->model->parameter_count * stride : 0;
    pass->derivatives = narrow ? (char *)narrow : (char *)rows;
    pass->entry_bytes = stride * pass->engine->number_bytes;
    pdec_pass_weigh(pass, job->rows.weigh ? job->rows.weigh : weigh_one_component, job->rows.context);
    pdec_derivatives_clear_rest(pass);
    pdec_pass_backward(pass);
    for (size_t i = 0; i < narrow_count; i++)
        rows[i] = narrow[i];
    for (size_t i = 0; i < pass->tile.count; i++)
        pdec_integrals_chain(pass, job->integrals, i, rows + i, stride);
}

static void share_rows(const void *context, Pass *pass, size_t, size_t first, size_t end) {
    const RowJob *job = context;
    const PdecEngine *engine = pass->engine;
    PdecTile *tile = &pass->tile;
    const size_t size = engine->model->parameter_count * tile->stride;
    double *rows = pdec_workspace_take(pass->workspace, size, sizeof(double));
    float *narrow =
        engine->program->precision == PDEC_F32 ? pdec_workspace_take(pass->workspace, size, sizeof(float)) : nullptr;
    for (size_t at = first; at < end; at += tile->stride) {
        pdec_pass_forward(pass, at, pdec_min(tile->stride, end - at));
        const bool is_direct = job->stride && !narrow && tile->count % engine->lanes == 0;
        for (tile->row = 0; tile->row < job->rows.rows; tile->row++) {
            double *results = job->results + tile->row * job->rows.count + at - job->rows.first;
            compute_rows(job, pass, is_direct ? results : rows, is_direct ? job->stride : tile->stride, narrow);
            if (!is_direct)
                job->take(job, pass, rows, results);
        }
    }
}

static void sweep_rows(PdecEngine *engine, const PdecRanks *ranks, const PdecBatch *batch, RowJob job,
                       double *results) {
    const PdecShare own = pdec_ranks_share(ranks, job.rows.count);
    pdec_integrals_evaluate(engine, ranks, batch);
    job.results = results;
    job.integrals = pdec_integrals_differentiate(engine, ranks, batch);
    pdec_sweep(engine, batch, PASS_ROWS, job.rows.first + own.first, own.count, share_rows, &job);
    pdec_ranks_gather(ranks, results, (job.has_two_results ? 2 : 1) * job.rows.rows, job.rows.count, job.rows.count);
    pdec_integrals_release(batch, job.integrals);
}

static void copy_rows(const RowJob *job, const Pass *pass, const double *rows, double *results) {
    const size_t parameters = pass->engine->model->parameter_count, lanes = pass->tile.stride;
    const size_t count = pass->tile.count, stride = job->stride;
    for (size_t p = 0; p < parameters; p++, results += stride, rows += lanes) {
        /* Each parameter's entries are on a page of their own, where the processor does not fetch ahead. */
        __builtin_prefetch(results + lanes, 1, 2);
        size_t i = 0;
        for (; i + LINE_POINTS <= count; i += LINE_POINTS)
            memcpy(results + i, rows + i, LINE_POINTS * sizeof(double));
        for (; i < count; i++)
            results[i] = rows[i];
    }
}

void pdec_engine_jacobian(PdecEngine *engine, const PdecBatch *batch, PdecRows rows, double *jacobian, size_t stride) {
    sweep_rows(engine, nullptr, batch, (RowJob){.rows = rows, .take = copy_rows, .stride = stride}, jacobian);
}

static void measure_rows(const RowJob *, const Pass *pass, const double *rows, double *results) {
    const size_t size = pass->engine->model->parameter_count * pass->tile.stride, lanes = pass->tile.stride;
    double sums[PDEC_MAX_LANES] = {};
    size_t at = 0;
    /* A loop of fixed length becomes vector code in registers, and a whole number of parameters fits it. */
    for (; at + PDEC_MAX_LANES <= size; at += PDEC_MAX_LANES)
#pragma GCC unroll 16
        for (size_t i = 0; i < PDEC_MAX_LANES; i++)
            sums[i] += rows[at + i] * rows[at + i];
    for (size_t i = 0; at + i < size; i++)
        sums[i] += rows[at + i] * rows[at + i];
    for (size_t i = lanes; i < PDEC_MAX_LANES; i++)
        sums[i % lanes] += sums[i];
    memcpy(results, sums, pass->tile.count * sizeof(double));
}

void pdec_engine_row_lengths(PdecEngine *engine, const PdecBatch *batch, PdecRows rows, double *lengths) {
    sweep_rows(engine, engine->instance->ranks, batch, (RowJob){.rows = rows, .take = measure_rows}, lengths);
}

static void multiply_rows(const RowJob *job, const Pass *pass, const double *rows, double *results) {
    const PdecEngine *engine = pass->engine;
    double sums[PDEC_MAX_LANES];
    engine->code->wide.product(sums, 0, job->direction, 0, rows, pass->tile.stride * sizeof(double), 1,
                               engine->model->parameter_count, pass->tile.stride / engine->code->wide.lanes, false);
    memcpy(results, sums, pass->tile.count * sizeof(double));
}

void pdec_engine_jv(PdecEngine *engine, const PdecBatch *batch, PdecRows rows, const double *direction,
                    double *products) {
    sweep_rows(engine, engine->instance->ranks, batch,
               (RowJob){.rows = rows, .take = multiply_rows, .direction = direction}, products);
}

static void measure_and_multiply_rows(const RowJob *job, const Pass *pass, const double *rows, double *results) {
    measure_rows(job, pass, rows, results);
    multiply_rows(job, pass, rows, results + job->rows.rows * job->rows.count);
}

void pdec_engine_lengths_and_jv(PdecEngine *engine, const PdecBatch *batch, PdecRows rows, const double *direction,
                                double *results) {
    const RowJob job = {
        .rows = rows, .take = measure_and_multiply_rows, .has_two_results = true, .direction = direction};
    sweep_rows(engine, engine->instance->ranks, batch, job, results);
}
