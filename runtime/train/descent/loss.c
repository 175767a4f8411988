#include "train/descent/loss.h"

#include "base/memory.h"
#include "network/shape.h"
#include "train/measure.h"
#include "train/start.h"
#include "train/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Huber's loss turns from square to linear at this share of a residual's natural size. */
constexpr double huber_knee = 0.01;

typedef struct {
    double value, slope;
} Cost;

static inline Cost reduce(PdecReduction reduction, double violation) {
    const double size = fabs(violation);
    if (reduction == PDEC_ABSOLUTE)
        return (Cost){size, (violation > 0) - (violation < 0)};
    if (reduction == PDEC_HUBER && size > huber_knee)
        return (Cost){huber_knee * (2 * size - huber_knee), copysign(2 * huber_knee, violation)};
    return (Cost){violation * violation, 2 * violation};
}

/* Rockafellar's form, in which an inequality's force fades to nothing inside its bound. */
static inline Cost augment(const PdecLossTerm *term, size_t component, size_t point, double residual) {
    const PdecSample *sample = &term->sample;
    const size_t index = sample->indices ? sample->indices[point] : point;
    const double multiplier = term->point_multipliers[component * sample->pool->count + index];
    const double force = pdec_violation(term->term, component, multiplier + term->penalty * residual);
    return (Cost){(force - multiplier) * (force + multiplier) / (2 * term->penalty), force};
}

static void weigh(const void *context, const PdecTile *tile) {
    const PdecLossTerm *term = context;
    const size_t components = term->term->component_count;
    const double *weights = tile->batch->weights + tile->first;
    for (size_t c = 0; c < components; c++) {
        const double *values = tile->values + c * tile->stride, scale = term->scales[c];
        const double factor = term->weight * scale * (term->multipliers ? term->multipliers[c] : 1);
        double *adjoints = tile->adjoints + c * tile->stride, reduced = 0, square = 0;
        for (size_t i = 0; i < tile->count; i++) {
            const double violation = pdec_violation(term->term, c, values[i]);
            const Cost cost = term->term->kind == PDEC_MINIMIZE ? (Cost){scale * values[i], 1}
                              : term->point_multipliers         ? augment(term, c, tile->first + i, scale * values[i])
                                                                : reduce(term->reduction, scale * violation);
            reduced += weights[i] * cost.value;
            square += weights[i] * violation * violation;
            adjoints[i] = factor * weights[i] * cost.slope;
        }
        tile->sums[c] += reduced;
        tile->sums[components + c] += square;
        for (size_t i = 0; term->residuals && i < tile->count; i++)
            term->residuals[c * tile->batch->stride + tile->first + i] = scale * values[i];
    }
}

double pdec_loss_term(const PdecLoss *loss, PdecLossTerm *term, double *gradient) {
    const size_t components = term->term->component_count;
    memset(term->reduced, 0, 2 * components * sizeof(double));
    pdec_engine_gradient(loss->training->engine, term->sample.batch, weigh, term, term->reduced, 2 * components,
                         term->weight == 0 ? nullptr : gradient);
    if (term->residuals)
        pdec_ranks_gather(loss->training->instance->ranks, term->residuals, components, term->sample.batch->stride,
                          term->sample.batch->count);
    double sum = 0;
    for (size_t c = 0; c < components; c++)
        sum += (term->multipliers ? term->multipliers[c] : 1) * term->reduced[c];
    return term->weight == 0 ? 0 : term->weight * sum;
}

double pdec_loss_evaluate(const PdecLoss *loss, const PdecModel *model, double *gradient) {
    pdec_engine_load(loss->training->engine, model);
    if (gradient)
        memset(gradient, 0, model->parameter_count * sizeof(double));
    double sum = 0;
    for (size_t t = 0; t < loss->term_count; t++)
        sum += pdec_loss_term(loss, &loss->terms[t], gradient);
    return sum;
}

static double measure_of(const PdecLossTerm *term) {
    return pdec_source_extent(term->sample.source).measure;
}

/* A component is measured against its natural size, or against its first residual where that is larger, as under a
 * source that varies much faster than the box. */
static void scale_term(const PdecLoss *loss, PdecLossTerm *term) {
    const size_t components = term->term->component_count;
    for (size_t c = 0; c < components; c++)
        term->scales[c] = 1;
    pdec_loss_term(loss, term, nullptr);
    pdec_term_sizes(loss->training, term->index, term->sample.batch, term->scales);
    for (size_t c = 0; c < components; c++)
        term->scales[c] = 1 / fmax(term->scales[c], sqrt(term->squares[c]));
}

/* An energy is nearly flat at first weights, which are nearly constant, and at its own minimum. So it is sized on a
 * model whose outputs and unknowns are away from their offsets by about their scales. */
static void scale_integrand(const PdecLoss *loss, PdecLossTerm *term) {
    const PdecTraining *training = loss->training;
    const PdecProgram *program = training->instance->program;
    PdecModel *probe = pdec_shape_probe(program);
    pdec_model_copy_scalings(probe, training->model);
    for (size_t i = 0; i < program->unknown_total; i++)
        probe->weights[i] = 1;
    pdec_clamp_unknowns(training->instance, probe);
    pdec_engine_load(training->engine, probe);
    pdec_term_sizes(training, term->index, term->sample.batch, term->scales);
    term->scales[0] = 1 / term->scales[0];
    pdec_engine_load(training->engine, training->model);
    pdec_model_destroy(probe);
}

/* Scaling must not move a stated optimum, so beside `minimize` the whole objective has one scale. */
static void share_objective_scale(const PdecLoss *loss) {
    double size = 0;
    bool minimizes = false;
    for (const PdecLossTerm *term = loss->terms; term < loss->terms + loss->term_count; term++)
        for (size_t c = 0; c < term->term->component_count && pdec_term_is_objective(term->term); c++) {
            const bool is_integral = term->term->kind == PDEC_MINIMIZE;
            size += term->weight * (is_integral ? measure_of(term) : 1 / term->scales[c]) / term->scales[c];
            minimizes |= is_integral && term->weight > 0;
        }
    for (const PdecLossTerm *term = loss->terms; minimizes && term < loss->terms + loss->term_count; term++)
        for (size_t c = 0; c < term->term->component_count && pdec_term_is_objective(term->term); c++)
            term->scales[c] = term->term->kind == PDEC_MINIMIZE ? measure_of(term) / size : 1 / sqrt(size);
}

static PdecSampling sampling_of(const PdecTerm *term, const PdecSettings *settings, double weight) {
    if (weight == 0)
        return PDEC_SAMPLE_GLIMPSE;
    const bool has_point_multipliers = settings->augmented && !pdec_term_is_objective(term);
    return settings->optimizer == PDEC_LBFGS || has_point_multipliers ? PDEC_SAMPLE_FIXED : PDEC_SAMPLE_STOCHASTIC;
}

static void add_term(PdecLoss *loss, size_t index, const PdecSettings *settings) {
    const PdecInstance *instance = loss->training->instance;
    const PdecTerm *described = &instance->program->terms[index];
    const bool is_trained = settings->method != PDEC_FIT || described->kind == PDEC_DATA;
    PdecLossTerm *term = &loss->terms[loss->term_count++];
    term->index = index;
    term->term = described;
    term->weight = is_trained ? pdec_scalar(instance, described->weight) : 0;
    term->sample =
        pdec_sample_create(loss->training, index, sampling_of(described, settings, term->weight), settings->batch);
    term->scales = pdec_loss_array(loss, term, "scales", described->component_count);
    term->reduced = PDEC_NEW(double, 2 * described->component_count);
    term->squares = term->reduced + described->component_count;
}

PdecLoss *pdec_loss_create(PdecTraining *training, const PdecSettings *settings) {
    const PdecProgram *program = training->instance->program;
    PdecLoss *loss = PDEC_NEW(PdecLoss, 1);
    loss->training = training;
    loss->terms = PDEC_NEW(PdecLossTerm, program->term_count);
    for (size_t t = 0; t < program->term_count; t++)
        if (training->sources[t])
            add_term(loss, t, settings);
    if (training->step == 0) {
        for (size_t t = 0; t < loss->term_count; t++)
            if (loss->terms[t].term->kind == PDEC_MINIMIZE)
                scale_integrand(loss, &loss->terms[t]);
            else
                scale_term(loss, &loss->terms[t]);
        share_objective_scale(loss);
    }
    return loss;
}

void pdec_loss_destroy(PdecLoss *loss) {
    for (size_t t = 0; t < loss->term_count; t++) {
        pdec_sample_destroy(&loss->terms[t].sample);
        free(loss->terms[t].reduced);
        free(loss->terms[t].residuals);
    }
    free(loss->terms);
    free(loss);
}

bool pdec_loss_advance(PdecLoss *loss) {
    bool has_moved = false;
    for (size_t t = 0; t < loss->term_count; t++)
        has_moved |=
            pdec_sample_advance(&loss->terms[t].sample, loss->training->step, loss->terms[t].residuals != nullptr);
    return has_moved;
}

void pdec_loss_report(const PdecLoss *loss, PdecStepReport *report) {
    for (const PdecLossTerm *term = loss->terms; term < loss->terms + loss->term_count; term++) {
        double square = 0;
        for (size_t c = 0; c < term->term->component_count; c++)
            square += term->squares[c];
        report->rms[term->index] =
            term->term->kind == PDEC_MINIMIZE ? measure_of(term) * term->reduced[0] / term->scales[0] : sqrt(square);
    }
}

double *pdec_loss_array(const PdecLoss *loss, const PdecLossTerm *term, const char *name, size_t length) {
    char *full_name = pdec_format("term.%zu.%s", term->index, name);
    double *array = pdec_state_array(loss->training->state, full_name, length);
    free(full_name);
    return array;
}
