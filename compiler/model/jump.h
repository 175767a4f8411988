/* Differentiating across a jump drops a delta function. Whether the jump lies inside a term's place shows only on its
 * points, so a derivative keeps each delta function as a mark: a call whose argument is the level at which the jump
 * lies. Marks follow an expression through `let`, calls and `if`. A term hands them to its audit, and then drops them.
 */
#ifndef PDEC_MODEL_JUMP_H
#define PDEC_MODEL_JUMP_H

#include "model/checker.h"

/* The delta functions in the derivative of `node`, as marks that later expressions carry along. */
Node jump_marks(Checker *checker, const Expr *at, Node node, Node by);
bool jump_is_mark(const NodeInfo *info);
Node jump_strip(Checker *checker, Node node);
Value jump_strip_all(Checker *checker, Value value);

#endif
