#include "results/picture/residuals.h"

#include "base/memory.h"
#include "results/picture/scatter.h"

#include <math.h>

enum {
    MOST_COMPONENTS = 6, /* that get pictures */
    POINTS_ON_A_LINE = 600,
    POINTS_ELSEWHERE = 10000,
    TABLE_ROWS = 60000
};

/* A term on some points of its place. */
typedef struct {
    Album *album;
    const PdecEvaluator *evaluator;
    const PdecTerm *term;
    size_t component_count;
    PdecBatch *batch;
    const double *values; /* of the kernel, with the batch's stride */
} Sample;

static double *evaluate(const Sample *sample) {
    const size_t size = sample->evaluator->kernel->component_count * sample->batch->stride;
    double *values = PDEC_MAKE(sample->album->arena, double, size);
    pdec_engine_values(sample->evaluator->engine, sample->batch, values);
    return values;
}

/* What is left of a component, from the kernel's rows of `count` values, `stride` apart. */
static const double *remainder_of(const Sample *sample, const double *rows, size_t component, size_t count,
                                  size_t stride) {
    const PdecTerm *term = sample->term;
    const double *row = rows + component * stride;
    double *remainder = pdec_arena_copy(sample->album->arena, row, count, sizeof(double));
    for (size_t i = 0; i < count; i++)
        if (term->kind == PDEC_REFERENCE)
            remainder[i] -= row[term->component_count * stride + i];
        else if (term->is_inequality[component] && row[i] < 0)
            remainder[i] = 0;
    return remainder;
}

static const char *name_of(const Sample *sample, size_t component, const char *what) {
    const PdecTerm *term = sample->term;
    if (!what)
        what = term->kind == PDEC_REFERENCE     ? "error"
               : term->kind == PDEC_DATA        ? "misfit"
               : term->kind == PDEC_MINIMIZE    ? "integrand"
               : term->is_inequality[component] ? "violation"
                                                : "residual";
    if (term->component_count == 1)
        return pdec_arena_format(sample->album->arena, "%s: %s", term->name, what);
    return pdec_arena_format(sample->album->arena, "%s [%zu]: %s", term->name, component + 1, what);
}

static void add_signed(const Sample *sample, Figure figure) {
    figure.is_signed = true;
    album_add(sample->album, figure);
}

/* The box, cut through the point with the largest remainder along the coordinates that a map cannot show. */
static PdecGrid cut_through_worst(const Sample *sample, size_t component) {
    const PdecBatch *batch = sample->batch;
    const double *remainder = remainder_of(sample, sample->values, component, batch->count, batch->stride);
    size_t worst = 0;
    for (size_t i = 1; i < batch->count; i++)
        if (fabs(remainder[i]) > fabs(remainder[worst]))
            worst = i;
    PdecGrid grid = pdec_grid_box(sample->evaluator->instance);
    const Plane plane = plane_choose(sample->evaluator->instance->program, sample->evaluator->uses);
    for (size_t a = 0; a < grid.axis_count && plane.count == 2; a++)
        if (a != plane.axes[0] && a != plane.axes[1])
            grid.axes[a] = (PdecAxis){1, pdec_batch_column(batch, a)[worst], grid.axes[a].high};
    return grid;
}

static void add_slices(const Sample *sample) {
    PdecArena *arena = sample->album->arena;
    Slice slice;
    for (size_t c = 0; c < sample->component_count; c++) {
        const PdecGrid at = cut_through_worst(sample, c);
        if (c == 0 || *slice.where)
            slice = slice_take(sample->album, sample->evaluator, &at);
        if (sample->term->kind == PDEC_REFERENCE && slice.plane.count == 1) {
            const double *right = slice.values + (sample->term->component_count + c) * slice.count;
            Figure both = slice_figure(arena, &slice, name_of(sample, c, "prediction and reference"),
                                       slice.values + c * slice.count);
            both.series[0].name = "prediction";
            figure_add(arena, &both, (Series){"reference", MARK_DASHES, slice.count, slice.abscissae, right, nullptr});
            album_add(sample->album, both);
        }
        const double *remainder = remainder_of(sample, slice.values, c, slice.count, slice.count);
        add_signed(sample, slice_figure(arena, &slice, name_of(sample, c, nullptr), remainder));
    }
}

/* Along a line, both against the coordinate. Otherwise one against the other, beside the diagonal. */
static void add_comparison(const Sample *sample, size_t component, const char *label, const double *known,
                           const double *predicted) {
    PdecArena *arena = sample->album->arena;
    const PdecProgram *program = sample->evaluator->instance->program;
    const size_t count = sample->batch->count;
    const Plane plane = scatter_plane(program, sample->batch);
    const char *title = name_of(sample, component, pdec_arena_format(arena, "prediction against %s", label));
    Figure figure = {.title = title, .x.label = label, .y.label = "prediction"};
    if (plane.count == 1) {
        const double *along = pdec_batch_column(sample->batch, plane.axes[0]);
        figure = plane_figure(program, plane, title);
        figure_add(arena, &figure, scatter_series(arena, label, along, known, count));
        figure_add(arena, &figure, scatter_series(arena, "prediction", along, predicted, count));
    } else {
        const Range range = range_of(known, count, false);
        const double *ends = pdec_arena_copy(arena, (const double[]){range.low, range.high}, 2, sizeof(double));
        figure_add(arena, &figure, scatter_series(arena, nullptr, known, predicted, count));
        figure_add(arena, &figure, (Series){nullptr, MARK_DASHES, 2, ends, ends, nullptr});
    }
    album_add(sample->album, figure);
}

/* The kernel gives only the difference of the two sides. The prediction for a column is the value in it that would
 * leave none, and one secant step finds that wherever the column enters linearly. nullptr where it does not enter. */
static const double *predict_column(const Sample *sample, size_t component, double *column) {
    PdecBatch *batch = sample->batch;
    double *predicted = pdec_arena_copy(sample->album->arena, column, batch->count, sizeof(double));
    const Range range = range_of(column, batch->count, false);
    const double step = 1e-4 * (range.high > range.low ? range.high - range.low : fabs(range.high) + 1);
    for (size_t i = 0; i < batch->count; i++)
        column[i] += step;
    pdec_batch_hoist(sample->evaluator->instance, batch);
    const double *before = sample->values + component * batch->stride;
    const double *after = evaluate(sample) + component * batch->stride;
    bool enters = false;
    for (size_t i = 0; i < batch->count; i++) {
        column[i] = predicted[i];
        predicted[i] -= before[i] * step / (after[i] - before[i]);
        enters |= isfinite(predicted[i]);
    }
    return enters ? predicted : nullptr;
}

/* Against the last column that the component reads, which is the one on the right side. */
static void add_prediction(const Sample *sample, size_t component) {
    const PdecProgram *program = sample->evaluator->instance->program;
    for (size_t i = sample->evaluator->kernel->input_count; i--;) {
        const PdecInput *input = &program->inputs[sample->evaluator->kernel->inputs[i]];
        double *column = pdec_batch_column(sample->batch, program->coordinate_count + i);
        const double *predicted = input->kind == PDEC_COLUMN ? predict_column(sample, component, column) : nullptr;
        if (predicted) {
            add_comparison(sample, component, pdec_arena_format(sample->album->arena, "\"%s\"", input->column), column,
                           predicted);
            return;
        }
    }
}

static void add_scatters(const Sample *sample) {
    const PdecProgram *program = sample->evaluator->instance->program;
    const PdecBatch *batch = sample->batch;
    for (size_t c = 0; c < sample->component_count; c++) {
        const double *left = sample->values + c * batch->stride;
        if (sample->term->kind == PDEC_REFERENCE)
            add_comparison(sample, c, "reference", left + sample->term->component_count * batch->stride, left);
        else if (sample->term->kind == PDEC_DATA)
            add_prediction(sample, c);
        const double *remainder = remainder_of(sample, sample->values, c, batch->count, batch->stride);
        add_signed(sample, scatter_figure(sample->album, program, batch, name_of(sample, c, nullptr), remainder));
    }
}

void album_add_term(Album *album, const PdecEvaluator *evaluator, const PdecTerm *term) {
    const PdecProgram *program = evaluator->instance->program;
    const PdecPlace *place = &program->places[term->place];
    const size_t wanted = place->file != PDEC_NONE                              ? TABLE_ROWS
                          : pdec_source_extent(evaluator->source).dimension > 1 ? POINTS_ELSEWHERE
                                                                                : POINTS_ON_A_LINE;
    const size_t count = evaluator_afford(evaluator, wanted);
    Sample sample = {album, evaluator, term, pdec_min(term->component_count, MOST_COMPONENTS),
                     .batch = pdec_source_draw(evaluator->source, (PdecDraw){.count = count})};
    /* The table of terms says all that there is to say of a term at one or two points. */
    if (sample.batch->count > 2 && scatter_plane(program, sample.batch).count) {
        sample.values = evaluate(&sample);
        if (place->region == PDEC_INTERIOR && place->where == PDEC_NONE && place->file == PDEC_NONE)
            add_slices(&sample);
        else
            add_scatters(&sample);
    }
    pdec_batch_destroy(sample.batch);
}
