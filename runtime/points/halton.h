/* Halton's low-discrepancy sequence with each digit scrambled by a random linear map. Every point is uniform on the
 * unit cube, and any run of points from the first is evenly spread. */
#ifndef PDEC_POINTS_HALTON_H
#define PDEC_POINTS_HALTON_H

#include <stddef.h>
#include <stdint.h>

typedef struct PdecHalton PdecHalton;

PdecHalton *pdec_halton_create(size_t dimension, uint64_t key);
void pdec_halton_destroy(PdecHalton *halton);

/* Each coordinate is in [0, 1). */
void pdec_halton_next(PdecHalton *halton, double *point);

#endif
