/* The signed distance from a polygon, negative inside. */
#ifndef PDEC_POINTS_POLYGON_H
#define PDEC_POINTS_POLYGON_H

#include "points/instance.h"

typedef struct {
    double low[2], high[2];
} PdecEdgeBounds;

typedef struct {
    double (*vertices)[2]; /* anticlockwise, all distinct from their neighbours; the first is repeated at the end */
    size_t count;
    PdecEdgeBounds *bounds; /* a binary tree over runs of edges, stored as a heap */
} PdecPolygon;

/* Reports and returns nullptr where the vertices enclose nothing or the edges cross. */
PdecPolygon *pdec_polygon_read(const PdecInstance *instance, const PdecExternal *external,
                               PdecDiagnostics *diagnostics);
void pdec_polygon_destroy(PdecPolygon *polygon);

double pdec_polygon_evaluate(const PdecPolygon *polygon, const PdecPartial *partial, const double *point);

#endif
