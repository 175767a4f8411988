/* A call of a network, layer by layer. Each affine map of the model becomes a function of the network's coordinates
 * in the graph: a call with an index beyond those of the real outputs. The differentiator then states a derivative of
 * a layer's units in terms of such calls, and since an affine map commutes with differentiation, each of them is the
 * map applied to a derivative of the layer before. */
#include "results/export/lower.h"
#include "symbolic/walk.h"

typedef struct {
    size_t layer;
    size_t part; /* of a head: the output. Of a hidden layer: SUMS or GATES. */
} Affine;

enum {
    SUMS,
    GATES
};

typedef struct {
    Lowering *lowering;
    const PdecModel *model;
    const PdecNetwork *network;
    const NetworkForm *form;
    Node coordinates[PDEC_MAX_COORDINATES];
} Unfolding;

static size_t parts_of(const PdecModel *model) {
    return model->program->output_total + GATES;
}

static Node affine_call(const Unfolding *unfolding, Affine affine) {
    const PdecModel *model = unfolding->model;
    const size_t index = model->program->output_total + affine.layer * parts_of(model) + affine.part;
    return node_call(unfolding->lowering->graph, OP_CALL, index, (PdecPartial){}, unfolding->coordinates,
                     unfolding->network->coordinate_count);
}

static Unfolding unfolding_of(Lowering *lowering, size_t network) {
    const Solution *solution = lowering->tape->solution;
    Unfolding unfolding = {lowering, solution->model, &solution->model->program->networks[network],
                           .form = &solution->compiled->problem->networks[network]};
    for (size_t a = 0; a < unfolding.network->coordinate_count; a++)
        unfolding.coordinates[a] = node_leaf(lowering->graph, OP_COORDINATE, unfolding.network->coordinates[a]);
    return unfolding;
}

static Node units_of(const Unfolding *unfolding, size_t l) {
    Graph *graph = unfolding->lowering->graph;
    const PdecLayer *layer = &unfolding->model->layers[l];
    const Node sums = affine_call(unfolding, (Affine){l, SUMS}), argument = node_leaf(graph, OP_VARIABLE, 0);
    const Node units = layer->activation == PDEC_SINE ? node_unary(graph, OP_SIN, sums)
                       : unfolding->form->has_activation
                           ? node_substitute(graph, unfolding->form->activation, &argument, &sums, 1)
                           : node_unary(graph, OP_TANH, sums);
    return layer->gates == PDEC_NONE ? units : node_multiply(graph, units, affine_call(unfolding, (Affine){l, GATES}));
}

static size_t lower_affine(const Unfolding *unfolding, Affine affine, const NodeInfo *call) {
    Lowering *lowering = unfolding->lowering;
    const PdecLayer *layer = &unfolding->model->layers[affine.layer];
    const bool is_head = layer->activation == PDEC_HEAD, is_gate = !is_head && affine.part == GATES;
    const Node previous = is_gate || layer->is_first ? NODE_ZERO : units_of(unfolding, affine.layer - 1);
    const Nodes inputs = is_gate           ? unfolding->form->gates
                         : layer->is_first ? unfolding->form->features
                                           : (Nodes){&previous, 1};
    const size_t rows = is_gate ? inputs.count : layer->inputs;
    const double *first = unfolding->model->weights + (is_gate ? layer->gates : layer->offset);
    const TapeTable weights = {first + (is_head ? affine.part : 0), rows, is_head ? 1 : layer->outputs,
                               .stride = layer->outputs};
    const TapeTable bias = {weights.first + rows * weights.stride, 1, weights.columns, .stride = weights.stride};

    size_t *operands = PDEC_MAKE(lowering->tape->arena, size_t, inputs.count), width = 0;
    bool is_zero = true;
    for (size_t i = 0; i < inputs.count; i++) {
        const Node input = lower_apply(lowering->graph, inputs.nodes[i], unfolding->coordinates, call);
        operands[i] = lower_node(lowering, input);
        width += lowering->tape->steps[operands[i]].width;
        is_zero &= input == NODE_ZERO;
    }
    if (width != rows && !is_zero && !lowering->obstacle)
        lowering->obstacle = "its activation is a constant";
    return lower_step(lowering, (Step){.kind = STEP_AFFINE,
                                       .width = weights.columns,
                                       .operands = operands,
                                       .operand_count = is_zero ? 0 : inputs.count,
                                       .index = lower_table(lowering, weights),
                                       .bias = call->partial.order ? PDEC_NONE : lower_table(lowering, bias)});
}

static size_t lower_output(const Unfolding *unfolding, size_t network, const NodeInfo *call) {
    Graph *graph = unfolding->lowering->graph;
    const PdecModel *model = unfolding->model;
    Node heads = NODE_ZERO;
    for (size_t l = 0; l < model->layer_count; l++)
        if (model->layers[l].network == network && model->layers[l].activation == PDEC_HEAD)
            heads = node_add(graph, heads,
                             affine_call(unfolding, (Affine){l, call->index - unfolding->network->first_output}));
    const PdecScaling scaling = model->outputs[call->index];
    const Node output = node_add(graph, node_number(graph, scaling.offset), node_scale(graph, scaling.scale, heads));
    return lower_node(unfolding->lowering, lower_apply(graph, output, unfolding->coordinates, call));
}

size_t lower_network_call(Lowering *lowering, const NodeInfo *call) {
    const Solution *solution = lowering->tape->solution;
    const PdecModel *model = solution->model;
    if (call->index < model->program->output_total) {
        const size_t network = problem_network_of(solution->compiled->problem, call->index);
        const Unfolding unfolding = unfolding_of(lowering, network);
        return lower_output(&unfolding, network, call);
    }
    const size_t index = call->index - model->program->output_total;
    const Affine affine = {index / parts_of(model), index % parts_of(model)};
    const Unfolding unfolding = unfolding_of(lowering, model->layers[affine.layer].network);
    return lower_affine(&unfolding, affine, call);
}
