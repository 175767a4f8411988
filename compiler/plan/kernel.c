#include "plan/kernel.h"

#include "base/memory.h"
#include "plan/hoist.h"
#include "plan/routine.h"
#include "plan/rule.h"
#include "plan/sites.h"
#include "symbolic/derive.h"

#include <float.h>

typedef struct {
    Node *nodes;
    size_t count;
} NodeList;

typedef struct {
    Plan *plan;
    Problem *problem;
    Graph *graph;
    PdecKernel *kernel;
    bool is_differentiated;
    bool has_branches;
    Node *components;
    Access *variables; /* where each OP_VARIABLE is loaded from */
    size_t variable_count;
    NodeList calls, values; /* each call, and its value in terms of the frame */
    NodeList leaves;        /* what the components are differentiated by */
    Access *adjoints;       /* for each leaf: the factor on its adjoint, and where that is stored */
    Routine *maps;          /* the seeds of each stage, the residual, and the adjoint if there is one */
    size_t map_count;
} Lowering;

static void append(const Lowering *lowering, NodeList *list, Node node) {
    PDEC_PUSH(lowering->problem->arena, list->nodes, list->count, node);
}

static Node new_variable(Lowering *lowering, Space space, size_t index) {
    const Node variable = node_leaf(lowering->graph, OP_VARIABLE, lowering->variable_count);
    PDEC_PUSH(lowering->problem->arena, lowering->variables, lowering->variable_count,
              (Access){variable, space, index});
    return variable;
}

static void add_leaf(Lowering *lowering, Node leaf, Access adjoint) {
    size_t count = lowering->leaves.count;
    PDEC_PUSH(lowering->problem->arena, lowering->adjoints, count, adjoint);
    append(lowering, &lowering->leaves, leaf);
}

/* ---- Sites ---- */

static size_t take_slots(PdecKernel *kernel, size_t count) {
    kernel->frame_size += count;
    return kernel->frame_size - count;
}

static size_t add_outer(Plan *plan, size_t streams) {
    for (size_t i = 0; i < plan->outer_count; i++)
        if (plan->outers[i] == streams)
            return i;
    return PDEC_PUSH(plan->problem->arena, plan->outers, plan->outer_count, streams);
}

static void add_rules(const Lowering *lowering, const Site *site, Nodes constants, size_t *rules) {
    const NetworkForm *form = &lowering->problem->networks[site->network];
    const PdecNetwork *network = &lowering->problem->program.networks[site->network];
    const Node sum = node_leaf(lowering->graph, OP_VARIABLE, 0);
    RuleRequest request = {&site->streams,
                           form->has_activation ? form->activation : node_unary(lowering->graph, OP_TANH, sum),
                           constants, network->gate_count > 0, lowering->is_differentiated};
    rules[PDEC_TANH] = plan_add_rule(lowering->plan, request);
    rules[PDEC_SINE] = PDEC_NONE;
    request.activation = node_unary(lowering->graph, OP_SIN, sum);
    request.is_gated &= network->fourier_count == 0;
    if (network->fourier_count || (!network->depth && !form->has_activation))
        rules[PDEC_SINE] = plan_add_rule(lowering->plan, request);
}

/* An argument may be NaN in a branch that is not taken, and the layers would spread that over the whole gradient. */
static const Node *safe_arguments(const Lowering *lowering, const Site *site) {
    Graph *graph = lowering->graph;
    const PdecNetwork *network = &lowering->problem->program.networks[site->network];
    Node *arguments =
        pdec_arena_copy(lowering->problem->arena, site->arguments, network->coordinate_count, sizeof(Node));
    for (size_t axis = 0; axis < network->coordinate_count && lowering->has_branches; axis++)
        if (node_info(graph, arguments[axis])->arity) {
            const Node is_finite =
                node_binary(graph, OP_AT_MOST, node_unary(graph, OP_ABS, arguments[axis]), node_number(graph, DBL_MAX));
            arguments[axis] =
                node_if(graph, is_finite, arguments[axis], problem_low(lowering->problem, network->coordinates[axis]));
        }
    return arguments;
}

static void seed_slot(const Lowering *lowering, const Site *site, Node value) {
    routine_store(lowering->plan, &lowering->maps[site->stage], value, IN_FRAME, take_slots(lowering->kernel, 1));
}

/* Gives the first slot. The last row is the constant 1, which the biases multiply. */
static size_t seed_features(const Lowering *lowering, const Site *site, Nodes features) {
    const size_t first = lowering->kernel->frame_size;
    const Node *arguments = safe_arguments(lowering, site);
    for (size_t i = 0; i <= features.count; i++)
        for (size_t s = 0; s < streams_count(&site->streams); s++)
            seed_slot(
                lowering, site,
                site_seed(lowering->problem, site, arguments, i < features.count ? features.nodes[i] : NODE_ONE, s));
    return first;
}

static PdecSite lay_out_site(const Lowering *lowering, const Site *site) {
    const NetworkForm *form = &lowering->problem->networks[site->network];
    const Streams *streams = &site->streams;
    PdecSite laid = {.network = site->network, .streams = streams_count(streams), .stage = site->stage};
    laid.features = seed_features(lowering, site, form->features);
    laid.gates = form->gates.count ? seed_features(lowering, site, form->gates) : PDEC_NONE;
    laid.coefficients = lowering->kernel->frame_size;
    Walk constants = walk_leaves(lowering->graph, &form->activation, form->has_activation, READS_CONSTANT);
    for (size_t i = 0; i < constants.count; i++)
        seed_slot(lowering, site, constants.nodes[i]);
    for (size_t i = 0; i < streams->combination_count; i++)
        for (size_t j = 0; j < streams->combinations[i].count; j++)
            seed_slot(lowering, site, streams->combinations[i].coefficients[j]);
    add_rules(lowering, site, (Nodes){constants.nodes, constants.count}, laid.rules);
    walk_destroy(&constants);
    const size_t cells = lowering->problem->program.networks[site->network].output_count * laid.streams;
    laid.outputs = take_slots(lowering->kernel, cells);
    laid.adjoints = take_slots(lowering->kernel, cells);
    laid.outer = lowering->is_differentiated ? add_outer(lowering->plan, laid.streams) : PDEC_NONE;
    return laid;
}

/* These come first, in the order in which sites_find numbered their variables. */
static void bind_combinations(Lowering *lowering, const Site *site, const PdecSite *laid) {
    for (size_t o = 0; o < lowering->problem->program.networks[site->network].output_count; o++)
        for (size_t s = site->streams.partial_count; s < laid->streams; s++) {
            const size_t cell = o * laid->streams + s;
            add_leaf(lowering, new_variable(lowering, IN_FRAME, laid->outputs + cell),
                     (Access){NODE_ONE, IN_FRAME, laid->adjoints + cell});
        }
}

static void bind_calls(Lowering *lowering, const Site *site, const PdecSite *laid) {
    Graph *graph = lowering->graph;
    const PdecNetwork *network = &lowering->problem->program.networks[site->network];
    for (size_t o = 0; o < network->output_count; o++)
        for (size_t s = 0; s < site->streams.partial_count; s++) {
            const size_t cell = o * laid->streams + s, scaling = 2 * (network->first_output + o);
            const Node call = site_call(lowering->problem, site, o, site->streams.partials[s]);
            const Node scale = node_multiply(graph, node_leaf(graph, OP_SCALING, scaling + 1),
                                             site_derivative_scale(lowering->problem, site, site->streams.partials[s]));
            const Node value = node_multiply(graph, scale, new_variable(lowering, IN_FRAME, laid->outputs + cell));
            append(lowering, &lowering->calls, call);
            append(lowering, &lowering->values,
                   s ? value : node_add(graph, node_leaf(graph, OP_SCALING, scaling), value));
            add_leaf(lowering, call, (Access){scale, IN_FRAME, laid->adjoints + cell});
        }
}

static void lower_sites(Lowering *lowering, const Sites *sites) {
    PdecSite *laid = PDEC_MAKE(lowering->problem->arena, PdecSite, sites->count);
    for (size_t i = 0; i < sites->count; i++) {
        laid[i] = lay_out_site(lowering, &sites->sites[i]);
        bind_combinations(lowering, &sites->sites[i], &laid[i]);
    }
    for (size_t i = 0; i < sites->count; i++)
        bind_calls(lowering, &sites->sites[i], &laid[i]);
    lowering->kernel->sites = laid;
    lowering->kernel->site_count = sites->count;
}

/* ---- Maps ---- */

static void lower_adjoint(Lowering *lowering, Routine *map) {
    const PdecProgram *program = &lowering->problem->program;
    const PdecKernel *kernel = lowering->kernel;
    Graph *graph = lowering->graph;
    size_t row = kernel->component_count;
    for (size_t i = 0; i < program->unknown_total; i++)
        add_leaf(lowering, node_leaf(graph, OP_UNKNOWN, i), (Access){NODE_ONE, IN_ROWS, row++});
    for (size_t i = 0; i < kernel->input_count; i++)
        if (program->inputs[kernel->inputs[i]].kind == PDEC_INTEGRAL)
            add_leaf(lowering, node_leaf(graph, OP_INTEGRAL, kernel->inputs[i]), (Access){NODE_ONE, IN_ROWS, row + i});
    Node *seeds = PDEC_MAKE(lowering->problem->arena, Node, kernel->component_count);
    Node *results = PDEC_MAKE(lowering->problem->arena, Node, lowering->leaves.count);
    for (size_t c = 0; c < kernel->component_count; c++)
        seeds[c] = new_variable(lowering, IN_ROWS, c);
    node_adjoints(graph, lowering->components, seeds, kernel->component_count, lowering->leaves.nodes,
                  lowering->leaves.count, results);
    for (size_t i = 0; i < lowering->leaves.count; i++) {
        const Access to = lowering->adjoints[i];
        routine_store(lowering->plan, map, node_multiply(graph, to.node, results[i]), to.space, to.index);
    }
}

/* Replaces the calls in every map by their values, and gives all that the maps store. */
static NodeList resolve_calls(const Lowering *lowering) {
    NodeList roots = {};
    for (size_t m = 0; m < lowering->map_count; m++)
        for (size_t i = 0; i < lowering->maps[m].store_count; i++)
            append(lowering, &roots, lowering->maps[m].stores[i].node);
    nodes_substitute(lowering->graph, roots.nodes, roots.count, lowering->calls.nodes, lowering->values.nodes,
                     lowering->calls.count);
    for (size_t m = 0, at = 0; m < lowering->map_count; m++)
        for (size_t i = 0; i < lowering->maps[m].store_count; i++)
            lowering->maps[m].stores[i].node = roots.nodes[at++];
    return roots;
}

static void add_maps(const Lowering *lowering) {
    Plan *plan = lowering->plan;
    PdecKernel *kernel = lowering->kernel;
    const NodeList roots = resolve_calls(lowering);
    Walk hoisted = hoist_choose(lowering->graph, roots.nodes, roots.count);
    Bindings bindings = {kernel->inputs, kernel->input_count, {}, lowering->variables};
    Routine hoist = {.name = "hoist"};
    for (size_t i = 0; i < hoisted.count; i++)
        routine_store(plan, &hoist, hoisted.nodes[i], IN_ROWS, i);
    kernel->hoisted_count = hoisted.count;
    kernel->hoist = hoisted.count ? plan_add_map(plan, hoist, &bindings) : PDEC_NONE;
    bindings.hoisted = hoisted;
    size_t *maps = PDEC_MAKE(lowering->problem->arena, size_t, lowering->map_count);
    for (size_t m = 0; m < lowering->map_count; m++)
        maps[m] = plan_add_map(plan, lowering->maps[m], &bindings);
    kernel->seeds = maps;
    kernel->residual = maps[kernel->stage_count];
    kernel->adjoint = lowering->is_differentiated ? maps[kernel->stage_count + 1] : PDEC_NONE;
    walk_destroy(&hoisted);
}

/* ---- What the components read ---- */

static void find_inputs(Problem *problem, const KernelForm *form, PdecKernel *kernel) {
    const Nodes components = form->sibling == PDEC_NONE ? form->components : problem->kernels[form->sibling].components;
    Walk leaves = walk_leaves(problem->graph, components.nodes, components.count, READS_INPUT | READS_INTEGRAL);
    size_t *inputs = PDEC_MAKE(problem->arena, size_t, leaves.count);
    for (size_t i = 0; i < leaves.count; i++)
        inputs[i] = node_info(problem->graph, leaves.nodes[i])->index;
    kernel->inputs = inputs;
    kernel->input_count = leaves.count;
    walk_destroy(&leaves);
}

static const bool *find_outputs(Problem *problem, Nodes components) {
    bool *reads = PDEC_MAKE(problem->arena, bool, components.count * problem->program.output_total);
    for (size_t c = 0; c < components.count; c++) {
        Walk calls = walk_leaves(problem->graph, &components.nodes[c], 1, READS_NETWORK);
        for (size_t i = 0; i < calls.count; i++)
            reads[c * problem->program.output_total + node_info(problem->graph, calls.nodes[i])->index] = true;
        walk_destroy(&calls);
    }
    return reads;
}

void plan_kernel(Plan *plan, size_t index) {
    Problem *problem = plan->problem;
    const KernelForm *form = &problem->kernels[index];
    PdecKernel *kernel = &problem->program.kernels[index];
    const size_t count = kernel->component_count = form->components.count;
    Lowering lowering = {.plan = plan,
                         .problem = problem,
                         .graph = problem->graph,
                         .kernel = kernel,
                         .is_differentiated = form->is_differentiated,
                         .components = pdec_arena_copy(problem->arena, form->components.nodes, count, sizeof(Node))};
    find_inputs(problem, form, kernel);
    kernel->reads_output = find_outputs(problem, form->components);
    for (size_t c = 0; c < count; c++)
        lowering.has_branches |= node_reads(problem->graph, lowering.components[c], READS_IF);

    const Sites sites = sites_find(problem, lowering.components, count, form->is_differentiated);
    plan->stream_names[index] = sites_describe(problem, &sites);
    kernel->stage_count = sites.count ? sites.sites[sites.count - 1].stage + 1 : 0;
    lowering.map_count = kernel->stage_count + 1 + form->is_differentiated;
    lowering.maps = PDEC_MAKE(problem->arena, Routine, lowering.map_count);
    for (size_t m = 0; m < lowering.map_count; m++)
        lowering.maps[m].name = m < kernel->stage_count ? "seed" : m == kernel->stage_count ? "residual" : "adjoint";

    lower_sites(&lowering, &sites);
    for (size_t c = 0; c < count; c++)
        routine_store(plan, &lowering.maps[kernel->stage_count], lowering.components[c], IN_ROWS, c);
    if (form->is_differentiated)
        lower_adjoint(&lowering, &lowering.maps[kernel->stage_count + 1]);
    if (!graph_overflowed(problem->graph))
        add_maps(&lowering);
}
