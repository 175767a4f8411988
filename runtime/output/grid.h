/* Evenly spaced points over the box of the coordinates, or over a slice of it. */
#ifndef PDEC_OUTPUT_GRID_H
#define PDEC_OUTPUT_GRID_H

#include "points/instance.h"

/* A count of 1 fixes the coordinate at `low`. A count of 0 does too, and leaves it out of what is written. */
typedef struct {
    size_t count;
    double low, high;
} PdecAxis;

/* The first coordinate varies fastest. */
typedef struct {
    size_t axis_count;
    PdecAxis axes[PDEC_MAX_COORDINATES];
} PdecGrid;

/* The coordinates' ranges, each with a count of 0. */
PdecGrid pdec_grid_box(const PdecInstance *instance);

/* Gives each of the `wanted` axes that still has a count of 0 the same count: a round one, small enough that the grid
 * is quick to write and to read. */
void pdec_grid_span(PdecGrid *grid, const bool *wanted);

size_t pdec_grid_size(const PdecGrid *grid);
double pdec_axis_value(const PdecAxis *axis, size_t index);

/* Writes `count` points from number `first` on, as [coordinate][point]. */
void pdec_grid_points(const PdecGrid *grid, size_t first, size_t count, double *coordinates);

#endif
