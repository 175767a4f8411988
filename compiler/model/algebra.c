#include "model/algebra.h"

#include "model/constant.h"
#include "model/expression.h"
#include "model/value.h"

#include <string.h>

enum {
    LARGEST_SQUARE = 100,
    LARGEST_DETERMINANT = 6 /* the expansion by minors grows with the factorial */
};

static Node sum_of_products(Graph *graph, const Node *a, const Node *b, size_t b_stride, size_t count) {
    Node sum = NODE_ZERO;
    for (size_t k = 0; k < count; k++)
        sum = node_add(graph, sum, node_multiply(graph, a[k], b[k * b_stride]));
    return sum;
}

Value algebra_contract(Checker *checker, const Expr *at, Value a, Value b) {
    const size_t inner = a.rank == 2 ? a.columns : a.rows, rows = a.rank == 2 ? a.rows : 1;
    if (!a.kind || !b.kind)
        return POISON;
    if (a.rank == 0 || b.rank == 0 || inner != b.rows)
        return checker_fail(checker, at, a.rank && b.rank ? "the sizes that meet must agree" : "scale with `*`",
                            "cannot take the dot product of %s and %s", value_describe(checker, a),
                            value_describe(checker, b));
    if (!checker_spend(checker, at, rows * inner * b.columns))
        return POISON;
    Node *nodes = nullptr;
    const size_t rank = a.rank + b.rank - 2;
    const Value product = rank == 2 ? value_create(checker, 2, rows, b.columns, &nodes)
                                    : value_create(checker, rank, rows * b.columns, 1, &nodes);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < b.columns; j++)
            nodes[i * b.columns + j] =
                sum_of_products(checker->graph, a.nodes + i * inner, b.nodes + j, b.columns, inner);
    return product;
}

Value algebra_dot(Checker *checker, const Expr *call) {
    const Value a = evaluate_numbers(checker, expr_operand(call, 0));
    const Value b = evaluate_numbers(checker, expr_operand(call, 1));
    if (a.rank == 1 && b.gradient_of && a.rows == b.rows && a.rows > 1) {
        const char *help =
            TEXT("convection is `dot(%s, %s)`; if this order is meant, write `dot(transpose(%s), %s)`",
                 checker_source(checker, expr_operand(call, 1)), checker_source(checker, expr_operand(call, 0)),
                 checker_source(checker, expr_operand(call, 1)), checker_source(checker, expr_operand(call, 0)));
        const char *message = "this looks like convection, but sums over the wrong index";
        if (memcmp(a.nodes, b.gradient_of, a.rows * sizeof(Node)) == 0)
            return checker_fail_labelled(checker, call, nullptr, help, message);
        checker_warn(checker, call, help, message);
    }
    return algebra_contract(checker, call, a, b);
}

Value algebra_inner(Checker *checker, const Expr *call) {
    Value a = evaluate_numbers(checker, expr_operand(call, 0));
    Value b = evaluate_numbers(checker, expr_operand(call, 1));
    if (!value_match(checker, call, "take the inner product of", &a, &b))
        return POISON;
    return value_number(checker, sum_of_products(checker->graph, a.nodes, b.nodes, 1, value_size(a)));
}

Value algebra_norm(Checker *checker, const Expr *call) {
    Graph *graph = checker->graph;
    const Value a = evaluate_numbers(checker, expr_operand(call, 0));
    if (!a.kind)
        return POISON;
    if (value_size(a) == 1)
        return value_number(checker, node_unary(graph, OP_ABS, a.nodes[0]));
    return value_number(checker,
                        node_unary(graph, OP_SQRT, sum_of_products(graph, a.nodes, a.nodes, 1, value_size(a))));
}

static Node wedge(Graph *graph, const Node *a, const Node *b, size_t i, size_t j) {
    return node_subtract(graph, node_multiply(graph, a[i], b[j]), node_multiply(graph, a[j], b[i]));
}

Value algebra_cross(Checker *checker, const Expr *call) {
    Value a = evaluate_numbers(checker, expr_operand(call, 0));
    Value b = evaluate_numbers(checker, expr_operand(call, 1));
    if (!value_match(checker, call, "take the cross product of", &a, &b))
        return POISON;
    if (a.rank != 1 || a.rows < 2 || a.rows > 3)
        return checker_fail(checker, call, nullptr, "`cross` takes vectors of 2 or 3, but is given %s",
                            value_describe(checker, a));
    if (a.rows == 2)
        return value_number(checker, wedge(checker->graph, a.nodes, b.nodes, 0, 1));
    Node *nodes = nullptr;
    const Value product = value_like(checker, a, &nodes);
    for (size_t i = 0; i < 3; i++)
        nodes[i] = wedge(checker->graph, a.nodes, b.nodes, (i + 1) % 3, (i + 2) % 3);
    return product;
}

static Value evaluate_matrix(Checker *checker, const Expr *call, bool is_square) {
    const Value a = evaluate_numbers(checker, expr_operand(call, 0));
    if (!a.kind || (a.rank == 2 && (!is_square || a.rows == a.columns)))
        return a;
    return checker_fail(checker, expr_operand(call, 0), "a matrix is written by rows, as `[[a, b], [c, d]]`",
                        "`%s` takes a %smatrix, but is given %s", call->text, is_square ? "square " : "",
                        value_describe(checker, a));
}

Value algebra_transpose(Checker *checker, const Expr *call) {
    const Value a = evaluate_matrix(checker, call, false);
    if (!a.kind)
        return POISON;
    Node *nodes = nullptr;
    const Value result = value_create(checker, 2, a.columns, a.rows, &nodes);
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.columns; j++)
            nodes[j * a.rows + i] = a.nodes[i * a.columns + j];
    return result;
}

Value algebra_trace(Checker *checker, const Expr *call) {
    const Value a = evaluate_matrix(checker, call, true);
    Node sum = NODE_ZERO;
    for (size_t i = 0; i < a.rows; i++)
        sum = node_add(checker->graph, sum, a.nodes[i * a.rows + i]);
    return a.kind ? value_number(checker, sum) : POISON;
}

/* Of the rows from `row` on and the columns that are not among the bits of `used`. */
static Node minor(Graph *graph, Value a, size_t row, unsigned used) {
    if (row == a.rows)
        return NODE_ONE;
    Node sum = NODE_ZERO;
    Op op = OP_ADD;
    for (size_t j = 0; j < a.rows; j++)
        if (!(used >> j & 1)) {
            const Node rest = minor(graph, a, row + 1, used | 1U << j);
            sum = node_binary(graph, op, sum, node_multiply(graph, a.nodes[row * a.rows + j], rest));
            op = op == OP_ADD ? OP_SUBTRACT : OP_ADD;
        }
    return sum;
}

Value algebra_det(Checker *checker, const Expr *call) {
    const Value a = evaluate_matrix(checker, call, true);
    if (a.rows > LARGEST_DETERMINANT)
        return checker_fail(checker, call, nullptr, "`det` takes at most %d rows", LARGEST_DETERMINANT);
    if (!a.kind || !checker_spend(checker, call, (size_t)1 << 2 * a.rows))
        return POISON;
    return value_number(checker, minor(checker->graph, a, 0, 0));
}

Value algebra_identity(Checker *checker, const Expr *call) {
    long size = 0;
    if (!constant_integer(checker, expr_operand(call, 0), "a matrix's size", 1, LARGEST_SQUARE, &size))
        return POISON;
    Node *nodes = nullptr;
    const Value identity = value_create(checker, 2, (size_t)size, (size_t)size, &nodes);
    for (size_t i = 0; i < identity.rows; i++)
        nodes[i * identity.rows + i] = NODE_ONE;
    return identity;
}

Value algebra_zeros(Checker *checker, const Expr *call) {
    const size_t rank = call->operands.count;
    long sizes[2] = {1, 1};
    for (size_t i = 0; i < rank; i++)
        if (!constant_integer(checker, expr_operand(call, i), "a size", 1, CHECK_MAX_COMPONENTS / sizes[0], &sizes[i]))
            return POISON;
    Node *nodes = nullptr;
    return value_create(checker, rank, (size_t)sizes[0], (size_t)sizes[1], &nodes);
}
