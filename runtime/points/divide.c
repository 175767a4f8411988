/* Covers a piece with patches, by halving boxes until each holds at most one smooth surface. It goes breadth first, so
 * that when the boxes run out, all of the piece is resolved equally well. */
#include "points/patch.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BASE_BOXES = 12000,
    BOXES_PER_LEVEL = 400,
    MAX_PLANE_BOXES = 200000,
    /* Halvings along each axis, towards where smooth surfaces cross. The error in a volume falls twice as fast. */
    VOLUME_CROSSINGS = 9,
    SURFACE_CROSSINGS = 20
};

/* Off centre, so that no face of a box lies on a round number, where users' surfaces are. */
constexpr double split_ratio = 0.48630137;
/* The cosine of the angle through which a smooth level's gradient may turn, from a box's centre to its corners. */
constexpr double straight = 0.97;
/* Likewise, beyond which its surface may well be no graph over the base. */
constexpr double folded = 0.5;
/* Shares of a side that no regular wave is in step with. */
static const double between[] = {0.1381966, 0.6339746, 0.2928932, 0.8228757};

typedef struct {
    double *low, *high;
    uint8_t *signs; /* for each level; more than one where it is not settled */
    size_t depth, crossings;
} Box;

typedef struct {
    const PdecLocus *locus;
    const PdecProgram *program;
    PdecPiece *piece;
    PdecGauge *gauge;
    PdecArena *arena;
    Box *queue;
    size_t count;
    double space_size;        /* the longest side in space */
    double coarsest;          /* the widest that a box may be, against the whole, for its corners to speak for it */
    double content, doubtful; /* of all patches, and of those in which a surface folds */
} Divider;

/* What a look at a box finds. */
typedef struct {
    size_t *cuts;
    size_t cut_count;
    bool is_read[PDEC_MAX_COORDINATES]; /* by a surface that runs through it */
    bool is_coarse;
    bool turns;          /* a surface bends too much for the box's proportions */
    bool turns_in_space; /* likewise by true angles */
    size_t fold;         /* where a surface folds: the axis along which its level changes most; else PDEC_NONE */
    size_t plane;        /* a level along an axis that runs through it, or PDEC_NONE */
} Findings;

static bool is_curved(const PdecPiece *piece, size_t level) {
    for (size_t i = 0; i < piece->curved_count; i++)
        if (piece->curved[i] == level)
            return true;
    return false;
}

static double relative_width(const Divider *divider, const Box *box, size_t axis) {
    return (box->high[axis] - box->low[axis]) / divider->gauge->ranges[axis].size;
}

static void load_centre(const Divider *divider, const Box *box, double *centre) {
    for (size_t i = 0; i < divider->locus->axis_count; i++)
        centre[i] = (box->low[i] + box->high[i]) / 2;
    pdec_gauge_load(divider->gauge, 0, centre);
}

static uint8_t plane_signs(const Divider *divider, const Box *box, size_t level, Findings *findings) {
    const size_t axis = divider->program->levels[level].axis;
    const double position = pdec_scalar(divider->gauge->instance, divider->program->levels[level].position);
    const double slack = divider->gauge->ranges[axis].slack;
    if (position > box->low[axis] + slack && position < box->high[axis] - slack) {
        findings->plane = level;
        return PDEC_ANY_SIGN;
    }
    double centre[PDEC_MAX_COORDINATES];
    load_centre(divider, box, centre);
    pdec_gauge_evaluate(divider->gauge, level, 1);
    /* A curved piece, such as a polygon's edge, may lie in the very face of the box. */
    const bool touches =
        divider->piece->curved_count && position >= box->low[axis] - slack && position <= box->high[axis] + slack;
    return pdec_gauge_sign(divider->gauge, level, 0) | (touches ? PDEC_ZERO : 0);
}

/* The cosine between the gradient in the lane and `reference`, once each axis is stretched by its scale. */
static double alignment(const PdecGauge *gauge, size_t level, size_t lane, const double *reference,
                        const double *scales) {
    double product = 0, square = 0, reference_square = 0;
    for (size_t i = 0; i < gauge->axis_count; i++) {
        const double slope = pdec_gauge_slope(gauge, level, i, lane) * scales[i], other = reference[i] * scales[i];
        product += slope * other;
        square += slope * slope;
        reference_square += other * other;
    }
    return square == 0 || reference_square == 0 ? 1 : product / (sqrt(square) * sqrt(reference_square));
}

/* A level as seen from a box's centre, its corners and a few points between. */
typedef struct {
    double centre[PDEC_MAX_COORDINATES];
    double value, slopes[PDEC_MAX_COORDINATES]; /* there */
    double steepest[PDEC_MAX_COORDINATES];
    double widths[PDEC_MAX_COORDINATES], in_space[PDEC_MAX_COORDINATES];
    uint8_t signs;
    bool turns, turns_in_space, folds;
} View;

/* Whether the way from the centre to the lane's point rises by other than the slopes at its ends suggest. Slopes can
 * agree by chance, a whole number of waves apart. A far larger miss is a jump, which no halving would mend. */
static bool skips_a_wave(const PdecGauge *gauge, size_t level, size_t lane, const View *view) {
    double miss = pdec_gauge_value(gauge, level, lane) - view->value, size = 0;
    for (size_t i = 0; i < gauge->axis_count; i++) {
        const double slope = (view->slopes[i] + pdec_gauge_slope(gauge, level, i, lane)) / 2;
        miss -= slope * (gauge->columns[i * PDEC_MAX_LANES + lane] - view->centre[i]);
        size += fabs(slope) * view->widths[i] / 2;
    }
    return fabs(miss) > size / 4 && fabs(miss) < 4 * size;
}

static void view_lanes(const PdecGauge *gauge, size_t level, size_t lanes, View *view) {
    for (size_t lane = 0; lane < lanes; lane++) {
        view->signs |= pdec_gauge_sign(gauge, level, lane);
        const double cosine =
            skips_a_wave(gauge, level, lane, view) ? -1 : alignment(gauge, level, lane, view->slopes, view->widths);
        view->turns |= !(cosine >= straight);
        view->folds |= cosine < folded;
        view->turns_in_space |= !(alignment(gauge, level, lane, view->slopes, view->in_space) >= straight);
        for (size_t i = 0; i < gauge->axis_count; i++)
            view->steepest[i] = fmax(view->steepest[i], fabs(pdec_gauge_slope(gauge, level, i, lane)));
    }
}

static void view_level(const Divider *divider, const Box *box, size_t level, View *view) {
    PdecGauge *gauge = divider->gauge;
    double point[PDEC_MAX_COORDINATES], widest = 0;
    size_t spanned[PDEC_MAX_RESOLVED] = {}, count = 0;
    load_centre(divider, box, view->centre);
    memcpy(point, view->centre, gauge->axis_count * sizeof *point);
    pdec_gauge_evaluate(gauge, level, 1);
    view->value = pdec_gauge_value(gauge, level, 0);
    view->signs = pdec_gauge_sign(gauge, level, 0);
    for (size_t i = 0; i < gauge->axis_count; i++)
        if (divider->program->levels[level].reads[i] && box->high[i] > box->low[i]) {
            spanned[count++] = i;
            widest = fmax(widest, relative_width(divider, box, i));
        }
    for (size_t i = 0; i < gauge->axis_count; i++) {
        view->slopes[i] = pdec_gauge_slope(gauge, level, i, 0);
        view->steepest[i] = fabs(view->slopes[i]);
        /* A fixed axis counts too, or a surface that touches a face would seem to turn there at every scale. */
        view->widths[i] = box->high[i] > box->low[i] ? box->high[i] - box->low[i] : widest * gauge->ranges[i].size;
        view->in_space[i] = gauge->ranges[i].is_space;
    }
    const size_t corners = (size_t)1 << count, lanes = pdec_min(corners + PDEC_LENGTH(between), PDEC_MAX_LANES);
    for (size_t lane = 0; lane < lanes; lane++) {
        for (size_t i = 0; i < count; i++) {
            const double low = box->low[spanned[i]], high = box->high[spanned[i]];
            point[spanned[i]] = lane >= corners ? low + between[(lane + i) % PDEC_LENGTH(between)] * (high - low)
                                : lane >> i & 1 ? high
                                                : low;
        }
        pdec_gauge_load(gauge, lane, point);
    }
    pdec_gauge_evaluate(gauge, level, lanes);
    view_lanes(gauge, level, lanes, view);
}

static size_t steepest_axis(const Divider *divider, const Box *box, const View *view) {
    size_t best = PDEC_NONE;
    double largest = 0;
    for (size_t i = 0; i < divider->locus->axis_count; i++) {
        const double width = box->high[i] - box->low[i];
        if (width > 16 * divider->gauge->ranges[i].slack && view->steepest[i] * width > largest) {
            largest = view->steepest[i] * width;
            best = i;
        }
    }
    return best;
}

static uint8_t curved_signs(const Divider *divider, const Box *box, size_t level, Findings *findings) {
    const bool *reads = divider->program->levels[level].reads;
    const bool is_own = is_curved(divider->piece, level), matters = is_own || divider->locus->is_cut[level];
    bool is_coarse = false;
    for (size_t i = 0; i < divider->locus->axis_count; i++)
        is_coarse |= reads[i] && relative_width(divider, box, i) > divider->coarsest;
    uint8_t signs = PDEC_ANY_SIGN | PDEC_UNDEFINED;
    if (!is_coarse) {
        View view = {};
        view_level(divider, box, level, &view);
        double reach = 0; /* of the level's values from the centre, with a margin for what the corners miss */
        for (size_t i = 0; i < divider->locus->axis_count; i++)
            reach += box->high[i] > box->low[i] ? 0.625 * view.steepest[i] * view.widths[i] : 0;
        const bool has_one_sign = !(view.signs & (view.signs - 1));
        if (has_one_sign && (view.signs == PDEC_ZERO ? !is_own : !(fabs(view.value) <= reach)))
            return view.signs;
        signs = view.signs | PDEC_ANY_SIGN;
        findings->turns |= matters && view.turns;
        findings->fold = matters && view.folds ? steepest_axis(divider, box, &view) : findings->fold;
        findings->turns_in_space |= matters && view.turns_in_space;
    }
    if (matters) {
        findings->is_coarse |= is_coarse;
        findings->cuts[findings->cut_count++] = level;
        for (size_t i = 0; i < divider->locus->axis_count; i++)
            findings->is_read[i] |= reads[i];
    }
    return signs;
}

/* Settles what signs it can. Returns false where the box holds nothing of the piece. */
static bool survey(const Divider *divider, const Box *box, Findings *findings) {
    const PdecRegionTest *region = &divider->locus->region;
    const PdecPiece *piece = divider->piece;
    for (size_t i = 0; i < piece->curved_count; i++) {
        if (!(curved_signs(divider, box, piece->curved[i], findings) & PDEC_ZERO))
            return false;
        box->signs[piece->curved[i]] = PDEC_ZERO;
    }
    const Findings own = *findings;
    for (size_t i = 0; i < region->level_count; i++) {
        const size_t level = region->levels[i];
        if (box->signs[level] & (box->signs[level] - 1))
            box->signs[level] = (divider->program->levels[level].axis == PDEC_NONE ? curved_signs : plane_signs)(
                divider, box, level, findings);
    }
    const uint8_t where = pdec_logic_truth(&region->where, divider->gauge, box->signs);
    const uint8_t domain = pdec_region_nearby(region, divider->gauge, box->signs);
    if (where == PDEC_TRUE && domain == PDEC_TRUE)
        *findings = own;
    return where & domain & PDEC_TRUE;
}

/* The axis to halve the box along, or PDEC_NONE where it will do as it is. */
static size_t choose_axis(const Divider *divider, Box *box, const Findings *findings, size_t depth) {
    const bool by_length = findings->turns_in_space && !findings->is_coarse;
    size_t best = PDEC_NONE, count = 0;
    double widest = 0;
    for (size_t i = 0; i < divider->locus->axis_count; i++) {
        const PdecRange *range = &divider->gauge->ranges[i];
        const double width = box->high[i] - box->low[i];
        if (!findings->is_read[i] || width <= 16 * range->slack)
            continue;
        count++;
        const double size = by_length && range->is_space ? width / divider->space_size : width / range->size;
        if (size > widest) {
            widest = size;
            best = i;
        }
    }
    if (findings->is_coarse || findings->turns || findings->turns_in_space || box->depth < depth)
        return best;
    const size_t limit = count * (divider->piece->curved_count ? SURFACE_CROSSINGS : VOLUME_CROSSINGS);
    return findings->cut_count > 1 && count > 1 && box->crossings++ < limit ? best : PDEC_NONE;
}

static void split(Divider *divider, Box box, size_t axis, double position) {
    const size_t axes = divider->locus->axis_count;
    box.depth++;
    Box upper = box;
    upper.low = pdec_arena_copy(divider->arena, box.low, axes, sizeof(double));
    upper.high = pdec_arena_copy(divider->arena, box.high, axes, sizeof(double));
    upper.signs = pdec_arena_copy(divider->arena, box.signs, divider->program->level_count, 1);
    box.high[axis] = upper.low[axis] = position;
    PDEC_PUSH(divider->arena, divider->queue, divider->count, box);
    PDEC_PUSH(divider->arena, divider->queue, divider->count, upper);
}

/* Roughly how much of the piece a box holds: its volume, or that of a cut through it for a surface. */
static double content(const Divider *divider, const Box *box) {
    double volume = 1, count = 0;
    for (size_t i = 0; i < divider->locus->axis_count; i++)
        if (box->high[i] > box->low[i]) {
            volume *= relative_width(divider, box, i);
            count++;
        }
    return count > 0 ? pow(volume, (double)divider->piece->dimension / count) : 0;
}

static void add_patch(Divider *divider, const Box *box, const Findings *findings) {
    const double size = content(divider, box);
    divider->content += size;
    divider->doubtful += findings->fold != PDEC_NONE || findings->is_coarse ? size : 0;
    PdecArena *arena = divider->locus->arena;
    const size_t axes = divider->locus->axis_count;
    PdecPatch patch = {.low = pdec_arena_copy(arena, box->low, axes, sizeof(double)),
                       .high = pdec_arena_copy(arena, box->high, axes, sizeof(double)),
                       .cuts = pdec_arena_copy(arena, findings->cuts, findings->cut_count, sizeof(size_t)),
                       .cut_count = findings->cut_count};
    pdec_patch_orient(divider->locus, divider->piece, &patch, divider->gauge);
    PDEC_PUSH(arena, divider->piece->patches, divider->piece->patch_count, patch);
}

/* Starts with the whole box, and returns how many of its axes are read by curved levels. */
static size_t start(Divider *divider) {
    const PdecRegionTest *region = &divider->locus->region;
    const size_t axes = divider->locus->axis_count;
    const Box box = {PDEC_MAKE(divider->arena, double, axes), PDEC_MAKE(divider->arena, double, axes),
                     PDEC_MAKE(divider->arena, uint8_t, divider->program->level_count), 0, 0};
    memset(box.signs, PDEC_ANY_SIGN, divider->program->level_count);
    size_t read_count = 0;
    for (size_t i = 0; i < axes; i++) {
        const PdecRange *range = &divider->gauge->ranges[i];
        const double fixed = divider->piece->fixed[i];
        box.low[i] = isnan(fixed) ? range->low : fixed;
        box.high[i] = isnan(fixed) ? range->high : fixed;
        divider->space_size = fmax(divider->space_size, range->is_space ? range->size : 0);
        bool is_read = false;
        for (size_t j = 0; j < region->level_count; j++) {
            const PdecLevel *level = &divider->program->levels[region->levels[j]];
            is_read |= level->axis == PDEC_NONE && level->reads[i];
        }
        read_count += is_read && isnan(fixed);
    }
    PDEC_PUSH(divider->arena, divider->queue, divider->count, box);
    return read_count;
}

PdecDivision pdec_piece_divide(const PdecLocus *locus, PdecPiece *piece, PdecGauge *gauge, size_t depth, size_t spare) {
    Divider divider = {.locus = locus,
                       .program = gauge->instance->program,
                       .piece = piece,
                       .gauge = gauge,
                       .arena = pdec_arena_create()};
    const size_t read_count = start(&divider), budget = BASE_BOXES + BOXES_PER_LEVEL * locus->region.level_count;
    piece->is_rough = read_count > PDEC_MAX_RESOLVED;
    piece->patches = nullptr;
    piece->patch_count = 0;
    divider.coarsest = piece->is_rough ? 0 : read_count == 1 ? 0.02 : read_count == 2 ? 0.16 : 0.3;
    size_t *cuts = PDEC_MAKE(divider.arena, size_t, locus->region.level_count);
    for (size_t i = 0; i < divider.count; i++) {
        Box box = divider.queue[i];
        Findings findings = {.cuts = cuts, .fold = PDEC_NONE, .plane = PDEC_NONE};
        if (!survey(&divider, &box, &findings))
            continue;
        if (findings.plane != PDEC_NONE && divider.count < MAX_PLANE_BOXES) {
            const PdecLevel *plane = &divider.program->levels[findings.plane];
            split(&divider, box, plane->axis, pdec_scalar(gauge->instance, plane->position));
            continue;
        }
        size_t axis = PDEC_NONE;
        if (!piece->is_rough && divider.count < budget)
            axis = choose_axis(&divider, &box, &findings, depth);
        else if (!piece->is_rough && divider.count < budget + spare)
            axis = findings.fold;
        if (axis == PDEC_NONE)
            add_patch(&divider, &box, &findings);
        else
            split(&divider, box, axis, box.low[axis] + split_ratio * (box.high[axis] - box.low[axis]));
    }
    const bool ran_out = divider.count >= budget;
    pdec_arena_destroy(divider.arena);
    return (PdecDivision){ran_out, ran_out && divider.content > 0 ? divider.doubtful / divider.content : 0};
}
