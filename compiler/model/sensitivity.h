/* What training needs to know of a term besides its value: how large it naturally is, and how it bends. */
#ifndef PDEC_MODEL_SENSITIVITY_H
#define PDEC_MODEL_SENSITIVITY_H

#include "model/problem.h"

/* What `value` would change by if each network derivative in it changed by its output's scale over the ranges of the
 * coordinates that it is taken by. It has the units of `value`, and is positive. */
Node sensitivity_unit(Problem *problem, Node value);

/* Fills in a term's `size`, `curvature`, `curvature_size`, `order`, `time_order` and `is_local` from its kernel. */
void sensitivity_describe(Problem *problem, PdecTerm *term);

#endif
