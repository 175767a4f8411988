/* A place as a test on points: whether each belongs to it, and its normal where the place is on the boundary. */
#ifndef PDEC_POINTS_REGION_H
#define PDEC_POINTS_REGION_H

#include "points/probe.h"

typedef struct {
    const PdecInstance *instance;
    bool is_boundary;
    PdecLogic domain, where;
    /* The levels of both that can be judged. One of the domain that reads a coordinate of which nothing is known may
     * have any sign: a function of x alone lives wherever some y would be in the domain. */
    size_t *levels;
    size_t level_count;
} PdecRegionTest;

/* `is_known` has an entry for each coordinate, or is NULL where all are. */
PdecRegionTest pdec_region_create(const PdecInstance *instance, bool is_boundary, size_t where, const bool *is_known);
void pdec_region_destroy(PdecRegionTest *region);

/* A probe whose signs suit the region. */
PdecProbe *pdec_region_probe(const PdecRegionTest *region);

/* Evaluates the levels at the loaded points. Then, for one of them, sets the probe's signs for the tests below. */
void pdec_region_evaluate(const PdecRegionTest *region, PdecProbe *probe, size_t lanes);
void pdec_region_select(const PdecRegionTest *region, PdecProbe *probe, size_t lane);

static inline bool pdec_region_picks(const PdecRegionTest *region, PdecProbe *probe) {
    return pdec_logic_truth(&region->where, probe, probe->signs) & PDEC_TRUE;
}

/* The truths that the domain takes around a point or cell with these signs. */
uint8_t pdec_region_nearby(const PdecRegionTest *region, PdecProbe *probe, const uint8_t *signs);

/* Whether a point of the box is in the domain with its boundary, or on the boundary where that is the region. In that
 * case it writes the outward normal, a component for each coordinate. */
bool pdec_region_contains(const PdecRegionTest *region, PdecProbe *probe, size_t lane, double *normal);

#endif
