#include "plan/plan.h"

#include "plan/kernel.h"
#include "plan/routine.h"

#include <math.h>

static size_t reserve_scalars(Problem *problem, size_t count) {
    for (size_t i = 0; i < count; i++)
        problem_add_scalar(problem, NODE_ZERO);
    return problem->scalar_count - count;
}

static PdecFormula plan_formula(Plan *plan, Nodes results) {
    Routine map = {.name = "formula"};
    for (size_t i = 0; i < results.count; i++)
        routine_store(plan, &map, results.nodes[i], IN_ROWS, i);
    return (PdecFormula){plan_add_map(plan, map, &(Bindings){}), results.count};
}

/* A constant is what was given for it or, where that is NaN, its definition. */
static size_t plan_prepare(Plan *plan) {
    Problem *problem = plan->problem;
    Graph *graph = problem->graph;
    const size_t total = problem->program.constant_total;
    Routine map = {.name = "prepare", .is_scalar = true};
    Node *constants = PDEC_MAKE(problem->arena, Node, total);
    Node *values = pdec_arena_copy(problem->arena, problem->scalars, problem->scalar_count, sizeof(Node));
    for (size_t i = 0; i < total; i++) {
        const Node given = node_leaf(graph, OP_VARIABLE, i);
        routine_load(plan, &map, given, IN_COLUMNS, i);
        if (node_reads(graph, values[i], READS_CONSTANT))
            values[i] = node_substitute(graph, values[i], constants, values, i);
        values[i] =
            node_if(graph, node_binary(graph, OP_AT_MOST, given, node_number(graph, INFINITY)), given, values[i]);
        constants[i] = node_leaf(graph, OP_CONSTANT, i);
    }
    nodes_substitute(graph, values + total, problem->scalar_count - total, constants, values, total);
    for (size_t i = 0; i < problem->scalar_count; i++)
        routine_store(plan, &map, values[i], IN_ROWS, i);
    return PDEC_PUSH(problem->arena, plan->maps, plan->map_count, map);
}

Plan *plan_create(Problem *problem, PdecPrecision precision) {
    PdecProgram *program = &problem->program;
    Plan *plan = PDEC_MAKE(problem->arena, Plan, 1);
    plan->problem = problem;
    plan->stream_names = PDEC_MAKE(problem->arena, const char *, program->kernel_count);
    program->precision = precision;
    program->unknown_scalars = reserve_scalars(problem, program->unknown_total);
    program->output_scalars = reserve_scalars(problem, 2 * program->output_total);
    program->formulas = PDEC_MAKE(problem->arena, PdecFormula, program->formula_count);
    program->kernels = PDEC_MAKE(problem->arena, PdecKernel, program->kernel_count);
    for (size_t i = 0; i < program->formula_count; i++)
        program->formulas[i] = plan_formula(plan, problem->formulas[i]);
    for (size_t i = 0; i < program->kernel_count && !graph_overflowed(problem->graph); i++)
        plan_kernel(plan, i);
    program->prepare = plan_prepare(plan);
    program->scalar_count = problem->scalar_count;
    return graph_overflowed(problem->graph) ? nullptr : plan;
}
