/* The damped normal equations of a system, (JᵀJ + damping) step = -(Jᵀ residuals + gradient), by way of the smaller
 * Gram matrix: JᵀJ, which is gathered from panels of rows, or else J Jᵀ. */
#ifndef PDEC_TRAIN_JOINT_NORMAL_H
#define PDEC_TRAIN_JOINT_NORMAL_H

#include "train/joint/system.h"

typedef struct PdecNormal PdecNormal;

/* It keeps its memory from one system to the next. */
PdecNormal *pdec_normal_create(void);
void pdec_normal_destroy(PdecNormal *normal);

/* For a system that is linearised at the model that is loaded. Each parameter's damping is divided by the square of its
 * `mobility`, and one of mobility 0 stays where it is. */
void pdec_normal_form(PdecNormal *normal, const PdecSystem *system, size_t parameters, const double *mobility);

/* A Gram matrix loses whatever lies 1e-16 below its largest entries. This forms it again in a basis where it is well
 * conditioned, for three times the work in all. False where it is wide, too large or sharp already. With the same model
 * loaded. */
bool pdec_normal_sharpen(PdecNormal *normal);

/* False where the damping is too small to outweigh rounding. */
bool pdec_normal_factor(PdecNormal *normal, double damping);

/* With the same model loaded. `residuals` is over the system's slots, and Jᵀ times it is added to `gradient`. */
void pdec_normal_solve(const PdecNormal *normal, const double *residuals, double *gradient, double *step);

/* Turns independent normal numbers into a step whose covariance is the inverse of the last matrix that was factored.
 * False where there is no such factor. It needs neither the system nor its model. */
bool pdec_normal_colour(const PdecNormal *normal, double *step);

/* What forming and factoring take; and the floating-point operations that they took last. */
double pdec_normal_bytes(size_t rows, size_t parameters);
double pdec_normal_work(const PdecNormal *normal);

#endif
