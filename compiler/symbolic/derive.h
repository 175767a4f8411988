/* The one differentiator. The branch of an `if` that is not taken never reaches a derivative. */
#ifndef PDEC_SYMBOLIC_DERIVE_H
#define PDEC_SYMBOLIC_DERIVE_H

#include "symbolic/graph.h"

/* The derivative of `root` by a leaf, or by a call taken as a variable of its own. The chain rule goes through the
 * arguments of all other calls. */
Node node_derive(Graph *graph, Node root, Node by);

/* Likewise results[n] is the n-th derivative, from 0 to `order`. These grow as a power of the order, where repeating
 * node_derive grows exponentially. */
void node_derivatives(Graph *graph, Node root, Node by, size_t order, Node *results);

/* Reverse mode: results[j] is the sum over i of seeds[i] times the derivative of roots[i] by by[j]. A call in `by`
 * still passes its share on to its arguments. */
void node_adjoints(Graph *graph, const Node *roots, const Node *seeds, size_t root_count, const Node *by,
                   size_t by_count, Node *results);

#endif
