/* One kernel's components become its frame and the maps around its sites: seeds, residual and adjoint. */
#ifndef PDEC_PLAN_KERNEL_H
#define PDEC_PLAN_KERNEL_H

#include "plan/plan.h"

/* Fills in the program's kernel of that index, and its entry in `stream_names`. */
void plan_kernel(Plan *plan, size_t index);

#endif
