#include "train/joint/leverage.h"

#include "base/memory.h"
#include "base/random.h"
#include "train/measure.h"
#include "train/state.h"

#include <cblas.h>
#include <stdlib.h>

enum {
    PROBES = 2
};

/* The length of a change. It is cheap only to first order, so the differences are central. */
constexpr double NUDGE = 3e-5;

void pdec_leverage_forget(const PdecTraining *training) {
    pdec_state_array(training->state, "leverage.changes", 0);
}

void pdec_leverage_draw(const PdecTraining *training, const PdecNormal *normal, uint64_t key) {
    const size_t count = training->model->parameter_count;
    double *changes = pdec_state_array(training->state, "leverage.changes", PROBES * count);
    for (size_t k = 0; k < PROBES; k++) {
        double *change = changes + k * count;
        for (size_t p = 0; p < count; p++)
            change[p] = pdec_normal(pdec_key(key, k), p);
        if (!pdec_normal_colour(normal, change)) {
            pdec_leverage_forget(training);
            return;
        }
        cblas_dscal((blasint)count, NUDGE / cblas_dnrm2((blasint)count, change, 1), change, 1);
    }
    pdec_state_put_model(training->state, "leverage.model", training->model);
}

static double *values_at(const PdecTraining *training, const PdecModel *model, const double *change, double sign,
                         const PdecBatch *batch) {
    PdecModel *moved = pdec_model_copy(model);
    cblas_daxpy((blasint)model->parameter_count, sign, change, 1, moved->weights, 1);
    pdec_engine_load(training->engine, moved);
    pdec_model_destroy(moved);
    return pdec_batch_values(training, batch);
}

/* Each component counts by its own mean movement, which takes out its units. */
static void add_movements(const PdecTerm *term, const PdecTermSurvey *found, double *ahead, const double *behind) {
    const size_t count = found->batch->count, stride = found->batch->stride;
    for (size_t c = 0; c < term->component_count; c++, ahead += stride, behind += stride) {
        double sum = 0;
        for (size_t i = 0; i < count; i++) {
            ahead[i] = pdec_violation(term, c, ahead[i]) - pdec_violation(term, c, behind[i]);
            sum += fabs(ahead[i]);
        }
        for (size_t i = 0; isnormal(sum) && i < count; i++)
            found->leverage[i] += pow(ahead[i] / sum, 2);
    }
}

void pdec_leverage_measure(const PdecTraining *training, PdecSurvey *survey) {
    const PdecProgram *program = training->instance->program;
    size_t length = 0;
    const double *changes = pdec_state_find(training->state, "leverage.changes", &length);
    PdecModel *model = pdec_state_get_model(training->state, "leverage.model", program);
    for (size_t t = 0; model && t < program->term_count; t++) {
        const PdecTermSurvey *found = &survey->terms[t];
        for (size_t at = 0; found->leverage && at + model->parameter_count <= length; at += model->parameter_count) {
            double *ahead = values_at(training, model, changes + at, 1, found->batch);
            double *behind = values_at(training, model, changes + at, -1, found->batch);
            add_movements(&program->terms[t], found, ahead, behind);
            free(ahead);
            free(behind);
        }
    }
    pdec_model_destroy(model);
    pdec_engine_load(training->engine, training->model);
}
