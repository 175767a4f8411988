/* A place as a test on points: whether each belongs to it, and its normal where the place is on the boundary. */
#ifndef PDEC_POINTS_REGION_H
#define PDEC_POINTS_REGION_H

#include "points/gauge.h"

typedef struct {
    const PdecInstance *instance;
    bool is_boundary;
    PdecLogic domain, where;
    /* The levels of both that can be judged. One of the domain that reads a coordinate of which nothing is known may
     * have any sign: a function of x alone lives wherever some y would be in the domain. */
    size_t *levels;
    size_t level_count;
} PdecRegionTest;

/* `is_known` has an entry for each coordinate, or is nullptr where all are. */
PdecRegionTest pdec_region_create(const PdecInstance *instance, bool is_boundary, size_t where, const bool *is_known);
void pdec_region_destroy(PdecRegionTest *region);

/* A gauge whose signs suit the region. */
PdecGauge *pdec_region_gauge(const PdecRegionTest *region);

/* Evaluates the levels at the loaded points. Then, for one of them, sets the gauge's signs for the tests below. */
void pdec_region_evaluate(const PdecRegionTest *region, PdecGauge *gauge, size_t lanes);
void pdec_region_select(const PdecRegionTest *region, PdecGauge *gauge, size_t lane);

static inline bool pdec_region_picks(const PdecRegionTest *region, PdecGauge *gauge) {
    return pdec_logic_truth(&region->where, gauge, gauge->signs) & PDEC_TRUE;
}

/* The truths that the domain takes around a point or cell with these signs. */
uint8_t pdec_region_nearby(const PdecRegionTest *region, PdecGauge *gauge, const uint8_t *signs);

/* Whether a point of the box is in the domain with its boundary, or on the boundary where that is the region. In that
 * case it writes the outward normal, a component for each coordinate. */
bool pdec_region_contains(const PdecRegionTest *region, PdecGauge *gauge, size_t lane, double *normal);

#endif
