#include "points/region.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The cosine above which two surfaces through a point are taken for one. */
constexpr double parallel = 1 - 1e-6;

static void add_levels(PdecRegionTest *region, const PdecLogic *logic, const bool *is_known) {
    const PdecProgram *program = region->instance->program;
    for (size_t i = 0; i < logic->level_count; i++) {
        bool is_wanted = true;
        for (size_t j = 0; is_known && j < program->coordinate_count; j++)
            is_wanted &= is_known[j] || !program->levels[logic->levels[i]].reads[j];
        for (size_t j = 0; j < region->level_count; j++)
            is_wanted &= region->levels[j] != logic->levels[i];
        if (is_wanted)
            region->levels[region->level_count++] = logic->levels[i];
    }
}

PdecRegionTest pdec_region_create(const PdecInstance *instance, bool is_boundary, size_t where, const bool *is_known) {
    const PdecProgram *program = instance->program;
    PdecRegionTest region = {instance,
                             is_boundary,
                             pdec_logic_create(program, program->domain),
                             pdec_logic_create(program, where),
                             PDEC_NEW(size_t, program->level_count),
                             0};
    add_levels(&region, &region.domain, is_known);
    add_levels(&region, &region.where, nullptr);
    return region;
}

void pdec_region_destroy(PdecRegionTest *region) {
    pdec_logic_destroy(&region->domain);
    pdec_logic_destroy(&region->where);
    free(region->levels);
}

PdecGauge *pdec_region_gauge(const PdecRegionTest *region) {
    PdecGauge *gauge = pdec_gauge_create(region->instance);
    memset(gauge->signs, PDEC_ANY_SIGN, region->instance->program->level_count);
    return gauge;
}

void pdec_region_evaluate(const PdecRegionTest *region, PdecGauge *gauge, size_t lanes) {
    for (size_t i = 0; i < region->level_count; i++)
        pdec_gauge_evaluate(gauge, region->levels[i], lanes);
}

void pdec_region_select(const PdecRegionTest *region, PdecGauge *gauge, size_t lane) {
    for (size_t i = 0; i < region->level_count; i++)
        gauge->signs[region->levels[i]] = pdec_gauge_sign(gauge, region->levels[i], lane);
}

uint8_t pdec_region_nearby(const PdecRegionTest *region, PdecGauge *gauge, const uint8_t *signs) {
    for (size_t i = 0; i < region->domain.level_count; i++) {
        const size_t level = region->domain.levels[i];
        gauge->sides[level] = signs[level] & PDEC_ZERO ? signs[level] | PDEC_ANY_SIGN : signs[level];
    }
    return pdec_logic_truth(&region->domain, gauge, gauge->sides);
}

/* The level's unit gradient in space. False where it has none. */
static bool find_direction(const PdecGauge *gauge, size_t level, size_t lane, double *direction) {
    double square = 0;
    for (size_t i = 0; i < gauge->axis_count; i++) {
        direction[i] = gauge->ranges[i].is_space ? pdec_gauge_slope(gauge, level, i, lane) : 0;
        square += direction[i] * direction[i];
    }
    const double length = sqrt(square);
    for (size_t i = 0; i < gauge->axis_count; i++)
        direction[i] /= length;
    return length > 0 && isfinite(length);
}

/* 1 or -1 on the box's upper or lower face along the axis; else 0. */
static double face_side(const PdecGauge *gauge, size_t axis, size_t lane) {
    const PdecRange *range = &gauge->ranges[axis];
    const double value = gauge->columns[axis * PDEC_MAX_LANES + lane];
    if (!range->is_space || range->is_periodic)
        return 0;
    return (value >= range->high - range->slack) - (value <= range->low + range->slack);
}

/* The truths of the domain just off the point, `way` times the direction. Only surfaces that run along the one that is
 * crossed count as crossed too; at a corner the others may go either way. */
static uint8_t truth_beside(const PdecRegionTest *region, PdecGauge *gauge, size_t lane, const double *direction,
                            double way) {
    for (size_t i = 0; i < gauge->axis_count; i++)
        if (way * direction[i] * face_side(gauge, i, lane) > parallel)
            return PDEC_FALSE;
    for (size_t i = 0; i < region->domain.level_count; i++) {
        const size_t level = region->domain.levels[i];
        gauge->sides[level] = gauge->signs[level];
        if (gauge->signs[level] != PDEC_ZERO)
            continue;
        double other[PDEC_MAX_COORDINATES], cosine = 0;
        find_direction(gauge, level, lane, other);
        for (size_t j = 0; j < gauge->axis_count; j++)
            cosine += way * direction[j] * other[j];
        gauge->sides[level] = cosine > parallel ? PDEC_POSITIVE : cosine < -parallel ? PDEC_NEGATIVE : PDEC_ANY_SIGN;
    }
    return pdec_logic_truth(&region->domain, gauge, gauge->sides);
}

/* Whether the domain lies on one side alone. If so, turns the normal away from it. */
static bool orient(const PdecRegionTest *region, PdecGauge *gauge, size_t lane, double *normal) {
    const uint8_t ahead = truth_beside(region, gauge, lane, normal, 1);
    const uint8_t behind = truth_beside(region, gauge, lane, normal, -1);
    if (ahead == PDEC_TRUE || behind == PDEC_FALSE)
        for (size_t i = 0; i < gauge->axis_count; i++)
            normal[i] = 0 - normal[i];
    return ahead != behind;
}

bool pdec_region_contains(const PdecRegionTest *region, PdecGauge *gauge, size_t lane, double *normal) {
    if (!region->is_boundary)
        return pdec_region_nearby(region, gauge, gauge->signs) & PDEC_TRUE;
    for (size_t i = 0; i < region->domain.level_count; i++) {
        const size_t level = region->domain.levels[i];
        if (gauge->signs[level] == PDEC_ZERO && find_direction(gauge, level, lane, normal) &&
            orient(region, gauge, lane, normal))
            return true;
    }
    for (size_t i = 0; i < gauge->axis_count; i++) {
        if (face_side(gauge, i, lane) == 0)
            continue;
        memset(normal, 0, gauge->axis_count * sizeof *normal);
        normal[i] = 1;
        if (orient(region, gauge, lane, normal))
            return true;
    }
    return false;
}
