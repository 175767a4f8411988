/* A pass's derivatives by the weights: summed over its points, or kept for each. For this room alone. */
#ifndef PDEC_KERNEL_DERIVATIVES_H
#define PDEC_KERNEL_DERIVATIVES_H

#include "kernel/steps.h"

/* Lays them out, and takes a gradient's sums from the workspace. */
void pdec_derivatives_prepare(Pass *pass);

/* Takes in one layer's share, from the adjoints of its sums and, in the scratch, of its gates. */
void pdec_derivatives_add(const Pass *pass, const Step *step, Cells adjoints);

/* In a pass for rows: zeroes those that no layer writes, which are by the unknowns and by other networks. */
void pdec_derivatives_clear_rest(const Pass *pass);

/* In a pass for a gradient: moves them into `gradient`, in f64. */
void pdec_derivatives_drain(const Pass *pass, double *gradient);

#endif
