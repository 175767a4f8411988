/* A place in the form that points are drawn from and integrals are taken over.
 *
 * A locus is made of *pieces*: the whole volume, or each face, curve or point that equalities and the boundary pick. A
 * piece is covered by *patches*, boxes so small that it is a smooth graph over some of their axes, the *base*; the
 * others are *heights*, found as roots. Patches only propose points. What belongs to the place is always settled by
 * testing the point itself. */
#ifndef PDEC_POINTS_LOCUS_H
#define PDEC_POINTS_LOCUS_H

#include "base/arena.h"
#include "points/points.h"
#include "points/region.h"

enum {
    PDEC_MAX_ALTERNATIVES = 1024, /* ways in which the equalities of a condition can hold */
    PDEC_MAX_CURVED = 4,          /* curved surfaces that meet in a piece */
    PDEC_MAX_RESOLVED = 4 /* coordinates that curved levels may read before patches give way to plain rejection */
};

typedef struct {
    double *low, *high; /* for each coordinate; equal where the piece fixes it */
    /* The base, those that no level here reads first and the steepest last, then the heights. */
    uint8_t *axes;
    size_t passive_count;
    size_t *cuts; /* levels whose surfaces may run through it */
    size_t cut_count;
    size_t root;      /* which of a line's roots is its own */
    double measure;   /* of the piece within it */
    double density;   /* the mean of that measure per volume of the base */
    bool is_reversed; /* the piece runs through it from the high end of the last base axis */
} PdecPatch;

typedef struct {
    double *fixed;                  /* for each coordinate: its value, or NaN */
    size_t curved[PDEC_MAX_CURVED]; /* levels that are zero on it */
    size_t curved_count;
    size_t dimension;
    bool is_rough; /* it is not resolved: a patch is the whole box, and a surface has one for each axis and root */
    PdecPatch *patches;
    size_t patch_count;
    PdecPatch *hull; /* one patch round all the others, where the piece fills enough of it; else nullptr */
    double measure;
} PdecPiece;

typedef struct {
    PdecArena *arena;
    PdecRegionTest region;
    size_t axis_count;
    size_t time;  /* the coordinate, or PDEC_NONE */
    bool *is_cut; /* for each level: it is read by an inequality, and so can bound a piece */
    PdecPiece *pieces;
    size_t piece_count; /* 0 where the place has no points */
    size_t dimension;
    double measure;
    bool is_mixed;         /* `or` joins a part of a lower dimension to the rest, and it has no share of the points */
    bool is_too_branched;  /* past PDEC_MAX_ALTERNATIVES, and so without pieces */
    bool is_too_intricate; /* its surfaces bend too often to be resolved */
    PdecPoints isolated;   /* all the points, where the dimension is 0 */
} PdecLocus;

/* With `at`, the locus spans space, at the time and parameters of that point. */
PdecLocus *pdec_locus_create(const PdecInstance *instance, const PdecPlace *place, const double *at);
void pdec_locus_destroy(PdecLocus *locus);

/* Drops those of the points from `first` on that are not the piece's, and gives the others their normals. Where pieces
 * overlap, a point is the earlier one's. */
void pdec_locus_filter(const PdecLocus *locus, const PdecPiece *piece, PdecGauge *gauge, PdecPoints *points,
                       size_t first);

/* A part of time, with both ends. */
typedef struct {
    double begin, end;
    bool is_graded; /* see PdecDraw */
} PdecWindow;

double pdec_locus_measure_within(const PdecLocus *locus, PdecWindow window);

/* `count` evenly spread points of a continuum, or fewer if they cannot be found. The weights add up to 1. */
PdecPoints pdec_locus_sample(const PdecLocus *locus, size_t count, uint64_t key, PdecWindow window);

/* A quadrature with about `nodes` across the box along each axis, or a default for 0. The weights carry the measure. */
PdecPoints pdec_locus_quadrature(const PdecLocus *locus, size_t nodes);

#endif
