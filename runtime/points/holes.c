#include "points/holes.h"

#include "base/memory.h"
#include "base/random.h"
#include "points/halton.h"

#include <stdlib.h>

constexpr double crowded_share = 0.4; /* of the points, for all the holes together */
constexpr double least_reach = 3;     /* in radii: a larger hole is met by enough even points */

/* The shell round one hole in which points are proposed. */
typedef struct {
    const PdecHole *hole;
    double centre[PDEC_MAX_HOLE_AXES], radius, reach;
} Shell;

typedef struct {
    const PdecLocus *locus;
    double low[PDEC_MAX_COORDINATES], size[PDEC_MAX_COORDINATES]; /* of the box within the window; size 0 where fixed */
    Shell shells[PDEC_MAX_HOLES];
    size_t shell_count, proposals; /* for each shell */
} Crowd;

static void add_shell(Crowd *crowd, const PdecHole *hole) {
    const PdecInstance *instance = crowd->locus->region.instance;
    Shell shell = {.hole = hole, .radius = pdec_scalar(instance, hole->radius)};
    bool is_spanned = true;
    for (size_t i = 0; i < hole->axis_count; i++) {
        shell.centre[i] = pdec_scalar(instance, hole->centre[i]);
        shell.reach = fmax(shell.reach, crowd->size[hole->axes[i]] / 4);
        is_spanned &= crowd->size[hole->axes[i]] > 0;
    }
    if (is_spanned && shell.radius > 0 && shell.reach > least_reach * shell.radius)
        crowd->shells[crowd->shell_count++] = shell;
}

static void survey(Crowd *crowd, PdecWindow window) {
    const PdecLocus *locus = crowd->locus;
    const PdecInstance *instance = locus->region.instance;
    if (locus->piece_count != 1 || locus->pieces->curved_count)
        return;
    for (size_t axis = 0; axis < locus->axis_count; axis++) {
        const PdecRange range = pdec_range(instance, axis);
        const double fixed = locus->pieces->fixed[axis];
        const bool is_time = axis == locus->time;
        crowd->low[axis] = !isnan(fixed) ? fixed : is_time ? fmax(range.low, window.begin) : range.low;
        crowd->size[axis] =
            !isnan(fixed) ? 0 : (is_time ? fmin(range.high, window.end) : range.high) - crowd->low[axis];
    }
    for (size_t h = 0; h < instance->program->hole_count; h++)
        add_shell(crowd, &instance->program->holes[h]);
}

/* The hole's own axes take a distance and a direction from their numbers in `unit`. */
static void propose(const Crowd *crowd, const Shell *shell, const double *unit, PdecPoints *points) {
    const size_t *axes = shell->hole->axes;
    double point[PDEC_MAX_COORDINATES];
    for (size_t axis = 0; axis < crowd->locus->axis_count; axis++)
        point[axis] = crowd->low[axis] + unit[axis] * crowd->size[axis];
    const double distance = shell->radius * pow(shell->reach / shell->radius, unit[axes[0]]);
    const double angle = 2 * M_PI * unit[axes[1]], height = shell->hole->axis_count == 3 ? 2 * unit[axes[2]] - 1 : 0;
    const double ring = sqrt(1 - height * height), direction[] = {ring * cos(angle), ring * sin(angle), height};
    bool is_in_box = true;
    for (size_t i = 0; i < pdec_min(shell->hole->axis_count, PDEC_MAX_HOLE_AXES); i++) {
        const double along = point[axes[i]] = shell->centre[i] + distance * direction[i];
        is_in_box &= along > crowd->low[axes[i]] && along < crowd->low[axes[i]] + crowd->size[axes[i]];
    }
    if (is_in_box)
        pdec_points_add(points, 1, point);
}

/* Proposals per volume at a point, from all the shells. */
static double density(const Crowd *crowd, const double *point) {
    double volume = 1, sum = 0;
    for (size_t axis = 0; axis < crowd->locus->axis_count; axis++)
        volume *= crowd->size[axis] > 0 ? crowd->size[axis] : 1;
    for (const Shell *shell = crowd->shells; shell < crowd->shells + crowd->shell_count; shell++) {
        double squared = 0, section = 1;
        for (size_t i = 0; i < shell->hole->axis_count; i++) {
            squared += pow(point[shell->hole->axes[i]] - shell->centre[i], 2);
            section *= crowd->size[shell->hole->axes[i]];
        }
        const double sphere = shell->hole->axis_count == 3 ? 4 * M_PI * squared * sqrt(squared) : 2 * M_PI * squared;
        if (squared <= shell->reach * shell->reach)
            sum += section / (volume * sphere * log(shell->reach / shell->radius));
    }
    return (double)crowd->proposals * sum;
}

static PdecPoints draw_shells(const Crowd *crowd, uint64_t key) {
    const PdecLocus *locus = crowd->locus;
    PdecPoints points = {.axis_count = locus->axis_count};
    for (size_t s = 0; s < crowd->shell_count; s++) {
        PdecHalton *halton = pdec_halton_create(locus->axis_count, pdec_key(key, s));
        for (size_t i = 0; i < crowd->proposals; i++) {
            double unit[PDEC_MAX_COORDINATES];
            pdec_halton_next(halton, unit);
            propose(crowd, &crowd->shells[s], unit, &points);
        }
        pdec_halton_destroy(halton);
    }
    PdecGauge *gauge = pdec_region_gauge(&locus->region);
    pdec_locus_filter(locus, locus->pieces, gauge, &points, 0);
    pdec_gauge_destroy(gauge);
    return points;
}

PdecPoints pdec_holes_sample(const PdecLocus *locus, size_t count, uint64_t key, PdecWindow window) {
    Crowd crowd = {.locus = locus};
    survey(&crowd, window);
    if (!crowd.shell_count)
        return pdec_locus_sample(locus, count, key, window);
    crowd.proposals = (size_t)(crowded_share * (double)count) / crowd.shell_count;
    const PdecPoints near = draw_shells(&crowd, ~key);
    PdecPoints points = pdec_locus_sample(locus, count - near.count, key, window);
    if (points.count) {
        const double even = (double)points.count / pdec_locus_measure_within(locus, window);
        for (size_t i = 0; i < near.count; i++)
            pdec_points_add_row(&points, pdec_points_row(&near, i));
        for (size_t i = 0; i < points.count; i++)
            *pdec_points_row(&points, i) = 1 / (even + density(&crowd, pdec_points_row(&points, i) + 1));
        pdec_points_weigh(&points, 0, 1);
    }
    free(near.rows);
    return points;
}
