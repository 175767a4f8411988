/* Draws a locus's points. Each piece has a low-discrepancy set of its own: the first coordinate picks a patch by its
 * share of the measure, what is left of it runs along that patch's steepest base axis, and the others take the rest. */
#include "points/patch.h"

#include "base/memory.h"
#include "base/random.h"
#include "points/halton.h"

#include <math.h>
#include <stdlib.h>

enum {
    CHUNK = 256, /* proposals that are filtered together */
    /* A piece is given up once it has kept less than one proposal in so many, as it may in a window of time. */
    PATIENCE = 1 << 20,
    ESTIMATE_POINTS = 1 << 15
};

/* The least share of the points that a piece gets, against an equal share. */
constexpr double floor_share = 0.4;

/* Of a graded line's points at each end, and the e-folds that they span: down to 2e-6 of its length. */
constexpr double graded_share = 0.1;
constexpr double graded_depth = 9;

typedef struct {
    const PdecLocus *locus;
    const PdecPiece *piece;
    PdecGauge *gauge;
    PdecWindow window;
    const PdecPatch *patches;
    size_t patch_count;
    double *sums; /* of what the patches before each propose within the window, and of all */
    size_t proposals;
    const PdecRanks *ranks; /* that share the proposals */
} Sampler;

/* The share of the patch's times that are in the window. */
static double overlap(const PdecLocus *locus, const PdecPatch *patch, PdecWindow window) {
    if (locus->time == PDEC_NONE)
        return 1;
    const double low = patch->low[locus->time], high = patch->high[locus->time];
    const double length = fmin(high, window.end) - fmax(low, window.begin);
    return high > low ? fmax(length, 0) / (high - low) : length >= 0;
}

static double measure_within(const PdecLocus *locus, const PdecPiece *piece, PdecWindow window) {
    double within = 0, all = 0;
    for (const PdecPatch *patch = piece->patches; patch < piece->patches + piece->patch_count; patch++) {
        within += patch->measure * overlap(locus, patch, window);
        all += patch->measure;
    }
    return piece->measure * within / all;
}

double pdec_locus_measure_within(const PdecLocus *locus, PdecWindow window) {
    double total = 0;
    for (size_t i = 0; i < locus->piece_count; i++)
        total += measure_within(locus, &locus->pieces[i], window);
    return total;
}

static Sampler start_sampler(const PdecLocus *locus, const PdecPiece *piece, PdecGauge *gauge, PdecWindow window) {
    Sampler sampler = {locus,
                       piece,
                       gauge,
                       window,
                       piece->hull ? piece->hull : piece->patches,
                       piece->hull ? 1 : piece->patch_count,
                       nullptr,
                       0,
                       nullptr};
    sampler.sums = PDEC_NEW(double, sampler.patch_count + 1);
    for (size_t i = 0; i < sampler.patch_count; i++) {
        const PdecPatch *patch = &sampler.patches[i];
        double share = overlap(locus, patch, window);
        for (size_t j = 0; j < piece->curved_count; j++)
            if (patch->axes[piece->dimension + j] == locus->time)
                share = share > 0; /* a height cannot be clipped, only rejected */
        sampler.sums[i + 1] = sampler.sums[i] + share * patch->density * pdec_patch_base_volume(piece, patch);
    }
    return sampler;
}

static void propose(Sampler *sampler, double *unit, PdecPoints *points) {
    const double *sums = sampler->sums, target = unit[0] * sums[sampler->patch_count];
    size_t low = 0, high = sampler->patch_count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(target >= sums[middle] ? &low : &high) = middle;
    }
    const PdecPatch *patch = &sampler->patches[low];
    const size_t dimension = sampler->piece->dimension, time = sampler->locus->time;
    unit[0] = (patch->is_reversed ? sums[low + 1] - target : target - sums[low]) / (sums[low + 1] - sums[low]);
    double point[PDEC_MAX_COORDINATES];
    for (size_t i = 0; i < sampler->locus->axis_count; i++)
        point[i] = patch->low[i];
    for (size_t i = 0; i < dimension; i++) {
        const size_t axis = patch->axes[dimension - 1 - i];
        const double from =
            axis == time && sampler->window.begin > patch->low[axis] ? sampler->window.begin : patch->low[axis];
        const double to =
            axis == time && sampler->window.end < patch->high[axis] ? sampler->window.end : patch->high[axis];
        point[axis] = from + unit[i] * (to - from);
    }
    const double density = pdec_patch_lift(sampler->piece, patch, sampler->gauge, point);
    if (density > 0 &&
        (time == PDEC_NONE || (point[time] >= sampler->window.begin && point[time] <= sampler->window.end)))
        pdec_points_add(points, density / patch->density, point);
}

/* Ends a round of proposals, of which this rank's share stands in `points` from `first` on. */
static void sift(Sampler *sampler, size_t proposals, PdecPoints *points, size_t first) {
    sampler->proposals += proposals;
    pdec_locus_filter(sampler->locus, sampler->piece, sampler->gauge, points, first);
    if (!sampler->ranks)
        return;
    pdec_points_reserve(points, first + proposals);
    points->count =
        first + pdec_ranks_concatenate(sampler->ranks, pdec_points_row(points, first), points->count - first,
                                       (1 + 2 * points->axis_count) * sizeof(double));
}

/* Moves a position in [0, 1] so that those near an end are evenly spaced in the logarithm of their distance from it.
 * Returns the slope of that map. */
static double grade(double *unit) {
    const double slope = 0.5 / (graded_share / graded_depth + 0.5 - graded_share);
    const double beyond = fmin(*unit, 1 - *unit) - graded_share,
                 fall = exp(graded_depth / graded_share * fmin(beyond, 0));
    const double distance = slope * (graded_share / graded_depth * fall + fmax(beyond, 0));
    *unit = *unit < 0.5 ? distance : 1 - distance;
    return slope * fall;
}

static void propose_on_line(Sampler *sampler, double unit, PdecPoints *points) {
    const size_t index = points->count;
    const double spacing = sampler->window.is_graded ? grade(&unit) : 1;
    propose(sampler, &unit, points);
    if (points->count > index)
        *pdec_points_row(points, index) *= spacing;
}

/* A line's points are equally spaced, from a random start. */
static void draw_spaced(Sampler *sampler, size_t count, uint64_t key, PdecPoints *points) {
    const size_t first = points->count;
    const double shift = pdec_uniform(key, 0);
    const PdecShare own = pdec_ranks_share(sampler->ranks, count);
    for (size_t i = own.first; i < own.end; i++)
        propose_on_line(sampler, ((double)i + shift) / (double)count, points);
    sift(sampler, count, points, first);
    /* On a plain interval each point stands for what is nearest to it, which makes the rule one of second order. */
    if (sampler->patch_count == 1 && count > 1 && points->count == first + count) {
        *pdec_points_row(points, first) *= 0.5 + shift;
        *pdec_points_row(points, points->count - 1) *= 1.5 - shift;
    }
}

/* Adds points until there are `goal` in all, or until `limit` have been proposed. */
static void draw_sequence(Sampler *sampler, size_t goal, size_t limit, uint64_t key, PdecPoints *points) {
    PdecHalton *halton = pdec_halton_create(sampler->piece->dimension, key);
    const size_t start = points->count;
    while (points->count < goal && sampler->proposals < pdec_min(limit, PATIENCE * (points->count - start + 1))) {
        const size_t first = points->count;
        const size_t count =
            pdec_min(CHUNK * pdec_ranks_count(sampler->ranks), pdec_round_up(goal - first, PDEC_MAX_LANES));
        const PdecShare own = pdec_ranks_share(sampler->ranks, count);
        for (size_t i = 0; i < count; i++) {
            double unit[PDEC_MAX_COORDINATES];
            pdec_halton_next(halton, unit);
            if (i >= own.first && i < own.end)
                propose(sampler, unit, points);
        }
        sift(sampler, count, points, first);
    }
    pdec_halton_destroy(halton);
}

double pdec_piece_estimate(const PdecLocus *locus, const PdecPiece *piece, PdecGauge *gauge) {
    Sampler sampler = start_sampler(locus, piece, gauge, (PdecWindow){.begin = -INFINITY, .end = INFINITY});
    PdecPoints points = {.axis_count = locus->axis_count};
    draw_sequence(&sampler, ESTIMATE_POINTS, PATIENCE / 4, 0, &points);
    const double measure =
        pdec_points_total(&points, 0) * sampler.sums[sampler.patch_count] / (double)sampler.proposals;
    free(points.rows);
    free(sampler.sums);
    return measure;
}

static void draw_piece(Sampler *sampler, size_t count, uint64_t key, double weight, PdecPoints *points) {
    const size_t first = points->count, goal = first + count;
    /* A point of a plain box is drawn sooner than it is sent. */
    sampler->ranks = sampler->locus->region.level_count ? sampler->locus->region.instance->ranks : nullptr;
    if (sampler->piece->dimension == 1)
        draw_spaced(sampler, count, key, points);
    if (points->count < goal)
        draw_sequence(sampler, goal, SIZE_MAX, key, points);
    points->count = pdec_min(points->count, goal);
    pdec_points_weigh(points, first, weight);
}

PdecPoints pdec_locus_sample(const PdecLocus *locus, size_t count, uint64_t key, PdecWindow window) {
    PdecPoints points = {.axis_count = locus->axis_count};
    pdec_points_reserve(&points, count + CHUNK);
    double *measures = PDEC_NEW(double, locus->piece_count), shares = 0;
    for (size_t i = 0; i < locus->piece_count; i++)
        measures[i] = measure_within(locus, &locus->pieces[i], window);
    const double least = floor_share * pdec_locus_measure_within(locus, window) / (double)locus->piece_count;
    for (size_t i = 0; i < locus->piece_count; i++)
        shares += measures[i] > 0 ? fmax(measures[i], least) : 0;
    PdecGauge *gauge = pdec_region_gauge(&locus->region);
    const double shift = pdec_uniform(key, locus->piece_count);
    double passed = 0;
    for (size_t i = 0; i < locus->piece_count; i++) {
        if (!(measures[i] > 0))
            continue;
        /* Counts are rounded at random. A piece that expects less than a point makes up for it in weight. */
        const double share = fmax(measures[i], least), expected = (double)count * share / shares;
        passed += share;
        const size_t until = pdec_min((size_t)((double)count * (passed / shares) + shift), count);
        if (until <= points.count)
            continue;
        Sampler sampler = start_sampler(locus, &locus->pieces[i], gauge, window);
        draw_piece(&sampler, until - points.count, pdec_key(key, i), measures[i] / fmin(expected, 1), &points);
        free(sampler.sums);
    }
    pdec_points_weigh(&points, 0, 1);
    pdec_gauge_destroy(gauge);
    free(measures);
    return points;
}
