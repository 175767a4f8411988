/* A checked problem in the words of its program. Strings live in the problem's arena. */
#ifndef PDEC_MODEL_DESCRIBE_H
#define PDEC_MODEL_DESCRIBE_H

#include "model/problem.h"

const char *describe_node(const Problem *problem, Node node);

/* As in "the boundary where x = 0". */
const char *describe_place(const Problem *problem, size_t place);

#endif
