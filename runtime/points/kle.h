/* The frequencies of the Karhunen-Loeve modes of an exponential covariance on a box. */
#ifndef PDEC_POINTS_KLE_H
#define PDEC_POINTS_KLE_H

#include <stddef.h>

/* The frequency along `axis` of the mode that comes at place `term`, from 0, by falling eigenvalue. NaN unless the
 * correlation length and all sides are positive. */
double pdec_kle_root(size_t term, size_t axis, double length, const double *sides, size_t side_count);

#endif
