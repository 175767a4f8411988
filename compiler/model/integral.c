#include "model/integral.h"

#include "base/gauss.h"
#include "model/axes.h"
#include "model/calculus.h"
#include "model/constant.h"
#include "model/coordinate.h"
#include "model/expression.h"
#include "model/input.h"
#include "model/jump.h"
#include "model/option.h"
#include "model/place.h"
#include "model/scope.h"
#include "model/value.h"

#include <math.h>

enum {
    MOST_TERMS = 10000,
    DEFAULT_NODES = 32,
    MOST_NODES = 512
};

/* Adds weight * term to the sum, which starts as the literal 0. */
static Value accumulate(Checker *checker, const Expr *at, Value sum, Node weight, Value term) {
    if (!value_match(checker, at, "add", &sum, &term))
        return POISON;
    Node *nodes = nullptr;
    const Value result = value_like(checker, term, &nodes);
    for (size_t i = 0; i < value_size(term); i++)
        nodes[i] = node_add(checker->graph, sum.nodes[i], node_multiply(checker->graph, weight, term.nodes[i]));
    return result;
}

static Value empty_sum(Checker *checker) {
    Value zero = value_number(checker, NODE_ZERO);
    zero.is_zero = true;
    return zero;
}

static const char *bound_name(Checker *checker, const Expr *call) {
    const Expr *name = expr_operand(call, 1);
    if (name->kind == EXPR_NAME)
        return name->text;
    checker_fail(checker, name, TEXT("write `%s(f, s, 1, 10)`", call->text), "expected the name of a variable");
    return nullptr;
}

static Value evaluate_with(Checker *checker, const Expr *body, const char *name, Value value) {
    const Symbol *outer = checker->scope;
    scope_bind(checker, name, value);
    const Value result = evaluate_numbers(checker, body);
    checker->scope = outer;
    return result;
}

Value series_sum(Checker *checker, const Expr *call) {
    const Expr *body = expr_operand(call, 0);
    const char *name = bound_name(checker, call);
    long first = 0, last = 0;
    if (!name)
        return POISON;
    if (!constant_integer(checker, expr_operand(call, 2), "the start of a sum", -INT32_MAX, INT32_MAX, &first) ||
        !constant_integer(checker, expr_operand(call, 3), "the end of this sum", first - 1, first + MOST_TERMS - 1,
                          &last)) {
        evaluate_with(checker, body, name, POISON);
        return POISON;
    }
    Value sum = empty_sum(checker);
    for (long n = first; n <= last && sum.kind; n++) {
        const Value index = value_number(checker, node_number(checker->graph, (double)n));
        sum = accumulate(checker, call, sum, NODE_ONE, evaluate_with(checker, body, name, index));
    }
    return sum;
}

static Value quadrature(Checker *checker, const Expr *call, Value integrand, Node variable, const Node ends[2],
                        size_t count) {
    Graph *graph = checker->graph;
    const Node length = node_subtract(graph, ends[1], ends[0]);
    const bool is_sketch = checker->quadrature == QUADRATURE_SKETCHED;
    count = is_sketch ? 1 : count << (checker->quadrature == QUADRATURE_DOUBLED);
    Value mean = empty_sum(checker);
    for (size_t i = 0; i < count && mean.kind && checker_spend(checker, call, count / 4); i++) {
        const PdecGaussNode node = pdec_gauss_node(i, count);
        const Node position = is_sketch ? checker_variable(checker) : node_number(graph, node.position);
        const Node at = node_add(graph, ends[0], node_multiply(graph, position, length));
        mean = accumulate(checker, call, mean, node_number(graph, node.weight),
                          value_substitute(checker, call, integrand, &variable, &at, 1));
    }
    return accumulate(checker, call, empty_sum(checker), length, mean);
}

static Value integrate_along(Checker *checker, const Expr *call) {
    static const char *const names[] = {"nodes", nullptr};
    const char *name = bound_name(checker, call);
    const Expr *nodes = nullptr;
    long count = DEFAULT_NODES;
    if (!name || !options_sort(checker, (Exprs){call->operands.items + 4, call->operands.count - 4}, "`integral`",
                               names, &nodes))
        return POISON;
    const size_t coordinate = scope_coordinate(checker, name);
    const Node variable =
        coordinate == PDEC_NONE ? checker_variable(checker) : node_leaf(checker->graph, OP_COORDINATE, coordinate);
    const Value integrand = coordinate == PDEC_NONE
                                ? evaluate_with(checker, expr_operand(call, 0), name, value_number(checker, variable))
                                : evaluate_numbers(checker, expr_operand(call, 0));
    const Value from = evaluate_scalar(checker, expr_operand(call, 2));
    const Value to = evaluate_scalar(checker, expr_operand(call, 3));
    if ((nodes && !constant_integer(checker, nodes, "`nodes`", 1, MOST_NODES, &count)) || !from.kind || !to.kind)
        return POISON;
    checker->quadrature_count++;
    return quadrature(checker, call, integrand, variable, (const Node[]){from.nodes[0], to.nodes[0]}, (size_t)count);
}

const SpaceIntegral *integral_of(const Checker *checker, Node leaf) {
    const SpaceIntegral *integral = checker->integrals;
    while (integral->input != node_info(checker->graph, leaf)->index)
        integral++;
    return integral;
}

static Node integral_leaf(Checker *checker, PdecSpan span, Node marked, PdecRegion region, Node where) {
    PdecProgram *program = checker->program;
    const Node integrand = jump_strip(checker, marked);
    checker->work += checker->integral_count;
    for (size_t i = 0; i < checker->integral_count; i++) {
        const size_t input = checker->integrals[i].input, place = program->inputs[input].place;
        if (checker->integrals[i].integrand == integrand && program->places[place].region == region &&
            checker->drafts[place].where == where)
            return node_leaf(checker->graph, OP_INTEGRAL, input);
    }
    PlaceDraft draft = {.where = where};
    for (size_t c = 0; c < program->coordinate_count; c++)
        draft.axes.has[c] = program->coordinates[c].role == PDEC_SPACE;
    axes_add(checker, &draft.axes, (const Node[]){integrand, where, checker->problem->domain}, 3);
    const PdecInput input = {.kind = PDEC_INTEGRAL,
                             .kernel = problem_add_kernel(checker->problem, &integrand, 1, false, PDEC_NONE),
                             .place = place_draft(checker, place_without_table(region, span), draft),
                             .span = span};
    const size_t index = PDEC_PUSH(checker->problem->arena, program->inputs, program->input_count, input);
    PDEC_PUSH(checker->arena, checker->integrals, checker->integral_count, (SpaceIntegral){index, integrand, marked});
    return node_leaf(checker->graph, OP_INTEGRAL, index);
}

Node integral_beside(Checker *checker, Node leaf, Node integrand) {
    const PdecInput input = checker->program->inputs[node_info(checker->graph, leaf)->index];
    return integral_leaf(checker, input.span, integrand, checker->program->places[input.place].region,
                         checker->drafts[input.place].where);
}

static Value integrate_over(Checker *checker, const Expr *call) {
    static const char *const regions[] = {[PDEC_INTERIOR] = "domain", [PDEC_BOUNDARY] = "boundary", nullptr};
    const Expr *over = expr_operand(call, 0), *body = expr_operand(over, 0);
    const size_t region = option_choose(checker, expr_operand(over, 1), "region", regions);
    const Quadrature outer = checker->quadrature;
    const size_t quadratures = checker->quadrature_count;
    checker->quadrature = QUADRATURE_STATED;
    const Value integrand = evaluate_numbers(checker, body);
    const Value where = over->operands.count > 2 ? place_condition(checker, expr_operand(over, 2), false)
                                                 : value_condition(checker, NODE_ONE);
    checker->quadrature = outer;
    checker->quadrature_count = quadratures;
    if (coordinates_of_space(checker, call).count == 0 || region == PDEC_NONE || !integrand.kind || !where.kind ||
        !inputs_check(checker, body, integrand.nodes, value_size(integrand), region == PDEC_BOUNDARY, false) ||
        !calculus_check_streams(checker, body, integrand.nodes, value_size(integrand)))
        return POISON;
    if (value_reads(checker, integrand, READS_INTEGRAL))
        return checker_fail(checker, call,
                            "the inner one is the same all over space, so take it out: `(u - m)^2` integrates to "
                            "`integral(u^2 over domain) - 2*m*integral(u over domain) + m^2*integral(1 over domain)`",
                            "an integral over space cannot hold another");
    if (value_reads(checker, integrand, READS_VARIABLE))
        return checker_fail(checker, call, "swap the two, as in `integral(integral(f, s, a, b) over domain)`",
                            "an integral over space cannot read the variable of an outer integral");
    Axes axes = {};
    axes_add(checker, &axes, where.nodes, 1);
    if (over->operands.count > 2 && value_reads(checker, where, READS_COORDINATE) && !axes_have_space(checker, &axes))
        return checker_fail(checker, expr_operand(over, 2), "for one time, write `integral(u(x, 1) over domain)`",
                            "this condition does not pick a part of space");
    Node *nodes = nullptr;
    const Value result = value_like(checker, integrand, &nodes);
    for (size_t i = 0; i < value_size(result) && checker_spend(checker, call, 64); i++)
        nodes[i] =
            integral_leaf(checker, checker_span(checker, call), integrand.nodes[i], (PdecRegion)region, where.nodes[0]);
    return result;
}

Value integral_evaluate(Checker *checker, const Expr *call) {
    if (call->operands.count == 1 && expr_operand(call, 0)->kind == EXPR_OVER)
        return integrate_over(checker, call);
    return call->operands.count >= 4 ? integrate_along(checker, call) : builtin_report_form(checker, call);
}
