/* The graph's storage, beneath the simplifier: for this room alone. */
#ifndef PDEC_SYMBOLIC_STORE_H
#define PDEC_SYMBOLIC_STORE_H

#include "symbolic/graph.h"

/* The node of exactly this operator and operands. */
Node node_intern(Graph *graph, Op op, const Node *operands);

/* The bits that a node has by its operator alone. */
unsigned op_reads(Op op);

#endif
