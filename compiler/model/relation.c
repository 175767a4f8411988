#include "model/relation.h"

#include "model/builtin.h"
#include "model/expression.h"
#include "model/jump.h"
#include "model/scope.h"
#include "model/sensitivity.h"
#include "model/value.h"

#include <string.h>

static Relation relation_create(Checker *checker, size_t count) {
    return (Relation){PDEC_MAKE(checker->arena, Node, count), PDEC_MAKE(checker->arena, Node, count),
                      PDEC_MAKE(checker->problem->arena, bool, count), 0};
}

static void add_part(Relation *relation, Node left, Node right, bool is_inequality) {
    relation->left[relation->count] = left;
    relation->right[relation->count] = right;
    relation->is_inequality[relation->count++] = is_inequality;
}

static Relation evaluate_objective(Checker *checker, const Expr *body) {
    if (expr_is_comparison(body)) {
        checker_fail(checker, body, "a relation is an `equation`, a `constraint` or `data`",
                     "`minimize` takes an expression, not a relation");
        return (Relation){};
    }
    const Value value = evaluate_scalar(checker, body);
    Relation relation = relation_create(checker, 1);
    if (value.kind)
        add_part(&relation, value.nodes[0], NODE_ZERO, false);
    return relation;
}

/* min(a, b) is 0 just where the pair is complementary. `b` is first brought to the units of `a`. */
static Relation evaluate_complementary(Checker *checker, const Expr *call) {
    if (call->operands.count != 2) {
        builtin_report_form(checker, call);
        return (Relation){};
    }
    Graph *graph = checker->graph;
    Value a = evaluate_numbers(checker, expr_operand(call, 0));
    Value b = evaluate_numbers(checker, expr_operand(call, 1));
    if (!value_match(checker, call, "pair", &a, &b))
        return (Relation){};
    Relation relation = relation_create(checker, value_size(a));
    for (size_t i = 0; i < value_size(a); i++) {
        const Node ratio = node_divide(graph, sensitivity_unit(checker->problem, jump_strip(checker, a.nodes[i])),
                                       sensitivity_unit(checker->problem, jump_strip(checker, b.nodes[i])));
        add_part(&relation, node_binary(graph, OP_MIN, a.nodes[i], node_multiply(graph, ratio, b.nodes[i])), NODE_ZERO,
                 false);
    }
    return relation;
}

/* The links of a chain, from the left. */
static Relation evaluate_links(Checker *checker, const Expr *link) {
    const Expr *before = expr_operand(link, 0);
    const Relation earlier = expr_is_chained(link) ? evaluate_links(checker, before) : (Relation){};
    Value a = evaluate_numbers(checker, expr_is_chained(link) ? expr_operand(before, 1) : before);
    Value b = evaluate_numbers(checker, expr_operand(link, 1));
    if (!value_match(checker, link, "relate", &a, &b) || (expr_is_chained(link) && earlier.count == 0) ||
        !checker_spend(checker, link, earlier.count))
        return (Relation){};
    Relation relation = relation_create(checker, earlier.count + value_size(a));
    for (size_t i = 0; i < earlier.count; i++)
        add_part(&relation, earlier.left[i], earlier.right[i], true);
    const bool is_reversed = link->kind >= EXPR_GREATER;
    for (size_t i = 0; i < value_size(a); i++)
        add_part(&relation, (is_reversed ? b : a).nodes[i], (is_reversed ? a : b).nodes[i], link->kind != EXPR_EQUAL);
    return relation;
}

static bool check_relation(Checker *checker, PdecTermKind kind, const Expr *body) {
    const char *keyword = keyword_name((Keyword)kind);
    if (body->kind == EXPR_AND || body->kind == EXPR_OR)
        checker_fail(checker, body,
                     "give each relation its own statement, or relate vectors as in `[u, v] = [0, 1]`; a place follows "
                     "`where`",
                     "`%s` takes one relation", keyword);
    else if (!expr_is_comparison(body))
        checker_fail(checker, body, "compare it with something, as in `... = 0`", "`%s` takes a relation", keyword);
    else if (!chain_check(checker, body))
        return false;
    else if (body->kind != EXPR_EQUAL && kind != PDEC_CONSTRAINT && kind != PDEC_BOUNDARY_TERM)
        checker_fail(checker, body, "an inequality is a `constraint`", "`%s` takes only `=`", keyword);
    else
        return true;
    return false;
}

Relation relation_evaluate(Checker *checker, PdecTermKind kind, const Expr *body) {
    if (kind == PDEC_MINIMIZE)
        return evaluate_objective(checker, body);
    const bool is_enforced = kind != PDEC_DATA && kind != PDEC_REFERENCE;
    if (is_enforced && body->kind == EXPR_CALL && strcmp(body->text, "complementary") == 0 &&
        !scope_find(checker, body->text))
        return evaluate_complementary(checker, body);
    return check_relation(checker, kind, body) ? evaluate_links(checker, body) : (Relation){};
}
