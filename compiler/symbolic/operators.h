/* The one table of operators: name, arity, value and derivative. */
#ifndef PDEC_SYMBOLIC_OPERATORS_H
#define PDEC_SYMBOLIC_OPERATORS_H

#include "symbolic/graph.h"

typedef struct {
    const char *name; /* as users write it */
    size_t arity;
    double (*unary)(double); /* its value, by arity */
    double (*binary)(double, double);
    /* The derivative of `self` by its operand `which`. nullptr where it is zero, or where the operator picks an
     * operand.
     */
    Node (*slope)(Graph *graph, Node self, const Node *operands, size_t which);
    bool is_costly; /* a transcendental function, worth computing once and keeping */
} Operator;

const Operator *operator_info(Op op);

/* The function that users call `name`, or OP_COUNT. */
Op operator_find(const char *name);

double operator_evaluate(Op op, const double *operands);

#endif
