/* A function tabulated on a rectilinear grid. Both smooth kinds are tensor products of cubic Hermite pieces, and differ
 * only in the slopes at the nodes. */
#ifndef PDEC_POINTS_FIELD_H
#define PDEC_POINTS_FIELD_H

#include "points/instance.h"

enum {
    PDEC_MAX_FIELD_AXES = 6 /* a point costs 4 to this power */
};

typedef struct {
    double *nodes; /* rising */
    size_t count;  /* at least 2 */
    size_t stride; /* in nodes of the grid; the first axis runs fastest */
    double period; /* 0 where the coordinate is not periodic */
} PdecFieldAxis;

typedef struct {
    PdecInterpolation interpolation;
    size_t axis_count, node_count;
    PdecFieldAxis axes[PDEC_MAX_FIELD_AXES];
    /* [set][node]: the derivative by each axis whose bit is in the set. So the values come first, and `linear` and
     * `step` have nothing else. */
    double *data;
} PdecField;

/* Reports and returns nullptr where the table is no full grid. */
PdecField *pdec_field_read(const PdecInstance *instance, const PdecExternal *external, PdecDiagnostics *diagnostics);
void pdec_field_destroy(PdecField *field);

/* Works out the derivatives at the nodes from the values. */
void pdec_field_fit(PdecField *field);

/* The i for which the value lies from node i up to node i + 1, or the nearest such. */
size_t pdec_field_interval(const PdecFieldAxis *axis, double value);

/* Beyond the grid the field keeps the value at its edge. `step` holds a node's value up to the next node. */
double pdec_field_evaluate(const PdecField *field, const PdecPartial *partial, const double *point);

#endif
