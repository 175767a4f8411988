/* Gauss-Legendre quadrature on [0, 1]. */
#ifndef PDEC_BASE_GAUSS_H
#define PDEC_BASE_GAUSS_H

#include <stddef.h>

typedef struct {
    double position, weight;
} PdecGaussNode;

/* Node `index` of the rule with `count` nodes, in rising order. */
PdecGaussNode pdec_gauss_node(size_t index, size_t count);

#endif
