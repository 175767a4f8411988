#include "points/patch.h"

#include <math.h>

enum {
    NEWTON_STEPS = 30
};

typedef double Matrix[PDEC_MAX_CURVED][PDEC_MAX_CURVED + 1];

/* Solves for the last column in place, and returns the size of the determinant. */
static double eliminate(Matrix matrix, size_t size) {
    double determinant = 1;
    for (size_t k = 0; k < size; k++) {
        size_t pivot = k;
        for (size_t i = k + 1; i < size; i++)
            pivot = fabs(matrix[i][k]) > fabs(matrix[pivot][k]) ? i : pivot;
        const double lead = matrix[pivot][k];
        determinant *= lead;
        for (size_t j = 0; j <= size; j++) {
            const double value = matrix[pivot][j] / lead;
            matrix[pivot][j] = matrix[k][j];
            matrix[k][j] = value;
        }
        for (size_t i = 0; i < size; i++)
            for (size_t j = size; i != k && j > k; j--)
                matrix[i][j] -= matrix[i][k] * matrix[k][j];
    }
    return fabs(determinant);
}

/* Evaluates the piece's levels at the point, and sets up Newton's step in the heights. */
static void linearise(const PdecPiece *piece, const uint8_t *heights, PdecGauge *gauge, const double *point,
                      Matrix matrix) {
    pdec_gauge_load(gauge, 0, point);
    for (size_t i = 0; i < piece->curved_count; i++) {
        pdec_gauge_evaluate(gauge, piece->curved[i], 1);
        for (size_t j = 0; j < piece->curved_count; j++)
            matrix[i][j] = pdec_gauge_slope(gauge, piece->curved[i], heights[j], 0);
        matrix[i][piece->curved_count] = pdec_gauge_value(gauge, piece->curved[i], 0);
    }
}

static bool intersect(const PdecPiece *piece, const PdecPatch *patch, PdecGauge *gauge, double *point) {
    const uint8_t *heights = patch->axes + piece->dimension;
    for (size_t i = 0; i < piece->curved_count; i++)
        point[heights[i]] = (patch->low[heights[i]] + patch->high[heights[i]]) / 2;
    for (size_t step = 0; step < NEWTON_STEPS; step++) {
        Matrix matrix = {};
        linearise(piece, heights, gauge, point, matrix);
        if (!(eliminate(matrix, piece->curved_count) > 0))
            return false;
        bool has_settled = true, is_inside = true;
        for (size_t i = 0; i < piece->curved_count; i++) {
            const size_t axis = heights[i];
            const double slack = gauge->ranges[axis].slack, margin = piece->dimension ? 0 : slack;
            point[axis] -= matrix[i][piece->curved_count];
            has_settled &= fabs(matrix[i][piece->curved_count]) <= slack;
            is_inside &= point[axis] >= patch->low[axis] - margin && point[axis] <= patch->high[axis] + margin;
        }
        if (has_settled)
            return is_inside;
    }
    return false;
}

/* The volume that the levels' gradients span, which the coarea formula turns into the piece's measure. */
static double gradient_volume(const PdecPiece *piece, const PdecGauge *gauge, bool in_space) {
    Matrix gram = {};
    for (size_t axis = 0; axis < gauge->axis_count; axis++) {
        if (!isnan(piece->fixed[axis]) || (in_space && !gauge->ranges[axis].is_space))
            continue;
        for (size_t i = 0; i < piece->curved_count; i++)
            for (size_t j = 0; j < piece->curved_count; j++)
                gram[i][j] += pdec_gauge_slope(gauge, piece->curved[i], axis, 0) *
                              pdec_gauge_slope(gauge, piece->curved[j], axis, 0);
    }
    return sqrt(piece->curved_count == 1 ? gram[0][0] : eliminate(gram, piece->curved_count));
}

/* A rough surface is met by lines along every axis. Each takes a share by how squarely it meets it. */
static double height_share(const PdecPiece *piece, const PdecPatch *patch, const PdecGauge *gauge) {
    double sum = 0, own = 0;
    for (size_t i = 0; i <= piece->dimension; i++) {
        own = fabs(pdec_gauge_slope(gauge, piece->curved[0], patch->axes[i], 0)) * gauge->ranges[patch->axes[i]].size;
        sum += own;
    }
    return own / sum;
}

double pdec_patch_lift(const PdecPiece *piece, const PdecPatch *patch, PdecGauge *gauge, double *point) {
    if (!piece->curved_count)
        return 1;
    const uint8_t *heights = patch->axes + piece->dimension;
    if (piece->curved_count == 1) {
        double roots[2];
        if (pdec_gauge_roots(gauge, piece->curved[0], point, *heights, patch->low[*heights], patch->high[*heights],
                             roots) <= patch->root)
            return 0;
        point[*heights] = roots[patch->root];
    } else if (!intersect(piece, patch, gauge, point)) {
        return 0;
    }
    if (!piece->dimension)
        return 1;
    Matrix matrix = {};
    /* The search for a single root mostly ends with a look at the root itself. */
    if (piece->curved_count == 1 && gauge->columns[(size_t)*heights * PDEC_MAX_LANES] == point[*heights])
        matrix[0][0] = pdec_gauge_slope(gauge, piece->curved[0], *heights, 0);
    else
        linearise(piece, heights, gauge, point, matrix);
    /* A surface that moves is measured by its area at each time, not by its area in space-time. */
    const double in_space = gradient_volume(piece, gauge, true);
    double density =
        (in_space > 0 ? in_space : gradient_volume(piece, gauge, false)) / eliminate(matrix, piece->curved_count);
    if (piece->is_rough && piece->curved_count == 1)
        density *= height_share(piece, patch, gauge);
    return isfinite(density) ? density : 0;
}

double pdec_patch_base_volume(const PdecPiece *piece, const PdecPatch *patch) {
    double volume = 1;
    for (size_t i = 0; i < piece->dimension; i++)
        volume *= patch->high[patch->axes[i]] - patch->low[patch->axes[i]];
    return volume;
}

/* The level's gradient at the loaded point, across the patch, with a largest component of 1. */
static void scaled_gradient(const PdecPatch *patch, PdecGauge *gauge, size_t level, double *gradient) {
    pdec_gauge_evaluate(gauge, level, 1);
    double largest = 0;
    for (size_t i = 0; i < gauge->axis_count; i++) {
        gradient[i] = pdec_gauge_slope(gauge, level, i, 0) * (patch->high[i] - patch->low[i]);
        largest = fmax(largest, fabs(gradient[i]));
    }
    for (size_t i = 0; i < gauge->axis_count; i++)
        gradient[i] = isfinite(gradient[i] / largest) ? gradient[i] / largest : 0;
}

/* Heights are the pivots of the elimination of the piece's gradients, and rank above all other axes. */
static void rank_heights(const PdecPiece *piece, const PdecPatch *patch, PdecGauge *gauge, double *ranks) {
    double gradients[PDEC_MAX_CURVED][PDEC_MAX_COORDINATES] = {};
    for (size_t i = 0; i < piece->curved_count; i++)
        scaled_gradient(patch, gauge, piece->curved[i], gradients[i]);
    for (size_t k = 0; k < piece->curved_count; k++) {
        size_t pivot = 0;
        double largest = -2;
        for (size_t i = 0; i < gauge->axis_count; i++) {
            const double size = ranks[i] < 0 ? -1 : fabs(gradients[k][i]);
            if (isnan(piece->fixed[i]) && isfinite(ranks[i]) && size > largest) {
                largest = size;
                pivot = i;
            }
        }
        ranks[pivot] = INFINITY;
        for (size_t i = k + 1; i < piece->curved_count && largest > 0; i++) {
            const double factor = gradients[i][pivot] / gradients[k][pivot];
            for (size_t j = 0; j < gauge->axis_count; j++)
                gradients[i][j] -= factor * gradients[k][j];
        }
    }
}

void pdec_patch_orient(const PdecLocus *locus, const PdecPiece *piece, PdecPatch *patch, PdecGauge *gauge) {
    double centre[PDEC_MAX_COORDINATES], ranks[PDEC_MAX_COORDINATES] = {}, gradient[PDEC_MAX_COORDINATES] = {};
    for (size_t i = 0; i < gauge->axis_count; i++) {
        centre[i] = (patch->low[i] + patch->high[i]) / 2;
        ranks[i] = -1;
    }
    pdec_gauge_load(gauge, 0, centre);
    for (size_t k = 0; k < patch->cut_count; k++) {
        scaled_gradient(patch, gauge, patch->cuts[k], gradient);
        for (size_t i = 0; i < gauge->axis_count; i++)
            if (gauge->instance->program->levels[patch->cuts[k]].reads[i])
                ranks[i] = fmax(ranks[i], 0) + fabs(gradient[i]);
    }
    rank_heights(piece, patch, gauge, ranks);
    patch->axes = PDEC_MAKE(locus->arena, uint8_t, gauge->axis_count);
    patch->passive_count = 0;
    for (size_t i = 0, count = 0; i < gauge->axis_count; i++) {
        if (!isnan(piece->fixed[i]))
            continue;
        size_t at = count++;
        for (; at && ranks[patch->axes[at - 1]] > ranks[i]; at--)
            patch->axes[at] = patch->axes[at - 1];
        patch->axes[at] = (uint8_t)i;
        patch->passive_count += ranks[i] < 0;
    }
}
