/* Expressions in the notation that users write. */
#ifndef PDEC_SYMBOLIC_PRINT_H
#define PDEC_SYMBOLIC_PRINT_H

#include "symbolic/graph.h"

#include <stdio.h>

/* Writes the name of a leaf other than a number, or of a call with its derivative. For a call it says whether the
 * arguments should follow. */
typedef bool LeafName(const void *context, const NodeInfo *leaf, FILE *stream);

/* A new string. Written out, a shared graph can be vast, so after a few thousand characters it ends in `...`. */
char *node_print(const Graph *graph, Node root, LeafName *name, const void *context);

#endif
