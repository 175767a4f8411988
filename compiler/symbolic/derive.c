#include "symbolic/derive.h"

#include "base/memory.h"
#include "symbolic/operators.h"
#include "symbolic/walk.h"

#include <stdlib.h>

/* An operator that takes the value of one of two operands: the first where `condition` holds. */
typedef struct {
    Node condition;
    const Node *branches;
} Pick;

static bool picks(Op op) {
    return op == OP_IF || op == OP_MIN || op == OP_MAX;
}

static Pick pick_of(Graph *graph, const NodeInfo *info) {
    const Node *x = info->operands;
    if (info->op == OP_IF)
        return (Pick){x[0], x + 1};
    return (Pick){node_binary(graph, OP_AT_MOST, x[info->op == OP_MAX], x[info->op == OP_MIN]), x};
}

static Node slope_of(Graph *graph, Node node, size_t which) {
    const NodeInfo *info = node_info(graph, node);
    if (info->op == OP_CALL || info->op == OP_EXTERNAL)
        return node_raise(graph, node, which);
    const Operator *entry = operator_info(info->op);
    return entry->slope ? entry->slope(graph, node, info->operands, which) : NODE_ZERO;
}

/* A product that is 0 where `factor` is, whatever `slope` is there. */
static Node guarded_product(Graph *graph, Node factor, Node slope) {
    const Node product = node_multiply(graph, factor, slope);
    if (node_info(graph, slope)->op == OP_NUMBER)
        return product;
    return node_if(graph, node_binary(graph, OP_EQUAL, factor, NODE_ZERO), NODE_ZERO, product);
}

/* ---- Forward mode ---- */

typedef struct {
    const Graph *graph;
    Node by;
} Variable;

static bool is_variable_or_free_of_it(const void *context, Node node) {
    const Variable *variable = context;
    return node <= variable->by || !node_reads(variable->graph, node, node_info(variable->graph, variable->by)->reads);
}

static Node tangent_of(Graph *graph, const Walk *walk, const Node *tangents, Node node) {
    const NodeInfo *info = node_info(graph, node);
    if (picks(info->op)) {
        const Pick pick = pick_of(graph, info);
        return node_if(graph, pick.condition, tangents[walk_find(walk, pick.branches[0])],
                       tangents[walk_find(walk, pick.branches[1])]);
    }
    Node sum = NODE_ZERO;
    for (size_t i = 0; i < info->arity; i++) {
        const Node tangent = tangents[walk_find(walk, info->operands[i])];
        if (tangent != NODE_ZERO)
            sum = node_add(graph, sum, node_multiply(graph, slope_of(graph, node, i), tangent));
    }
    return sum;
}

Node node_derive(Graph *graph, Node root, Node by) {
    const Variable variable = {graph, by};
    Walk walk = walk_create(graph, &root, 1, is_variable_or_free_of_it, &variable);
    Node *tangents = PDEC_NEW(Node, walk.count);
    for (size_t at = 0; at < walk.count; at++) {
        const Node node = walk.nodes[at];
        if (is_variable_or_free_of_it(&variable, node))
            tangents[at] = node == by ? NODE_ONE : NODE_ZERO;
        else
            tangents[at] = tangent_of(graph, &walk, tangents, node);
    }
    const Node derivative = tangents[walk.count - 1];
    free(tangents);
    walk_destroy(&walk);
    return derivative;
}

/* ---- Reverse mode ---- */

typedef struct {
    Node adjoint;
    bool is_active;  /* it depends on a variable */
    bool is_guarded; /* it lies in a branch, where its slopes may be NaN while its adjoint is 0 */
} Visit;

typedef struct {
    Graph *graph;
    Walk walk;
    Visit *visits;
} Sweep;

static Visit *visit_of(const Sweep *sweep, Node node) {
    return &sweep->visits[walk_find(&sweep->walk, node)];
}

static void contribute(const Sweep *sweep, Visit *visit, Node share, bool is_guarded) {
    visit->adjoint = node_add(sweep->graph, visit->adjoint, share);
    visit->is_guarded |= is_guarded;
}

static void propagate(const Sweep *sweep, Node node, Visit visit) {
    Graph *graph = sweep->graph;
    const NodeInfo *info = node_info(graph, node);
    if (picks(info->op)) {
        const Pick pick = pick_of(graph, info);
        contribute(sweep, visit_of(sweep, pick.branches[0]), node_if(graph, pick.condition, visit.adjoint, NODE_ZERO),
                   true);
        contribute(sweep, visit_of(sweep, pick.branches[1]), node_if(graph, pick.condition, NODE_ZERO, visit.adjoint),
                   true);
        return;
    }
    for (size_t i = 0; i < info->arity; i++) {
        Visit *operand = visit_of(sweep, info->operands[i]);
        if (!operand->is_active)
            continue;
        const Node slope = slope_of(graph, node, i);
        contribute(sweep, operand, (visit.is_guarded ? guarded_product : node_multiply)(graph, visit.adjoint, slope),
                   visit.is_guarded);
    }
}

static void mark_active(const Sweep *sweep, const Node *by, size_t by_count) {
    for (size_t j = 0; j < by_count; j++)
        if (walk_find(&sweep->walk, by[j]) != PDEC_NONE)
            visit_of(sweep, by[j])->is_active = true;
    for (size_t at = 0; at < sweep->walk.count; at++) {
        const NodeInfo *info = node_info(sweep->graph, sweep->walk.nodes[at]);
        for (size_t i = 0; i < info->arity; i++)
            sweep->visits[at].is_active |= visit_of(sweep, info->operands[i])->is_active;
    }
}

void node_adjoints(Graph *graph, const Node *roots, const Node *seeds, size_t root_count, const Node *by,
                   size_t by_count, Node *results) {
    Sweep sweep = {graph, walk_create(graph, roots, root_count, NULL, NULL), NULL};
    sweep.visits = PDEC_NEW(Visit, sweep.walk.count);
    mark_active(&sweep, by, by_count);
    for (size_t i = 0; i < root_count; i++)
        contribute(&sweep, visit_of(&sweep, roots[i]), seeds[i], false);
    for (size_t at = sweep.walk.count; at-- > 0;)
        if (sweep.visits[at].is_active && sweep.visits[at].adjoint != NODE_ZERO)
            propagate(&sweep, sweep.walk.nodes[at], sweep.visits[at]);
    for (size_t j = 0; j < by_count; j++)
        results[j] = walk_find(&sweep.walk, by[j]) == PDEC_NONE ? NODE_ZERO : visit_of(&sweep, by[j])->adjoint;
    free(sweep.visits);
    walk_destroy(&sweep.walk);
}
