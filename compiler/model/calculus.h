/* Derivatives, and the operators of vector calculus on the space coordinates. */
#ifndef PDEC_MODEL_CALCULUS_H
#define PDEC_MODEL_CALCULUS_H

#include "model/builtin.h"

Builtin calculus_diff, calculus_grad, calculus_div, calculus_curl, calculus_laplacian, calculus_dn, calculus_normal;

Value calculus_derive(Checker *checker, const Expr *at, Value value, Node by);

/* Reports a kernel's derivatives where too many lower ones, each of them a stream, would be carried for them. */
bool calculus_check_streams(Checker *checker, const Expr *at, const Node *nodes, size_t count);

#endif
