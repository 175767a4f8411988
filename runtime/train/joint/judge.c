#include "train/joint/judge.h"

#include "base/memory.h"
#include "train/measure.h"
#include "train/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIZE_POINTS = 256
};

PdecScore pdec_judge_best_score(const PdecTraining *training) {
    const double *horizon = pdec_state_find(training->state, "best.horizon", nullptr);
    return (PdecScore){horizon ? *horizon : 0, pdec_state_find(training->state, "best.squares", nullptr),
                       pdec_state_find(training->state, "best.scales", nullptr)};
}

double pdec_judge_loss(const PdecProgram *program, const double *squares, const double *scales, double emphasis) {
    double sum = 0x1p-1000;
    for (size_t t = 0, at = 0; t < program->term_count; t++)
        for (size_t c = 0; c < program->terms[t].component_count; c++, at++)
            sum += (pdec_term_is_objective(&program->terms[t]) ? emphasis : 1) * scales[at] * squares[at];
    return sum;
}

double pdec_judge_gain(const PdecTraining *training, PdecScore score, double emphasis) {
    const PdecProgram *program = training->instance->program;
    const PdecScore best = pdec_judge_best_score(training);
    const double own = pdec_judge_loss(program, score.squares, score.scales, emphasis);
    if (!isfinite(own))
        return -INFINITY;
    if (!best.squares)
        return INFINITY;
    const double by_own = pdec_judge_loss(program, best.squares, score.scales, emphasis) / own;
    const double by_best = pdec_judge_loss(program, best.squares, best.scales, emphasis) /
                           pdec_judge_loss(program, score.squares, best.scales, emphasis);
    return (log(by_own) + log(by_best)) / 2;
}

void pdec_judge_keep(const PdecTraining *training, const PdecScore *score) {
    const PdecProgram *program = training->instance->program;
    const size_t count = pdec_first_component(program, program->term_count);
    pdec_state_put_model(training->state, "best.model", training->model);
    if (!score)
        return;
    *pdec_state_array(training->state, "best.horizon", 1) = score->horizon;
    memcpy(pdec_state_array(training->state, "best.squares", count), score->squares, count * sizeof(double));
    memcpy(pdec_state_array(training->state, "best.scales", count), score->scales, count * sizeof(double));
}

void pdec_judge_forget(const PdecTraining *training) {
    pdec_state_forget(training->state, "best.");
}

PdecModel *pdec_judge_best(const PdecTraining *training) {
    return pdec_state_get_model(training->state, "best.model", training->instance->program);
}

/* Natural sizes need few points, and their kernels may carry many streams. */
static void estimate_sizes(const PdecTraining *training, size_t term, const PdecBatch *batch, double *sizes) {
    size_t indices[SIZE_POINTS];
    PdecBatch *few = pdec_batch_create(training->instance->program, batch->kernel, pdec_min(batch->count, SIZE_POINTS));
    for (size_t i = 0; i < few->count; i++)
        indices[i] = few->count == batch->count ? i : (size_t)(fmod((double)i * M_SQRT2, 1) * (double)batch->count);
    pdec_batch_gather(training->instance, few, batch, indices);
    pdec_term_sizes(training, term, few, sizes);
    pdec_batch_destroy(few);
}

static void judge_term(const PdecTraining *training, size_t t, const PdecTermSurvey *found, PdecStanding *standing) {
    const PdecTerm *term = &training->instance->program->terms[t];
    const PdecBatch *batch = found->batch;
    double *sizes = PDEC_NEW(double, term->component_count);
    estimate_sizes(training, t, batch, sizes);
    for (size_t c = 0; c < term->component_count; c++) {
        double mean = 0, largest = 0;
        for (size_t i = 0; i < batch->count; i++) {
            const double violation = fabs(found->values[c * batch->stride + i]) / sizes[c];
            mean += batch->weights[i] * violation;
            largest = fmax(largest, violation);
        }
        standing->relative = isfinite(mean) ? fmax(standing->relative, mean) : INFINITY;
        standing->clashes |= pdec_violation_clashes(term, mean, largest);
    }
    free(sizes);
}

PdecStanding pdec_judge_standing(const PdecTraining *training, const PdecSurvey *survey) {
    const PdecProgram *program = training->instance->program;
    PdecStanding standing = {};
    for (size_t t = 0; t < program->term_count; t++)
        if (survey->terms[t].batch && program->terms[t].kind != PDEC_DATA)
            judge_term(training, t, &survey->terms[t], &standing);
    return standing;
}
