/* Some mistakes show only on points: a call that leaves its range, a jump that was differentiated across, a
 * part that is not finite. This builds the kernels with which runtime/train/audit.c looks for them. */
#ifndef PDEC_MODEL_AUDIT_H
#define PDEC_MODEL_AUDIT_H

#include "model/checker.h"

/* `marked` are the term's components with the marks of their jumps. */
void audit_term(Checker *checker, const Expr *at, const PdecTerm *term, const Node *marked, size_t count);
void audit_output(Checker *checker, const Expr *at, const PdecOutput *output);

#endif
