/* Building routines: what they store, and where the values that they start from are found. */
#ifndef PDEC_PLAN_ROUTINE_H
#define PDEC_PLAN_ROUTINE_H

#include "plan/plan.h"
#include "symbolic/walk.h"

void routine_load(Plan *plan, Routine *routine, Node node, Space space, size_t index);
void routine_store(Plan *plan, Routine *routine, Node node, Space space, size_t index);

bool routine_equal(const Routine *a, const Routine *b);

/* The routine's index in one of the plan's lists, to which it is added unless an equal one is there. */
size_t routine_intern(Plan *plan, Routine **routines, size_t *count, Routine routine);

/* What the stored nodes depend on. */
Walk routine_walk(const Graph *graph, const Routine *routine, WalkStop *stop, const void *context);

/* Where a map finds the nodes that are not computed from others. */
typedef struct {
    const size_t *inputs; /* the columns after the coordinates */
    size_t input_count;
    Walk hoisted;            /* the columns after those */
    const Access *variables; /* for each OP_VARIABLE */
} Bindings;

/* Adds the loads that the stores need, and gives the map's index. Whatever depends on constants alone is left to
 * `prepare` and loaded as a scalar. */
size_t plan_add_map(Plan *plan, Routine map, const Bindings *bindings);

#endif
