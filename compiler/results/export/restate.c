#include "results/export/restate.h"

#include <math.h>

static Node from(Graph *g, double number, Node a) {
    return node_subtract(g, node_number(g, number), a);
}

static Node cosine(Graph *g, Node a) {
    return node_unary(g, OP_SIN, from(g, M_PI_2, a));
}

static Node decay(Graph *g, Node a) {
    return node_unary(g, OP_EXP, node_unary(g, OP_NEGATE, a));
}

static Node hyperbolic_cosine(Graph *g, Node a) {
    return node_scale(g, 0.5, node_add(g, node_unary(g, OP_EXP, a), decay(g, a)));
}

/* The first guess is within 0.072. Adding the tangent of what is left cubes the error, so three rounds reach
 * rounding. */
static Node angle(Graph *g, Node y, Node x) {
    const Node size = node_add(g, node_unary(g, OP_ABS, x), node_unary(g, OP_ABS, y));
    const Node guess = node_scale(g, M_PI_2, from(g, 1, node_divide(g, x, size)));
    Node theta = node_if(g, node_binary(g, OP_LESS, y, NODE_ZERO), node_unary(g, OP_NEGATE, guess), guess);
    for (int round = 0; round < 3; round++) {
        const Node s = node_unary(g, OP_SIN, theta), c = cosine(g, theta);
        const Node across = node_subtract(g, node_multiply(g, y, c), node_multiply(g, x, s));
        const Node along = node_add(g, node_multiply(g, x, c), node_multiply(g, y, s));
        theta = node_add(g, theta, node_divide(g, across, along));
    }
    return node_if(g, node_binary(g, OP_EQUAL, size, NODE_ZERO), NODE_ZERO, theta);
}

static Node other_leg(Graph *g, Node a) {
    return node_unary(g, OP_SQRT, node_multiply(g, from(g, 1, a), node_add(g, NODE_ONE, a)));
}

/* The trapezoid rule on erf x = (2 / pi) * integral of exp(-s^2) sin(2xs) / s from 0 to infinity. With a step of
 * pi / 12 it is exact to rounding up to |x| = 6, beyond which erf is 1 to rounding. */
static Node error_function(Graph *g, Node a) {
    const double reach = 6, step = M_PI / (2 * reach);
    const Node x = node_binary(g, OP_MAX, node_binary(g, OP_MIN, a, node_number(g, reach)), node_number(g, -reach));
    Node sum = NODE_ZERO;
    for (int n = (int)(reach / step) + 1; n > 0; n--) {
        const double s = n * step;
        sum = node_add(g, sum, node_scale(g, exp(-s * s) / n, node_unary(g, OP_SIN, node_scale(g, 2 * s, x))));
    }
    return node_scale(g, M_2_PI, node_add(g, sum, node_scale(g, step, x)));
}

Node restate_for_onnx(Graph *graph, Node node) {
    Graph *g = graph;
    const NodeInfo *info = node_info(g, node);
    const Node a = info->operands[0], b = info->operands[info->arity - 1];
    switch (info->op) {
    case OP_COS:
        return cosine(g, a);
    case OP_TAN:
        return node_divide(g, node_unary(g, OP_SIN, a), cosine(g, a));
    case OP_ASIN:
        return angle(g, a, other_leg(g, a));
    case OP_ACOS:
        return angle(g, other_leg(g, a), a);
    case OP_ATAN:
        return angle(g, a, NODE_ONE);
    case OP_ATAN2:
        return angle(g, a, b);
    case OP_SINH:
        return node_multiply(g, node_unary(g, OP_TANH, a), hyperbolic_cosine(g, a));
    case OP_COSH:
        return hyperbolic_cosine(g, a);
    case OP_LOG10:
        return node_scale(g, M_LOG10E, node_unary(g, OP_LOG, a));
    case OP_MOD:
        return node_subtract(g, a, node_multiply(g, b, node_unary(g, OP_FLOOR, node_divide(g, a, b))));
    case OP_ERF:
        return error_function(g, a);
    case OP_ERFC:
        return from(g, 1, error_function(g, a));
    case OP_SIGMOID:
        return node_divide(g, NODE_ONE, node_add(g, NODE_ONE, decay(g, a)));
    case OP_SOFTPLUS:
        return node_add(g, node_binary(g, OP_MAX, a, NODE_ZERO),
                        node_unary(g, OP_LOG, node_add(g, NODE_ONE, decay(g, node_unary(g, OP_ABS, a)))));
    default:
        return node;
    }
}
