/* A checked problem in the words of its program. Strings live in the problem's arena. */
#ifndef PDEC_MODEL_DESCRIBE_H
#define PDEC_MODEL_DESCRIBE_H

#include "model/problem.h"

const char *describe_node(const Problem *problem, Node node);

/* As in "the boundary where x = 0". */
const char *describe_place(const Problem *problem, size_t place);

/* The value of each scalar that is a constant, in a new array. */
double *describe_constants(const Problem *problem);

/* The value of an expression of constants as the program defines them; NaN for any other. */
double describe_value(const Problem *problem, Node node);

#endif
