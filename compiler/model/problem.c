#include "model/problem.h"

#include "base/memory.h"
#include "symbolic/walk.h"

#include <stdlib.h>

Problem *problem_create(const char *path, const char *text) {
    Problem *problem = PDEC_NEW(Problem, 1);
    problem->arena = pdec_arena_create();
    problem->graph = graph_create();
    problem->program.path = pdec_arena_format(problem->arena, "%s", path);
    problem->program.text = pdec_arena_format(problem->arena, "%s", text);
    problem->program.domain = PDEC_NONE;
    return problem;
}

void problem_destroy(Problem *problem) {
    if (!problem)
        return;
    graph_destroy(problem->graph);
    pdec_arena_destroy(problem->arena);
    free(problem);
}

static Nodes copy_nodes(Problem *problem, const Node *nodes, size_t count) {
    return (Nodes){pdec_arena_copy(problem->arena, nodes, count, sizeof(Node)), count};
}

size_t problem_add_scalar(Problem *problem, Node value) {
    return PDEC_PUSH(problem->arena, problem->scalars, problem->scalar_count, value);
}

size_t problem_add_formula(Problem *problem, const Node *results, size_t count) {
    return PDEC_PUSH(problem->arena, problem->formulas, problem->program.formula_count,
                     copy_nodes(problem, results, count));
}

size_t problem_add_kernel(Problem *problem, const Node *components, size_t count, bool is_differentiated,
                          size_t sibling) {
    Walk integrals = walk_leaves(problem->graph, components, is_differentiated ? count : 0, READS_INTEGRAL);
    for (size_t i = 0; i < integrals.count; i++) {
        const size_t input = node_info(problem->graph, integrals.nodes[i])->index;
        problem->kernels[problem->program.inputs[input].kernel].is_differentiated = true;
    }
    walk_destroy(&integrals);
    return PDEC_PUSH(problem->arena, problem->kernels, problem->program.kernel_count,
                     (KernelForm){copy_nodes(problem, components, count), is_differentiated, sibling});
}

size_t problem_network_of(const Problem *problem, size_t output) {
    const PdecProgram *program = &problem->program;
    size_t network = 0;
    while (network + 1 < program->network_count && program->networks[network + 1].first_output <= output)
        network++;
    return network;
}

const PdecNetwork *problem_callee(const Problem *problem, const NodeInfo *call) {
    return &problem->program.networks[problem_network_of(problem, call->index)];
}

size_t problem_call_coordinate(const Problem *problem, const NodeInfo *call, size_t argument) {
    return problem_callee(problem, call)->coordinates[argument];
}

size_t problem_time_order(const Problem *problem, const NodeInfo *call) {
    size_t order = 0;
    for (size_t i = 0; i < call->partial.order; i++) {
        const size_t coordinate = problem_call_coordinate(problem, call, call->partial.axes[i]);
        order += problem->program.coordinates[coordinate].role == PDEC_TIME;
    }
    return order;
}

Node problem_low(const Problem *problem, size_t coordinate) {
    return problem->scalars[problem->program.coordinates[coordinate].low];
}

Node problem_high(const Problem *problem, size_t coordinate) {
    return problem->scalars[problem->program.coordinates[coordinate].high];
}

Node problem_half_range(const Problem *problem, size_t coordinate) {
    Graph *graph = problem->graph;
    return node_scale(graph, 0.5,
                      node_subtract(graph, problem_high(problem, coordinate), problem_low(problem, coordinate)));
}

double *problem_constants(const Problem *problem) {
    double *values = PDEC_NEW(double, problem->program.constant_total);
    for (size_t i = 0; i < problem->program.constant_total; i++)
        values[i] = node_of_constants(problem->graph, problem->scalars[i], values);
    return values;
}

double problem_value(const Problem *problem, Node node) {
    double *values = problem_constants(problem);
    const double value = node_of_constants(problem->graph, node, values);
    free(values);
    return value;
}
