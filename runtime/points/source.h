/* Where a kernel's points come from: a sampled place, or the rows of a table. */
#ifndef PDEC_POINTS_SOURCE_H
#define PDEC_POINTS_SOURCE_H

#include "points/batch.h"

typedef struct PdecSource PdecSource;

typedef struct {
    size_t dimension; /* of the place: 0 for isolated points */
    double measure;   /* its length, area or volume over the coordinates that it spans; for points, their number */
    size_t size;      /* how many points there are: a table's rows or isolated points; 0 for a continuum */
    size_t missing_rows, outside_rows; /* of a table, left out */
} PdecExtent;

typedef struct {
    uint64_t key; /* equal keys give equal points */
    size_t count; /* a finite source gives all of its points, in order, if it has no more than this */
    /* Where end > begin, only times within that part of the time range, which runs from 0 to 1. A place that has no
     * points there gives an empty batch. */
    double begin, end;
    size_t nodes; /* of each quadrature that the kernel reads; 0 for a default */
    /* Asks for a Gauss rule over the whole place, where one of about `count` nodes exists in two or three dimensions.
     */
    bool is_rule;
    /* Where there is one coordinate, crowds some points towards the ends, where thin layers and fast transients lie.
     * The weights make up for it. */
    bool is_graded;
} PdecDraw;

/* Reports and returns nullptr where the place has no points or its table lacks a column. */
PdecSource *pdec_source_create(const PdecInstance *instance, size_t place, size_t kernel, PdecDiagnostics *diagnostics);
void pdec_source_destroy(PdecSource *source);

PdecExtent pdec_source_extent(const PdecSource *source);

/* Evenly spread points, ready to run. The caller destroys the batch. */
PdecBatch *pdec_source_draw(const PdecSource *source, PdecDraw draw);

/* Likewise at given points, stored [coordinate][point], for a kernel whose only inputs are integrals. */
PdecBatch *pdec_source_at(const PdecSource *source, const double *coordinates, size_t count, size_t nodes);

#endif
