/* A growing list of weighted points, on their way into a batch. */
#ifndef PDEC_POINTS_POINTS_H
#define PDEC_POINTS_POINTS_H

#include <stddef.h>

typedef struct {
    size_t axis_count, count, capacity;
    double *rows; /* each a weight, the coordinates and the normal; released with free() */
} PdecPoints;

static inline double *pdec_points_row(const PdecPoints *points, size_t index) {
    return points->rows + index * (1 + 2 * points->axis_count);
}

/* Makes room for `count` in all. */
void pdec_points_reserve(PdecPoints *points, size_t count);

/* The normal starts as zero. */
void pdec_points_add(PdecPoints *points, double weight, const double *point);
void pdec_points_add_row(PdecPoints *points, const double *row);

/* Of the weights from `first` on: their sum, and scaling them to a given sum. */
double pdec_points_total(const PdecPoints *points, size_t first);
void pdec_points_weigh(const PdecPoints *points, size_t first, double total);

#endif
