#include "output/grid.h"

#include "base/memory.h"

PdecGrid pdec_grid_box(const PdecInstance *instance) {
    PdecGrid grid = {.axis_count = instance->program->coordinate_count};
    for (size_t a = 0; a < grid.axis_count; a++) {
        const PdecRange range = pdec_range(instance, a);
        grid.axes[a] = (PdecAxis){0, range.low, range.high};
    }
    return grid;
}

void pdec_grid_span(PdecGrid *grid, const bool *wanted) {
    static const size_t counts[] = {201, 101, 21, 11, 5, 5, 3, 3, 3}; /* by the number of axes */
    enum {
        MOST_AXES = 14 /* beyond these, even the corners alone are too many */
    };
    size_t open = 0;
    for (size_t a = 0; a < grid->axis_count; a++)
        open += wanted[a] && grid->axes[a].count == 0;
    for (size_t a = 0, spanned = 0; a < grid->axis_count; a++) {
        PdecAxis *axis = &grid->axes[a];
        if (!wanted[a] || axis->count)
            continue;
        if (spanned++ < MOST_AXES)
            axis->count = open <= PDEC_LENGTH(counts) ? counts[open - 1] : 2;
        else
            *axis = (PdecAxis){1, (axis->low + axis->high) / 2, axis->high};
    }
}

size_t pdec_grid_size(const PdecGrid *grid) {
    size_t size = 1;
    for (size_t a = 0; a < grid->axis_count; a++)
        size *= pdec_max(grid->axes[a].count, 1);
    return size;
}

double pdec_axis_value(const PdecAxis *axis, size_t index) {
    if (index == 0)
        return axis->low;
    const double last = (double)(axis->count - 1), step = (double)index;
    /* One division, last, so that round ranges give round points. */
    return index + 1 == axis->count ? axis->high : (axis->low * (last - step) + axis->high * step) / last;
}

void pdec_grid_points(const PdecGrid *grid, size_t first, size_t count, double *coordinates) {
    size_t period = 1;
    for (size_t a = 0; a < grid->axis_count; a++) {
        const size_t length = pdec_max(grid->axes[a].count, 1);
        for (size_t i = 0; i < count; i++)
            coordinates[a * count + i] = pdec_axis_value(&grid->axes[a], (first + i) / period % length);
        period *= length;
    }
}
