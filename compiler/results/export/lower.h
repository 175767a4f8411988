/* What the files that make a tape share. Expressions are lowered node by node. A call is first written out in terms of
 * simpler things, and its derivatives come from the one differentiator. */
#ifndef PDEC_RESULTS_EXPORT_LOWER_H
#define PDEC_RESULTS_EXPORT_LOWER_H

#include "results/export/tape.h"

typedef struct {
    Tape *tape;
    Graph *graph;
    Restate *restate;
    size_t *steps; /* for each of the first `known` nodes: its step, or PDEC_NONE */
    size_t known;
    const char *obstacle; /* what cannot be lowered, if any was met */
} Lowering;

size_t lower_node(Lowering *lowering, Node node);

/* Copies the operands. */
size_t lower_step(Lowering *lowering, Step step);

/* The values must outlive the tape. Equal requests share a table. */
size_t lower_table(Lowering *lowering, TapeTable table);

/* A new variable that stands for a step's value, and so has no derivative. */
Node lower_name(Lowering *lowering, size_t step);

/* A partial derivative of `function` of the `variables`, at the arguments of `call`. */
Node lower_apply(Graph *graph, Node function, const Node *variables, const NodeInfo *call);

/* layers.c and interpolants.c: the step for a call of a network, and for a call of a field or a polygon. */
size_t lower_network_call(Lowering *lowering, const NodeInfo *call);
size_t lower_external_call(Lowering *lowering, const NodeInfo *call);

#endif
