/* Points that come from a user, as seen from the domain. */
#ifndef PDEC_POINTS_DOMAIN_H
#define PDEC_POINTS_DOMAIN_H

#include "points/instance.h"

#define PDEC_STRAY_HELP "a network is known only where it was trained: check the arguments and their order"

/* Says for each of the points, stored [coordinate][point], whether it lies in the domain or on its boundary, within
 * PDEC_ROUNDING. A coordinate that is not known is taken to be wherever suits. */
void pdec_domain_contains(const PdecInstance *instance, const bool *is_known, const double *coordinates, size_t count,
                          bool *inside);

/* " at x = 0.5, t = 1" for the coordinates that are shown, in a new string. */
char *pdec_point_text(const PdecProgram *program, const bool *is_shown, const double *point);

#endif
