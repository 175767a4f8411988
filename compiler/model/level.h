/* Conditions on the point become the level sets and logic that the runtime samples. */
#ifndef PDEC_MODEL_LEVEL_H
#define PDEC_MODEL_LEVEL_H

#include "model/problem.h"

/* The index of a PdecCondition for a condition on coordinates, constants and table columns, or PDEC_NONE for
 * NODE_ONE. */
size_t levels_add_condition(Problem *problem, Node condition);

#endif
