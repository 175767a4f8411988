#include "plan/rule.h"

#include "base/memory.h"
#include "plan/routine.h"
#include "symbolic/derive.h"
#include "symbolic/operators.h"

#include <stdlib.h>

/* Variables come in groups of one for each stream. The terms of the series follow, and then the coefficients. */
typedef enum {
    SUMS,
    GATES,
    SLOPES,
    GATE_SLOPES,
    TANGENTS,
    ADJOINTS,
    SERIES
} Group;

typedef struct {
    Plan *plan;
    Graph *graph;
    const RuleRequest *request;
    const Streams *streams;
    size_t count, order;              /* of the streams, and the highest among them */
    size_t *coefficients;             /* the first of each combination, then how many there are */
    Node *powers[PDEC_MAX_ORDER + 1]; /* the streams of (z - its value)^k */
} Builder;

/* ---- Variables ---- */

static Node variable(const Builder *builder, Group group, size_t index) {
    return node_leaf(builder->graph, OP_VARIABLE, group * builder->count + index);
}

/* Each is NODE_ZERO. */
static Node *new_streams(const Builder *builder) {
    return PDEC_MAKE(builder->plan->problem->arena, Node, builder->count);
}

static Node *variables(const Builder *builder, Group group) {
    Node *streams = new_streams(builder);
    for (size_t s = 0; s < builder->count; s++)
        streams[s] = variable(builder, group, s);
    return streams;
}

/* Taylor's series of the activation f comes first, then that of f'. */
static size_t series_length(const Builder *builder) {
    return 2 * (builder->order + 1);
}

static Node coefficient(const Builder *builder, size_t index) {
    return variable(builder, SERIES, series_length(builder) + index);
}

/* ---- Arithmetic on streams ---- */

static void add_product(const Builder *builder, Node *sum, Node a, Node b) {
    *sum = node_add(builder->graph, *sum, node_multiply(builder->graph, a, b));
}

/* The terms of a product in which both factors are differentiated at least `least` times. In a square they come in
 * equal pairs. */
static Node cross_terms(const Builder *builder, const Node *a, const Node *b, PdecPartial partial, size_t least) {
    Node sum = NODE_ZERO, paired = NODE_ZERO;
    for (size_t s = 1; s < builder->streams->partial_count; s++) {
        const PdecPartial part = builder->streams->partials[s];
        PdecPartial rest;
        if (!partial_split(partial, part, &rest) || pdec_min(part.order, rest.order) < least)
            continue;
        const size_t other = streams_find(builder->streams, rest);
        if (a != b || s <= other)
            add_product(builder, a == b && s < other ? &paired : &sum, a[s], b[other]);
    }
    return node_add(builder->graph, sum, node_scale(builder->graph, 2, paired));
}

static Node combined_cross_terms(const Builder *builder, const Node *a, const Node *b, size_t index) {
    const Streams *streams = builder->streams;
    const Combination *combination = &streams->combinations[index];
    Graph *graph = builder->graph;
    Node sum = NODE_ZERO;
    for (size_t i = 0; i < combination->count; i++)
        add_product(builder, &sum, coefficient(builder, builder->coefficients[index] + i),
                    cross_terms(builder, a, b, combination->partials[i], combination_divides(combination, i) ? 2 : 1));
    for (size_t q = combination->first_quotient; q < combination->first_quotient + combination->quotient_count; q++) {
        const size_t slope = streams_find(streams, (PdecPartial){1, {streams->combinations[q].axis}});
        const size_t rest = streams->partial_count + q;
        sum =
            node_add(graph, sum,
                     node_add(graph, node_multiply(graph, a[slope], b[rest]), node_multiply(graph, a[rest], b[slope])));
    }
    return sum;
}

static Node *multiply(const Builder *builder, const Node *a, const Node *b) {
    const Streams *streams = builder->streams;
    Node *product = new_streams(builder);
    for (size_t s = 0; s < streams->partial_count; s++)
        product[s] = cross_terms(builder, a, b, streams->partials[s], 1);
    for (size_t c = 0; c < streams->combination_count; c++)
        product[streams->partial_count + c] = combined_cross_terms(builder, a, b, c);
    for (size_t s = 0; s < builder->count; s++) {
        add_product(builder, &product[s], a[s], b[0]);
        if (s > 0)
            add_product(builder, &product[s], a[0], b[s]);
    }
    return product;
}

/* The streams of f(z), or of f'(z). */
static Node *compose(const Builder *builder, bool is_slope) {
    Node *streams = new_streams(builder);
    for (size_t k = 0; k <= builder->order; k++)
        for (size_t s = 0; s < builder->count; s++)
            add_product(builder, &streams[s], variable(builder, SERIES, is_slope * (builder->order + 1) + k),
                        builder->powers[k][s]);
    return streams;
}

static Builder builder_create(Plan *plan, const RuleRequest *request) {
    const Streams *streams = request->streams;
    Builder builder = {plan,    plan->problem->graph,   request,
                       streams, streams_count(streams), .order = streams->partials[streams->partial_count - 1].order};
    builder.coefficients = PDEC_MAKE(plan->problem->arena, size_t, streams->combination_count + 1);
    for (size_t c = 0; c < streams->combination_count; c++) {
        builder.coefficients[c + 1] = builder.coefficients[c] + streams->combinations[c].count;
        builder.order = pdec_max(builder.order, combination_order(&streams->combinations[c]));
    }
    builder.powers[0] = new_streams(&builder);
    builder.powers[0][0] = NODE_ONE;
    builder.powers[1] = variables(&builder, SUMS);
    builder.powers[1][0] = NODE_ZERO;
    for (size_t k = 2; k <= builder.order; k++)
        builder.powers[k] = multiply(&builder, builder.powers[k - 1], builder.powers[1]);
    return builder;
}

/* ---- Routines ---- */

static Routine begin_function_of_sum(const Builder *builder, const char *name) {
    Routine routine = {.name = name};
    routine_load(builder->plan, &routine, variable(builder, SUMS, 0), IN_SUMS, 0);
    for (size_t i = 0; i < builder->request->constants.count; i++)
        routine_load(builder->plan, &routine, builder->request->constants.nodes[i], IN_FRAME, i);
    return routine;
}

/* A routine of its own, since the graph would move each term's numbers out to every product that reads it. */
static Routine build_series(const Builder *builder) {
    Routine series = begin_function_of_sum(builder, "series");
    Node slopes[PDEC_MAX_ORDER + 2];
    node_derivatives(builder->graph, builder->request->activation, variable(builder, SUMS, 0), builder->order + 1,
                     slopes);
    for (size_t first = 0; first < 2; first++) {
        size_t factorial = 1;
        for (size_t k = 0; k <= builder->order; factorial *= ++k)
            routine_store(builder->plan, &series, node_scale(builder->graph, 1 / (double)factorial, slopes[first + k]),
                          IN_SERIES, series.store_count);
    }
    return series;
}

static bool is_costly(const void *graph, Node node) {
    return operator_info(node_info(graph, node)->op)->is_costly;
}

/* Takes the costly parts out of the series. Rules of many patterns share one routine for them. */
static size_t add_saver(const Builder *builder, Routine *series) {
    Plan *plan = builder->plan;
    Routine saver = begin_function_of_sum(builder, "activate_costly");
    Walk walk = routine_walk(builder->graph, series, is_costly, builder->graph);
    for (size_t at = 0; at < walk.count; at++)
        if (is_costly(builder->graph, walk.nodes[at])) {
            routine_load(plan, series, walk.nodes[at], IN_SAVED, saver.store_count);
            routine_store(plan, &saver, walk.nodes[at], IN_SAVED, saver.store_count);
        }
    walk_destroy(&walk);
    return routine_intern(plan, &plan->savers, &plan->saver_count, saver);
}

static void load_streams(const Builder *builder, Routine *routine, Group group, Space space) {
    for (size_t s = 0; s < builder->count; s++)
        routine_load(builder->plan, routine, variable(builder, group, s), space, s);
}

static void store_streams(const Builder *builder, Routine *routine, const Node *streams, Space space) {
    for (size_t s = 0; s < builder->count; s++)
        routine_store(builder->plan, routine, streams[s], space, s);
}

static Routine begin_products(const Builder *builder, const char *name) {
    Routine routine = {.name = name};
    for (size_t i = 0; i < builder->coefficients[builder->streams->combination_count]; i++)
        routine_load(builder->plan, &routine, coefficient(builder, i), IN_FRAME, builder->request->constants.count + i);
    return routine;
}

static const Node *gated(const Builder *builder, const Node *streams) {
    return builder->request->is_gated ? multiply(builder, streams, variables(builder, GATES)) : streams;
}

static Routine build_forward(const Builder *builder, const char *name) {
    Routine forward = begin_products(builder, name);
    load_streams(builder, &forward, SUMS, IN_SUMS);
    if (builder->request->is_gated)
        load_streams(builder, &forward, GATES, IN_GATES);
    for (size_t i = 0; i < series_length(builder); i++)
        routine_load(builder->plan, &forward, variable(builder, SERIES, i), IN_SERIES, i);
    store_streams(builder, &forward, gated(builder, compose(builder, false)), IN_UNITS);
    return forward;
}

/* A change of the sums changes the units by its product with their slope, which is made of the same powers as they. */
static Routine build_tracing(const Builder *builder) {
    Routine tracing = build_forward(builder, "activate_tracing");
    store_streams(builder, &tracing, gated(builder, compose(builder, true)), IN_SLOPES);
    if (builder->request->is_gated)
        store_streams(builder, &tracing, compose(builder, false), IN_GATE_SLOPES);
    return tracing;
}

static void add_adjoint_of_product(const Builder *builder, Routine *adjoint, Group slopes, Space space) {
    const Node *by = variables(builder, TANGENTS);
    Node *results = new_streams(builder);
    node_adjoints(builder->graph, multiply(builder, variables(builder, slopes), by), variables(builder, ADJOINTS),
                  builder->count, by, builder->count, results);
    load_streams(builder, adjoint, slopes, slopes == SLOPES ? IN_SLOPES : IN_GATE_SLOPES);
    store_streams(builder, adjoint, results, space);
}

/* The adjoint of that one product is far shorter than the adjoint of the whole series. */
static size_t add_adjoint(const Builder *builder) {
    Routine adjoint = begin_products(builder, "activate_adjoint");
    load_streams(builder, &adjoint, ADJOINTS, IN_UNITS);
    add_adjoint_of_product(builder, &adjoint, SLOPES, IN_SUMS);
    if (builder->request->is_gated)
        add_adjoint_of_product(builder, &adjoint, GATE_SLOPES, IN_GATES);
    return routine_intern(builder->plan, &builder->plan->adjoints, &builder->plan->adjoint_count, adjoint);
}

static bool rules_equal(const Rule *a, const Rule *b) {
    return routine_equal(&a->series, &b->series) && routine_equal(&a->forward, &b->forward);
}

size_t plan_add_rule(Plan *plan, RuleRequest request) {
    const Builder builder = builder_create(plan, &request);
    Rule rule = {.series = build_series(&builder), .adjoint = PDEC_NONE, .streams = builder.count};
    rule.saver = add_saver(&builder, &rule.series);
    rule.forward = build_forward(&builder, "activate");
    size_t index = 0;
    while (index < plan->rule_count && !rules_equal(&plan->rules[index], &rule))
        index++;
    if (index == plan->rule_count)
        PDEC_PUSH(plan->problem->arena, plan->rules, plan->rule_count, rule);
    if (request.needs_adjoint && plan->rules[index].adjoint == PDEC_NONE) {
        plan->rules[index].tracing = build_tracing(&builder);
        plan->rules[index].adjoint = add_adjoint(&builder);
    }
    return index;
}
