#include "model/builtin.h"

#include "base/memory.h"
#include "model/algebra.h"
#include "model/calculus.h"
#include "model/expression.h"
#include "model/external.h"
#include "model/integral.h"
#include "model/value.h"
#include "symbolic/operators.h"

#include <math.h>
#include <string.h>

static Value builtin_pi(Checker *checker, const Expr *) {
    return value_number(checker, node_number(checker->graph, M_PI));
}

static Value builtin_if(Checker *checker, const Expr *call) {
    const Value condition = evaluate_condition(checker, expr_operand(call, 0));
    /* A branch that is never taken may be out of range, as `v[n - 1]` is in the first term of a sum. */
    if (condition.kind && condition.nodes[0] <= NODE_ONE)
        return evaluate_numbers(checker, expr_operand(call, condition.nodes[0] == NODE_ONE ? 1 : 2));
    Value a = evaluate_numbers(checker, expr_operand(call, 1));
    Value b = evaluate_numbers(checker, expr_operand(call, 2));
    if (!value_match(checker, call, "choose between", &a, &b) || !condition.kind)
        return POISON;
    Node *nodes = nullptr;
    const Value result = value_like(checker, a, &nodes);
    for (size_t i = 0; i < value_size(result); i++)
        nodes[i] = node_if(checker->graph, condition.nodes[0], a.nodes[i], b.nodes[i]);
    return result;
}

static Value builtin_complementary(Checker *checker, const Expr *call) {
    return checker_fail(checker, call, "write `equation complementary(a, b)`, without `=`",
                        "`complementary` is a relation, and has no value");
}

static Value apply_unary(Checker *checker, const Expr *call) {
    return value_apply(checker, operator_find(call->text), evaluate_numbers(checker, expr_operand(call, 0)));
}

/* From the left, for `min` and `max` of many. */
static Value apply_binary(Checker *checker, const Expr *call) {
    const Op op = operator_find(call->text);
    Value result = evaluate_numbers(checker, expr_operand(call, 0));
    for (size_t k = 1; k < call->operands.count; k++) {
        Value a = result, b = evaluate_numbers(checker, expr_operand(call, k));
        Node *nodes = nullptr;
        result = value_match(checker, call, "combine", &a, &b) ? value_like(checker, a, &nodes) : POISON;
        for (size_t i = 0; nodes && i < value_size(result); i++)
            nodes[i] = node_binary(checker->graph, op, a.nodes[i], b.nodes[i]);
    }
    return result;
}

typedef struct {
    const char *name;
    Builtin *evaluate;
    size_t least, most; /* arguments; a name without any is not called */
    const char *form;
} Entry;

static const Entry entries[] = {
    {"pi", builtin_pi, 0, 0, "pi"},
    {"normal", calculus_normal, 0, 0, "normal"},
    {"if", builtin_if, 3, 3, "if(condition, a, b)"},
    {"min", apply_binary, 2, SIZE_MAX, "min(a, b)"},
    {"max", apply_binary, 2, SIZE_MAX, "max(a, b)"},
    {"mod", apply_binary, 2, 2, "mod(a, b)"},
    {"atan2", apply_binary, 2, 2, "atan2(y, x)"},
    {"diff", calculus_diff, 2, SIZE_MAX, "diff(u, x)`, `diff(u, x, 2)` or `diff(u, x, y)"},
    {"grad", calculus_grad, 1, 1, "grad(u)"},
    {"div", calculus_div, 1, 1, "div(U)"},
    {"curl", calculus_curl, 1, 1, "curl(U)"},
    {"laplacian", calculus_laplacian, 1, 1, "laplacian(u)"},
    {"dn", calculus_dn, 1, 1, "dn(u)"},
    {"dot", algebra_dot, 2, 2, "dot(a, b)"},
    {"inner", algebra_inner, 2, 2, "inner(A, B)"},
    {"cross", algebra_cross, 2, 2, "cross(a, b)"},
    {"norm", algebra_norm, 1, 1, "norm([a, b])"},
    {"transpose", algebra_transpose, 1, 1, "transpose(A)"},
    {"trace", algebra_trace, 1, 1, "trace(A)"},
    {"det", algebra_det, 1, 1, "det(A)"},
    {"identity", algebra_identity, 1, 1, "identity(3)"},
    {"zeros", algebra_zeros, 1, 2, "zeros(20)"},
    {"sum", series_sum, 4, 4, "sum(f, n, 1, 50)"},
    {"integral", integral_evaluate, 1, 5, "integral(f, s, a, b)` or `integral(f over domain)"},
    {"polygon", external_polygon, 1, 1, "polygon([[0, 0], [1, 0], [0, 1]])` or `polygon(\"outline.csv\")"},
    {"kle", external_kle, 2, 3, "kle(xi, length = 100, variance = 1)"},
    {"complementary", builtin_complementary, 2, 2, "equation complementary(a, b)"},
};

static const Entry *find_entry(const char *name) {
    for (size_t i = 0; i < PDEC_LENGTH(entries); i++)
        if (strcmp(name, entries[i].name) == 0)
            return &entries[i];
    return nullptr;
}

bool builtin_exists(const char *name) {
    return find_entry(name) || operator_find(name) != OP_COUNT;
}

const char *builtin_name(size_t index) {
    if (index < PDEC_LENGTH(entries))
        return entries[index].name;
    const size_t op = OP_IF + index - PDEC_LENGTH(entries);
    return op < OP_COUNT ? operator_info((Op)op)->name : nullptr;
}

Value builtin_report_form(Checker *checker, const Expr *expr) {
    const Entry *entry = find_entry(expr->text);
    const char *help = entry ? TEXT("write `%s`", entry->form) : TEXT("write `%s(x)`", expr->text);
    if (entry && entry->most == 0)
        return checker_fail(checker, expr, TEXT("multiplication is always written: `%s*(...)`", expr->text),
                            "`%s` is not a function", expr->text);
    if (expr->kind == EXPR_NAME)
        return checker_fail(checker, expr, help, "the function `%s` needs arguments", expr->text);
    return checker_fail(checker, expr, help, "`%s` cannot take %zu argument%s", expr->text, expr->operands.count,
                        expr->operands.count == 1 ? "" : "s");
}

Value builtin_evaluate(Checker *checker, const Expr *expr) {
    static const Entry unary = {.evaluate = apply_unary, .least = 1, .most = 1};
    const Entry *found = find_entry(expr->text), *entry = found ? found : &unary;
    const size_t count = expr->operands.count;
    if (count < entry->least || count > entry->most || (expr->kind == EXPR_CALL && count == 0))
        return builtin_report_form(checker, expr);
    return entry->evaluate(checker, expr);
}
