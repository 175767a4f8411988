#include "train/joint/objective.h"

#include "train/measure.h"
#include "train/state.h"

#include <math.h>
#include <stdlib.h>

enum {
    GAP_DENSITY = 5
};

/* Low enough for the multipliers to settle in a few rounds, and no lower, since it squares into the conditioning. */
constexpr double MINIMIZE_EMPHASIS = 1e-4;
constexpr double EMPHASIS_FALL = 4;

/* How far above the constraints' loss a misfit is taken for noise or, with no table, for a contradiction. */
constexpr double STANDS_OUT = 4;
constexpr double FORMULA_STANDS_OUT = 1000;

/* Below this, unknowns would drift to the values whose solution is easiest for the network. */
constexpr double LEAST_DATA_EMPHASIS = 1.0 / 128;

/* In variances of one row: how much worse than their best the held-out rows may fit in all, and by how much a round
 * lets that best lapse, since it may have been luck. */
constexpr double SLACK = 4;
constexpr double FORGETTING = 0.5;

/* Likewise: by how much the luckiest of many models fits them better than the true one. */
constexpr double LUCK = 10;
constexpr double MOST_LUCK = 0.05;

/* An energy starts below the constraints: before they hold, it may fall out of the valley that they keep it in. */
PdecObjective pdec_objective_start(const PdecProgram *program) {
    return (PdecObjective){.emphasis = pdec_first_minimize(program) == PDEC_NONE ? 1 : 1 / EMPHASIS_FALL,
                           .least_misfit = INFINITY};
}

size_t pdec_first_minimize(const PdecProgram *program) {
    for (size_t t = 0; t < program->term_count; t++)
        if (program->terms[t].kind == PDEC_MINIMIZE)
            return t;
    return PDEC_NONE;
}

static double mean_over(const PdecBatch *batch, const double *values) {
    double mean = 0;
    for (size_t i = 0; i < batch->count; i++)
        mean += batch->weights[i] * values[i];
    return mean;
}

void pdec_objective_measure_gap(PdecObjective *objective, const PdecTraining *training, const PdecSystem *system,
                                const double *values, uint64_t key) {
    double gap = 0;
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++) {
        if (block->kind != PDEC_INTEGRAND)
            continue;
        const PdecSource *source = training->sources[block->term];
        PdecBatch *dense = pdec_source_draw(
            source, (PdecDraw){.key = key, .count = GAP_DENSITY * block->batch->count, .is_rule = true});
        double *dense_values = pdec_batch_values(training, dense);
        gap += pdec_scalar(training->instance, training->instance->program->terms[block->term].weight) *
               pdec_source_extent(source).measure *
               fabs(mean_over(dense, dense_values) - mean_over(block->batch, values + block->first));
        free(dense_values);
        pdec_batch_destroy(dense);
    }
    objective->gap = fmax(gap, objective->gap / 2); /* one gap may be small by luck */
}

static bool review_minimize(PdecObjective *objective, const PdecTraining *training, const PdecSystem *system,
                            const double *values) {
    double value = 0, size = 0;
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++)
        for (size_t i = 0; block->kind == PDEC_INTEGRAND && i < block->batch->count; i++) {
            const double share = pdec_source_extent(training->sources[block->term]).measure * block->batch->weights[i];
            value += share * values[block->first + i];
            size += share * fabs(values[block->first + i]);
        }
    const bool is_settled = fabs(value - objective->value) <= 1e-12 * size;
    objective->value = value;
    objective->emphasis = fmax(objective->emphasis / EMPHASIS_FALL, MINIMIZE_EMPHASIS);
    return is_settled;
}

static bool review_data(PdecObjective *objective, const PdecProgram *program, const PdecSurvey *survey,
                        const double *scales) {
    double data = 0, constraints = 0, misfit = 0, components = 0, rows = 0, stands_out = FORMULA_STANDS_OUT;
    for (size_t t = 0, at = 0; t < program->term_count; t++)
        for (size_t c = 0; c < program->terms[t].component_count; c++, at++) {
            if (program->terms[t].kind != PDEC_DATA || !survey->terms[t].batch) {
                constraints += scales[at] * survey->squares[at];
                continue;
            }
            data += scales[at] * survey->squares[at];
            misfit += log(survey->squares[at] + 0x1p-1000);
            rows += (double)survey->terms[t].batch->count;
            components++;
            if (program->places[program->terms[t].place].file != PDEC_NONE)
                stands_out = STANDS_OUT;
        }
    if (components == 0)
        return true;
    misfit /= components;
    const bool fits = misfit <= objective->least_misfit + SLACK / rows;
    const double standing = objective->emphasis * data / constraints;
    if (constraints > 0 && fits && standing > stands_out)
        objective->emphasis = fmax(objective->emphasis / 2, LEAST_DATA_EMPHASIS);
    else if (!fits || standing < stands_out / 4)
        objective->emphasis = fmin(1, 2 * objective->emphasis);
    objective->least_misfit = fmin(objective->least_misfit + FORGETTING / rows, misfit);
    return data < 1e-20;
}

double pdec_objective_luck(const PdecProgram *program, const PdecSurvey *survey) {
    double rows = 0;
    for (size_t t = 0; t < program->term_count; t++)
        if (program->terms[t].kind == PDEC_DATA && program->places[program->terms[t].place].file != PDEC_NONE)
            rows += survey->terms[t].batch ? (double)survey->terms[t].batch->count : 0;
    return rows > 0 ? fmin(LUCK / rows, MOST_LUCK) : 0;
}

bool pdec_objective_review(PdecObjective *objective, const PdecTraining *training, const PdecSystem *system,
                           const double *values, const PdecSurvey *survey, const double *scales) {
    const PdecProgram *program = training->instance->program;
    return pdec_first_minimize(program) != PDEC_NONE ? review_minimize(objective, training, system, values)
                                                     : review_data(objective, program, survey, scales);
}

/* What the merit multiplies the stated objective by. */
static double objective_factor(const PdecProgram *program, double emphasis, const double *scales) {
    const size_t term = pdec_first_minimize(program);
    return emphasis * scales[pdec_first_component(program, term)];
}

static bool is_constraint(const PdecProgram *program, const PdecBlock *block) {
    return block->kind == PDEC_RESIDUALS && program->terms[block->term].kind != PDEC_DATA;
}

void pdec_multipliers_apply(const PdecTraining *training, PdecSystem *system, double emphasis, const double *scales) {
    const double factor = objective_factor(training->instance->program, emphasis, scales);
    const double *multipliers = pdec_state_array(training->state, "joint.multipliers", system->slot_count);
    for (size_t s = 0; s < system->slot_count; s++)
        system->shifts[s] = system->weights[s] > 0 ? factor * multipliers[s] / pow(system->weights[s], 2) : 0;
}

void pdec_multipliers_update(const PdecTraining *training, const PdecSystem *system, const double *values,
                             double emphasis, const double *scales) {
    const PdecProgram *program = training->instance->program;
    const double factor = objective_factor(program, emphasis, scales);
    double *multipliers = pdec_state_array(training->state, "joint.multipliers", system->slot_count);
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++)
        for (size_t c = 0; is_constraint(program, block) && c < block->rows; c++)
            for (size_t i = 0, s = block->first + c * block->batch->stride; i < block->batch->count; i++, s++) {
                multipliers[s] = pow(system->weights[s], 2) * (values[s] + system->shifts[s]) / factor;
                if (program->terms[block->term].is_inequality[c])
                    multipliers[s] = fmax(multipliers[s], 0);
            }
}
