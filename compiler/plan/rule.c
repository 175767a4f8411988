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
    SUM_TANGENTS,
    GATE_TANGENTS,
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

/* The terms of a product in which both factors are differentiated. In a square they come in equal pairs. */
static Node cross_terms(const Builder *builder, const Node *a, const Node *b, PdecPartial partial) {
    Node sum = NODE_ZERO, paired = NODE_ZERO;
    for (size_t s = 1; s < builder->streams->partial_count; s++) {
        PdecPartial rest;
        if (!partial_split(partial, builder->streams->partials[s], &rest) || rest.order == 0)
            continue;
        const size_t other = streams_find(builder->streams, rest);
        if (a != b || s <= other)
            add_product(builder, a == b && s < other ? &paired : &sum, a[s], b[other]);
    }
    return node_add(builder->graph, sum, node_scale(builder->graph, 2, paired));
}

static Node *multiply(const Builder *builder, const Node *a, const Node *b) {
    const Streams *streams = builder->streams;
    Node *product = new_streams(builder);
    for (size_t s = 0; s < streams->partial_count; s++)
        product[s] = cross_terms(builder, a, b, streams->partials[s]);
    for (size_t c = 0; c < streams->combination_count; c++)
        for (size_t i = 0; i < streams->combinations[c].count; i++)
            add_product(builder, &product[streams->partial_count + c],
                        coefficient(builder, builder->coefficients[c] + i),
                        cross_terms(builder, a, b, streams->combinations[c].partials[i]));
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
        for (size_t i = 0; i < streams->combinations[c].count; i++)
            builder.order = pdec_max(builder.order, streams->combinations[c].partials[i].order);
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

static Routine begin_half(const Builder *builder, const char *name) {
    Plan *plan = builder->plan;
    Routine half = {.name = name};
    for (size_t s = 0; s < builder->count; s++) {
        routine_load(plan, &half, variable(builder, SUMS, s), IN_SUMS, s);
        if (builder->request->is_gated)
            routine_load(plan, &half, variable(builder, GATES, s), IN_GATES, s);
    }
    for (size_t i = 0; i < series_length(builder); i++)
        routine_load(plan, &half, variable(builder, SERIES, i), IN_SERIES, i);
    for (size_t i = 0; i < builder->coefficients[builder->streams->combination_count]; i++)
        routine_load(plan, &half, coefficient(builder, i), IN_FRAME, builder->request->constants.count + i);
    return half;
}

static Routine build_forward(const Builder *builder) {
    Routine forward = begin_half(builder, "activate");
    const Node *units = compose(builder, false);
    if (builder->request->is_gated)
        units = multiply(builder, units, variables(builder, GATES));
    for (size_t s = 0; s < builder->count; s++)
        routine_store(builder->plan, &forward, units[s], IN_UNITS, s);
    return forward;
}

/* A change of the sums changes the activation by its product with f'(z). The adjoint of that one product is far shorter
 * than the adjoint of the whole series. */
static Node *tangents_of_units(const Builder *builder) {
    Node *tangents = multiply(builder, compose(builder, true), variables(builder, SUM_TANGENTS));
    if (!builder->request->is_gated)
        return tangents;
    const Node *by_gates = multiply(builder, compose(builder, false), variables(builder, GATE_TANGENTS));
    tangents = multiply(builder, tangents, variables(builder, GATES));
    for (size_t s = 0; s < builder->count; s++)
        tangents[s] = node_add(builder->graph, tangents[s], by_gates[s]);
    return tangents;
}

static Routine build_adjoint(const Builder *builder) {
    const size_t count = builder->count, by_count = builder->request->is_gated ? 2 * count : count;
    Routine adjoint = begin_half(builder, "activate_adjoint");
    const Node *seeds = variables(builder, ADJOINTS);
    Node *by = PDEC_NEW(Node, by_count), *results = PDEC_NEW(Node, by_count);
    for (size_t s = 0; s < count; s++)
        routine_load(builder->plan, &adjoint, seeds[s], IN_UNITS, s);
    for (size_t i = 0; i < by_count; i++)
        by[i] = variable(builder, SUM_TANGENTS, i);
    node_adjoints(builder->graph, tangents_of_units(builder), seeds, count, by, by_count, results);
    for (size_t i = 0; i < by_count; i++)
        routine_store(builder->plan, &adjoint, results[i], i < count ? IN_UNITS : IN_GATE_ADJOINTS, i % count);
    free(by);
    free(results);
    return adjoint;
}

static bool rules_equal(const Rule *a, const Rule *b) {
    return routine_equal(&a->series, &b->series) && routine_equal(&a->forward, &b->forward);
}

size_t plan_add_rule(Plan *plan, RuleRequest request) {
    const Builder builder = builder_create(plan, &request);
    Rule rule = {.series = build_series(&builder), .streams = builder.count};
    rule.saver = add_saver(&builder, &rule.series);
    rule.forward = build_forward(&builder);
    size_t index = 0;
    while (index < plan->rule_count && !rules_equal(&plan->rules[index], &rule))
        index++;
    if (index == plan->rule_count)
        PDEC_PUSH(plan->problem->arena, plan->rules, plan->rule_count, rule);
    if (request.needs_adjoint && !plan->rules[index].adjoint.store_count)
        plan->rules[index].adjoint = build_adjoint(&builder);
    return index;
}
