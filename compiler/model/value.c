#include "model/value.h"

#include "model/axes.h"
#include "symbolic/walk.h"

Value value_create(Checker *checker, size_t rank, size_t rows, size_t columns, Node **nodes) {
    checker->work += rows * columns / 2;
    *nodes = PDEC_MAKE(checker->arena, Node, rows * columns);
    return (Value){.kind = VALUE_NUMBERS, .rank = rank, .rows = rows, .columns = columns, .nodes = *nodes};
}

Value value_like(Checker *checker, Value shape, Node **nodes) {
    Value value = value_create(checker, shape.rank, shape.rows, shape.columns, nodes);
    value.kind = shape.kind;
    return value;
}

Value value_number(Checker *checker, Node node) {
    Node *nodes = nullptr;
    const Value value = value_create(checker, 0, 1, 1, &nodes);
    nodes[0] = node;
    return value;
}

Value value_condition(Checker *checker, Node node) {
    Value value = value_number(checker, node);
    value.kind = VALUE_CONDITION;
    return value;
}

Value value_apply(Checker *checker, Op op, Value operand) {
    Node *nodes = nullptr;
    const Value result = value_like(checker, operand, &nodes);
    for (size_t i = 0; i < value_size(operand); i++)
        nodes[i] = node_unary(checker->graph, op, operand.nodes[i]);
    return result;
}

const char *value_describe(Checker *checker, Value value) {
    if (value.rank == 0)
        return value.kind == VALUE_CONDITION ? "a condition" : "a number";
    return value.rank == 1 ? TEXT("a vector of %zu", value.rows)
                           : TEXT("a %zu x %zu matrix", value.rows, value.columns);
}

bool value_reads(const Checker *checker, Value value, unsigned reads) {
    for (size_t i = 0; i < value_size(value); i++)
        if (node_reads(checker->graph, value.nodes[i], reads))
            return true;
    return false;
}

bool value_match(Checker *checker, const Expr *at, const char *action, Value *a, Value *b) {
    if (!a->kind || !b->kind)
        return false;
    if (a->rank == b->rank && a->rows == b->rows && a->columns == b->columns)
        return true;
    Node *zeros = nullptr;
    if (a->is_zero)
        *a = value_like(checker, *b, &zeros);
    else if (b->is_zero)
        *b = value_like(checker, *a, &zeros);
    else
        checker_fail(checker, at,
                     a->rank && b->rank ? "the shapes must agree"
                                        : "only a literal `0` stands for a whole vector: write out `[a, b]`, or pick a "
                                          "component as in `U[1]`",
                     "cannot %s %s and %s", action, value_describe(checker, *a), value_describe(checker, *b));
    return zeros != nullptr;
}

/* An integral over space is a leaf, so nothing can be substituted into it afterwards. */
static bool moves_an_integral(const Checker *checker, const Walk *walk, const Node *from, const Node *to,
                              size_t count) {
    for (size_t at = 0; at < walk->count; at++) {
        if (node_info(checker->graph, walk->nodes[at])->op != OP_INTEGRAL)
            continue;
        Axes axes = {};
        axes_add(checker, &axes, &walk->nodes[at], 1);
        for (size_t i = 0; i < count; i++) {
            const NodeInfo *leaf = node_info(checker->graph, from[i]);
            if (from[i] != to[i] && leaf->op == OP_COORDINATE && axes.has[leaf->index])
                return true;
        }
    }
    return false;
}

Value value_substitute(Checker *checker, const Expr *at, Value value, const Node *from, const Node *to, size_t count) {
    if (!value.kind || count == 0)
        return value;
    Node *nodes = nullptr;
    const Value result = value_like(checker, value, &nodes);
    for (size_t i = 0; i < value_size(value); i++) {
        Walk walk = walk_create(checker->graph, &value.nodes[i], 1, nullptr, nullptr);
        const bool is_blocked = moves_an_integral(checker, &walk, from, to, count);
        const size_t steps = 2 * walk.count;
        walk_destroy(&walk);
        if (is_blocked)
            return checker_fail(checker, at,
                                "move the integrand instead, as in `integral(u(x, 1) over domain)` or "
                                "`integral(integral(u, t, 0, 1) over domain)`",
                                "an integral over space cannot be taken to another time or parameter");
        if (!checker_spend(checker, at, steps))
            return POISON;
        nodes[i] = node_substitute(checker->graph, value.nodes[i], from, to, count);
    }
    return result;
}
