#include "points/domain.h"

#include "base/memory.h"
#include "points/region.h"

#include <stdlib.h>

void pdec_domain_contains(const PdecInstance *instance, const bool *is_known, const double *coordinates, size_t count,
                          bool *inside) {
    PdecRegionTest region = pdec_region_create(instance, false, PDEC_NONE, is_known);
    PdecGauge *gauge = pdec_region_gauge(&region);
    for (size_t axis = 0; axis < gauge->axis_count; axis++)
        gauge->ranges[axis].slack += PDEC_ROUNDING * gauge->ranges[axis].size;
    for (size_t first = 0; first < count; first += PDEC_MAX_LANES) {
        const size_t lanes = pdec_min(PDEC_MAX_LANES, count - first);
        for (size_t axis = 0; axis < gauge->axis_count; axis++)
            for (size_t lane = 0; lane < PDEC_MAX_LANES; lane++)
                gauge->columns[axis * PDEC_MAX_LANES + lane] =
                    is_known[axis] ? coordinates[axis * count + first + pdec_min(lane, lanes - 1)]
                                   : gauge->ranges[axis].low;
        pdec_gauge_wrap(gauge);
        pdec_region_evaluate(&region, gauge, lanes);
        for (size_t lane = 0; lane < lanes; lane++) {
            pdec_region_select(&region, gauge, lane);
            inside[first + lane] =
                pdec_gauge_in_box(gauge, lane) && pdec_region_contains(&region, gauge, lane, nullptr);
        }
    }
    pdec_gauge_destroy(gauge);
    pdec_region_destroy(&region);
}

char *pdec_point_text(const PdecProgram *program, const bool *is_shown, const double *point) {
    char *text = pdec_format("%s", "");
    for (size_t axis = 0; axis < program->coordinate_count; axis++) {
        if (!is_shown[axis])
            continue;
        char *longer =
            pdec_format("%s%s %s = %.6g", text, *text ? "," : " at", program->coordinates[axis].name, point[axis]);
        free(text);
        text = longer;
    }
    return text;
}
