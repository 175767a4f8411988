#include "oracle.h"

#include "base/memory.h"
#include "symbolic/derive.h"
#include "symbolic/walk.h"

#include <stdlib.h>
#include <string.h>

struct Oracle {
    Problem *problem;
    const PdecModel *model;
    Node *outputs; /* of coordinates, and of an OP_VARIABLE for each weight after the activation's own */
};

typedef struct {
    const Oracle *oracle;
    const double *weights;
    const PdecBatch *batch;
    size_t point;
    double coordinates[PDEC_MAX_COORDINATES];
} Where;

static Node affine(Graph *graph, const Node *inputs, size_t count, size_t offset, size_t stride) {
    Node sum = node_leaf(graph, OP_VARIABLE, 1 + offset + count * stride);
    for (size_t i = 0; i < count; i++)
        sum = node_add(graph, sum,
                       node_multiply(graph, node_leaf(graph, OP_VARIABLE, 1 + offset + i * stride), inputs[i]));
    return sum;
}

static Node unit(const Problem *problem, const PdecLayer *layer, const Node *inputs, size_t index) {
    Graph *graph = problem->graph;
    const NetworkForm *form = &problem->networks[layer->network];
    const Node variable = node_leaf(graph, OP_VARIABLE, 0);
    Node value = affine(graph, inputs, layer->inputs, layer->offset + index, layer->outputs);
    if (layer->activation == PDEC_HEAD)
        return value;
    if (layer->activation == 0 && form->has_activation)
        value = node_substitute(graph, form->activation, &variable, &value, 1);
    else
        value = node_unary(graph, layer->activation == PDEC_SINE ? OP_SIN : OP_TANH, value);
    if (layer->gates == PDEC_NONE)
        return value;
    return node_multiply(graph, value,
                         affine(graph, form->gates.nodes, form->gates.count, layer->gates + index, layer->outputs));
}

Oracle *oracle_create(Problem *problem, const PdecModel *model) {
    Oracle *oracle = PDEC_NEW(Oracle, 1);
    *oracle = (Oracle){problem, model, PDEC_MAKE(problem->arena, Node, problem->program.output_total)};
    const Node *previous = nullptr;
    for (const PdecLayer *layer = model->layers; layer < model->layers + model->layer_count; layer++) {
        Node *units = PDEC_MAKE(problem->arena, Node, layer->outputs);
        Node *outputs = oracle->outputs + problem->program.networks[layer->network].first_output;
        for (size_t i = 0; i < layer->outputs; i++) {
            units[i] = unit(problem, layer, previous ? previous : problem->networks[layer->network].features.nodes, i);
            if (layer->activation == PDEC_HEAD)
                outputs[i] = node_add(problem->graph, outputs[i], units[i]);
        }
        previous = layer->activation == PDEC_HEAD ? nullptr : units;
    }
    return oracle;
}

void oracle_destroy(Oracle *oracle) {
    free(oracle);
}

static double leaf_value(const void *context, const NodeInfo *leaf, const double *arguments);

static double call_value(const Where *where, const NodeInfo *call, const double *arguments) {
    const Problem *problem = where->oracle->problem;
    const PdecNetwork *network = &problem->program.networks[problem_network_of(problem, call->index)];
    const PdecScaling scaling = where->oracle->model->outputs[call->index];
    Where there = *where;
    Node value = where->oracle->outputs[call->index];
    for (size_t i = 0; i < call->arity; i++)
        there.coordinates[network->coordinates[i]] = arguments[i];
    for (size_t i = 0; i < call->partial.order; i++)
        value = node_derive(problem->graph, value,
                            node_leaf(problem->graph, OP_COORDINATE, network->coordinates[call->partial.axes[i]]));
    return (call->partial.order ? 0 : scaling.offset) +
           scaling.scale * node_evaluate(problem->graph, value, leaf_value, &there);
}

static double input_value(const Where *where, size_t input) {
    const PdecProgram *program = &where->oracle->problem->program;
    size_t at = 0;
    while (program->kernels[where->batch->kernel].inputs[at] != input)
        at++;
    return pdec_batch_column(where->batch, program->coordinate_count + at)[where->point];
}

static double leaf_value(const void *context, const NodeInfo *leaf, const double *arguments) {
    const Where *where = context;
    const Problem *problem = where->oracle->problem;
    const PdecModel *model = where->oracle->model;
    switch (leaf->op) {
    case OP_CONSTANT:
        return node_evaluate(problem->graph, problem->scalars[leaf->index], leaf_value, where);
    case OP_SCALING:
        return leaf->index % 2 ? model->outputs[leaf->index / 2].scale : model->outputs[leaf->index / 2].offset;
    case OP_COORDINATE:
        return where->coordinates[leaf->index];
    case OP_INPUT:
        return input_value(where, leaf->index);
    case OP_UNKNOWN:
        return model->unknowns[leaf->index].offset + model->unknowns[leaf->index].scale * where->weights[leaf->index];
    case OP_VARIABLE:
        return where->weights[leaf->index - 1];
    case OP_CALL:
        return call_value(where, leaf, arguments);
    default:
        abort();
    }
}

double oracle_value(Oracle *oracle, const double *weights, const PdecBatch *batch, size_t component, size_t point) {
    Where where = {oracle, weights, batch, point, {}};
    for (size_t i = 0; i < oracle->problem->program.coordinate_count; i++)
        where.coordinates[i] = pdec_batch_column(batch, i)[point];
    return node_evaluate(oracle->problem->graph, oracle->problem->kernels[batch->kernel].components.nodes[component],
                         leaf_value, &where);
}

double oracle_slope(Oracle *oracle, const double *direction, const PdecBatch *batch, size_t component, size_t point) {
    const PdecModel *model = oracle->model;
    const double step = 1e-4, offsets[] = {-2, -1, 1, 2}, factors[] = {1, -8, 8, -1};
    double *weights =
        memcpy(PDEC_NEW(double, model->weight_count), model->weights, model->weight_count * sizeof(double));
    double sum = 0;
    for (size_t i = 0; i < PDEC_LENGTH(offsets); i++) {
        for (size_t p = 0; p < model->parameter_count; p++)
            weights[p] = model->weights[p] + offsets[i] * step * direction[p];
        sum += factors[i] * oracle_value(oracle, weights, batch, component, point);
    }
    free(weights);
    return sum / (12 * step);
}
