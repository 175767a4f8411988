/* Checks that each field's grid covers the domain. */
#ifndef PDEC_POINTS_COVERAGE_H
#define PDEC_POINTS_COVERAGE_H

#include "points/instance.h"

/* Reports each field whose grid is smaller than the domain. */
void pdec_check_field_extents(const PdecInstance *instance, PdecDiagnostics *diagnostics);

#endif
