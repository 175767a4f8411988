/* Nested Gauss-Legendre rules on patches, after Saye (SIAM J. Sci. Comput. 37, 2015). Along each axis the integrand
 * stays smooth until a surface passes through an edge of what is left of the patch, so the axis is broken there. */
#include "points/patch.h"

#include "base/gauss.h"
#include "base/memory.h"
#include "points/externals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_NODES = 32,
    MAX_ORDER = 512,
    SAMPLED_NODES = 1 << 16, /* by default, where points are drawn instead */
    MAX_TENSOR_AXES = 7      /* beyond them, low-discrepancy points do better */
};

struct PdecRules {
    PdecGaussNode *rules[MAX_ORDER + 1];
};

PdecRules *pdec_rules_create(void) {
    return PDEC_NEW(PdecRules, 1);
}

void pdec_rules_destroy(PdecRules *rules) {
    for (size_t i = 0; i <= MAX_ORDER; i++)
        free(rules->rules[i]);
    free(rules);
}

static const PdecGaussNode *find_rule(PdecRules *rules, size_t order) {
    if (!rules->rules[order]) {
        rules->rules[order] = PDEC_NEW(PdecGaussNode, order);
        for (size_t i = 0; i < order; i++)
            rules->rules[order][i] = pdec_gauss_node(i, order);
    }
    return rules->rules[order];
}

static void add_break(PdecBreaks *breaks, double at, double slack) {
    size_t index = 0;
    while (index < breaks->count && breaks->ends[index] < at)
        index++;
    if (!index || index == breaks->count || at - breaks->ends[index - 1] <= slack || breaks->ends[index] - at <= slack)
        return;
    if (breaks->count == breaks->capacity) {
        breaks->capacity *= 2;
        breaks->ends = pdec_reallocate(breaks->ends, breaks->capacity, sizeof(double));
    }
    memmove(breaks->ends + index + 1, breaks->ends + index, (breaks->count++ - index) * sizeof(double));
    breaks->ends[index] = at;
}

/* A polygon also has a kink at each vertex. */
static void add_vertices(PdecBreaks *breaks, const PdecPatch *patch, const PdecGauge *gauge, size_t external,
                         size_t axis) {
    const PdecPolygon *polygon = gauge->instance->context.externals->polygons[external];
    size_t plane[2] = {0, 0};
    for (size_t i = 0, found = 0; i < gauge->axis_count && found < 2; i++)
        if (gauge->ranges[i].is_space)
            plane[found++] = i;
    if (!polygon || (axis != plane[0] && axis != plane[1]))
        return;
    const size_t along = axis == plane[1], across = plane[!along];
    for (size_t i = 0; i < polygon->count; i++)
        if (polygon->vertices[i][!along] >= patch->low[across] && polygon->vertices[i][!along] <= patch->high[across])
            add_break(breaks, polygon->vertices[i][along], gauge->ranges[axis].slack);
}

PdecBreaks pdec_patch_breaks(const PdecPiece *piece, const PdecPatch *patch, PdecGauge *gauge, size_t depth,
                             const double *point) {
    const size_t axis = patch->axes[depth], inner = piece->dimension + piece->curved_count - depth - 1;
    PdecBreaks breaks = {pdec_reallocate(nullptr, 4, sizeof(double)), 2, 4};
    breaks.ends[0] = patch->low[axis];
    breaks.ends[1] = patch->high[axis];
    double edge[PDEC_MAX_COORDINATES], roots[2];
    memcpy(edge, point, gauge->axis_count * sizeof *edge);
    for (size_t k = 0; k < patch->cut_count && depth >= patch->passive_count; k++) {
        const PdecLevel *level = &gauge->instance->program->levels[patch->cuts[k]];
        for (size_t corner = 0; corner < (size_t)1 << inner && level->reads[axis]; corner++) {
            for (size_t i = 0; i < inner; i++)
                edge[patch->axes[depth + 1 + i]] =
                    (corner >> i & 1 ? patch->high : patch->low)[patch->axes[depth + 1 + i]];
            for (size_t i =
                     pdec_gauge_roots(gauge, patch->cuts[k], edge, axis, patch->low[axis], patch->high[axis], roots);
                 i-- > 0;)
                add_break(&breaks, roots[i], gauge->ranges[axis].slack);
        }
        if (level->polygon != PDEC_NONE && inner)
            add_vertices(&breaks, patch, gauge, level->polygon, axis);
    }
    return breaks;
}

typedef struct {
    const PdecPiece *piece;
    const PdecPatch *patch;
    PdecGauge *gauge;
    PdecOrder order;
    PdecPoints *points;
    double covered;
    double point[PDEC_MAX_COORDINATES];
} Nest;

static size_t choose_order(const Nest *nest, size_t depth, double width) {
    const bool is_innermost = depth + 1 == nest->piece->dimension && !nest->piece->curved_count;
    if (nest->order.is_volume && (depth < nest->patch->passive_count || is_innermost))
        return 1;
    const double share = width / nest->gauge->ranges[nest->patch->axes[depth]].size;
    const size_t order = pdec_min((size_t)(share * (double)nest->order.across) + 2, nest->order.across);
    return pdec_min(pdec_max(order, nest->order.least), MAX_ORDER);
}

static void integrate(Nest *nest, size_t depth, double weight) {
    if (depth == nest->piece->dimension) {
        const double density = pdec_patch_lift(nest->piece, nest->patch, nest->gauge, nest->point);
        if (density > 0) {
            pdec_points_add(nest->points, weight * density, nest->point);
            nest->covered += weight;
        }
        return;
    }
    const PdecBreaks breaks = pdec_patch_breaks(nest->piece, nest->patch, nest->gauge, depth, nest->point);
    for (size_t k = 0; k + 1 < breaks.count; k++) {
        const double width = breaks.ends[k + 1] - breaks.ends[k];
        const size_t order = choose_order(nest, depth, width);
        const PdecGaussNode *rule = find_rule(nest->order.rules, order);
        for (size_t i = 0; i < order; i++) {
            nest->point[nest->patch->axes[depth]] = breaks.ends[k] + width * rule[i].position;
            integrate(nest, depth + 1, weight * width * rule[i].weight);
        }
    }
    free(breaks.ends);
}

double pdec_patch_nodes(const PdecPiece *piece, const PdecPatch *patch, PdecGauge *gauge, PdecOrder order,
                        PdecPoints *points) {
    Nest nest = {piece, patch, gauge, order, points, 0, {}};
    memcpy(nest.point, patch->low, gauge->axis_count * sizeof(double));
    integrate(&nest, 0, 1);
    return nest.covered;
}

static PdecPoints sample_instead(const PdecLocus *locus, size_t nodes) {
    const size_t count = SAMPLED_NODES / DEFAULT_NODES * (nodes ? nodes : DEFAULT_NODES);
    const PdecPoints points = pdec_locus_sample(locus, count, nodes, (PdecWindow){.begin = -INFINITY, .end = INFINITY});
    pdec_points_weigh(&points, 0, locus->measure);
    return points;
}

PdecPoints pdec_locus_quadrature(const PdecLocus *locus, size_t nodes) {
    bool is_rough = locus->dimension > MAX_TENSOR_AXES;
    for (size_t i = 0; i < locus->piece_count; i++)
        is_rough |= locus->pieces[i].is_rough;
    if (is_rough)
        return sample_instead(locus, nodes);
    PdecPoints points = {.axis_count = locus->axis_count};
    for (size_t i = 0; i < locus->isolated.count; i++)
        pdec_points_add_row(&points, pdec_points_row(&locus->isolated, i));
    if (!locus->dimension)
        return points;
    /* In many dimensions fewer nodes go on each axis, so that their number grows no faster than in three. */
    const double wanted = (double)(nodes ? nodes : DEFAULT_NODES);
    const size_t across = (size_t)ceil(pow(wanted, fmin(1, 3 / (double)locus->dimension)));
    PdecOrder order = {.rules = pdec_rules_create(), .across = across};
    PdecGauge *gauge = pdec_region_gauge(&locus->region);
    for (const PdecPiece *piece = locus->pieces; piece < locus->pieces + locus->piece_count; piece++)
        for (const PdecPatch *patch = piece->patches; patch < piece->patches + piece->patch_count; patch++) {
            const bool is_slight = patch->measure < 1e-6 * piece->measure;
            order.least = is_slight ? 2 : across / (locus->dimension < 3 ? 8 : 16) + 2;
            const size_t first = points.count;
            pdec_patch_nodes(piece, patch, gauge, order, &points);
            pdec_locus_filter(locus, piece, gauge, &points, first);
        }
    pdec_gauge_destroy(gauge);
    pdec_rules_destroy(order.rules);
    return points;
}
