/* Passes over the nodes that some roots depend on. None recurses, so depth is no limit, and each takes time in
 * proportion to the nodes that it reaches. */
#ifndef PDEC_SYMBOLIC_WALK_H
#define PDEC_SYMBOLIC_WALK_H

#include "symbolic/graph.h"

typedef struct {
    Node *nodes; /* rising, so operands come before their users */
    size_t count;
} Walk;

/* Says whether a walk should leave a node's operands alone. */
typedef bool WalkStop(const void *context, Node node);

/* The roots and all that they depend on. `stop` may be nullptr. */
Walk walk_create(const Graph *graph, const Node *roots, size_t root_count, WalkStop *stop, const void *context);

/* Only the leaves and calls of the kinds that `reads` names. */
Walk walk_leaves(const Graph *graph, const Node *roots, size_t root_count, unsigned reads);

/* A condition's `and`, `or` and `not`, down to the comparisons that they join. */
Walk walk_logic(const Graph *graph, Node condition);
void walk_destroy(Walk *walk);

/* The position of a node in the walk, or PDEC_NONE. */
size_t walk_find(const Walk *walk, Node node);

/* For each node of the roots' walk, the condition under which its value is used, where theirs are under `condition`.
 * Released with free(). */
Node *walk_reach(Graph *graph, const Walk *walk, const Node *roots, size_t root_count, Node condition);

bool node_contains(const Graph *graph, Node root, Node part);

/* Replaces each `from[i]` by `to[i]`, all at once. */
Node node_substitute(Graph *graph, Node root, const Node *from, const Node *to, size_t count);

/* Likewise for many roots, in place. */
void nodes_substitute(Graph *graph, Node *roots, size_t root_count, const Node *from, const Node *to, size_t count);

/* Gives the value of a leaf other than a number, or of a call, whose arguments' values it is handed. */
typedef double LeafValue(const void *context, const NodeInfo *leaf, const double *arguments);

/* The plain interpreter: it folds constants, and is the oracle that generated code is tested against. */
double node_evaluate(const Graph *graph, Node root, LeafValue *value, const void *context);

/* Likewise with a value for each OP_CONSTANT, and NaN for other leaves and calls. */
double node_of_constants(const Graph *graph, Node root, const double *constants);

#endif
