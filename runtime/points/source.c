#include "points/source.h"

#include "base/memory.h"
#include "base/random.h"
#include "points/holes.h"
#include "points/rows.h"

#include <math.h>
#include <stdlib.h>

struct PdecSource {
    const PdecInstance *instance;
    const PdecPlace *place;
    size_t kernel;
    /* One of the two, except for an integral over a place that changes with time or the parameters. */
    PdecLocus *locus;
    PdecTableRows *rows;
    PdecSource **integrals; /* for each of the kernel's inputs; nullptr where it is no integral */
};

static const PdecKernel *kernel_of(const PdecSource *source) {
    return &source->instance->program->kernels[source->kernel];
}

static const PdecInput *input_of(const PdecSource *source, size_t index) {
    return &source->instance->program->inputs[kernel_of(source)->inputs[index]];
}

static bool locus_reads(const PdecSource *source, size_t axis) {
    const PdecProgram *program = source->instance->program;
    return pdec_condition_reads(program, program->domain, axis) ||
           pdec_condition_reads(program, source->place->where, axis);
}

static void report(const PdecSource *source, PdecDiagnostics *diagnostics, const char *text, const char *help) {
    const PdecText file = pdec_program_text(source->instance->program);
    pdec_report(diagnostics, (PdecMessage){.file = file, .span = source->place->span, .help = help}, "%s", text);
}

static bool create_locus(PdecSource *source, bool is_integral, PdecDiagnostics *diagnostics) {
    double corner[PDEC_MAX_COORDINATES];
    for (size_t i = 0; i < source->instance->program->coordinate_count; i++) {
        const PdecRange range = pdec_range(source->instance, i);
        corner[i] = range.low;
        if (is_integral && !range.is_space && locus_reads(source, i))
            return true;
    }
    source->locus = pdec_locus_create(source->instance, source->place, is_integral ? corner : nullptr);
    if (source->locus->is_too_branched)
        report(source, diagnostics, "the equalities of this place can hold in more than 1,024 ways",
               "list the points in a table, or write several terms");
    else if (source->locus->is_too_intricate)
        report(source, diagnostics, "this place has more holes or waves than can be resolved",
               "model one cell of a pattern with `periodic` coordinates, or smooth the shape");
    else if (!source->locus->piece_count)
        report(source, diagnostics, "this place has no points",
               source->place->region == PDEC_BOUNDARY
                   ? "the condition must hold somewhere on the boundary, which periodic coordinates and parameters do "
                     "not have; an interface inside the domain takes `equation`"
                   : "the condition must hold somewhere within the coordinates' ranges and the domain");
    else if (source->locus->is_mixed && !is_integral)
        report(source, diagnostics, "this place joins parts of different dimensions, such as a face and a point",
               "write a term for each part");
    else
        return true;
    return false;
}

static PdecSource *create(const PdecInstance *instance, size_t place, size_t kernel, bool is_integral,
                          PdecDiagnostics *diagnostics) {
    PdecSource *source = PDEC_NEW(PdecSource, 1);
    *source = (PdecSource){.instance = instance, .place = &instance->program->places[place], .kernel = kernel};
    source->integrals = PDEC_NEW(PdecSource *, kernel_of(source)->input_count);
    if (source->place->file != PDEC_NONE)
        source->rows = pdec_rows_read(instance, source->place, kernel_of(source), diagnostics);
    bool is_sound =
        source->place->file != PDEC_NONE ? source->rows != nullptr : create_locus(source, is_integral, diagnostics);
    for (size_t i = 0; is_sound && i < kernel_of(source)->input_count; i++) {
        const PdecInput *input = input_of(source, i);
        if (input->kind == PDEC_INTEGRAL) {
            source->integrals[i] = create(instance, input->place, input->kernel, true, diagnostics);
            is_sound = source->integrals[i];
        }
    }
    if (is_sound)
        return source;
    pdec_source_destroy(source);
    return nullptr;
}

PdecSource *pdec_source_create(const PdecInstance *instance, size_t place, size_t kernel,
                               PdecDiagnostics *diagnostics) {
    return create(instance, place, kernel, false, diagnostics);
}

void pdec_source_destroy(PdecSource *source) {
    if (!source)
        return;
    for (size_t i = 0; i < kernel_of(source)->input_count; i++)
        pdec_source_destroy(source->integrals[i]);
    pdec_locus_destroy(source->locus);
    pdec_rows_destroy(source->rows);
    free((void *)source->integrals);
    free(source);
}

PdecExtent pdec_source_extent(const PdecSource *source) {
    const PdecTableRows *rows = source->rows;
    if (rows)
        return (PdecExtent){0, (double)rows->count, rows->count, rows->missing_count, rows->outside_count};
    return (PdecExtent){source->locus->dimension, source->locus->measure, source->locus->isolated.count, 0, 0};
}

static void store_point(const PdecSource *source, PdecBatch *batch, size_t index, const double *row) {
    const size_t axes = source->instance->program->coordinate_count;
    batch->weights[index] = row[0];
    for (size_t i = 0; i < axes; i++)
        pdec_batch_column(batch, i)[index] = row[1 + i];
    for (size_t i = 0; i < batch->input_count; i++)
        if (input_of(source, i)->kind == PDEC_NORMAL)
            pdec_batch_column(batch, axes + i)[index] = row[1 + axes + input_of(source, i)->axis];
}

static PdecBatch *finish(const PdecSource *source, PdecBatch *batch, size_t nodes);

/* One where the integral is the same at all the points, and else one for each. */
static size_t count_runs(const PdecSource *integral, const PdecBatch *parent) {
    const PdecProgram *program = integral->instance->program;
    for (size_t axis = 0; axis < program->coordinate_count; axis++) {
        if (program->coordinates[axis].role == PDEC_SPACE ||
            !(integral->place->uses[axis] || locus_reads(integral, axis)))
            continue;
        for (size_t i = 1; i < parent->count; i++)
            if (pdec_batch_column(parent, axis)[i] != pdec_batch_column(parent, axis)[0])
                return parent->count;
    }
    return 1;
}

static PdecPoints quadrature_at(const PdecSource *integral, const PdecBatch *parent, size_t index, size_t nodes) {
    if (integral->locus)
        return pdec_locus_quadrature(integral->locus, nodes);
    double at[PDEC_MAX_COORDINATES];
    pdec_batch_point(integral->instance->program, parent, index, at);
    PdecLocus *locus = pdec_locus_create(integral->instance, integral->place, at);
    PdecPoints points = pdec_locus_quadrature(locus, nodes);
    pdec_locus_destroy(locus);
    if (!points.count)
        pdec_points_add(&points, 0, at);
    return points;
}

/* A run that is shorter than the others repeats its last node, without weight. */
static PdecBatch *integrate(const PdecSource *integral, const PdecBatch *parent, size_t nodes) {
    const PdecProgram *program = integral->instance->program;
    const size_t runs = count_runs(integral, parent), rule_count = integral->locus ? 1 : runs;
    PdecPoints *rules = PDEC_NEW(PdecPoints, rule_count);
    size_t length = 0;
    for (size_t i = 0; i < rule_count; i++) {
        rules[i] = quadrature_at(integral, parent, i, nodes);
        length = pdec_max(length, rules[i].count);
    }
    PdecBatch *batch = pdec_batch_create(program, integral->kernel, runs * length);
    batch->runs = runs;
    for (size_t run = 0; run < runs; run++) {
        const PdecPoints *rule = &rules[integral->locus ? 0 : run];
        for (size_t i = 0, at = run * length; i < length; i++, at++) {
            store_point(integral, batch, at, pdec_points_row(rule, pdec_min(i, rule->count - 1)));
            batch->weights[at] *= i < rule->count;
            for (size_t axis = 0; axis < program->coordinate_count; axis++)
                if (program->coordinates[axis].role != PDEC_SPACE)
                    pdec_batch_column(batch, axis)[at] = pdec_batch_column(parent, axis)[run];
        }
    }
    for (size_t i = 0; i < rule_count; i++)
        free(rules[i].rows);
    free(rules);
    return finish(integral, batch, nodes);
}

static PdecBatch *finish(const PdecSource *source, PdecBatch *batch, size_t nodes) {
    for (size_t i = 0; i < batch->input_count; i++)
        if (source->integrals[i])
            batch->integrals[i] = integrate(source->integrals[i], batch, nodes);
    pdec_batch_hoist(source->instance, batch);
    return batch;
}

/* NaN where the point is at no time in particular. */
static double time_of(const PdecSource *source, size_t time, size_t index) {
    if (source->locus)
        return source->locus->time == PDEC_NONE ? NAN : pdec_points_row(&source->locus->isolated, index)[1 + time];
    if (source->rows->columns[time])
        return source->rows->columns[time][index];
    return source->place->region >= PDEC_FIRST_TIME ? source->rows->rests[time] : NAN;
}

/* The indices of the points in the window, or nullptr for all. */
static size_t *find_timely(const PdecSource *source, size_t time, PdecWindow window, size_t *count) {
    const size_t size = *count = pdec_source_extent(source).size;
    if (time == PDEC_NONE)
        return nullptr;
    size_t *indices = PDEC_NEW(size_t, size);
    *count = 0;
    for (size_t i = 0; i < size; i++)
        if (!(time_of(source, time, i) < window.begin || time_of(source, time, i) > window.end))
            indices[(*count)++] = i;
    return indices;
}

static void store_row(const PdecSource *source, PdecBatch *batch, size_t index, size_t row) {
    const size_t axes = source->instance->program->coordinate_count;
    for (size_t i = 0; i < axes + batch->input_count; i++)
        if (source->rows->columns[i] || i < axes)
            pdec_batch_column(batch, i)[index] =
                source->rows->columns[i] ? source->rows->columns[i][row] : source->rows->rests[i];
}

/* A random point from each of equal runs. A fixed stride could fall in step with the lines of a grid. */
static PdecBatch *draw_finite(const PdecSource *source, PdecDraw draw, size_t time, PdecWindow window) {
    size_t size;
    size_t *timely = find_timely(source, time, window, &size);
    const size_t count = pdec_min(draw.count, size);
    PdecBatch *batch = pdec_batch_create(source->instance->program, source->kernel, count);
    for (size_t i = 0; i < count; i++) {
        const size_t first = i * size / count, length = (i + 1) * size / count - first;
        const size_t chosen = first + pdec_key(draw.key, i) % length, index = timely ? timely[chosen] : chosen;
        if (source->rows)
            store_row(source, batch, i, index);
        else
            store_point(source, batch, i, pdec_points_row(&source->locus->isolated, index));
        batch->weights[i] = (double)length / (double)size;
    }
    free(timely);
    return batch;
}

/* Rules need more nodes near curves, so one that is far too long is tried again with fewer across. */
static PdecPoints draw_continuum(const PdecLocus *locus, PdecDraw draw, PdecWindow window) {
    const size_t most = 6 * draw.count, fewest_across = 6;
    const bool has_rule = draw.is_rule && (locus->dimension == 2 || locus->dimension == 3);
    size_t across = has_rule ? (size_t)pow((double)draw.count, 1 / (double)locus->dimension) : 0;
    for (; across >= fewest_across; across /= 2) {
        const PdecPoints rule = pdec_locus_quadrature(locus, across);
        if (rule.count <= most) {
            pdec_points_weigh(&rule, 0, 1);
            return rule;
        }
        free(rule.rows);
    }
    return pdec_holes_sample(locus, draw.count, draw.key, window);
}

PdecBatch *pdec_source_draw(const PdecSource *source, PdecDraw draw) {
    const PdecProgram *program = source->instance->program;
    PdecWindow window = {-INFINITY, INFINITY, draw.is_graded && program->coordinate_count == 1};
    size_t time = PDEC_NONE;
    for (size_t i = 0; i < program->coordinate_count && draw.end > draw.begin; i++)
        if (program->coordinates[i].role == PDEC_TIME) {
            const PdecRange range = pdec_range(source->instance, i);
            window.begin = draw.begin > 0 ? range.low + draw.begin * range.size : -INFINITY;
            window.end = draw.end < 1 ? range.low + draw.end * range.size : INFINITY;
            time = i;
        }
    if (pdec_source_extent(source).size)
        return finish(source, draw_finite(source, draw, time, window), draw.nodes);
    const PdecPoints points = draw_continuum(source->locus, draw, window);
    PdecBatch *batch = pdec_batch_create(program, source->kernel, points.count);
    for (size_t i = 0; i < points.count; i++)
        store_point(source, batch, i, pdec_points_row(&points, i));
    free(points.rows);
    return finish(source, batch, draw.nodes);
}

PdecBatch *pdec_source_at(const PdecSource *source, const double *coordinates, size_t count, size_t nodes) {
    PdecBatch *batch = pdec_batch_create(source->instance->program, source->kernel, count);
    for (size_t axis = 0; axis < source->instance->program->coordinate_count; axis++)
        for (size_t i = 0; i < count; i++)
            pdec_batch_column(batch, axis)[i] = coordinates[axis * count + i];
    return finish(source, batch, nodes);
}
