/* Puts the patches of a curve end to end, so that points which are equally spaced among them are so along the curve. */
#include "points/patch.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CHAINED = 1500 /* the time goes with its square, and a curve of more patches has few points in each */
};

/* A point just within one end of the patch, since at the end itself the curve leaves the patch's heights. */
static void find_end(const PdecPiece *piece, const PdecPatch *patch, PdecGauge *gauge, bool is_high, double *point) {
    const size_t axis = patch->axes[piece->dimension - 1];
    memcpy(point, patch->low, gauge->axis_count * sizeof *point);
    point[axis] += (is_high ? 0.99 : 0.01) * (patch->high[axis] - patch->low[axis]);
    pdec_patch_lift(piece, patch, gauge, point);
    for (size_t i = 0; i < gauge->axis_count; i++)
        point[i] /= gauge->ranges[i].size;
}

static size_t nearest_end(const double *ends, const bool *is_taken, size_t count, size_t axes, const double *point) {
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t end = 0; end < 2 * count; end++) {
        if (is_taken[end / 2])
            continue;
        double distance = 0;
        for (size_t i = 0; i < axes; i++)
            distance += fabs(ends[end * axes + i] - point[i]);
        if (distance < least) {
            least = distance;
            nearest = end;
        }
    }
    return nearest;
}

void pdec_piece_chain(const PdecLocus *locus, PdecPiece *piece, PdecGauge *gauge) {
    const size_t count = piece->patch_count, axes = locus->axis_count;
    bool is_curve = piece->curved_count && count <= MAX_CHAINED;
    for (size_t i = 0; i < count; i++)
        is_curve &= piece->patches[i].passive_count + 1 == piece->dimension;
    if (!is_curve)
        return;
    double *ends = PDEC_NEW(double, 2 * count * axes);
    bool *is_taken = PDEC_NEW(bool, count);
    for (size_t end = 0; end < 2 * count; end++)
        find_end(piece, &piece->patches[end / 2], gauge, end % 2, ends + end * axes);
    PdecPatch *chain = PDEC_MAKE(locus->arena, PdecPatch, count);
    for (size_t i = 0, entry = 0; i < count; i++) {
        chain[i] = piece->patches[entry / 2];
        chain[i].is_reversed = entry % 2;
        is_taken[entry / 2] = true;
        entry = nearest_end(ends, is_taken, count, axes, ends + (entry ^ 1) * axes);
    }
    piece->patches = chain;
    free(is_taken);
    free(ends);
}
