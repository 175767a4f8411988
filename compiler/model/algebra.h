/* Vectors and matrices. */
#ifndef PDEC_MODEL_ALGEBRA_H
#define PDEC_MODEL_ALGEBRA_H

#include "model/builtin.h"

Builtin algebra_dot, algebra_inner, algebra_cross, algebra_norm, algebra_transpose, algebra_trace, algebra_det,
    algebra_identity, algebra_zeros;

/* Sums over the last index of `a` and the first of `b`. */
Value algebra_contract(Checker *checker, const Expr *at, Value a, Value b);

#endif
