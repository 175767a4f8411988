/* Values at scattered points, such as those of a boundary or a table, as a figure. */
#ifndef PDEC_RESULTS_PICTURE_SCATTER_H
#define PDEC_RESULTS_PICTURE_SCATTER_H

#include "results/picture/slice.h"

/* The coordinates along which the batch's points spread. Count 0 for a single point. */
Plane scatter_plane(const PdecProgram *program, const PdecBatch *batch);

/* Dots, thinned where they are more than a picture can show. */
Series scatter_series(PdecArena *arena, const char *name, const double *x, const double *y, size_t count);

/* Dots against one coordinate, or coloured dots on a plane. Many points on a plane become a map, where each pixel
 * shows the value of the largest magnitude among those that fall into it. The values must outlive the figure. */
Figure scatter_figure(const Album *album, const PdecProgram *program, const PdecBatch *batch, const char *title,
                      const double *values);

#endif
