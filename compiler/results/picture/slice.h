/* A kernel's values along a line or over a plane through the domain, as a curve or a map. */
#ifndef PDEC_RESULTS_PICTURE_SLICE_H
#define PDEC_RESULTS_PICTURE_SLICE_H

#include "output/grid.h"
#include "output/outputs.h"
#include "results/picture/figure.h"

/* The coordinates that a picture spans, across and up. */
typedef struct {
    size_t count;
    size_t axes[2];
} Plane;

/* The first two of the `wanted` coordinates, taking space before time and time before parameters. */
Plane plane_choose(const PdecProgram *program, const bool *wanted);

/* A figure with the plane's labels, and nothing in it yet. */
Figure plane_figure(const PdecProgram *program, Plane plane, const char *title);

/* How many points a picture of the kernel can afford, of the `wanted` ones. */
size_t evaluator_afford(const PdecEvaluator *evaluator, size_t wanted);

typedef struct {
    const PdecProgram *program;
    Plane plane;
    PdecAxis axes[2];
    const char *where; /* " at t = 1", or "" */
    size_t count;
    const double *abscissae; /* of a curve */
    double *values;          /* [component][point] */
} Slice;

/* Coordinates with a count of 1 in `at` are fixed there. Where more than two are left, time is fixed at its end and
 * the others in the middle. The values live in the album's arena. */
Slice slice_take(const Album *album, const PdecEvaluator *evaluator, const PdecGrid *at);

/* The curve or map of one row of values. The slice must span a coordinate. */
Figure slice_figure(PdecArena *arena, const Slice *slice, const char *name, const double *values);

/* A figure of each column that varies on the slice. Reports and returns false where none does. */
bool album_add_outputs(Album *album, const PdecOutputs *outputs, const PdecGrid *at, PdecDiagnostics *diagnostics);

/* Figures that together give an idea of each column, with slices at several times. It stops once the album has `most`.
 */
void album_add_overview(Album *album, const PdecOutputs *outputs, size_t most);

#endif
