#include "model/jump.h"

#include "model/value.h"
#include "symbolic/derive.h"
#include "symbolic/walk.h"

#include <math.h>

bool jump_is_mark(const NodeInfo *info) {
    return info->op == OP_EXTERNAL && info->index == PDEC_NONE;
}

/* A node that jumps from one value to another as its level rises through 0. */
typedef struct {
    Node level, before, after;
} Step;

static Step periodic_step(Graph *graph, const NodeInfo *info) {
    const Node *x = info->operands;
    const Node turns = info->op == OP_MOD ? node_divide(graph, x[0], x[1]) : x[0];
    const Node level = node_unary(graph, OP_SIN, node_scale(graph, M_PI, turns));
    const Node nearest = node_unary(graph, OP_FLOOR, node_add(graph, turns, node_number(graph, 0.5)));
    if (info->op == OP_FLOOR)
        return (Step){level, node_subtract(graph, nearest, NODE_ONE), nearest};
    const Node rest = node_subtract(graph, x[0], node_multiply(graph, nearest, x[1]));
    return (Step){level, node_add(graph, rest, x[1]), rest};
}

/* The level is NODE_ZERO for a node that does not jump. */
static Step step_of(Graph *graph, const NodeInfo *info) {
    switch (info->op) {
    case OP_LESS:
    case OP_AT_MOST:
        return (Step){node_subtract(graph, info->operands[0], info->operands[1]), NODE_ONE, NODE_ZERO};
    case OP_SIGN:
        return (Step){info->operands[0], node_number(graph, -1), NODE_ONE};
    case OP_FLOOR:
    case OP_MOD:
        return periodic_step(graph, info);
    default:
        return (Step){};
    }
}

/* A difference at the level of rounding is none. */
static Node height(Graph *graph, Node before, Node after) {
    const Node difference = node_subtract(graph, after, before);
    const Node noise = node_scale(graph, 1e-9, node_unary(graph, OP_ABS, after));
    return node_if(graph, node_binary(graph, OP_LESS, noise, node_unary(graph, OP_ABS, difference)), difference,
                   NODE_ZERO);
}

Node jump_marks(Checker *checker, const Expr *at, Node node, Node by) {
    Graph *graph = checker->graph;
    const Node plain = jump_strip(checker, node);
    Walk walk = walk_create(graph, &plain, 1, nullptr, nullptr);
    Node marks = NODE_ZERO;
    for (size_t i = 0; i < walk.count; i++) {
        const Node part = walk.nodes[i];
        if (node_reads(graph, part, READS_TRAINABLE) || !node_reads(graph, part, node_info(graph, by)->reads))
            continue;
        const Step step = step_of(graph, node_info(graph, part));
        if (step.level == NODE_ZERO || !checker_spend(checker, at, walk.count))
            continue;
        const Node jump = height(graph, node_substitute(graph, plain, &part, &step.before, 1),
                                 node_substitute(graph, plain, &part, &step.after, 1));
        const Node mark = node_call(graph, OP_EXTERNAL, PDEC_NONE, (PdecPartial){}, &step.level, 1);
        const Node factor = node_multiply(graph, jump, node_derive(graph, step.level, by));
        marks = node_add(graph, marks, node_multiply(graph, factor, mark));
    }
    walk_destroy(&walk);
    return marks;
}

Node jump_strip(Checker *checker, Node node) {
    Walk calls = walk_leaves(checker->graph, &node, 1, READS_EXTERNAL);
    size_t count = 0;
    for (size_t i = 0; i < calls.count; i++)
        if (jump_is_mark(node_info(checker->graph, calls.nodes[i])))
            calls.nodes[count++] = calls.nodes[i];
    if (count > 0)
        node = node_substitute(checker->graph, node, calls.nodes, PDEC_MAKE(checker->arena, Node, count), count);
    walk_destroy(&calls);
    return node;
}

Value jump_strip_all(Checker *checker, Value value) {
    Node *nodes = nullptr;
    const Value result = value_like(checker, value, &nodes);
    for (size_t i = 0; i < value_size(value); i++)
        nodes[i] = jump_strip(checker, value.nodes[i]);
    return result;
}
