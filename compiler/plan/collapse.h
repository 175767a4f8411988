/* Where the components are linear in a site's highest derivatives, with coefficients of the point alone, only the sums
 * that they read need to be carried: a Laplacian is one stream, and so is u_t - nu*u_xx. */
#ifndef PDEC_PLAN_COLLAPSE_H
#define PDEC_PLAN_COLLAPSE_H

#include "plan/sites.h"

/* Where that saves a stream: gives the site its combinations, drops the calls that they replace, and rewrites the
 * components. The site's arguments must not be trainable. */
void site_collapse(Problem *problem, Site *site, Node *components, size_t count);

/* Whether a network's value reaches a jump, such as `sign`, which a slope of 0 would hide. */
bool components_jump(const Graph *graph, const Node *components, size_t count);

#endif
