/* The work on single pieces and patches that lies behind locus.h. */
#ifndef PDEC_POINTS_PATCH_H
#define PDEC_POINTS_PATCH_H

#include "points/locus.h"

typedef struct {
    bool ran_out; /* of boxes */
    double doubt; /* the share of the piece that is left in boxes in which a surface folds */
} PdecDivision;

/* Covers the piece with patches, not yet measured. Boxes that surfaces run through are halved at least `depth` times.
 * Once the boxes have run out, `spare` more go to where a surface folds. */
PdecDivision pdec_piece_divide(const PdecLocus *locus, PdecPiece *piece, PdecGauge *gauge, size_t depth, size_t spare);

/* Finds the piece's patches and its measure. For isolated points it adds those to the locus's. */
void pdec_piece_measure(PdecLocus *locus, PdecPiece *piece, PdecGauge *gauge);

/* Orders the patches along the piece, where it is a curve or one swept along axes that no level reads. */
void pdec_piece_chain(const PdecLocus *locus, PdecPiece *piece, PdecGauge *gauge);

/* The measure of a rough piece, from the share of its proposals that it keeps. */
double pdec_piece_estimate(const PdecLocus *locus, const PdecPiece *piece, PdecGauge *gauge);

/* Sets the heights of a point whose base is given. Returns the measure per volume of the base there, or 0 where the
 * piece does not pass over it. */
double pdec_patch_lift(const PdecPiece *piece, const PdecPatch *patch, PdecGauge *gauge, double *point);

double pdec_patch_base_volume(const PdecPiece *piece, const PdecPatch *patch);

/* Orders the patch's axes by the slopes of its levels at its centre. */
void pdec_patch_orient(const PdecLocus *locus, const PdecPiece *piece, PdecPatch *patch, PdecGauge *gauge);

/* The stretches of one axis within which a patch's part of the piece changes smoothly. */
typedef struct {
    double *ends; /* rising, from the patch's low end to its high one */
    size_t count, capacity;
} PdecBreaks;

/* Along the patch's axis number `depth`, with the axes before it set in `point`. The caller frees the ends. */
PdecBreaks pdec_patch_breaks(const PdecPiece *piece, const PdecPatch *patch, PdecGauge *gauge, size_t depth,
                             const double *point);

/* Gauss-Legendre rules, made as they are first needed. */
typedef struct PdecRules PdecRules;
PdecRules *pdec_rules_create(void);
void pdec_rules_destroy(PdecRules *rules);

typedef struct {
    PdecRules *rules;
    size_t across;  /* nodes across the box */
    size_t least;   /* nodes in any stretch */
    bool is_volume; /* only the measure is wanted, so an axis that cannot change it takes one node */
} PdecOrder;

/* Adds the patch's nodes, not yet filtered. Returns the volume of the base that the piece's surface lies over. */
double pdec_patch_nodes(const PdecPiece *piece, const PdecPatch *patch, PdecGauge *gauge, PdecOrder order,
                        PdecPoints *points);

#endif
