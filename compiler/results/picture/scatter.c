#include "results/picture/scatter.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>

enum {
    MOST_DOTS = 1000,
    FEW_LEVELS = 2,      /* such as the two ends of a rod, which make a poor axis */
    MOST_LEVELS = 256,   /* of a table that is taken for a grid */
    POINTS_PER_PIXEL = 5 /* so that few pixels are left empty by chance */
};

/* How many distinct values there are, counting to `most` + 1 at most. */
static size_t count_levels(const double *values, size_t count, size_t most) {
    double levels[MOST_LEVELS + 1];
    size_t found = 0;
    for (size_t i = 0; i < count && found <= most; i++) {
        size_t l = 0;
        while (l < found && levels[l] != values[i])
            l++;
        if (l == found)
            levels[found++] = values[i];
    }
    return found;
}

static bool spreads(const PdecBatch *batch, size_t axis, size_t least) {
    return count_levels(pdec_batch_column(batch, axis), batch->count, least) > least;
}

Plane scatter_plane(const PdecProgram *program, const PdecBatch *batch) {
    Plane plane = {};
    for (size_t least = FEW_LEVELS; least > 0 && plane.count == 0; least--) {
        bool wanted[PDEC_MAX_COORDINATES] = {false};
        for (size_t a = 0; a < program->coordinate_count; a++)
            wanted[a] = spreads(batch, a, least);
        plane = plane_choose(program, wanted);
    }
    return plane;
}

/* As ", worst over t": the coordinates that a map of the points folds away. */
static const char *folded(PdecArena *arena, const PdecProgram *program, const PdecBatch *batch, Plane plane) {
    const char *text = "";
    for (size_t a = 0; a < program->coordinate_count; a++)
        if (a != plane.axes[0] && a != plane.axes[1] && spreads(batch, a, 1))
            text = pdec_arena_format(arena, "%s, %s%s", text, *text ? "" : "worst over ", program->coordinates[a].name);
    return text;
}

/* One point from each of equal runs. A fixed stride could fall in step with the rows of a grid. */
static const double *thinned(PdecArena *arena, const double *values, size_t count) {
    const size_t kept = pdec_min(count, MOST_DOTS);
    double *result = PDEC_MAKE(arena, double, kept);
    for (size_t i = 0; i < kept; i++) {
        const size_t begin = i * count / kept, end = (i + 1) * count / kept;
        result[i] = values[begin + pdec_key(0, i) % (end - begin)];
    }
    return result;
}

Series scatter_series(PdecArena *arena, const char *name, const double *x, const double *y, size_t count) {
    return (Series){name,   MARK_DOTS, pdec_min(count, MOST_DOTS), thinned(arena, x, count), thinned(arena, y, count),
                    nullptr};
}

static double pixel_position(double position, Range range, size_t pixels) {
    return (position - range.low) / (range.high - range.low) * (double)(pixels - 1);
}

static size_t pixel_of(double position, Range range, size_t pixels) {
    return (size_t)lround(pixel_position(position, range, pixels));
}

/* The number of levels where they are few and evenly spaced, as on a grid; else 0. */
static size_t grid_levels(const double *positions, Range range, size_t count) {
    const size_t levels = count_levels(positions, count, MOST_LEVELS);
    for (size_t i = 0; i < count; i++)
        if (levels > MOST_LEVELS || fabs(remainder(pixel_position(positions[i], range, levels), 1)) > 0.1)
            return 0;
    return levels;
}

static void fill_image(const Album *album, Figure *figure, const double *x, const double *y, const double *values,
                       size_t count) {
    figure->x.range = range_of(x, count, false);
    figure->y.range = range_of(y, count, false);
    figure->across = grid_levels(x, figure->x.range, count);
    figure->up = grid_levels(y, figure->y.range, count);
    if (!figure->across || !figure->up || figure->across * figure->up > 2 * count)
        figure->across = figure->up = pdec_min(album->detail, (size_t)sqrt((double)count / POINTS_PER_PIXEL));
    double *image = PDEC_MAKE(album->arena, double, (figure->across * figure->up));
    for (size_t p = 0; p < figure->across * figure->up; p++)
        image[p] = NAN;
    for (size_t i = 0; i < count; i++) {
        double *pixel = &image[pixel_of(y[i], figure->y.range, figure->up) * figure->across +
                               pixel_of(x[i], figure->x.range, figure->across)];
        if (isnan(*pixel) || fabs(values[i]) > fabs(*pixel))
            *pixel = values[i];
    }
    figure->image = image;
}

Figure scatter_figure(const Album *album, const PdecProgram *program, const PdecBatch *batch, const char *title,
                      const double *values) {
    const Plane plane = scatter_plane(program, batch);
    Figure figure = plane_figure(program, plane, title);
    const double *x = pdec_batch_column(batch, plane.axes[0]), *y = pdec_batch_column(batch, plane.axes[1]);
    if (plane.count < 2) {
        figure_add(album->arena, &figure, scatter_series(album->arena, nullptr, x, values, batch->count));
    } else if (batch->count > 2 * MOST_DOTS) {
        fill_image(album, &figure, x, y, values, batch->count);
        figure.title = pdec_arena_format(album->arena, "%s%s", title, folded(album->arena, program, batch, plane));
    } else {
        const double *across = pdec_arena_copy(album->arena, x, batch->count, sizeof(double));
        const double *up = pdec_arena_copy(album->arena, y, batch->count, sizeof(double));
        figure_add(album->arena, &figure, (Series){nullptr, MARK_DOTS, batch->count, across, up, values});
    }
    return figure;
}
