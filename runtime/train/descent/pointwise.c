/* Tanabe's flow for each point on its own: with that point's constraints g and their Jacobian J, the direction is
 * ∇f + JᵀΛ, with Λ = (JJᵀ)⁺(g - J∇f). The directions are averaged over each term, and over the terms by weight. */
#include "base/memory.h"
#include "train/descent/descent.h"
#include "train/descent/pseudo_inverse.h"
#include "train/measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *create(PdecTraining *training, const PdecSettings *settings, PdecDiagnostics *) {
    PdecDescent *descent = pdec_descent_create(training, settings);
    for (PdecLossTerm *term = descent->loss->terms; term < descent->loss->terms + descent->loss->term_count; term++)
        if (!pdec_term_is_objective(term->term))
            term->residuals = PDEC_NEW(double, term->term->component_count * term->sample.batch->stride);
    return descent;
}

static size_t pair_row(size_t a, size_t b) {
    return a > b ? a * (a + 1) / 2 + b : b * (b + 1) / 2 + a;
}

/* A row for each pair of components, the sum of their scaled gradients: the lengths of these give the products in JJᵀ
 * without J ever being stored. */
static void weigh_pair(const void *context, const PdecTile *tile) {
    const PdecLossTerm *term = context;
    size_t a = 0;
    while (pair_row(a + 1, 0) <= tile->row)
        a++;
    const size_t b = tile->row - pair_row(a, 0);
    for (size_t i = 0; i < tile->count; i++) {
        tile->adjoints[a * tile->stride + i] = term->scales[a];
        tile->adjoints[b * tile->stride + i] = term->scales[b];
    }
}

/* What the engine gives for all points of a term, and room for the system of one. */
typedef struct {
    const PdecLossTerm *term;
    PdecPrecision precision;
    double *lengths, *slopes; /* [row][point] */
    double *gram, *scratch, *multipliers;
} Systems;

/* An inequality that holds is no constraint: its row is zero, and the pseudo-inverse leaves it out. */
static bool is_active(const PdecLossTerm *term, size_t component, size_t point) {
    const double residual = term->residuals[component * term->sample.batch->stride + point];
    return pdec_violation(term->term, component, residual) == residual;
}

static void solve_point(const Systems *systems, size_t point) {
    const PdecLossTerm *term = systems->term;
    const size_t order = term->term->component_count, count = term->sample.batch->count;
    const double *lengths = systems->lengths + point;
    for (size_t a = 0; a < order; a++) {
        for (size_t b = 0; b < order; b++) {
            const double aa = lengths[pair_row(a, a) * count], bb = lengths[pair_row(b, b) * count];
            const double product = a == b ? aa : (lengths[pair_row(a, b) * count] - aa - bb) / 2;
            systems->gram[a * order + b] = is_active(term, a, point) && is_active(term, b, point) ? product : 0;
        }
        systems->multipliers[a] =
            term->residuals[a * term->sample.batch->stride + point] - systems->slopes[pair_row(a, a) * count + point];
    }
    pdec_pseudo_solve(order, systems->gram, systems->multipliers, systems->scratch, systems->precision);
    /* An inequality pushes, and never pulls. */
    for (size_t a = 0; a < order; a++)
        systems->multipliers[a] = pdec_violation(term->term, a, systems->multipliers[a]);
}

/* Adds `share` of the mean of JᵀΛ to the descent's gradient, and returns the rms of the multipliers. */
static double constrain(const PdecDescent *descent, const PdecLossTerm *term, const double *objective, double share) {
    PdecEngine *engine = descent->training->engine;
    const PdecBatch *batch = term->sample.batch;
    const size_t order = term->term->component_count, pairs = pair_row(order, 0);
    double *forces = PDEC_NEW(double, (order + 2 * pairs) * batch->stride + (2 * order + 1) * order);
    Systems systems = {.term = term, .precision = descent->training->instance->program->precision};
    systems.lengths = forces + order * batch->stride;
    systems.slopes = systems.lengths + pairs * batch->count;
    systems.gram = systems.slopes + pairs * batch->count;
    systems.scratch = systems.gram + order * order;
    systems.multipliers = systems.scratch + order * order;

    const PdecRows rows = {.count = batch->count, .rows = pairs, .weigh = weigh_pair, .context = term};
    pdec_engine_lengths_and_jv(engine, batch, rows, objective, systems.lengths);
    double square = 0;
    for (size_t i = 0; i < batch->count; i++) {
        solve_point(&systems, i);
        for (size_t c = 0; c < order; c++) {
            forces[c * batch->stride + i] = share * batch->weights[i] * term->scales[c] * systems.multipliers[c];
            square += batch->weights[i] * systems.multipliers[c] * systems.multipliers[c];
        }
    }
    pdec_engine_jtv(engine, batch, forces, descent->gradient);
    free(forces);
    return sqrt(square);
}

static PdecOutcome step(void *self, PdecStepReport *report) {
    PdecDescent *descent = self;
    PdecLoss *loss = descent->loss;
    const size_t count = descent->training->model->parameter_count;
    double *objective = PDEC_NEW(double, count), total_weight = 0;
    pdec_loss_advance(loss);
    pdec_engine_load(descent->training->engine, descent->training->model);
    descent->value = 0;
    for (PdecLossTerm *term = loss->terms; term < loss->terms + loss->term_count; term++) {
        const bool is_objective = pdec_term_is_objective(term->term);
        descent->value += pdec_loss_term(loss, term, is_objective ? objective : nullptr);
        total_weight += is_objective ? 0 : term->weight;
    }
    memcpy(descent->gradient, objective, count * sizeof(double));
    for (const PdecLossTerm *term = loss->terms; term < loss->terms + loss->term_count; term++)
        if (!pdec_term_is_objective(term->term) && term->weight > 0)
            report->multipliers[term->index] = constrain(descent, term, objective, term->weight / total_weight);
    free(objective);
    report->loss = descent->value;
    pdec_loss_report(loss, report);
    return pdec_descent_move(descent);
}

const PdecMethod pdec_pointwise_method = {
    .create = create, .step = step, .best = pdec_descent_best, .destroy = pdec_descent_destroy};
