/* Sets of coordinates, such as those that an expression reads. */
#ifndef PDEC_MODEL_AXES_H
#define PDEC_MODEL_AXES_H

#include "model/checker.h"

/* Adds the coordinates that the nodes depend on, also through integrals over space. */
void axes_add(const Checker *checker, Axes *axes, const Node *nodes, size_t count);
bool axes_have_any(const Axes *axes);
bool axes_have_space(const Checker *checker, const Axes *axes);

#endif
