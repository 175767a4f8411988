#include "results/picture/slice.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    CURVE_PER_DETAIL = 3, /* points on a curve for each pixel along the side of a map */
    SECTIONS = 5,         /* curves in one figure, at as many times */
    SNAPSHOTS = 3         /* maps at as many times */
};

Plane plane_choose(const PdecProgram *program, const bool *wanted) {
    Plane plane = {};
    for (PdecRole role = PDEC_SPACE; role <= PDEC_PARAMETER; role++)
        for (size_t a = 0; a < program->coordinate_count; a++)
            if (wanted[a] && program->coordinates[a].role == role && plane.count < 2)
                plane.axes[plane.count++] = a;
    return plane;
}

Figure plane_figure(const PdecProgram *program, Plane plane, const char *title) {
    Figure figure = {.title = title, .x.label = program->coordinates[plane.axes[0]].name};
    if (plane.count == 2) {
        figure.y.label = program->coordinates[plane.axes[1]].name;
        figure.keeps_shape = program->coordinates[plane.axes[1]].role == PDEC_SPACE;
    }
    return figure;
}

size_t evaluator_afford(const PdecEvaluator *evaluator, size_t wanted) {
    const double budget = 1e4 * (double)wanted, nodes_of_an_integral = 4096;
    const PdecProgram *program = evaluator->instance->program;
    double flops = pdec_engine_flops(evaluator->engine, (size_t)(evaluator->kernel - program->kernels));
    for (size_t i = 0; i < evaluator->kernel->input_count; i++) {
        const PdecInput *input = &program->inputs[evaluator->kernel->inputs[i]];
        if (input->kind == PDEC_INTEGRAL)
            flops += nodes_of_an_integral * pdec_engine_flops(evaluator->engine, input->kernel);
    }
    return pdec_min(wanted, (size_t)fmax(budget / (flops + 1), 4 * sqrt((double)wanted)));
}

static Plane free_plane(const PdecEvaluator *evaluator, const PdecGrid *at) {
    bool is_free[PDEC_MAX_COORDINATES] = {false};
    for (size_t a = 0; a < at->axis_count; a++)
        is_free[a] = evaluator->uses[a] && at->axes[a].count != 1;
    return plane_choose(evaluator->instance->program, is_free);
}

static double resting_value(const PdecCoordinate *coordinate, const PdecAxis *axis) {
    if (axis->count == 1)
        return axis->low;
    return coordinate->role == PDEC_TIME ? axis->high : (axis->low + axis->high) / 2;
}

/* On a plane in space the pixels are about square, so that a small hole in a long channel stays round. */
static void span_plane(Slice *slice, const PdecGrid *at, size_t points, size_t detail) {
    const PdecAxis across = at->axes[slice->plane.axes[0]], up = at->axes[slice->plane.axes[1]];
    if (slice->plane.count == 1) {
        slice->count = pdec_min(points, CURVE_PER_DETAIL * detail) | 1;
        slice->axes[0] = (PdecAxis){slice->count, across.low, across.high};
    } else if (slice->plane.count == 2) {
        const bool is_space = slice->program->coordinates[slice->plane.axes[1]].role == PDEC_SPACE;
        const double aspect = is_space ? fmin(fmax((across.high - across.low) / (up.high - up.low), 0.5), 8) : 1;
        slice->axes[0] = (PdecAxis){(size_t)sqrt((double)points * aspect) | 1, across.low, across.high};
        slice->axes[1] = (PdecAxis){(size_t)sqrt((double)points / aspect) | 1, up.low, up.high};
        slice->count = slice->axes[0].count * slice->axes[1].count;
    }
}

Slice slice_take(const Album *album, const PdecEvaluator *evaluator, const PdecGrid *at) {
    const PdecProgram *program = evaluator->instance->program;
    Slice slice = {.program = program, .plane = free_plane(evaluator, at), .where = "", .count = 1};
    span_plane(&slice, at, evaluator_afford(evaluator, album->detail * album->detail), album->detail);
    double *coordinates = PDEC_NEW(double, (at->axis_count * slice.count));
    for (size_t a = 0; a < at->axis_count; a++) {
        const bool is_across = slice.plane.count > 0 && a == slice.plane.axes[0];
        const bool is_up = slice.plane.count > 1 && a == slice.plane.axes[1];
        const double rest = resting_value(&program->coordinates[a], &at->axes[a]);
        for (size_t i = 0; i < slice.count; i++)
            coordinates[a * slice.count + i] = is_across ? pdec_axis_value(&slice.axes[0], i % slice.axes[0].count)
                                               : is_up   ? pdec_axis_value(&slice.axes[1], i / slice.axes[0].count)
                                                         : rest;
        if (evaluator->uses[a] && !is_across && !is_up)
            slice.where = pdec_arena_format(album->arena, "%s%s %s = %.6g", slice.where, *slice.where ? "," : " at",
                                            program->coordinates[a].name, rest);
    }
    if (slice.plane.count == 1)
        slice.abscissae =
            pdec_arena_copy(album->arena, coordinates + slice.plane.axes[0] * slice.count, slice.count, sizeof(double));
    slice.values = PDEC_MAKE(album->arena, double, (evaluator->kernel->component_count * slice.count));
    pdec_evaluator_values(evaluator, coordinates, slice.count, slice.values);
    free(coordinates);
    return slice;
}

Figure slice_figure(PdecArena *arena, const Slice *slice, const char *name, const double *values) {
    Figure figure = plane_figure(slice->program, slice->plane, pdec_arena_format(arena, "%s%s", name, slice->where));
    figure.x.range = (Range){slice->axes[0].low, slice->axes[0].high};
    if (slice->plane.count == 1) {
        figure_add(arena, &figure, (Series){.count = slice->count, .x = slice->abscissae, .y = values});
        return figure;
    }
    figure.y.range = (Range){slice->axes[1].low, slice->axes[1].high};
    figure.image = values;
    figure.across = slice->axes[0].count;
    figure.up = slice->axes[1].count;
    return figure;
}

static void add_output(Album *album, const PdecEvaluator *evaluator, const char *name, const PdecGrid *at) {
    if (free_plane(evaluator, at).count == 0)
        return;
    const Slice slice = slice_take(album, evaluator, at);
    album_add(album, slice_figure(album->arena, &slice, name, slice.values));
}

bool album_add_outputs(Album *album, const PdecOutputs *outputs, const PdecGrid *at, PdecDiagnostics *diagnostics) {
    for (size_t c = 0; c < outputs->column_count; c++)
        add_output(album, &outputs->evaluators[c], outputs->names[c], at);
    if (album->count == 0)
        pdec_report(diagnostics, (PdecMessage){.help = "`pdec eval` prints single numbers"},
                    "there is nothing to plot, since no coordinate is left to vary");
    return album->count > 0;
}

/* The box with one coordinate fixed at step `index` of `count` along its range. */
static PdecGrid box_cut(const PdecInstance *instance, size_t axis, size_t index, size_t count) {
    PdecGrid grid = pdec_grid_box(instance);
    grid.axes[axis].count = count;
    grid.axes[axis].low = pdec_axis_value(&grid.axes[axis], index);
    grid.axes[axis].count = 1;
    return grid;
}

/* One figure with curves at several values of the plane's second coordinate. */
static void add_sections(Album *album, const PdecEvaluator *evaluator, const char *name, Plane plane) {
    const PdecProgram *program = evaluator->instance->program;
    Figure figure = plane_figure(program, (Plane){1, {plane.axes[0]}}, pdec_arena_format(album->arena, "%s", name));
    for (size_t s = 0; s < SECTIONS; s++) {
        const PdecGrid at = box_cut(evaluator->instance, plane.axes[1], s, SECTIONS);
        const Slice slice = slice_take(album, evaluator, &at);
        const char *where = pdec_arena_format(album->arena, "%s = %.4g", program->coordinates[plane.axes[1]].name,
                                              at.axes[plane.axes[1]].low);
        figure_add(album->arena, &figure,
                   (Series){where, MARK_LINE, slice.count, slice.abscissae, slice.values, nullptr});
    }
    album_add(album, figure);
}

/* Maps at several values of a coordinate, in the same colours. */
static void add_snapshots(Album *album, const PdecEvaluator *evaluator, const char *name, size_t axis) {
    Range colours = range_of(nullptr, 0, false);
    for (size_t s = 0; s < SNAPSHOTS; s++) {
        const PdecGrid at = box_cut(evaluator->instance, axis, s, SNAPSHOTS);
        const Slice slice = slice_take(album, evaluator, &at);
        album_add(album, slice_figure(album->arena, &slice, name, slice.values));
        colours = range_join(colours, range_of(slice.values, slice.count, false));
    }
    for (size_t f = album->count - SNAPSHOTS; f < album->count; f++)
        album->figures[f].colours = colours;
}

static void add_overview(Album *album, const PdecEvaluator *evaluator, const char *name, bool has_room) {
    const PdecProgram *program = evaluator->instance->program;
    const PdecGrid box = pdec_grid_box(evaluator->instance);
    const Plane plane = free_plane(evaluator, &box);
    bool is_hidden[PDEC_MAX_COORDINATES] = {false};
    for (size_t a = 0; a < box.axis_count; a++)
        is_hidden[a] = evaluator->uses[a] && plane.count == 2 && a != plane.axes[0] && a != plane.axes[1];
    const Plane hidden = plane_choose(program, is_hidden);
    if (hidden.count && has_room && program->coordinates[hidden.axes[0]].role != PDEC_SPACE) {
        add_snapshots(album, evaluator, name, hidden.axes[0]);
        return;
    }
    add_output(album, evaluator, name, &box);
    if (plane.count == 2 && !hidden.count && program->coordinates[plane.axes[1]].role != PDEC_SPACE)
        add_sections(album, evaluator, name, plane);
}

void album_add_overview(Album *album, const PdecOutputs *outputs, size_t most) {
    for (size_t c = 0; c < outputs->column_count && album->count < most; c++)
        add_overview(album, &outputs->evaluators[c], outputs->names[c], SNAPSHOTS * outputs->column_count <= most);
}
