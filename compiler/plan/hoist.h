/* What depends on the point alone, such as a source or a field, is the same at every step. Where it is costly it gets a
 * column of its own, computed once for each set of points; cheap values are not worth their memory. */
#ifndef PDEC_PLAN_HOIST_H
#define PDEC_PLAN_HOIST_H

#include "symbolic/walk.h"

/* The nodes to hoist out of the roots. */
Walk hoist_choose(const Graph *graph, const Node *roots, size_t count);

#endif
