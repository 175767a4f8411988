/* Tanabe's flow with each enforced term reduced to one constraint g: the direction is ∇f + JᵀΛ, with
 * Λ = (JJᵀ)⁺(g - J∇f). A row of J is a term's gradient, so a step takes the same passes as one of `penalty`. */
#include "base/memory.h"
#include "train/descent/descent.h"
#include "train/descent/pseudo_inverse.h"
#include "train/measure.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

static void *create(PdecTraining *training, const PdecSettings *settings, PdecDiagnostics *) {
    PdecDescent *descent = pdec_descent_create(training, settings);
    for (size_t t = 0; t < descent->loss->term_count; t++)
        if (!pdec_term_is_objective(descent->loss->terms[t].term))
            descent->loss->terms[t].reduction = settings->reduction;
    return descent;
}

/* Turns the constraints' values into their multipliers, and the objective's gradient into the direction. */
static void constrain(const PdecDescent *descent, size_t rows, const double *jacobian, double *multipliers) {
    const size_t count = descent->training->model->parameter_count;
    double *gram = PDEC_NEW(double, 2 * rows * rows);
    for (size_t r = 0; r < rows; r++) {
        multipliers[r] -= cblas_ddot((int)count, jacobian + r * count, 1, descent->gradient, 1);
        for (size_t s = 0; s <= r; s++)
            gram[r * rows + s] = gram[s * rows + r] =
                cblas_ddot((int)count, jacobian + r * count, 1, jacobian + s * count, 1);
    }
    pdec_pseudo_solve(rows, gram, multipliers, gram + rows * rows, descent->training->instance->program->precision);
    for (size_t r = 0; r < rows; r++)
        cblas_daxpy((int)count, multipliers[r], jacobian + r * count, 1, descent->gradient, 1);
    free(gram);
}

static PdecOutcome step(void *self, PdecStepReport *report) {
    PdecDescent *descent = self;
    PdecLoss *loss = descent->loss;
    const size_t count = descent->training->model->parameter_count;
    double *multipliers = PDEC_NEW(double, loss->term_count * (1 + count)), *jacobian = multipliers + loss->term_count;
    pdec_loss_advance(loss);
    pdec_engine_load(descent->training->engine, descent->training->model);
    memset(descent->gradient, 0, count * sizeof(double));
    descent->value = 0;
    size_t rows = 0;
    for (PdecLossTerm *term = loss->terms; term < loss->terms + loss->term_count; term++)
        if (pdec_term_is_objective(term->term))
            descent->value += pdec_loss_term(loss, term, descent->gradient);
        else {
            multipliers[rows] = pdec_loss_term(loss, term, jacobian + rows * count);
            descent->value += multipliers[rows++];
        }
    constrain(descent, rows, jacobian, multipliers);

    report->loss = descent->value;
    pdec_loss_report(loss, report);
    for (size_t t = 0, row = 0; t < loss->term_count; t++)
        if (!pdec_term_is_objective(loss->terms[t].term))
            report->multipliers[loss->terms[t].index] = multipliers[row++];
    free(multipliers);
    return pdec_descent_move(descent);
}

const PdecMethod pdec_reduced_method = {
    .create = create, .step = step, .best = pdec_descent_best, .destroy = pdec_descent_destroy};
