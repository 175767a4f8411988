#include "model/external.h"

#include "model/constant.h"
#include "model/coordinate.h"
#include "model/expression.h"
#include "model/option.h"
#include "model/scope.h"
#include "model/value.h"

#include <string.h>

static size_t add_external(Checker *checker, PdecExternal external) {
    PdecProgram *program = checker->program;
    return PDEC_PUSH(checker->problem->arena, program->externals, program->external_count, external);
}

static Node call_on(Checker *checker, size_t external, const size_t *coordinates, size_t count) {
    Node arguments[PDEC_MAX_COORDINATES];
    for (size_t i = 0; i < count; i++)
        arguments[i] = node_leaf(checker->graph, OP_COORDINATE, coordinates[i]);
    return node_call(checker->graph, OP_EXTERNAL, external, (PdecPartial){}, arguments, count);
}

static PdecInterpolation interpolation_of(Checker *checker, const Statement *statement) {
    static const char *const names[] = {"interpolation", nullptr};
    static const char *const kinds[] = {[PDEC_MONOTONE] = "monotone",
                                        [PDEC_SPLINE] = "spline",
                                        [PDEC_LINEAR] = "linear",
                                        [PDEC_STEP] = "step",
                                        nullptr};
    const Expr *given = nullptr;
    options_sort(checker, statement->options, "a `field`", names, &given);
    const size_t kind = given ? option_choose(checker, given, "interpolation", kinds) : PDEC_NONE;
    return kind == PDEC_NONE ? PDEC_MONOTONE : (PdecInterpolation)kind;
}

void field_declare(Checker *checker, const Statement *statement) {
    const Binding *binding = &statement->bindings[0];
    const Expr *name = binding->names.items[0];
    if (statement->where || statement->otherwise)
        checker_fail(checker, statement->where ? statement->where : statement->otherwise,
                     "choose between fields with `if`", "a `field` holds everywhere, and takes no condition");
    Symbol symbol = {
        .kind = SYMBOL_FIELD, .signature = coordinates_named(checker, binding->parameters), .binding = binding};
    if (symbol.signature) {
        symbol.arity = binding->parameters.count;
        const PdecExternal field = {.kind = PDEC_FIELD,
                                    .name = checker_keep(checker, name->text),
                                    .arity = symbol.arity,
                                    .file = checker_add_file(checker, statement->from),
                                    .column = checker_keep(checker, (binding->value ? binding->value : name)->text),
                                    .coordinates = symbol.signature,
                                    .interpolation = interpolation_of(checker, statement),
                                    .span = statement->whole->span};
        symbol.value =
            value_number(checker, call_on(checker, add_external(checker, field), symbol.signature, symbol.arity));
    }
    scope_declare(checker, name, symbol);
}

static size_t find_polygon(const Checker *checker, size_t file, Value vertices) {
    for (size_t i = 0; i < checker->program->external_count; i++) {
        const PdecExternal *known = &checker->program->externals[i];
        if (known->kind == PDEC_POLYGON && known->file == file && known->vertex_count == vertices.rows &&
            (!vertices.kind || memcmp(checker->problem->scalars + known->vertices[0], vertices.nodes,
                                      value_size(vertices) * sizeof(Node)) == 0))
            return i;
    }
    return PDEC_NONE;
}

static size_t add_polygon(Checker *checker, const Expr *call, const SpaceAxes *space, size_t file, Value vertices) {
    const size_t known = find_polygon(checker, file, vertices);
    if (known != PDEC_NONE)
        return known;
    PdecArena *arena = checker->problem->arena;
    size_t *scalars = PDEC_MAKE(arena, size_t, value_size(vertices));
    for (size_t i = 0; i < value_size(vertices); i++)
        scalars[i] = problem_add_scalar(checker->problem, vertices.nodes[i]);
    checker->work += checker->program->external_count;
    return add_external(checker, (PdecExternal){.kind = PDEC_POLYGON,
                                                .name = "polygon",
                                                .arity = 2,
                                                .file = file,
                                                .coordinates = pdec_arena_copy(arena, space->axes, 2, sizeof(size_t)),
                                                .vertices = scalars,
                                                .vertex_count = vertices.rows,
                                                .span = checker_span(checker, call)});
}

Value external_polygon(Checker *checker, const Expr *call) {
    const Expr *outline = expr_operand(call, 0);
    const SpaceAxes space = coordinates_of_space(checker, call);
    if (space.count < 2)
        return checker_fail(checker, call, "declare `space x in [...], y in [...]`",
                            "a polygon needs two space coordinates");
    size_t file = PDEC_NONE;
    Value vertices = POISON;
    if (outline->kind == EXPR_STRING) {
        file = checker_add_file(checker, outline);
    } else {
        vertices = constant_evaluate(checker, outline, "a polygon's corners");
        if (!vertices.kind)
            return POISON;
        if (vertices.columns != 2 || vertices.rows < 3)
            return checker_fail(checker, outline, "write `polygon([[0, 0], [1, 0], [0, 1]])`",
                                "expected three or more corners, found %s", value_describe(checker, vertices));
    }
    return value_number(checker, call_on(checker, add_polygon(checker, call, &space, file, vertices), space.axes, 2));
}

static size_t outside_test(Checker *checker, const PdecNetwork *network) {
    for (size_t i = 0; i < checker->program->external_count; i++)
        if (checker->program->externals[i].coordinates == network->coordinates)
            return i;
    return add_external(checker, (PdecExternal){.kind = PDEC_OUTSIDE,
                                                .name = "outside",
                                                .arity = network->coordinate_count,
                                                .file = PDEC_NONE,
                                                .coordinates = network->coordinates});
}

Node external_outside(Checker *checker, const NodeInfo *call) {
    const PdecNetwork *network = problem_callee(checker->problem, call);
    return node_call(checker->graph, OP_EXTERNAL, outside_test(checker, network), (PdecPartial){}, call->operands,
                     call->arity);
}

static size_t kle_roots(Checker *checker, const Expr *call, size_t dimension) {
    for (size_t i = 0; i < checker->program->external_count; i++)
        if (checker->program->externals[i].kind == PDEC_KLE)
            return i;
    return add_external(checker, (PdecExternal){.kind = PDEC_KLE,
                                                .name = "kle_root",
                                                .arity = 3 + dimension,
                                                .file = PDEC_NONE,
                                                .span = checker_span(checker, call)});
}

/* The product over the axes of sqrt(lambda) * phi. It depends on the point alone, so that the plan hoists it. */
static Node kle_mode(Checker *checker, size_t roots, const SpaceAxes *space, Node length, size_t term) {
    Graph *g = checker->graph;
    Node arguments[PDEC_MAX_ARITY] = {node_number(g, (double)term), NODE_ZERO, length};
    for (size_t i = 0; i < space->count; i++)
        arguments[3 + i] = node_scale(g, 2, problem_half_range(checker->problem, space->axes[i]));
    Node amplitude = NODE_ONE, wave = NODE_ONE;
    for (size_t i = 0; i < space->count; i++) {
        arguments[1] = node_number(g, (double)i);
        const Node w = node_call(g, OP_EXTERNAL, roots, (PdecPartial){}, arguments, 3 + space->count);
        const Node cw = node_multiply(g, length, w), spread = node_add(g, node_multiply(g, cw, cw), NODE_ONE);
        const Node eigenvalue = node_divide(g, node_scale(g, 2, length), spread);
        const Node norm = node_add(g, node_multiply(g, spread, node_scale(g, 0.5, arguments[3 + i])), length);
        const Node angle = node_multiply(g, w,
                                         node_subtract(g, node_leaf(g, OP_COORDINATE, space->axes[i]),
                                                       problem_low(checker->problem, space->axes[i])));
        amplitude = node_multiply(g, amplitude, node_unary(g, OP_SQRT, node_divide(g, eigenvalue, norm)));
        wave = node_multiply(
            g, wave, node_add(g, node_multiply(g, cw, node_unary(g, OP_COS, angle)), node_unary(g, OP_SIN, angle)));
    }
    return node_multiply(g, amplitude, wave);
}

Value external_kle(Checker *checker, const Expr *call) {
    static const char *const names[] = {"length", "variance", nullptr};
    const Expr *options[2];
    const Value xi = evaluate_numbers(checker, expr_operand(call, 0));
    const SpaceAxes space = coordinates_of_space(checker, call);
    if (!options_sort(checker, (Exprs){call->operands.items + 1, call->operands.count - 1}, "`kle`", names, options))
        return POISON;
    if (!options[0])
        return checker_fail(checker, call, "add `length = ...`", "`kle` needs its correlation length");
    Node length = NODE_ONE;
    const Value variance = options[1] ? evaluate_scalar(checker, options[1]) : value_number(checker, NODE_ONE);
    if (!constant_number(checker, options[0], "the correlation length", &length) || !xi.kind || !variance.kind ||
        space.count == 0 || !checker_spend(checker, call, 32 * xi.rows * space.count))
        return POISON;
    if (constant_peek(checker, length) <= 0)
        return checker_fail(checker, options[0], nullptr, "the correlation length must be above 0");
    if (xi.rank != 1 || value_reads(checker, xi, READS_POINT | READS_NETWORK))
        return checker_fail(checker, expr_operand(call, 0), "declare `const xi = [...]` or `unknown xi = zeros(20)`",
                            "`kle` takes a vector of constants or unknowns");
    Graph *graph = checker->graph;
    const size_t roots = kle_roots(checker, call, space.count);
    Node sum = NODE_ZERO;
    for (size_t k = 0; k < xi.rows; k++)
        sum = node_add(graph, sum, node_multiply(graph, xi.nodes[k], kle_mode(checker, roots, &space, length, k)));
    return value_number(checker, node_multiply(graph, node_unary(graph, OP_SQRT, variance.nodes[0]), sum));
}
