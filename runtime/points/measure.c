/* Measures a piece's patches, and leaves them fit to draw from: none is empty, and few proposals are wasted. */
#include "points/patch.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    CURVE_PARTS = 4, /* of a stretch of a curve, so that its slope is nearly even in each */
    DEPTH_STEP = 6,
    MAX_DEPTH = 60,
    FIRST_SPARE = 20000, /* boxes */
    MAX_SPARE = 16 * FIRST_SPARE
};

/* The least share of a box's proposals that should be kept. */
constexpr double fair_yield = 0.125;

/* No number of boxes makes an edge smooth, but those along it soon hold less than this share of a piece. */
constexpr double fair_doubt = 0.02;

typedef struct {
    PdecLocus *locus;
    PdecPiece *piece;
    PdecGauge *gauge;
    PdecOrder order;
    PdecPoints nodes;
    PdecPatch *kept;
    size_t kept_count;
    double proposed; /* the measure that the kept patches would have if they were full */
    bool is_solid;   /* any of them */
} Measurer;

static void add_isolated(Measurer *measurer, const double *row) {
    PdecPoints *isolated = &measurer->locus->isolated;
    for (size_t k = 0; k < isolated->count; k++) {
        bool is_same = true;
        for (size_t i = 0; i < isolated->axis_count; i++)
            is_same &= fabs(pdec_points_row(isolated, k)[1 + i] - row[1 + i]) <= 2 * measurer->gauge->ranges[i].slack;
        if (is_same)
            return;
    }
    pdec_points_add_row(isolated, row);
    measurer->piece->measure++;
}

/* A point or a line where surfaces merely cross is on them all within their slack, and can catch a node. */
static bool is_solid(const Measurer *measurer, const PdecPatch *patch, size_t node_count) {
    const double filled = patch->measure / (patch->density * pdec_patch_base_volume(measurer->piece, patch));
    bool is_thick = 4 * measurer->nodes.count >= node_count;
    for (size_t i = 0; i < measurer->piece->dimension; i++) {
        const size_t axis = patch->axes[i];
        is_thick &= filled * (patch->high[axis] - patch->low[axis]) > 8 * measurer->gauge->ranges[axis].slack;
    }
    return is_thick;
}

/* Returns whether anything of the piece's surface, its own or not, lies over the base. */
static bool measure_patch(Measurer *measurer, PdecPatch patch) {
    PdecPiece *piece = measurer->piece;
    PdecPoints *nodes = &measurer->nodes;
    nodes->count = 0;
    const double covered = pdec_patch_nodes(piece, &patch, measurer->gauge, measurer->order, nodes);
    const size_t node_count = nodes->count;
    if (!node_count)
        return false;
    patch.density = pdec_points_total(nodes, 0) / covered;
    pdec_locus_filter(measurer->locus, piece, measurer->gauge, nodes, 0);
    if (!piece->dimension && nodes->count) {
        add_isolated(measurer, nodes->rows);
    } else if (nodes->count) {
        patch.measure = pdec_points_total(nodes, 0);
        piece->measure += patch.measure;
        measurer->proposed += patch.density * pdec_patch_base_volume(piece, &patch);
        measurer->is_solid |= is_solid(measurer, &patch, node_count);
        PDEC_PUSH(measurer->locus->arena, measurer->kept, measurer->kept_count, patch);
    }
    return true;
}

static void measure_roots(Measurer *measurer, PdecPatch patch) {
    if (measure_patch(measurer, patch) && measurer->piece->curved_count == 1) {
        patch.root = 1;
        measure_patch(measurer, patch);
    }
}

/* Where levels read one axis of the base alone, the patch is cut to the stretches that the piece covers. Nothing is
 * then rejected, so stratified points stay evenly spaced. */
static void measure_stretches(Measurer *measurer, const PdecPatch *patch) {
    const size_t axis = patch->axes[patch->passive_count], axes = measurer->locus->axis_count;
    const size_t parts = measurer->piece->curved_count ? CURVE_PARTS : 1;
    const PdecBreaks breaks =
        pdec_patch_breaks(measurer->piece, patch, measurer->gauge, patch->passive_count, patch->low);
    for (size_t i = 0; i < (breaks.count - 1) * parts; i++) {
        const double start = breaks.ends[i / parts], width = (breaks.ends[i / parts + 1] - start) / (double)parts;
        PdecPatch part = *patch;
        part.low = pdec_arena_copy(measurer->locus->arena, patch->low, axes, sizeof(double));
        part.high = pdec_arena_copy(measurer->locus->arena, patch->high, axes, sizeof(double));
        part.low[axis] = start + width * (double)(i % parts);
        part.high[axis] = part.low[axis] + width;
        part.cut_count = 0;
        measure_roots(measurer, part);
    }
    free(breaks.ends);
}

static void measure_patches(Measurer *measurer) {
    PdecPiece *piece = measurer->piece;
    measurer->kept = nullptr;
    measurer->kept_count = 0;
    measurer->proposed = piece->measure = 0;
    for (const PdecPatch *patch = piece->patches; patch < piece->patches + piece->patch_count; patch++) {
        if (patch->cut_count && patch->passive_count + 1 == piece->dimension)
            measure_stretches(measurer, patch);
        else
            measure_roots(measurer, *patch);
    }
    piece->patches = measurer->kept;
    piece->patch_count = measurer->kept_count;
    if (piece->dimension && !measurer->is_solid)
        measurer->proposed = piece->measure = 0;
}

/* One low-discrepancy set over the hull is more even than one that is dealt out among patches. */
static void find_hull(const PdecLocus *locus, PdecPiece *piece, PdecGauge *gauge) {
    PdecPatch hull = {.low = pdec_arena_copy(locus->arena, piece->patches->low, locus->axis_count, sizeof(double)),
                      .high = pdec_arena_copy(locus->arena, piece->patches->high, locus->axis_count, sizeof(double)),
                      .measure = piece->measure,
                      .density = 1};
    for (size_t k = 1; k < piece->patch_count; k++)
        for (size_t i = 0; i < locus->axis_count; i++) {
            hull.low[i] = fmin(hull.low[i], piece->patches[k].low[i]);
            hull.high[i] = fmax(hull.high[i], piece->patches[k].high[i]);
        }
    pdec_patch_orient(locus, piece, &hull, gauge);
    if (piece->measure >= fair_yield * pdec_patch_base_volume(piece, &hull))
        piece->hull = pdec_arena_copy(locus->arena, &hull, 1, sizeof hull);
}

/* A patch for each axis that the surface's level reads, as the height, and for each root along it. */
static void add_rough_surface(Measurer *measurer, PdecPatch patch) {
    const size_t last = measurer->piece->dimension;
    const uint8_t *axes = patch.axes;
    for (size_t i = 2 * patch.passive_count; i < 2 * (last + 1); i++) {
        patch.axes = pdec_arena_copy(measurer->locus->arena, axes, last + 1, 1);
        patch.axes[last] = axes[i / 2];
        patch.axes[i / 2] = axes[last];
        patch.root = i % 2;
        patch.measure = pdec_patch_base_volume(measurer->piece, &patch);
        PDEC_PUSH(measurer->locus->arena, measurer->kept, measurer->kept_count, patch);
    }
}

static void measure_rough(Measurer *measurer) {
    PdecPiece *piece = measurer->piece;
    for (PdecPatch *patch = piece->patches; patch < piece->patches + piece->patch_count; patch++) {
        patch->density = 1;
        patch->measure = pdec_patch_base_volume(piece, patch);
        if (piece->curved_count == 1)
            add_rough_surface(measurer, *patch);
    }
    if (piece->curved_count == 1) {
        piece->patches = measurer->kept;
        piece->patch_count = measurer->kept_count;
    }
    piece->measure = piece->patch_count ? pdec_piece_estimate(measurer->locus, piece, measurer->gauge) : 0;
}

/* Divides the piece again with ever more boxes, until few are in doubt. */
static bool resolve(const Measurer *measurer) {
    for (size_t spare = FIRST_SPARE; spare <= MAX_SPARE; spare *= 4)
        if (pdec_piece_divide(measurer->locus, measurer->piece, measurer->gauge, 0, spare).doubt <= fair_doubt)
            return true;
    return false;
}

/* A thin channel whose two walls are one level folds in any box, yet both walls are found. Then more boxes change
 * nothing. */
static bool is_settled(Measurer *measurer) {
    double measures[2];
    for (size_t i = 0; i < 2; i++) {
        pdec_piece_divide(measurer->locus, measurer->piece, measurer->gauge, 0, i ? 0 : FIRST_SPARE);
        measure_patches(measurer);
        measures[i] = measurer->piece->measure;
    }
    return fabs(measures[0] - measures[1]) < 1e-5 * measures[1];
}

void pdec_piece_measure(PdecLocus *locus, PdecPiece *piece, PdecGauge *gauge) {
    Measurer measurer = {.locus = locus, .piece = piece, .gauge = gauge, .nodes = {.axis_count = locus->axis_count}};
    measurer.order = (PdecOrder){pdec_rules_create(), 0, piece->dimension + piece->curved_count < 4 ? 6 : 4, true};
    for (size_t depth = 0; depth <= MAX_DEPTH; depth += DEPTH_STEP) {
        const PdecDivision division = pdec_piece_divide(locus, piece, gauge, depth, 0);
        if (piece->is_rough) {
            measure_rough(&measurer);
            break;
        }
        if (depth == 0 && division.doubt > fair_doubt && !locus->is_too_intricate && !resolve(&measurer))
            locus->is_too_intricate = !is_settled(&measurer);
        else
            measure_patches(&measurer);
        if (division.ran_out || piece->measure >= fair_yield * measurer.proposed)
            break;
    }
    if (piece->dimension > 1 && !piece->curved_count && piece->patch_count > 1)
        find_hull(locus, piece, gauge);
    pdec_piece_chain(locus, piece, gauge);
    free(measurer.nodes.rows);
    pdec_rules_destroy(measurer.order.rules);
}
