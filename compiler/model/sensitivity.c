#include "model/sensitivity.h"

#include "base/memory.h"
#include "symbolic/derive.h"
#include "symbolic/walk.h"

#include <float.h>
#include <stdlib.h>

/* The size of a derivative of a function that varies by its output's scale across the box. */
static Node plain_size(Problem *problem, const NodeInfo *call) {
    Graph *graph = problem->graph;
    Node size = node_leaf(graph, OP_SCALING, 2 * call->index + 1);
    for (size_t i = 0; i < call->partial.order; i++)
        size = node_divide(graph, size,
                           problem_half_range(problem, problem_call_coordinate(problem, call, call->partial.axes[i])));
    return size;
}

/* An offset says nothing of a value's size: 293.15 K may vary by a tenth. */
static Node actual_size(Problem *problem, Node leaf, bool at_solution) {
    Graph *graph = problem->graph;
    const NodeInfo *info = node_info(graph, leaf);
    if (info->op != OP_CALL)
        return leaf;
    if (!at_solution)
        return plain_size(problem, info);
    const Node offset = info->partial.order ? NODE_ZERO : node_leaf(graph, OP_SCALING, 2 * info->index);
    return node_binary(graph, OP_MAX, node_unary(graph, OP_ABS, node_subtract(graph, leaf, offset)),
                       plain_size(problem, info));
}

/* Changes add up in absolute value, so that the many small nodes of an integral count as their sum. */
static Node total_change(Problem *problem, Node value, bool at_solution) {
    Graph *graph = problem->graph;
    Walk leaves = walk_leaves(graph, &value, 1, READS_NETWORK | (at_solution ? READS_INTEGRAL : 0));
    if (leaves.count == 0) {
        walk_destroy(&leaves);
        leaves = walk_leaves(graph, &value, 1, READS_TRAINABLE);
    }
    Node *slopes = PDEC_NEW(Node, leaves.count), total = NODE_ZERO;
    node_adjoints(graph, &value, &(Node){NODE_ONE}, 1, leaves.nodes, leaves.count, slopes);
    for (size_t i = 0; i < leaves.count; i++) {
        const Node change = node_multiply(graph, slopes[i], actual_size(problem, leaves.nodes[i], at_solution));
        total = node_add(graph, total, node_unary(graph, OP_ABS, change));
    }
    free(slopes);
    walk_destroy(&leaves);
    return total;
}

Node sensitivity_unit(Problem *problem, Node value) {
    Graph *graph = problem->graph;
    const Node change = total_change(problem, value, false);
    return node_if(graph, node_binary(graph, OP_LESS, node_number(graph, DBL_MIN), change), change, NODE_ONE);
}

static size_t add_size(Problem *problem, size_t kernel) {
    const Nodes components = problem->kernels[kernel].components;
    Node *sizes = PDEC_MAKE(problem->arena, Node, components.count);
    for (size_t c = 0; c < components.count; c++)
        sizes[c] = total_change(problem, components.nodes[c], true);
    return problem_add_kernel(problem, sizes, components.count, false, kernel);
}

static void add_curvature(Problem *problem, PdecTerm *term) {
    Graph *graph = problem->graph;
    const Node integrand = problem->kernels[term->kernel].components.nodes[0];
    Walk leaves = walk_leaves(graph, &integrand, 1, READS_TRAINABLE);
    const size_t count = leaves.count;
    Node *components = PDEC_MAKE(problem->arena, Node, (count + 1) * count);
    for (size_t i = 0; i < count; i++) {
        components[i] = leaves.nodes[i];
        const Node slope = node_derive(graph, integrand, leaves.nodes[i]);
        for (size_t j = 0; j <= i; j++)
            components[(i + 1) * count + j] = components[(j + 1) * count + i] =
                node_derive(graph, slope, leaves.nodes[j]);
    }
    term->curvature = problem_add_kernel(problem, components, (count + 1) * count, true, term->kernel);
    term->curvature_size = count;
    walk_destroy(&leaves);
}

static void describe_call(const Problem *problem, const NodeInfo *call, PdecTerm *term) {
    term->order = pdec_max(term->order, call->partial.order);
    term->time_order = pdec_max(term->time_order, problem_time_order(problem, call));
    for (size_t i = 0; i < call->arity; i++) {
        const size_t c = problem_call_coordinate(problem, call, i);
        if (problem->program.coordinates[c].role == PDEC_TIME)
            term->is_local &= call->operands[i] == node_leaf(problem->graph, OP_COORDINATE, c);
    }
}

void sensitivity_describe(Problem *problem, PdecTerm *term) {
    const Nodes components = problem->kernels[term->kernel].components;
    Walk calls = walk_leaves(problem->graph, components.nodes, components.count, READS_NETWORK);
    term->order = term->time_order = term->curvature_size = 0;
    term->is_local = true;
    for (size_t i = 0; i < calls.count; i++)
        describe_call(problem, node_info(problem->graph, calls.nodes[i]), term);
    walk_destroy(&calls);
    term->size = add_size(problem, term->kernel);
    term->curvature = PDEC_NONE;
    if (term->kind == PDEC_MINIMIZE)
        add_curvature(problem, term);
}
