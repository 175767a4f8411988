#include "base/memory.h"
#include "results/export/lower.h"
#include "symbolic/derive.h"
#include "symbolic/operators.h"
#include "symbolic/walk.h"

#include <stdlib.h>

enum {
    MOST_STEPS = 1 << 20
};

size_t lower_step(Lowering *lowering, Step step) {
    Tape *tape = lowering->tape;
    if (tape->step_count == MOST_STEPS)
        lowering->obstacle = "it takes over a million operations";
    step.operands =
        step.operand_count ? pdec_arena_copy(tape->arena, step.operands, step.operand_count, sizeof(size_t)) : nullptr;
    return PDEC_PUSH(tape->arena, tape->steps, tape->step_count, step);
}

size_t lower_table(Lowering *lowering, TapeTable table) {
    Tape *tape = lowering->tape;
    for (size_t t = 0; t < tape->table_count; t++)
        if (tape->tables[t].first == table.first && tape->tables[t].rows == table.rows &&
            tape->tables[t].columns == table.columns)
            return t;
    return PDEC_PUSH(tape->arena, tape->tables, tape->table_count, table);
}

static size_t step_of(const Lowering *lowering, Node node) {
    return node < lowering->known ? lowering->steps[node] : PDEC_NONE;
}

static void remember(Lowering *lowering, Node node, size_t step) {
    if (node >= lowering->known) {
        const size_t size = 2 * graph_size(lowering->graph);
        lowering->steps = pdec_reallocate(lowering->steps, size, sizeof(size_t));
        while (lowering->known < size)
            lowering->steps[lowering->known++] = PDEC_NONE;
    }
    lowering->steps[node] = step;
}

Node lower_name(Lowering *lowering, size_t step) {
    /* Counting down from the top keeps clear of the variables that the program uses. */
    const Node variable = node_leaf(lowering->graph, OP_VARIABLE, UINT32_MAX - graph_size(lowering->graph));
    remember(lowering, variable, step);
    return variable;
}

Node lower_apply(Graph *graph, Node function, const Node *variables, const NodeInfo *call) {
    for (size_t d = 0; d < call->partial.order; d++)
        function = node_derive(graph, function, variables[call->partial.axes[d]]);
    return node_substitute(graph, function, variables, call->operands, call->arity);
}

static size_t lower_number(Lowering *lowering, double value) {
    return lower_step(lowering, (Step){.kind = STEP_NUMBER, .width = 1, .number = value});
}

static size_t lower_operator(Lowering *lowering, Node node, const NodeInfo *info) {
    size_t operands[3] = {};
    double numbers[3] = {};
    Step step = {.kind = STEP_OPERATOR, .width = 1, .operands = operands, .operand_count = info->arity, .op = info->op};
    bool is_constant = true;
    for (size_t i = 0; i < info->arity; i++) {
        operands[i] = step_of(lowering, info->operands[i]);
        const Step *operand = &lowering->tape->steps[operands[i]];
        step.width = pdec_max(step.width, operand->width);
        numbers[i] = operand->number;
        is_constant &= operand->kind == STEP_NUMBER;
    }
    if (is_constant)
        return lower_number(lowering, operator_evaluate(info->op, numbers));
    const Node restated = lowering->restate ? lowering->restate(lowering->graph, node) : node;
    return restated == node ? lower_step(lowering, step) : lower_node(lowering, restated);
}

/* Its operands have their steps. */
static size_t lower_one(Lowering *lowering, Node node) {
    const Solution *solution = lowering->tape->solution;
    const NodeInfo *info = node_info(lowering->graph, node);
    switch (info->op) {
    case OP_NUMBER:
        return lower_number(lowering, info->number);
    case OP_CONSTANT:
        return lower_number(lowering, pdec_scalar(solution->instance, info->index));
    case OP_SCALING: {
        const PdecScaling scaling = solution->model->outputs[info->index / 2];
        return lower_number(lowering, info->index % 2 ? scaling.scale : scaling.offset);
    }
    case OP_UNKNOWN:
        return lower_number(lowering, pdec_model_unknown(solution->model, info->index));
    case OP_COORDINATE:
        return lower_step(lowering, (Step){.kind = STEP_COORDINATE, .width = 1, .index = info->index});
    case OP_CALL:
        return lower_network_call(lowering, info);
    case OP_EXTERNAL:
        return lower_external_call(lowering, info);
    case OP_INPUT:
    case OP_INTEGRAL:
    case OP_VARIABLE:
        lowering->obstacle = "it holds an integral over space, and varies from point to point";
        return 0;
    default:
        return lower_operator(lowering, node, info);
    }
}

static bool is_lowered(const void *lowering, Node node) {
    return step_of(lowering, node) != PDEC_NONE;
}

size_t lower_node(Lowering *lowering, Node node) {
    Walk walk = walk_create(lowering->graph, &node, 1, is_lowered, lowering);
    for (size_t n = 0; n < walk.count && !lowering->obstacle; n++)
        if (!is_lowered(lowering, walk.nodes[n]))
            remember(lowering, walk.nodes[n], lower_one(lowering, walk.nodes[n]));
    walk_destroy(&walk);
    if (graph_overflowed(lowering->graph))
        lowering->obstacle = "it takes over a million operations";
    return lowering->obstacle ? 0 : step_of(lowering, node);
}

/* An output that depends on no coordinate is exported as its value, so it may hold integrals. */
static size_t lower_output(Lowering *lowering, const PdecEvaluator *evaluator, Node node) {
    return pdec_evaluator_varies(evaluator) ? lower_node(lowering, node)
                                            : lower_number(lowering, pdec_evaluator_number(evaluator));
}

static void mark_uses(Tape *tape) {
    for (size_t c = 0; c < tape->solution->outputs->column_count; c++)
        tape->steps[tape->results[c]].last_use = tape->step_count;
    for (size_t s = tape->step_count; s--;) {
        const Step *step = &tape->steps[s];
        if (!step->last_use)
            continue;
        for (size_t i = 0; i < step->operand_count; i++)
            tape->steps[step->operands[i]].last_use = pdec_max(tape->steps[step->operands[i]].last_use, s);
        if (step->kind >= STEP_AFFINE && step->operand_count)
            tape->tables[step->index].is_used = true;
        if (step->kind == STEP_AFFINE && step->bias != PDEC_NONE)
            tape->tables[step->bias].is_used = true;
    }
}

Tape *tape_create(const Solution *solution, Restate *restate, PdecDiagnostics *diagnostics) {
    const Problem *problem = solution->compiled->problem;
    const PdecProgram *program = solution->compiled->program;
    PdecArena *arena = pdec_arena_create();
    Tape *tape = PDEC_MAKE(arena, Tape, 1);
    *tape = (Tape){arena, solution, .results = PDEC_MAKE(arena, size_t, solution->outputs->column_count)};
    Lowering lowering = {.tape = tape, .graph = problem->graph, .restate = restate};
    lower_number(&lowering, 0); /* step 0 stands in for whatever meets an obstacle */
    for (size_t o = 0; o < program->output_count && !lowering.obstacle; o++) {
        const Node node = problem->kernels[program->outputs[o].kernel].components.nodes[0];
        tape->results[o] = lower_output(&lowering, &solution->outputs->evaluators[o], node);
        if (lowering.obstacle)
            pdec_report(diagnostics, (PdecMessage){.help = "`pdec eval` and `--format vtk` give its values"},
                        "cannot export `%s` as code: %s", program->outputs[o].name, lowering.obstacle);
    }
    free(lowering.steps);
    if (lowering.obstacle) {
        tape_destroy(tape);
        return nullptr;
    }
    mark_uses(tape);
    return tape;
}

void tape_destroy(Tape *tape) {
    pdec_arena_destroy(tape->arena);
}
