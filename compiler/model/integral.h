/* Sums and integrals. A series and a quadrature are written out; an integral over space is a leaf with a kernel and a
 * place of its own. */
#ifndef PDEC_MODEL_INTEGRAL_H
#define PDEC_MODEL_INTEGRAL_H

#include "model/builtin.h"

struct SpaceIntegral {
    size_t input;
    Node integrand, marked; /* without and with the marks of its jumps */
};

Builtin series_sum, integral_evaluate;

/* The integral over space that a leaf stands for. */
const SpaceIntegral *integral_of(const Checker *checker, Node leaf);

/* The integral of something else over the same part of space. */
Node integral_beside(Checker *checker, Node leaf, Node integrand);

#endif
