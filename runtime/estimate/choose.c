#include "estimate/choose.h"

#include "base/memory.h"
#include "train/measure.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEWEST_POINTS = 32,
    CANDIDATES = 6,        /* for each point that is chosen */
    QUADRATURE_DENSITY = 2 /* so that a change cannot lower an integral between its points */
};

constexpr uint64_t objective_key = 0x6f626a656374U;
constexpr uint64_t candidate_key = 0x6672657368U;

/* Of a term on an edge, beside one that fills the domain. */
constexpr double edge_share = 0.15;

/* Few rows of an inequality bind. */
constexpr double inequality_share = 0.25;

static double share_of(const PdecTraining *training, size_t term, size_t dimension) {
    const PdecExtent extent = pdec_source_extent(training->sources[term]);
    if (extent.size)
        return 0;
    return extent.dimension < dimension ? edge_share * (double)extent.dimension : 1;
}

/* How likely each point is to be chosen. Where a few points hold most of the violation, what they cannot use of their
 * half is spread evenly. */
static double *chances_of(const PdecTraining *training, const PdecTerm *term, const PdecBatch *batch, size_t wanted) {
    double *values = pdec_batch_values(training, batch), *chances = PDEC_NEW(double, batch->count);
    const double share = (double)wanted / 2 / (double)term->component_count;
    for (size_t c = 0; c < term->component_count; c++) {
        double *violations = values + c * batch->stride, sum = 0;
        for (size_t i = 0; i < batch->count; i++)
            sum += violations[i] = fabs(pdec_violation(term, c, violations[i]));
        for (size_t i = 0; isnormal(sum) && i < batch->count; i++)
            chances[i] += share * violations[i] / sum;
    }
    double rest = (double)wanted;
    for (size_t i = 0; i < batch->count; i++)
        rest -= fmin(chances[i], 1);
    for (size_t i = 0; i < batch->count; i++)
        chances[i] = fmin(chances[i] + rest / (double)batch->count, 1);
    free(values);
    return chances;
}

/* An irrational rotation picks an even subset, whatever the order of the draw. */
static PdecBatch *choose_where_violated(const PdecTraining *training, size_t t, size_t wanted, bool is_thorough) {
    const PdecProgram *program = training->instance->program;
    const PdecSource *source = training->sources[t];
    const size_t most = pdec_dense_count(training, source, program->terms[t].kernel);
    PdecBatch *dense =
        pdec_source_draw(source, (PdecDraw){.key = candidate_key,
                                            .count = is_thorough ? most : pdec_min(most, CANDIDATES * wanted),
                                            .is_graded = true});
    if (dense->count <= wanted)
        return dense;
    double *chances = chances_of(training, &program->terms[t], dense, wanted);
    size_t *indices = PDEC_NEW(size_t, dense->count), count = 0;
    for (size_t i = 0; i < dense->count; i++)
        if (fmod((double)i * M_SQRT2, 1) < chances[i])
            indices[count++] = i;
    PdecBatch *batch = pdec_batch_create(program, dense->kernel, count);
    pdec_batch_gather(training->instance, batch, dense, indices);
    for (size_t i = 0; i < count; i++)
        batch->weights[i] = dense->weights[indices[i]] / chances[indices[i]];
    free(indices);
    free(chances);
    pdec_batch_destroy(dense);
    return batch;
}

static bool minimizes(const PdecProgram *program) {
    for (size_t t = 0; t < program->term_count; t++)
        if (program->terms[t].kind == PDEC_MINIMIZE)
            return true;
    return false;
}

/* Beside `minimize` the constraints take the integrand's own points, where their multipliers can balance it exactly. */
static PdecBatch *choose_for_term(const PdecTraining *training, size_t t, size_t wanted, bool is_thorough) {
    const PdecProgram *program = training->instance->program;
    const PdecTerm *term = &program->terms[t];
    wanted *= minimizes(program) ? QUADRATURE_DENSITY : 1;
    if (term->kind != PDEC_DATA && !minimizes(program) && !pdec_kernel_integrates(program, term->kernel))
        return choose_where_violated(training, t, wanted, is_thorough);
    return pdec_source_draw(
        training->sources[t],
        (PdecDraw){.key = objective_key, .count = wanted, .is_rule = term->kind != PDEC_DATA && minimizes(program)});
}

PdecBatch **pdec_choose_points(const PdecTraining *training, size_t rows, size_t table_rows, bool is_thorough) {
    const PdecProgram *program = training->instance->program;
    size_t dimension = 0;
    for (size_t t = 0; t < program->term_count; t++)
        if (training->sources[t] && !pdec_source_extent(training->sources[t]).size)
            dimension = pdec_max(dimension, pdec_source_extent(training->sources[t]).dimension);
    double total = 0, tables = 0;
    for (size_t t = 0; t < program->term_count; t++)
        for (size_t c = 0; training->sources[t] && c < program->terms[t].component_count; c++) {
            total += share_of(training, t, dimension) * (program->terms[t].is_inequality[c] ? inequality_share : 1);
            tables += pdec_source_extent(training->sources[t]).size > FEWEST_POINTS;
        }
    PdecBatch **batches = PDEC_NEW(PdecBatch *, program->term_count);
    for (size_t t = 0; t < program->term_count; t++) {
        if (!training->sources[t])
            continue;
        const double share = share_of(training, t, dimension);
        const double points = share > 0 ? share / fmax(total, 1) * (double)rows : (double)table_rows / fmax(tables, 1);
        batches[t] = choose_for_term(training, t, pdec_max((size_t)points, FEWEST_POINTS), is_thorough);
    }
    return batches;
}
