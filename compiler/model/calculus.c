#include "model/calculus.h"

#include "base/memory.h"
#include "model/algebra.h"
#include "model/axes.h"
#include "model/constant.h"
#include "model/coordinate.h"
#include "model/expression.h"
#include "model/input.h"
#include "model/jump.h"
#include "model/value.h"
#include "symbolic/derive.h"
#include "symbolic/walk.h"

#include <string.h>

enum {
    MOST_STREAMS = 1000 /* the time to compile grows with their square */
};

/* Whether the node reads networks that take the coordinate, yet does not vary with it. */
static bool pins(const Checker *checker, const Walk *walk, Node by) {
    const NodeInfo *coordinate = node_info(checker->graph, by);
    if (coordinate->op != OP_COORDINATE || walk_find(walk, by) != PDEC_NONE)
        return false;
    for (size_t at = 0; at < walk->count; at++) {
        const NodeInfo *info = node_info(checker->graph, walk->nodes[at]);
        for (size_t i = 0; info->op == OP_CALL && i < info->arity; i++)
            if (problem_call_coordinate(checker->problem, info, i) == coordinate->index &&
                node_is_constant(checker->graph, info->operands[i]))
                return true;
    }
    return false;
}

static bool check_field(Checker *checker, const Expr *at, const NodeInfo *call, Node by) {
    const PdecExternal *field = &checker->program->externals[call->index];
    for (size_t i = 0; field->kind == PDEC_FIELD && i < call->arity; i++) {
        const bool is_repeated = memchr(call->partial.axes, (int)i, call->partial.order);
        if ((field->interpolation == PDEC_STEP || (field->interpolation == PDEC_LINEAR && is_repeated)) &&
            node_contains(checker->graph, call->operands[i], by)) {
            checker_fail(checker, at, "use the default interpolation, or make the flux an unknown of its own",
                         "this differentiates across the jumps of the field `%s`", field->name);
            return false;
        }
    }
    return true;
}

static bool check_leaf(Checker *checker, const Expr *at, Node leaf, Node by) {
    const NodeInfo *info = node_info(checker->graph, leaf), *variable = node_info(checker->graph, by);
    if (info->op == OP_EXTERNAL && !jump_is_mark(info))
        return check_field(checker, at, info, by);
    if (info->op == OP_INPUT && checker->program->inputs[info->index].kind == PDEC_COLUMN) {
        checker_fail(checker, at, "tabulate it as a `field`, which has slopes", "a column cannot be differentiated");
        return false;
    }
    if (info->op != OP_INTEGRAL || variable->op != OP_COORDINATE)
        return true;
    Axes axes = {};
    axes_add(checker, &axes, &leaf, 1);
    if (axes.has[variable->index])
        checker_fail(checker, at, "differentiate the integrand, as in `integral(u_t over domain)`",
                     "an integral over space cannot be differentiated");
    return !axes.has[variable->index];
}

static bool check_operand(Checker *checker, const Expr *at, Node node, Node by) {
    Walk walk = walk_create(checker->graph, &node, 1, nullptr, nullptr);
    bool is_valid = checker_spend(checker, at, 4 * walk.count);
    for (size_t i = 0; is_valid && i < walk.count; i++)
        is_valid = check_leaf(checker, at, walk.nodes[i], by);
    if (is_valid && pins(checker, &walk, by)) {
        const char *name = checker->program->coordinates[node_info(checker->graph, by)->index].name;
        checker_fail(checker, at,
                     TEXT("differentiate first, as in `u_%s(...)`, or keep `u` and add `where %s = ...`", name, name),
                     "this differentiates by `%s` a call that pins `%s`, which gives 0", name, name);
        is_valid = false;
    }
    walk_destroy(&walk);
    return is_valid;
}

static bool check_order(Checker *checker, const Expr *at, Value value) {
    Walk calls = walk_leaves(checker->graph, value.nodes, value_size(value), READS_NETWORK | READS_EXTERNAL);
    size_t order = 0;
    for (size_t i = 0; i < calls.count; i++)
        order = pdec_max(order, node_info(checker->graph, calls.nodes[i])->partial.order);
    walk_destroy(&calls);
    if (order > CHECK_MAX_ORDER)
        checker_fail(checker, at, "give a lower derivative a network of its own",
                     "a derivative can be of order %d at most", CHECK_MAX_ORDER);
    return order <= CHECK_MAX_ORDER;
}

typedef struct {
    PdecPartial partials[MOST_STREAMS + 1];
    size_t count;
} Lower;

static void add_lower(Lower *lower, PdecPartial partial) {
    for (size_t position = 0; position < partial.order && lower->count <= MOST_STREAMS; position++) {
        const PdecPartial below = partial_without(partial, position);
        size_t at = 0;
        while (at < lower->count && memcmp(&lower->partials[at], &below, sizeof below) != 0)
            at++;
        if (at == lower->count) {
            lower->partials[lower->count++] = below;
            add_lower(lower, below);
        }
    }
}

bool calculus_check_streams(Checker *checker, const Expr *at, const Node *nodes, size_t count) {
    Lower lower = {.count = 0};
    Walk calls = walk_leaves(checker->graph, nodes, count, READS_NETWORK);
    for (size_t i = 0; i < calls.count; i++)
        add_lower(&lower, node_info(checker->graph, calls.nodes[i])->partial);
    walk_destroy(&calls);
    if (lower.count > MOST_STREAMS)
        checker_fail(checker, at, "give a lower derivative a network of its own",
                     "these derivatives are built from more than %d lower ones", MOST_STREAMS);
    return lower.count <= MOST_STREAMS;
}

Value calculus_derive(Checker *checker, const Expr *at, Value value, Node by) {
    Node *nodes = nullptr;
    const Value result = value_like(checker, value, &nodes);
    for (size_t i = 0; i < value_size(value); i++) {
        if (!check_operand(checker, at, value.nodes[i], by))
            return POISON;
        nodes[i] = node_add(checker->graph, node_derive(checker->graph, value.nodes[i], by),
                            jump_marks(checker, at, value.nodes[i], by));
    }
    return check_order(checker, at, result) ? result : POISON;
}

static bool is_variable(const Checker *checker, Value value) {
    const Op op = value.kind ? node_info(checker->graph, value.nodes[0])->op : OP_NUMBER;
    return op == OP_COORDINATE || op == OP_VARIABLE;
}

Value calculus_diff(Checker *checker, const Expr *call) {
    Value value = evaluate_numbers(checker, expr_operand(call, 0));
    for (size_t i = 1; i < call->operands.count; i++) {
        const Value by = evaluate_scalar(checker, expr_operand(call, i));
        if (!by.kind)
            return POISON;
        if (!is_variable(checker, by))
            return checker_fail(checker, expr_operand(call, i),
                                "write `diff(u, x)`, `diff(u, x, 2)` or `diff(u, x, y)`",
                                "expected a coordinate to differentiate by");
        long order = 1;
        const bool has_order =
            i + 1 < call->operands.count && !is_variable(checker, evaluate_scalar(checker, expr_operand(call, i + 1)));
        i += has_order;
        if (has_order &&
            !constant_integer(checker, expr_operand(call, i), "the order of a derivative", 0, CHECK_MAX_ORDER, &order))
            return POISON;
        for (; order > 0; order--)
            value = calculus_derive(checker, call, value, by.nodes[0]);
    }
    return value;
}

static bool space_has_name(const Checker *checker, const SpaceAxes *space, const char *names) {
    for (size_t i = 0; i < space->count; i++) {
        const char *name = checker->program->coordinates[space->axes[i]].name;
        if (strstr(names, TEXT(" %s ", name)))
            return true;
    }
    return false;
}

/* On coordinates named like polar ones, the Cartesian operator is almost surely not what was meant. */
static bool check_cartesian(Checker *checker, const Expr *call, const SpaceAxes *space) {
    if (!space_has_name(checker, space, " r rho ρ "))
        return true;
    const char *message = TEXT("`%s` is Cartesian, but the coordinates are named like polar ones", call->text);
    if (space_has_name(checker, space, " theta th θ phi φ ϕ ")) {
        checker_fail_labelled(
            checker, call, nullptr,
            "write the operator out, as in `u_rr + u_r/r + u_thetatheta/r^2`, or rename the coordinates", message);
        return false;
    }
    if (!checker->doubts_polar)
        checker_warn(checker, call, "around an axis it is `u_rr + u_r/r`, and around a point `u_rr + 2*u_r/r`",
                     message);
    checker->doubts_polar = true;
    return true;
}

static Value component(Checker *checker, Value value, size_t index) {
    return value_number(checker, value.nodes[index]);
}

static Value along(Checker *checker, const Expr *at, Value value, const SpaceAxes *space, size_t axis) {
    return calculus_derive(checker, at, value, node_leaf(checker->graph, OP_COORDINATE, space->axes[axis]));
}

static Value gradient(Checker *checker, const Expr *call, Value value) {
    const SpaceAxes space = coordinates_of_space(checker, call);
    if (!value.kind || space.count == 0)
        return POISON;
    if (value.rank == 2)
        return checker_fail(checker, call, "take it row by row", "`%s` cannot act on a matrix", call->text);
    Node *nodes = nullptr;
    Value result = value.rank ? value_create(checker, 2, value.rows, space.count, &nodes)
                              : value_create(checker, 1, space.count, 1, &nodes);
    for (size_t j = 0; j < space.count; j++) {
        const Value slopes = along(checker, call, value, &space, j);
        if (!slopes.kind)
            return POISON;
        for (size_t i = 0; i < value.rows; i++)
            nodes[i * space.count + j] = slopes.nodes[i];
    }
    result.gradient_of = value.rank ? value.nodes : nullptr;
    return result;
}

Value calculus_grad(Checker *checker, const Expr *call) {
    return gradient(checker, call, evaluate_numbers(checker, expr_operand(call, 0)));
}

Value calculus_div(Checker *checker, const Expr *call) {
    const Value value = evaluate_numbers(checker, expr_operand(call, 0));
    const SpaceAxes space = coordinates_of_space(checker, call);
    if (!value.kind || space.count == 0 || !check_cartesian(checker, call, &space))
        return POISON;
    if (value.rank == 0 || (value.rank == 2 ? value.columns : value.rows) != space.count)
        return checker_fail(checker, call, "it needs a component for each space coordinate",
                            "`div` takes a vector of %zu, or rows of as many, but is given %s", space.count,
                            value_describe(checker, value));
    Node *nodes = nullptr;
    const Value result = value_create(checker, value.rank - 1, value_size(value) / space.count, 1, &nodes);
    for (size_t i = 0; i < value_size(value); i++) {
        const Value slope = along(checker, call, component(checker, value, i), &space, i % space.count);
        if (!slope.kind)
            return POISON;
        nodes[i / space.count] = node_add(checker->graph, nodes[i / space.count], slope.nodes[0]);
    }
    return result;
}

Value calculus_laplacian(Checker *checker, const Expr *call) {
    const Value value = evaluate_numbers(checker, expr_operand(call, 0));
    const SpaceAxes space = coordinates_of_space(checker, call);
    if (space.count == 0 || !check_cartesian(checker, call, &space))
        return POISON;
    Node *nodes = nullptr;
    const Value result = value_like(checker, value, &nodes);
    for (size_t j = 0; j < space.count; j++) {
        const Value bend = along(checker, call, along(checker, call, value, &space, j), &space, j);
        if (!bend.kind)
            return POISON;
        for (size_t i = 0; i < value_size(value); i++)
            nodes[i] = node_add(checker->graph, nodes[i], bend.nodes[i]);
    }
    return result;
}

/* dU_j/dx_i - dU_i/dx_j */
static Node rotation(Graph *graph, Value slopes, size_t i, size_t j) {
    return node_subtract(graph, slopes.nodes[j * slopes.columns + i], slopes.nodes[i * slopes.columns + j]);
}

Value calculus_curl(Checker *checker, const Expr *call) {
    const Value value = evaluate_numbers(checker, expr_operand(call, 0)), slopes = gradient(checker, call, value);
    if (!slopes.kind)
        return POISON;
    const SpaceAxes space = coordinates_of_space(checker, call);
    if (!check_cartesian(checker, call, &space))
        return POISON;
    if (space.count == 2 && value.rank == 1 && value.rows == 2)
        return value_number(checker, rotation(checker->graph, slopes, 0, 1));
    Node *nodes = nullptr;
    const Value result = value_create(checker, 1, space.count, 1, &nodes);
    if (space.count == 2 && value.rank == 0) {
        nodes[0] = slopes.nodes[1];
        nodes[1] = node_unary(checker->graph, OP_NEGATE, slopes.nodes[0]);
    } else if (space.count == 3 && value.rows == 3) {
        for (size_t i = 0; i < 3; i++)
            nodes[i] = rotation(checker->graph, slopes, (i + 1) % 3, (i + 2) % 3);
    } else {
        return checker_fail(checker, call, "it takes a vector of 3 in space, and a number or a vector of 2 in a plane",
                            "`curl` cannot act on %s in %zu dimensions", value_describe(checker, value), space.count);
    }
    return result;
}

Value calculus_normal(Checker *checker, const Expr *call) {
    const SpaceAxes space = coordinates_of_space(checker, call);
    Node *nodes = nullptr;
    const Value normal = value_create(checker, 1, space.count, 1, &nodes);
    for (size_t i = 0; i < space.count; i++)
        nodes[i] = input_leaf(
            checker, (PdecInput){.kind = PDEC_NORMAL, .axis = space.axes[i], .span = checker_span(checker, call)});
    return space.count ? normal : POISON;
}

Value calculus_dn(Checker *checker, const Expr *call) {
    const Value slopes = calculus_grad(checker, call);
    return algebra_contract(checker, call, slopes, calculus_normal(checker, call));
}
