#include "plan/routine.h"

#include "base/memory.h"

#include <stdlib.h>

void routine_load(Plan *plan, Routine *routine, Node node, Space space, size_t index) {
    PDEC_PUSH(plan->problem->arena, routine->loads, routine->load_count, (Access){node, space, index});
}

void routine_store(Plan *plan, Routine *routine, Node node, Space space, size_t index) {
    PDEC_PUSH(plan->problem->arena, routine->stores, routine->store_count, (Access){node, space, index});
}

Walk routine_walk(const Graph *graph, const Routine *routine, WalkStop *stop, const void *context) {
    Node *roots = PDEC_NEW(Node, routine->store_count);
    for (size_t i = 0; i < routine->store_count; i++)
        roots[i] = routine->stores[i].node;
    const Walk walk = walk_create(graph, roots, routine->store_count, stop, context);
    free(roots);
    return walk;
}

typedef struct {
    Problem *problem;
    const Bindings *bindings;
} Scope;

static bool is_derived_constant(const NodeInfo *info) {
    return info->op != OP_NUMBER && !(info->reads & ~(unsigned)(READS_CONSTANT | READS_EXTERNAL | READS_IF));
}

static bool is_loaded(const void *context, Node node) {
    const Scope *scope = context;
    const NodeInfo *info = node_info(scope->problem->graph, node);
    return (info->arity == 0 && info->op != OP_NUMBER) || is_derived_constant(info) ||
           walk_find(&scope->bindings->hoisted, node) != PDEC_NONE;
}

static size_t scalar_of(Problem *problem, Node node) {
    for (size_t i = problem->scalar_count; i-- > problem->program.constant_total;)
        if (problem->scalars[i] == node)
            return i;
    return problem_add_scalar(problem, node);
}

static size_t input_position(const Bindings *bindings, size_t input) {
    size_t at = 0;
    while (bindings->inputs[at] != input)
        at++;
    return at;
}

static Access locate(const Scope *scope, Node node) {
    const PdecProgram *program = &scope->problem->program;
    const Bindings *bindings = scope->bindings;
    const NodeInfo *info = node_info(scope->problem->graph, node);
    const size_t hoisted = walk_find(&bindings->hoisted, node);
    if (hoisted != PDEC_NONE)
        return (Access){node, IN_COLUMNS, program->coordinate_count + bindings->input_count + hoisted};
    switch (info->op) {
    case OP_CONSTANT:
        return (Access){node, IN_SCALARS, info->index};
    case OP_UNKNOWN:
        return (Access){node, IN_SCALARS, program->unknown_scalars + info->index};
    case OP_SCALING:
        return (Access){node, IN_SCALARS, program->output_scalars + info->index};
    case OP_COORDINATE:
        return (Access){node, IN_COLUMNS, info->index};
    case OP_INPUT:
    case OP_INTEGRAL:
        return (Access){node, IN_COLUMNS, program->coordinate_count + input_position(bindings, info->index)};
    case OP_VARIABLE:
        return bindings->variables[info->index];
    default:
        return (Access){node, IN_SCALARS, scalar_of(scope->problem, node)};
    }
}

size_t plan_add_map(Plan *plan, Routine map, const Bindings *bindings) {
    const Scope scope = {plan->problem, bindings};
    Walk walk = routine_walk(plan->problem->graph, &map, is_loaded, &scope);
    for (size_t at = 0; at < walk.count; at++)
        if (is_loaded(&scope, walk.nodes[at]))
            PDEC_PUSH(plan->problem->arena, map.loads, map.load_count, locate(&scope, walk.nodes[at]));
    walk_destroy(&walk);
    return routine_intern(plan, &plan->maps, &plan->map_count, map);
}

static bool accesses_equal(const Access *a, const Access *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (a[i].node != b[i].node || a[i].space != b[i].space || a[i].index != b[i].index)
            return false;
    return true;
}

bool routine_equal(const Routine *a, const Routine *b) {
    return a->load_count == b->load_count && a->store_count == b->store_count &&
           accesses_equal(a->stores, b->stores, a->store_count) && accesses_equal(a->loads, b->loads, a->load_count);
}

size_t routine_intern(Plan *plan, Routine **routines, size_t *count, Routine routine) {
    for (size_t i = 0; i < *count; i++)
        if (routine_equal(&(*routines)[i], &routine))
            return i;
    return PDEC_PUSH(plan->problem->arena, *routines, *count, routine);
}
