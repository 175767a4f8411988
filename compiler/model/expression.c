#include "model/expression.h"

#include "model/call.h"
#include "model/constant.h"
#include "model/input.h"
#include "model/value.h"

#include <math.h>
#include <string.h>

Value evaluate_numbers(Checker *checker, const Expr *expr) {
    const Value value = evaluate(checker, expr);
    if (value.kind != VALUE_CONDITION)
        return value;
    return checker_fail(checker, expr, "`if(condition, 1, 0)` turns it into one",
                        "expected a number, found a condition");
}

Value evaluate_scalar(Checker *checker, const Expr *expr) {
    const Value value = evaluate_numbers(checker, expr);
    if (value.rank == 0)
        return value;
    return checker_fail(checker, expr, "pick a component, as in `U[1]`, or take `norm(U)`",
                        "expected a number, found %s", value_describe(checker, value));
}

Value evaluate_condition(Checker *checker, const Expr *expr) {
    const Value value = evaluate(checker, expr);
    if (value.kind != VALUE_NUMBERS)
        return value;
    return checker_fail(checker, expr, "compare it with something, as in `x = 0` or `x < 1`",
                        "expected a condition, found %s", value_describe(checker, value));
}

static Value evaluate_column(Checker *checker, const Expr *expr) {
    const PdecInput input = {.kind = PDEC_COLUMN, .column = expr->text, .span = checker_span(checker, expr)};
    return value_number(checker, input_leaf(checker, input));
}

static Value evaluate_list(Checker *checker, const Expr *expr) {
    const size_t count = expr->operands.count;
    Value *items = PDEC_MAKE(checker->arena, Value, count), shape = POISON;
    bool is_valid = true;
    for (size_t i = 0; i < count; i++) {
        items[i] = evaluate_numbers(checker, expr_operand(expr, i));
        is_valid &= items[i].kind != VALUE_POISON;
        shape = !shape.kind || shape.is_zero ? items[i] : shape;
    }
    if (!is_valid)
        return POISON;
    if (shape.rank == 2 || count * shape.rows > CHECK_MAX_COMPONENTS)
        return checker_fail(checker, expr, nullptr, "a list holds numbers or vectors, and at most %d numbers in all",
                            CHECK_MAX_COMPONENTS);
    Node *nodes = nullptr;
    const Value list = value_create(checker, shape.rank + 1, count, shape.rows, &nodes);
    for (size_t i = 0; i < count; i++) {
        if (!value_match(checker, expr_operand(expr, i), "list", &shape, &items[i]))
            return POISON;
        memcpy(nodes + i * shape.rows, items[i].nodes, shape.rows * sizeof(Node));
    }
    return list;
}

static Value evaluate_index(Checker *checker, const Expr *expr) {
    const Value whole = evaluate_numbers(checker, expr_operand(expr, 0));
    if (!whole.kind)
        return POISON;
    if (whole.rank == 0)
        return checker_fail(checker, expr, "a call takes round brackets, and so does grouping",
                            "`%s` is a number, which has no components",
                            checker_source(checker, expr_operand(expr, 0)));
    long index = 0;
    if (!constant_integer(checker, expr_operand(expr, 1), "this index", 1, (long)whole.rows, &index))
        return POISON;
    return (Value){.kind = VALUE_NUMBERS,
                   .rank = whole.rank - 1,
                   .rows = whole.columns,
                   .columns = 1,
                   .nodes = whole.nodes + (size_t)(index - 1) * whole.columns};
}

/* A whole exponent becomes multiplications, whose derivatives are also right at 0. */
static Node settle_exponent(Checker *checker, Node base, Node exponent) {
    if (node_is_constant(checker->graph, base) || !node_is_constant(checker->graph, exponent))
        return exponent;
    const double value = constant_peek(checker, exponent);
    return value == round(value) ? node_number(checker->graph, constant_fix(checker, exponent)) : exponent;
}

static bool shapes_allow(Checker *checker, const Expr *expr, Value *a, Value *b) {
    const char *left = value_describe(checker, *a), *right = value_describe(checker, *b);
    if (expr->kind == EXPR_ADD || expr->kind == EXPR_SUBTRACT)
        return value_match(checker, expr, expr->kind == EXPR_ADD ? "add" : "subtract", a, b);
    if (expr->kind == EXPR_MULTIPLY && a->rank && b->rank)
        checker_fail(checker, expr, "write `dot(a, b)`, `inner(a, b)` or `cross(a, b)`", "cannot multiply %s by %s",
                     left, right);
    else if (expr->kind == EXPR_DIVIDE && b->rank)
        checker_fail(checker, expr, "divide by a number, such as `norm(U)`", "cannot divide by %s", right);
    else if (expr->kind == EXPR_POWER)
        checker_fail(checker, expr, "the square of a vector is `dot(U, U)`", "cannot raise %s to %s", left, right);
    else
        return true;
    return false;
}

static Value evaluate_arithmetic(Checker *checker, const Expr *expr) {
    static const Op ops[] = {[EXPR_ADD] = OP_ADD,
                             [EXPR_SUBTRACT] = OP_SUBTRACT,
                             [EXPR_MULTIPLY] = OP_MULTIPLY,
                             [EXPR_DIVIDE] = OP_DIVIDE,
                             [EXPR_POWER] = OP_POWER};
    Value a = evaluate_numbers(checker, expr_operand(expr, 0));
    Value b = evaluate_numbers(checker, expr_operand(expr, 1));
    if (!a.kind || !b.kind || ((a.rank || b.rank) && !shapes_allow(checker, expr, &a, &b)))
        return POISON;
    const Op op = ops[expr->kind];
    Node *nodes = nullptr;
    const Value result = value_like(checker, a.rank ? a : b, &nodes);
    for (size_t i = 0; i < value_size(result); i++) {
        const Node left = a.nodes[a.rank ? i : 0], right = b.nodes[b.rank ? i : 0];
        nodes[i] =
            node_binary(checker->graph, op, left, op == OP_POWER ? settle_exponent(checker, left, right) : right);
    }
    if (result.rank == 0 && (op == OP_DIVIDE || op == OP_POWER))
        checker_note_origin(checker, nodes[0], expr);
    return result;
}

bool expr_is_chained(const Expr *comparison) {
    const Expr *left = expr_operand(comparison, 0);
    return expr_is_comparison(left) && !left->is_grouped;
}

bool chain_check(Checker *checker, const Expr *comparison) {
    for (const Expr *link = comparison; expr_is_chained(link); link = expr_operand(link, 0))
        if (link->kind == EXPR_EQUAL || expr_operand(link, 0)->kind == EXPR_EQUAL) {
            checker_fail(checker, comparison,
                         "start each relation with its own keyword, and join conditions with `and` or `or`",
                         "a chain of comparisons cannot hold `=`");
            return false;
        }
    return true;
}

static Node compare(Graph *graph, ExprKind kind, Node a, Node b) {
    if (kind == EXPR_EQUAL)
        return node_binary(graph, OP_EQUAL, a, b);
    const Op op = kind == EXPR_LESS || kind == EXPR_GREATER ? OP_LESS : OP_AT_MOST;
    return kind >= EXPR_GREATER ? node_binary(graph, op, b, a) : node_binary(graph, op, a, b);
}

static Value evaluate_comparison(Checker *checker, const Expr *expr) {
    if (!chain_check(checker, expr))
        return POISON;
    Node all = NODE_ONE;
    Value right = evaluate_numbers(checker, expr_operand(expr, 1));
    for (const Expr *link = expr;; link = expr_operand(link, 0)) {
        const Expr *before = expr_operand(link, 0);
        Value left = evaluate_numbers(checker, expr_is_chained(link) ? expr_operand(before, 1) : before);
        if (!value_match(checker, link, "compare", &left, &right))
            return POISON;
        for (size_t i = value_size(left); i-- > 0;)
            all = node_binary(checker->graph, OP_AND,
                              compare(checker->graph, link->kind, left.nodes[i], right.nodes[i]), all);
        if (!expr_is_chained(link))
            return value_condition(checker, all);
        right = left;
    }
}

static Value evaluate_logic(Checker *checker, const Expr *expr) {
    const Value a = evaluate_condition(checker, expr_operand(expr, 0));
    if (expr->kind == EXPR_NOT)
        return a.kind ? value_condition(checker, node_unary(checker->graph, OP_NOT, a.nodes[0])) : POISON;
    const Value b = evaluate_condition(checker, expr_operand(expr, 1));
    if (!a.kind || !b.kind)
        return POISON;
    const Op op = expr->kind == EXPR_AND ? OP_AND : OP_OR;
    return value_condition(checker, node_binary(checker->graph, op, a.nodes[0], b.nodes[0]));
}

static Value evaluate_literal(Checker *checker, const Expr *expr) {
    Value value = value_number(checker, node_number(checker->graph, expr->number));
    value.is_zero = expr->number == 0;
    return value;
}

static Value dispatch(Checker *checker, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_NUMBER:
        return evaluate_literal(checker, expr);
    case EXPR_STRING:
        return evaluate_column(checker, expr);
    case EXPR_NAME:
    case EXPR_CALL:
        return call_evaluate(checker, expr);
    case EXPR_LIST:
        return evaluate_list(checker, expr);
    case EXPR_INDEX:
        return evaluate_index(checker, expr);
    case EXPR_OVER:
        return checker_fail(checker, expr, "write `integral(f over domain)`", "only `integral` takes `over`");
    case EXPR_NEGATE:
        return value_apply(checker, OP_NEGATE, evaluate_numbers(checker, expr_operand(expr, 0)));
    case EXPR_NOT:
    case EXPR_AND:
    case EXPR_OR:
        return evaluate_logic(checker, expr);
    default:
        return expr_is_comparison(expr) ? evaluate_comparison(checker, expr) : evaluate_arithmetic(checker, expr);
    }
}

Value evaluate(Checker *checker, const Expr *expr) {
    if (!checker_spend(checker, expr, 2))
        return POISON;
    checker->depth++;
    const Value value = dispatch(checker, expr);
    checker->depth--;
    return value;
}
