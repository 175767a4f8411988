#include "plan/rule.h"

#include "base/memory.h"
#include "plan/routine.h"
#include "symbolic/derive.h"
#include "symbolic/operators.h"

#include <stdlib.h>

/* A stream of f(z) is the sum over k of the k-th derivative of f times factors[k], a polynomial in the streams of z. */
typedef struct {
    Node factors[PDEC_MAX_ORDER + 1];
} Expansion;

/* Variables come in groups of one for each stream; the coefficients follow. */
typedef enum {
    SUMS,
    GATES,
    ADJOINTS,
    COEFFICIENTS
} Group;

typedef struct {
    Graph *graph;
    const Streams *streams;
    size_t count;
    Node slopes[PDEC_MAX_ORDER + 1]; /* of the activation, as far as they are known */
    size_t slope_count;
    Expansion *expansions; /* for each plain stream */
    Node *activated;       /* for each stream */
} Builder;

static Node variable(const Builder *builder, Group group, size_t index) {
    return node_leaf(builder->graph, OP_VARIABLE, group * builder->count + index);
}

/* A derivative that travels only within a combination counts as 0: its share is added for the whole combination. */
static Node plain(const Builder *builder, Group group, PdecPartial partial) {
    const size_t s = streams_find(builder->streams, partial);
    return s == PDEC_NONE ? NODE_ZERO : variable(builder, group, s);
}

static void add_product(Graph *graph, Node *sum, Node a, Node b) {
    *sum = node_add(graph, *sum, node_multiply(graph, a, b));
}

/* Differentiates f'(z) z_j, where j is the partial's last axis, by the rest of the partial. */
static Expansion expand(const Builder *builder, PdecPartial partial) {
    Expansion expansion = {{partial.order ? NODE_ZERO : NODE_ONE}};
    if (partial.order == 0)
        return expansion;
    const size_t last = partial.order - 1U;
    const PdecPartial lower = partial_without(partial, last);
    for (size_t s = 0; s < builder->streams->partial_count; s++) {
        PdecPartial rest;
        const double ways = partial_split(lower, builder->streams->partials[s], &rest);
        if (ways == 0)
            continue;
        const Node sum =
            node_scale(builder->graph, ways, plain(builder, SUMS, partial_raise(rest, partial.axes[last])));
        for (size_t k = 0; k < partial.order; k++)
            add_product(builder->graph, &expansion.factors[k + 1], sum, builder->expansions[s].factors[k]);
    }
    return expansion;
}

static Node slope(Builder *builder, size_t order) {
    for (; builder->slope_count <= order; builder->slope_count++)
        builder->slopes[builder->slope_count] =
            node_derive(builder->graph, builder->slopes[builder->slope_count - 1], variable(builder, SUMS, 0));
    return builder->slopes[order];
}

static Node collect(Builder *builder, const Expansion *expansion) {
    Node sum = NODE_ZERO;
    for (size_t k = 0; k <= PDEC_MAX_ORDER; k++)
        if (expansion->factors[k] != NODE_ZERO)
            add_product(builder->graph, &sum, slope(builder, k), expansion->factors[k]);
    return sum;
}

/* The terms of Leibniz's rule in which both the unit and its gate are differentiated. */
static Node cross_terms(const Builder *builder, PdecPartial partial) {
    Node sum = NODE_ZERO;
    for (size_t s = 1; s < builder->streams->partial_count; s++) {
        PdecPartial rest;
        const double ways = partial_split(partial, builder->streams->partials[s], &rest);
        if (ways != 0 && rest.order)
            add_product(builder->graph, &sum, node_scale(builder->graph, ways, builder->activated[s]),
                        plain(builder, GATES, rest));
    }
    return sum;
}

static Node gated(const Builder *builder, size_t s, Node cross) {
    add_product(builder->graph, &cross, builder->activated[s], variable(builder, GATES, 0));
    if (s > 0)
        add_product(builder->graph, &cross, builder->activated[0], variable(builder, GATES, s));
    return cross;
}

static Node combined_unit(Builder *builder, size_t s, size_t *coefficient_count, bool is_gated) {
    const Combination *combination = &builder->streams->combinations[s - builder->streams->partial_count];
    Expansion sum = {{NODE_ZERO, variable(builder, SUMS, s)}};
    Node cross = NODE_ZERO;
    for (size_t i = 0; i < combination->count; i++) {
        const Node coefficient = variable(builder, COEFFICIENTS, (*coefficient_count)++);
        const Expansion part = expand(builder, combination->partials[i]);
        /* The first factor is the derivative itself, which the combination carries already. */
        for (size_t k = 2; k <= PDEC_MAX_ORDER; k++)
            add_product(builder->graph, &sum.factors[k], coefficient, part.factors[k]);
        if (is_gated)
            add_product(builder->graph, &cross, coefficient, cross_terms(builder, combination->partials[i]));
    }
    builder->activated[s] = collect(builder, &sum);
    return is_gated ? gated(builder, s, cross) : builder->activated[s];
}

/* Returns how many coefficients the units read. */
static size_t build_units(Builder *builder, bool is_gated, Node *units) {
    const Streams *streams = builder->streams;
    size_t coefficient_count = 0;
    for (size_t s = 0; s < streams->partial_count; s++) {
        builder->expansions[s] = expand(builder, streams->partials[s]);
        units[s] = builder->activated[s] = collect(builder, &builder->expansions[s]);
        if (is_gated)
            units[s] = gated(builder, s, cross_terms(builder, streams->partials[s]));
    }
    for (size_t s = streams->partial_count; s < builder->count; s++)
        units[s] = combined_unit(builder, s, &coefficient_count, is_gated);
    return coefficient_count;
}

static void load_constants(Plan *plan, const RuleRequest *request, Routine *routine) {
    for (size_t i = 0; i < request->constants.count; i++)
        routine_load(plan, routine, request->constants.nodes[i], IN_FRAME, i);
}

static void load_inputs(Plan *plan, const Builder *builder, const RuleRequest *request, size_t coefficient_count,
                        Routine *routine) {
    for (size_t s = 0; s < builder->count; s++) {
        routine_load(plan, routine, variable(builder, SUMS, s), IN_SUMS, s);
        if (request->is_gated)
            routine_load(plan, routine, variable(builder, GATES, s), IN_GATES, s);
    }
    load_constants(plan, request, routine);
    for (size_t i = 0; i < coefficient_count; i++)
        routine_load(plan, routine, variable(builder, COEFFICIENTS, i), IN_FRAME, request->constants.count + i);
}

static void build_adjoint(Plan *plan, const Builder *builder, const Node *units, bool is_gated, Routine *adjoint) {
    const size_t count = builder->count, by_count = is_gated ? 2 * count : count;
    Node *seeds = PDEC_NEW(Node, count), *by = PDEC_NEW(Node, by_count), *results = PDEC_NEW(Node, by_count);
    for (size_t s = 0; s < count; s++) {
        seeds[s] = variable(builder, ADJOINTS, s);
        routine_load(plan, adjoint, seeds[s], IN_UNITS, s);
    }
    for (size_t i = 0; i < by_count; i++)
        by[i] = variable(builder, SUMS, i);
    node_adjoints(builder->graph, units, seeds, count, by, by_count, results);
    for (size_t i = 0; i < by_count; i++)
        routine_store(plan, adjoint, results[i], i < count ? IN_UNITS : IN_GATE_ADJOINTS, i % count);
    free(seeds);
    free(by);
    free(results);
}

static bool is_costly(const void *graph, Node node) {
    return operator_info(node_info(graph, node)->op)->is_costly;
}

static void save_costly_parts(Plan *plan, Routine *half, Routine *saver) {
    const Graph *graph = plan->problem->graph;
    Walk walk = routine_walk(graph, half, is_costly, graph);
    for (size_t at = 0; at < walk.count; at++) {
        if (!is_costly(graph, walk.nodes[at]))
            continue;
        size_t slot = 0;
        while (slot < saver->store_count && saver->stores[slot].node != walk.nodes[at])
            slot++;
        if (slot == saver->store_count)
            routine_store(plan, saver, walk.nodes[at], IN_SAVED, slot);
        routine_load(plan, half, walk.nodes[at], IN_SAVED, slot);
    }
    walk_destroy(&walk);
}

/* The costly parts read the value stream alone, so rules of many patterns share one routine for them. */
static size_t add_saver(Plan *plan, const Builder *builder, const RuleRequest *request, Rule *rule) {
    Routine saver = {.name = "activate_costly"};
    routine_load(plan, &saver, variable(builder, SUMS, 0), IN_SUMS, 0);
    load_constants(plan, request, &saver);
    save_costly_parts(plan, &rule->forward, &saver);
    save_costly_parts(plan, &rule->adjoint, &saver);
    return routine_intern(plan, &plan->savers, &plan->saver_count, saver);
}

static Rule build_rule(Plan *plan, const RuleRequest *request) {
    const size_t count = streams_count(request->streams);
    Builder builder = {plan->problem->graph,       request->streams,     count, {request->activation}, 1,
                       PDEC_NEW(Expansion, count), PDEC_NEW(Node, count)};
    Rule rule = {.forward.name = "activate", .adjoint.name = "activate_adjoint", .streams = count};
    Node *units = PDEC_NEW(Node, count);
    const size_t coefficient_count = build_units(&builder, request->is_gated, units);
    load_inputs(plan, &builder, request, coefficient_count, &rule.forward);
    load_inputs(plan, &builder, request, coefficient_count, &rule.adjoint);
    for (size_t s = 0; s < count; s++)
        routine_store(plan, &rule.forward, units[s], IN_UNITS, s);
    build_adjoint(plan, &builder, units, request->is_gated, &rule.adjoint);
    rule.saver = add_saver(plan, &builder, request, &rule);
    free(units);
    free(builder.expansions);
    free(builder.activated);
    return rule;
}

size_t plan_add_rule(Plan *plan, RuleRequest request) {
    const Rule rule = build_rule(plan, &request);
    size_t index = 0;
    while (index < plan->rule_count && !routine_equal(&plan->rules[index].forward, &rule.forward))
        index++;
    if (index == plan->rule_count)
        PDEC_PUSH(plan->problem->arena, plan->rules, plan->rule_count, rule);
    plan->rules[index].has_adjoint |= request.needs_adjoint;
    return index;
}
