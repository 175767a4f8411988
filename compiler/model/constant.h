/* Constants and unknowns. A constant stays a leaf, so that a trainer can set it; where its value is needed to compile,
 * it is marked as fixing a shape. */
#ifndef PDEC_MODEL_CONSTANT_H
#define PDEC_MODEL_CONSTANT_H

#include "model/checker.h"

static inline bool node_is_constant(const Graph *graph, Node node) {
    return !node_reads(graph, node, ~(unsigned)(READS_CONSTANT | READS_IF));
}

void constant_declare(Checker *checker, const Binding *binding);
void unknown_declare(Checker *checker, const Binding *binding);

/* The value that an expression of constants has now. `fix` also marks them as fixing a shape. */
double constant_peek(const Checker *checker, Node node);
double constant_fix(Checker *checker, Node node);

/* Each reports and gives poison or false where `expr` is not what it asks for. `what` names it in the message. */
Value constant_evaluate(Checker *checker, const Expr *expr, const char *what);
bool constant_number(Checker *checker, const Expr *expr, const char *what, Node *node);
bool constant_integer(Checker *checker, const Expr *expr, const char *what, long least, long most, long *integer);

/* The scalars of `[low, high]`. */
bool constant_range(Checker *checker, const Expr *range, size_t *low, size_t *high);

#endif
