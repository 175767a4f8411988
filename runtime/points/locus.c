#include "points/locus.h"

#include "base/memory.h"
#include "points/patch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Sets of levels that are zero together. Wherever a condition holds, one of its sets is zero. */
typedef struct {
    uint64_t *sets; /* `words` of bits each */
    size_t count;
} Alternatives;

typedef struct {
    const PdecProgram *program;
    PdecLocus *locus;
    PdecArena *arena;
    PdecGauge *gauge;
    size_t words;
    PdecPiece whole;
    PdecPiece *candidates;
    size_t candidate_count;
    size_t surface_count; /* the first candidates, on a boundary */
    Alternatives where;
} Builder;

static bool lies_on(const PdecPiece *piece, const PdecGauge *gauge, const double *point) {
    for (size_t i = 0; i < piece->curved_count; i++)
        if (gauge->signs[piece->curved[i]] != PDEC_ZERO)
            return false;
    for (size_t i = 0; i < gauge->axis_count; i++)
        if (fabs(point[i] - piece->fixed[i]) > gauge->ranges[i].slack)
            return false;
    return true;
}

static bool is_own(const PdecLocus *locus, const PdecPiece *piece, PdecGauge *gauge, size_t lane, double *row) {
    pdec_region_select(&locus->region, gauge, lane);
    for (size_t i = 0; i < locus->piece_count && &locus->pieces[i] != piece; i++)
        if (lies_on(&locus->pieces[i], gauge, row + 1))
            return false;
    return pdec_region_picks(&locus->region, gauge) &&
           pdec_region_contains(&locus->region, gauge, lane, row + 1 + locus->axis_count);
}

void pdec_locus_filter(const PdecLocus *locus, const PdecPiece *piece, PdecGauge *gauge, PdecPoints *points,
                       size_t first) {
    if (!locus->region.level_count && !locus->region.is_boundary)
        return;
    const size_t axes = locus->axis_count;
    size_t kept = first;
    for (; first < points->count; first += PDEC_MAX_LANES) {
        const size_t lanes = pdec_min(PDEC_MAX_LANES, points->count - first);
        for (size_t lane = 0; lane < PDEC_MAX_LANES; lane++)
            for (size_t i = 0; i < axes; i++)
                gauge->columns[i * PDEC_MAX_LANES + lane] =
                    pdec_points_row(points, first + pdec_min(lane, lanes - 1))[1 + i];
        pdec_region_evaluate(&locus->region, gauge, lanes);
        for (size_t lane = 0; lane < lanes; lane++) {
            double *row = pdec_points_row(points, first + lane);
            if (is_own(locus, piece, gauge, lane, row))
                memmove(pdec_points_row(points, kept++), row, (1 + 2 * axes) * sizeof *row);
        }
    }
    points->count = kept;
}

static bool has_level(const uint64_t *set, size_t level) {
    return set[level / 64] >> level % 64 & 1;
}

static void add_union(Builder *builder, Alternatives *to, const uint64_t *a, const uint64_t *b) {
    const size_t bytes = builder->words * sizeof *a;
    to->sets = pdec_arena_grow(builder->arena, to->sets, to->count, bytes);
    uint64_t *set = to->sets + to->count * builder->words;
    for (size_t i = 0; i < builder->words; i++)
        set[i] = a[i] | b[i];
    for (size_t i = 0; i < to->count; i++)
        if (!memcmp(to->sets + i * builder->words, set, bytes))
            return;
    builder->locus->is_too_branched |= ++to->count > PDEC_MAX_ALTERNATIVES;
}

static Alternatives combine(Builder *builder, Alternatives a, Alternatives b, bool needs_both) {
    Alternatives result = {};
    const size_t words = builder->words;
    for (size_t i = 0; i < (needs_both ? a.count * b.count : a.count + b.count) && !builder->locus->is_too_branched;
         i++) {
        if (needs_both) {
            add_union(builder, &result, a.sets + i / b.count * words, b.sets + i % b.count * words);
        } else {
            const uint64_t *set = i < a.count ? a.sets + i * words : b.sets + (i - a.count) * words;
            add_union(builder, &result, set, set);
        }
    }
    return result;
}

/* The disjunctive normal form of the condition's equalities. Also marks the levels that its inequalities read. */
static Alternatives find_alternatives(Builder *builder, const PdecLogic *logic) {
    const PdecProgram *program = builder->program;
    const Alternatives always = {PDEC_MAKE(builder->arena, uint64_t, builder->words), 1};
    Alternatives *holds = PDEC_MAKE(builder->arena, Alternatives, program->condition_count);
    Alternatives *fails = PDEC_MAKE(builder->arena, Alternatives, program->condition_count);
    size_t at = PDEC_NONE;
    for (size_t i = 0; i < logic->condition_count; i++) {
        at = logic->conditions[i];
        const PdecCondition *part = &program->conditions[at];
        holds[at] = fails[at] = always;
        if (part->kind == PDEC_ON) {
            holds[at].sets = PDEC_MAKE(builder->arena, uint64_t, builder->words);
            holds[at].sets[part->level / 64] = (uint64_t)1 << part->level % 64;
        } else if (part->kind < PDEC_AND) {
            builder->locus->is_cut[part->level] = true;
        } else if (part->kind == PDEC_NOT) {
            holds[at] = fails[part->left];
            fails[at] = holds[part->left];
        } else {
            holds[at] = combine(builder, holds[part->left], holds[part->right], part->kind == PDEC_AND);
            fails[at] = combine(builder, fails[part->left], fails[part->right], part->kind == PDEC_OR);
        }
    }
    return at == PDEC_NONE ? always : holds[at];
}

static PdecPiece copy_piece(const Builder *builder, PdecPiece piece) {
    piece.fixed = pdec_arena_copy(builder->locus->arena, piece.fixed, builder->locus->axis_count, sizeof(double));
    return piece;
}

/* These narrow a piece, and return false where nothing is left. */
static bool fix_axis(const Builder *builder, PdecPiece *piece, size_t axis, double position) {
    const PdecRange *range = &builder->gauge->ranges[axis];
    if (!isnan(piece->fixed[axis]))
        return fabs(piece->fixed[axis] - position) <= range->slack;
    if (!piece->dimension || !(position >= range->low - range->slack && position <= range->high + range->slack))
        return false;
    piece->fixed[axis] = fmin(fmax(position, range->low), range->high);
    piece->dimension--;
    return true;
}

static bool fix_level(const Builder *builder, PdecPiece *piece, size_t index) {
    const PdecRegionTest *region = &builder->locus->region;
    const PdecLevel *level = &builder->program->levels[index];
    bool is_judged = false, is_free = false;
    for (size_t i = 0; i < region->level_count; i++)
        is_judged |= region->levels[i] == index;
    for (size_t i = 0; i < builder->locus->axis_count; i++)
        is_free |= level->reads[i] && isnan(piece->fixed[i]);
    for (size_t i = 0; i < piece->curved_count; i++)
        is_free &= piece->curved[i] != index;
    if (!is_judged || !is_free)
        return true;
    if (level->axis != PDEC_NONE)
        return fix_axis(builder, piece, level->axis, pdec_scalar(builder->gauge->instance, level->position));
    if (!piece->dimension || piece->curved_count == PDEC_MAX_CURVED)
        return false;
    piece->curved[piece->curved_count++] = index;
    piece->dimension--;
    return true;
}

static void add_candidate(Builder *builder, PdecPiece piece) {
    for (size_t i = 0; i < builder->candidate_count; i++) {
        const PdecPiece *other = &builder->candidates[i];
        if (other->curved_count == piece.curved_count && !memcmp(other->curved, piece.curved, sizeof piece.curved) &&
            !memcmp(other->fixed, piece.fixed, builder->locus->axis_count * sizeof(double)))
            return;
    }
    PDEC_PUSH(builder->arena, builder->candidates, builder->candidate_count, piece);
}

/* Planes go first, since they may leave a curved level nothing to fix. On a boundary, a single surface adds nothing to
 * those of the domain. */
static void add_narrowed(Builder *builder, PdecPiece piece, const uint64_t *set) {
    const PdecProgram *program = builder->program;
    piece = copy_piece(builder, piece);
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < program->level_count; i++)
            if (has_level(set, i) && (program->levels[i].axis == PDEC_NONE) == pass && !fix_level(builder, &piece, i))
                return;
    if (!builder->locus->region.is_boundary || piece.dimension + 1 < builder->whole.dimension)
        add_candidate(builder, piece);
}

/* The faces of the box, and the surfaces of the domain's levels. */
static void add_surfaces(Builder *builder) {
    const PdecLocus *locus = builder->locus;
    for (size_t i = 0; i < 2 * locus->axis_count; i++) {
        const PdecRange *range = &builder->gauge->ranges[i / 2];
        PdecPiece face = copy_piece(builder, builder->whole);
        if (range->is_space && !range->is_periodic && fix_axis(builder, &face, i / 2, i % 2 ? range->high : range->low))
            add_candidate(builder, face);
    }
    for (size_t i = 0; i < locus->region.domain.level_count; i++) {
        PdecPiece surface = copy_piece(builder, builder->whole);
        if (fix_level(builder, &surface, locus->region.domain.levels[i]) &&
            surface.dimension < builder->whole.dimension)
            add_candidate(builder, surface);
    }
}

static void add_alternative(Builder *builder, const uint64_t *set) {
    add_narrowed(builder, builder->whole, set);
    for (size_t i = 0; i < builder->surface_count; i++)
        add_narrowed(builder, builder->candidates[i], set);
}

static void find_candidates(Builder *builder) {
    const PdecRegionTest *region = &builder->locus->region;
    const Alternatives domain = find_alternatives(builder, &region->domain);
    builder->where = find_alternatives(builder, &region->where);
    const Alternatives all = combine(builder, domain, builder->where, true);
    if (region->is_boundary)
        add_surfaces(builder);
    builder->surface_count = builder->candidate_count;
    for (size_t i = 0; i < all.count; i++)
        add_alternative(builder, all.sets + i * builder->words);
}

/* Only the pieces of the highest dimension that has any points have a share of the measure. */
static void keep_pieces(Builder *builder) {
    PdecLocus *locus = builder->locus;
    for (size_t dimension = builder->whole.dimension + 1; dimension-- > 0 && !locus->piece_count;)
        for (size_t i = 0; i < builder->candidate_count; i++) {
            PdecPiece piece = builder->candidates[i];
            if (piece.dimension != dimension)
                continue;
            pdec_piece_measure(locus, &piece, builder->gauge);
            if (piece.measure > 0) {
                PDEC_PUSH(locus->arena, locus->pieces, locus->piece_count, piece);
                locus->measure += piece.measure;
                locus->dimension = dimension;
            }
        }
}

static bool is_met(const Builder *builder, const uint64_t *set, const PdecPoints *nodes) {
    const PdecRegionTest *region = &builder->locus->region;
    for (size_t i = 0; i < nodes->count; i++) {
        bool is_on_all = true;
        pdec_gauge_load(builder->gauge, 0, pdec_points_row(nodes, i) + 1);
        for (size_t j = 0; j < region->where.level_count && is_on_all; j++) {
            const size_t level = region->where.levels[j];
            if (has_level(set, level)) {
                pdec_gauge_evaluate(builder->gauge, level, 1);
                is_on_all = pdec_gauge_sign(builder->gauge, level, 0) == PDEC_ZERO;
            }
        }
        if (is_on_all)
            return true;
    }
    return false;
}

/* Whether an alternative of `where` has points, but none in the pieces that were kept. */
static bool drops_a_part(Builder *builder) {
    PdecLocus *locus = builder->locus;
    if (builder->where.count < 2 || !locus->dimension)
        return false;
    const PdecPoints nodes = pdec_locus_quadrature(locus, 2);
    builder->candidate_count = builder->surface_count;
    for (size_t i = 0; i < builder->where.count; i++)
        if (!is_met(builder, builder->where.sets + i * builder->words, &nodes))
            add_alternative(builder, builder->where.sets + i * builder->words);
    free(nodes.rows);
    PdecLocus rest = *locus;
    rest.piece_count = 0;
    bool has_points = false;
    for (size_t i = builder->surface_count; i < builder->candidate_count && !has_points; i++) {
        pdec_piece_measure(&rest, &builder->candidates[i], builder->gauge);
        has_points = builder->candidates[i].measure > 0;
    }
    free(rest.isolated.rows);
    return has_points;
}

/* NaN where the place spans the coordinate, and else where it rests. */
static double find_rest(const PdecInstance *instance, const PdecPlace *place, const double *at, size_t axis,
                        bool *is_known) {
    const PdecProgram *program = instance->program;
    const PdecRange range = pdec_range(instance, axis);
    *is_known = true;
    if (at)
        return range.is_space ? NAN : at[axis];
    if (program->coordinates[axis].role == PDEC_TIME && place->region >= PDEC_FIRST_TIME)
        return place->region == PDEC_FIRST_TIME ? range.low : range.high;
    *is_known =
        place->uses[axis] || pdec_condition_reads(program, place->where, axis) ||
        (place->region == PDEC_BOUNDARY && (range.is_space || pdec_condition_reads(program, program->domain, axis)));
    return *is_known ? NAN : range.low;
}

PdecLocus *pdec_locus_create(const PdecInstance *instance, const PdecPlace *place, const double *at) {
    const PdecProgram *program = instance->program;
    const size_t axes = program->coordinate_count;
    PdecLocus *locus = PDEC_NEW(PdecLocus, 1);
    *locus = (PdecLocus){
        .arena = pdec_arena_create(), .axis_count = axes, .time = PDEC_NONE, .isolated = {.axis_count = axes}};
    locus->is_cut = PDEC_MAKE(locus->arena, bool, program->level_count);
    Builder builder = {
        .program = program, .locus = locus, .arena = pdec_arena_create(), .words = program->level_count / 64 + 1};
    builder.whole.fixed = PDEC_MAKE(locus->arena, double, axes);
    bool is_known[PDEC_MAX_COORDINATES];
    for (size_t i = 0; i < axes; i++) {
        builder.whole.fixed[i] = find_rest(instance, place, at, i, &is_known[i]);
        builder.whole.dimension += isnan(builder.whole.fixed[i]) != 0;
        if (program->coordinates[i].role == PDEC_TIME && is_known[i])
            locus->time = i;
    }
    locus->region = pdec_region_create(instance, place->region == PDEC_BOUNDARY, place->where, is_known);
    builder.gauge = pdec_region_gauge(&locus->region);
    find_candidates(&builder);
    if (!locus->is_too_branched)
        keep_pieces(&builder);
    locus->is_mixed = drops_a_part(&builder);
    pdec_gauge_destroy(builder.gauge);
    pdec_arena_destroy(builder.arena);
    return locus;
}

void pdec_locus_destroy(PdecLocus *locus) {
    if (!locus)
        return;
    pdec_region_destroy(&locus->region);
    pdec_arena_destroy(locus->arena);
    free(locus->isolated.rows);
    free(locus);
}
