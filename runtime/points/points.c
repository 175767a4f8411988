#include "points/points.h"

#include "base/memory.h"

#include <string.h>

void pdec_points_reserve(PdecPoints *points, size_t count) {
    if (count <= points->capacity)
        return;
    points->capacity = pdec_max(2 * points->capacity, count);
    points->rows = pdec_reallocate(points->rows, points->capacity, (1 + 2 * points->axis_count) * sizeof(double));
}

void pdec_points_add(PdecPoints *points, double weight, const double *point) {
    const size_t axes = points->axis_count;
    if (points->count == points->capacity)
        pdec_points_reserve(points, points->count + 16);
    double *row = pdec_points_row(points, points->count++);
    row[0] = weight;
    for (size_t i = 0; i < axes; i++) {
        row[1 + i] = point[i];
        row[1 + axes + i] = 0;
    }
}

void pdec_points_add_row(PdecPoints *points, const double *row) {
    pdec_points_add(points, row[0], row + 1);
    memcpy(pdec_points_row(points, points->count - 1), row, (1 + 2 * points->axis_count) * sizeof *row);
}

double pdec_points_total(const PdecPoints *points, size_t first) {
    double sum = 0;
    for (size_t i = first; i < points->count; i++)
        sum += *pdec_points_row(points, i);
    return sum;
}

void pdec_points_weigh(const PdecPoints *points, size_t first, double total) {
    const double factor = total / pdec_points_total(points, first);
    for (size_t i = first; i < points->count; i++)
        *pdec_points_row(points, i) *= factor;
}
