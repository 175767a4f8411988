/* A checked problem, listed for people. */
#ifndef PDEC_MODEL_LISTING_H
#define PDEC_MODEL_LISTING_H

#include "model/problem.h"

#include <stdio.h>

/* Constants with their values, coordinates, the domain, unknowns and networks. */
void listing_declarations(FILE *stream, const Problem *problem);

/* The term's name and kind, and an indented line for each component. Where one would pass `width` bytes, the statement
 * stands in their place. */
void listing_term(FILE *stream, const Problem *problem, size_t term, size_t width);

void listing_outputs(FILE *stream, const Problem *problem, size_t width);

#endif
