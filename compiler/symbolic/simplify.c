/* The rules that node_apply builds by. Numbers and signs move to the front of a product, where they merge. Sums are
 * never reordered: their rounding is the user's to arrange. */
#include "symbolic/operators.h"
#include "symbolic/store.h"

#include <math.h>

/* A node as factor * rest. */
typedef struct {
    double factor;
    Node rest;
} Scaled;

static bool is_number(const Graph *graph, Node node) {
    return node_info(graph, node)->op == OP_NUMBER;
}

static Scaled split(const Graph *graph, Node node) {
    const NodeInfo *info = node_info(graph, node);
    if (info->op == OP_NUMBER)
        return (Scaled){info->number, NODE_ONE};
    if (info->op == OP_NEGATE)
        return (Scaled){-1, info->operands[0]};
    if (info->op == OP_MULTIPLY && is_number(graph, info->operands[0]))
        return (Scaled){node_info(graph, info->operands[0])->number, info->operands[1]};
    return (Scaled){1, node};
}

static Node join(Graph *graph, double factor, Node rest) {
    if (rest == NODE_ONE || factor == 0)
        return node_number(graph, factor);
    if (factor == 1)
        return rest;
    if (factor == -1)
        return node_intern(graph, OP_NEGATE, &rest);
    return node_intern(graph, OP_MULTIPLY, (const Node[]){node_number(graph, factor), rest});
}

static Node commuting(Graph *graph, Op op, Node a, Node b) {
    return node_intern(graph, op, (const Node[]){a < b ? a : b, a < b ? b : a});
}

/* a + sign * b */
static Node sum(Graph *graph, Node a, double sign, Node b) {
    const Scaled left = split(graph, a), right = split(graph, b);
    const double factor = sign * right.factor;
    if (b == NODE_ZERO)
        return a;
    if (a == NODE_ZERO)
        return join(graph, factor, right.rest);
    if (left.rest == right.rest)
        return join(graph, left.factor + factor, left.rest);
    const Node magnitude = join(graph, fabs(factor), right.rest);
    if (factor < 0)
        return node_intern(graph, OP_SUBTRACT, (const Node[]){a, magnitude});
    if (left.factor < 0)
        return node_intern(graph, OP_SUBTRACT, (const Node[]){magnitude, join(graph, -left.factor, left.rest)});
    return commuting(graph, OP_ADD, a, magnitude);
}

static Node product(Graph *graph, Node a, Node b) {
    const Scaled left = split(graph, a), right = split(graph, b);
    const double factor = left.factor * right.factor;
    if (a == NODE_ZERO || b == NODE_ZERO)
        return NODE_ZERO;
    if (left.rest == NODE_ONE || right.rest == NODE_ONE)
        return join(graph, factor, left.rest == NODE_ONE ? right.rest : left.rest);
    return join(graph, factor, commuting(graph, OP_MULTIPLY, left.rest, right.rest));
}

static Node quotient(Graph *graph, Node a, Node b) {
    if (a == NODE_ZERO || b == NODE_ONE)
        return a;
    const Scaled top = split(graph, a), bottom = split(graph, b);
    int exponent = 0;
    /* Only a power of two has an exact reciprocal. */
    if (bottom.rest == NODE_ONE && fabs(frexp(bottom.factor, &exponent)) == 0.5)
        return join(graph, top.factor / bottom.factor, top.rest);
    if (top.factor < 0)
        return join(graph, -1, node_intern(graph, OP_DIVIDE, (const Node[]){join(graph, -top.factor, top.rest), b}));
    return node_intern(graph, OP_DIVIDE, (const Node[]){a, b});
}

static Node power(Graph *graph, Node base, Node exponent) {
    if (exponent == NODE_ZERO || base == NODE_ONE)
        return NODE_ONE;
    return exponent == NODE_ONE ? base : node_intern(graph, OP_POWER, (const Node[]){base, exponent});
}

/* `neutral` is the truth value that leaves the other operand as it is. */
static Node connective(Graph *graph, Op op, const Node *operands, Node neutral) {
    for (size_t i = 0; i < 2; i++)
        if (is_number(graph, operands[i]))
            return operands[i] == neutral ? operands[1 - i] : operands[i];
    return operands[0] == operands[1] ? operands[0] : node_intern(graph, op, operands);
}

static Node choice(Graph *graph, const Node *operands) {
    if (operands[0] == NODE_ZERO)
        return operands[2];
    if (is_number(graph, operands[0]) || operands[1] == operands[2])
        return operands[1];
    return node_intern(graph, OP_IF, operands);
}

static bool fold(Graph *graph, Op op, const Node *operands, Node *folded) {
    double values[3] = {};
    for (size_t i = 0; i < operator_info(op)->arity; i++) {
        if (!is_number(graph, operands[i]))
            return false;
        values[i] = node_info(graph, operands[i])->number;
    }
    *folded = node_number(graph, operator_evaluate(op, values));
    return true;
}

Node node_apply(Graph *graph, Op op, const Node *operands) {
    const Node a = operands[0];
    Node folded = NODE_ZERO;
    if (fold(graph, op, operands, &folded))
        return folded;
    switch (op) {
    case OP_ADD:
        return sum(graph, a, 1, operands[1]);
    case OP_SUBTRACT:
        return sum(graph, a, -1, operands[1]);
    case OP_NEGATE:
        return sum(graph, NODE_ZERO, -1, a);
    case OP_MULTIPLY:
        return product(graph, a, operands[1]);
    case OP_DIVIDE:
        return quotient(graph, a, operands[1]);
    case OP_POWER:
        return power(graph, a, operands[1]);
    case OP_AND:
        return connective(graph, op, operands, NODE_ONE);
    case OP_OR:
        return connective(graph, op, operands, NODE_ZERO);
    case OP_LESS:
    case OP_AT_MOST:
    case OP_EQUAL:
        return a == operands[1] ? (op == OP_LESS ? NODE_ZERO : NODE_ONE) : node_intern(graph, op, operands);
    case OP_IF:
        return choice(graph, operands);
    case OP_SWISH:
        return product(graph, a, node_unary(graph, OP_SIGMOID, a));
    case OP_GELU:
        return product(graph, node_scale(graph, 0.5, a), node_unary(graph, OP_ERFC, node_scale(graph, -M_SQRT1_2, a)));
    default:
        return node_intern(graph, op, operands);
    }
}
