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

/* The nodes whose derivative of one order is needed, and those derivatives. */
typedef struct {
    Walk walk;
    Node *derivatives;
} Order;

static Node derivative_of(const Order *orders, size_t n, Node node) {
    return n ? orders[n].derivatives[walk_find(&orders[n].walk, node)] : node;
}

/* The chain rule gives the first derivative as slopes times tangents, and Leibniz's rule takes that to order `n`. */
static Node chain(Graph *graph, const Order *orders, size_t n, Node node) {
    const NodeInfo *info = node_info(graph, node);
    if (picks(info->op)) {
        const Pick pick = pick_of(graph, info);
        return node_if(graph, pick.condition, derivative_of(orders, n, pick.branches[0]),
                       derivative_of(orders, n, pick.branches[1]));
    }
    Node sum = NODE_ZERO;
    for (size_t i = 0; i < info->arity; i++) {
        Node share = NODE_ZERO;
        for (size_t k = 0, ways = 1; k < n; ways = ways * (n - 1 - k) / (k + 1), k++) {
            const Node tangent = derivative_of(orders, n - k, info->operands[i]);
            if (tangent == NODE_ZERO)
                continue;
            const Node slope = node_scale(graph, (double)ways, derivative_of(orders, k, slope_of(graph, node, i)));
            share = node_add(graph, share, node_multiply(graph, slope, tangent));
        }
        sum = node_add(graph, sum, share);
    }
    return sum;
}

/* What one order needs of the order below: its own nodes, and their slopes. */
static Walk walk_with_slopes(Graph *graph, const Walk *walk, const Variable *variable) {
    size_t count = walk->count;
    for (size_t at = 0; at < walk->count; at++)
        count += node_info(graph, walk->nodes[at])->arity;
    Node *roots = PDEC_NEW(Node, count);
    count = 0;
    for (size_t at = 0; at < walk->count; at++) {
        const Node node = roots[count++] = walk->nodes[at];
        const NodeInfo *info = node_info(graph, node);
        for (size_t i = 0; i < info->arity && !is_variable_or_free_of_it(variable, node); i++)
            if (info->operands[i] == variable->by || !is_variable_or_free_of_it(variable, info->operands[i]))
                roots[count++] = slope_of(graph, node, i);
    }
    const Walk wider = walk_create(graph, roots, count, is_variable_or_free_of_it, variable);
    free(roots);
    return wider;
}

void node_derivatives(Graph *graph, Node root, Node by, size_t order, Node *results) {
    const Variable variable = {graph, by};
    Order *orders = PDEC_NEW(Order, order + 1);
    for (size_t n = order; n > 0; n--)
        orders[n].walk = n == order ? walk_create(graph, &root, 1, is_variable_or_free_of_it, &variable)
                                    : walk_with_slopes(graph, &orders[n + 1].walk, &variable);
    for (size_t n = 1; n <= order; n++) {
        orders[n].derivatives = PDEC_NEW(Node, orders[n].walk.count);
        for (size_t at = 0; at < orders[n].walk.count; at++) {
            const Node node = orders[n].walk.nodes[at], plain = node == by && n == 1 ? NODE_ONE : NODE_ZERO;
            orders[n].derivatives[at] =
                is_variable_or_free_of_it(&variable, node) ? plain : chain(graph, orders, n, node);
        }
    }
    for (size_t n = 0; n <= order; n++) {
        results[n] = derivative_of(orders, n, root);
        walk_destroy(&orders[n].walk);
        free(orders[n].derivatives);
    }
    free(orders);
}

Node node_derive(Graph *graph, Node root, Node by) {
    Node results[2];
    node_derivatives(graph, root, by, 1, results);
    return results[1];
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
    Sweep sweep = {graph, walk_create(graph, roots, root_count, nullptr, nullptr), nullptr};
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
