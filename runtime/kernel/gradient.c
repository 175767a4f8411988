/* Values, and the fused loss and gradient. */
#include "kernel/gradient.h"

#include "base/memory.h"
#include "kernel/derivatives.h"
#include "kernel/integrals.h"
#include "kernel/sweep.h"

#include <stdlib.h>
#include <string.h>

enum {
    DRAIN_POINTS = 2048, /* sums in f32 move to f64 this often, so that their error does not grow with the batch */
    ADDED_AT_ONCE = 8192 /* entries of the parts' gradients, by one thread */
};

static void share_values(const void *job, Pass *pass, size_t, size_t first, size_t end) {
    double *values = *(double *const *)job;
    const PdecTile *tile = &pass->tile;
    for (size_t at = first; at < end; at += tile->stride) {
        pdec_pass_forward(pass, at, pdec_min(tile->stride, end - at));
        for (size_t c = 0; c < pass->kernel->component_count; c++)
            memcpy(values + c * tile->batch->stride + at, tile->values + c * tile->stride,
                   tile->count * sizeof(double));
    }
}

void pdec_values_compute(PdecEngine *engine, const PdecRanks *ranks, const PdecBatch *batch, double *values) {
    const PdecShare own = pdec_ranks_share(ranks, batch->count);
    pdec_integrals_evaluate(engine, ranks, batch);
    pdec_sweep(engine, batch, PASS_VALUES, own.first, own.count, share_values, &values);
    pdec_ranks_gather(ranks, values, engine->program->kernels[batch->kernel].component_count, batch->stride,
                      batch->count);
}

void pdec_engine_values(PdecEngine *engine, const PdecBatch *batch, double *values) {
    pdec_values_compute(engine, engine->instance->ranks, batch, values);
}

typedef struct {
    PdecRows range;
    size_t sum_count, parameter_count;
    double **integrals;
    double *shares; /* for each part of the sweep: its sums, then its gradient */
    size_t share_count, share_stride;
} GradientJob;

static void share_gradient(const void *context, Pass *pass, size_t part, size_t first, size_t end) {
    const GradientJob *job = context;
    const size_t length = job->sum_count + job->parameter_count;
    double *share = job->shares + part * job->share_stride, *gradient = share + job->sum_count;
    const bool is_chained = pass->engine->program->unknown_total || pass->kernel->input_count;
    pass->tile.sums = memset(share, 0, length * sizeof(double));
    for (size_t at = first, drained = first; at < end; at += pass->tile.stride) {
        pdec_pass_forward(pass, at, pdec_min(pass->tile.stride, end - at));
        pdec_pass_weigh(pass, job->range.weigh, job->range.context);
        if (pass->kind == PASS_VALUES)
            continue;
        pdec_pass_backward(pass);
        for (size_t i = 0; i < pass->tile.count && is_chained; i++)
            pdec_integrals_chain(pass, job->integrals, i, gradient, 1);
        const size_t next = at + pass->tile.count;
        if (next == end || (pass->engine->program->precision == PDEC_F32 && next - drained >= DRAIN_POINTS)) {
            pdec_derivatives_drain(pass, gradient);
            drained = next;
        }
    }
}

static void add_numbers(double *to, const double *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] += from[i];
}

static void add_shares(const GradientJob *job, size_t offset, size_t count, double *to) {
#pragma omp parallel for schedule(static) if (count > ADDED_AT_ONCE)
    for (size_t first = 0; first < count; first += ADDED_AT_ONCE)
        for (size_t s = 0; s < job->share_count; s++)
            add_numbers(to + first, job->shares + s * job->share_stride + offset + first,
                        pdec_min(ADDED_AT_ONCE, count - first));
}

void pdec_gradient_add(PdecEngine *engine, const PdecRanks *ranks, const PdecBatch *batch, PdecRows range, double *sums,
                       size_t sum_count, double *gradient) {
    const PdecShare own = pdec_ranks_share(ranks, range.count);
    GradientJob job = {range, sum_count, gradient ? engine->model->parameter_count : 0,
                       gradient ? pdec_integrals_differentiate(engine, ranks, batch) : nullptr,
                       .share_count = pdec_sweep_parts(engine, own.count)};
    job.share_stride = pdec_round_up(sum_count + job.parameter_count, PDEC_MAX_LANES);
    job.shares = pdec_buffer_take(&engine->shares, job.share_count * job.share_stride, sizeof(double));
    pdec_sweep(engine, batch, gradient ? PASS_GRADIENT : PASS_VALUES, range.first + own.first, own.count,
               share_gradient, &job);
    add_shares(&job, 0, sum_count, sums);
    if (!gradient)
        return;
    add_shares(&job, sum_count, job.parameter_count, gradient);
    pdec_integrals_release(batch, job.integrals);
}

void pdec_engine_gradient(PdecEngine *engine, const PdecBatch *batch, PdecWeigh *weigh, const void *context,
                          double *sums, size_t sum_count, double *gradient) {
    const PdecRanks *ranks = engine->instance->ranks;
    const PdecRows all = {0, batch->count, 1, weigh, context};
    pdec_integrals_evaluate(engine, ranks, batch);
    if (!ranks) {
        pdec_gradient_add(engine, nullptr, batch, all, sums, sum_count, gradient);
        return;
    }
    const size_t length = sum_count + (gradient ? engine->model->parameter_count : 0);
    double *message = PDEC_NEW(double, length);
    pdec_gradient_add(engine, ranks, batch, all, message, sum_count, gradient ? message + sum_count : nullptr);
    pdec_ranks_sum(ranks, message, length);
    add_numbers(sums, message, sum_count);
    add_numbers(gradient, message + sum_count, length - sum_count);
    free(message);
}

typedef struct {
    const double *vector;
    size_t components;
} Transposed;

static void weigh_by_vector(const void *context, const PdecTile *tile) {
    const Transposed *job = context;
    for (size_t c = 0; c < job->components; c++)
        memcpy(tile->adjoints + c * tile->stride, job->vector + c * tile->batch->stride + tile->first,
               tile->count * sizeof(double));
}

void pdec_engine_jtv(PdecEngine *engine, const PdecBatch *batch, const double *vector, double *product) {
    const Transposed job = {vector, engine->program->kernels[batch->kernel].component_count};
    pdec_engine_gradient(engine, batch, weigh_by_vector, &job, nullptr, 0, product);
}
