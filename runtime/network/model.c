#include "network/model.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* The fixed layer of Fourier features is an input map, not a layer of hidden units, so it has no gates. */
static bool is_gated(const PdecProgram *program, const PdecLayer *layer) {
    const PdecNetwork *network = &program->networks[layer->network];
    return network->gate_count && layer->activation != PDEC_HEAD && !(layer->is_first && network->fourier_count);
}

size_t pdec_layer_size(const PdecProgram *program, const PdecLayer *layer) {
    const size_t gate_rows = is_gated(program, layer) ? program->networks[layer->network].gate_count + 1 : 0;
    return (layer->inputs + 1 + gate_rows) * layer->outputs;
}

static void place_layers(PdecModel *model, bool frozen) {
    for (size_t l = 0; l < model->layer_count; l++) {
        PdecLayer *layer = &model->layers[l];
        if (layer->is_frozen != frozen)
            continue;
        layer->is_first = l == 0 || layer[-1].activation == PDEC_HEAD;
        layer->inputs = layer->is_first ? model->program->networks[layer->network].feature_count : layer[-1].outputs;
        layer->offset = model->weight_count;
        layer->gates =
            is_gated(model->program, layer) ? layer->offset + (layer->inputs + 1) * layer->outputs : PDEC_NONE;
        model->weight_count += pdec_layer_size(model->program, layer);
    }
}

static PdecScaling *identities(size_t count) {
    PdecScaling *scalings = PDEC_NEW(PdecScaling, count);
    for (size_t i = 0; i < count; i++)
        scalings[i].scale = 1;
    return scalings;
}

PdecModel *pdec_model_create(const PdecProgram *program, const PdecLayer *layers, size_t layer_count) {
    PdecModel *model = PDEC_NEW(PdecModel, 1);
    model->program = program;
    model->layers = PDEC_NEW(PdecLayer, layer_count);
    for (size_t l = 0; l < layer_count; l++)
        model->layers[l] = layers[l];
    model->layer_count = layer_count;
    model->weight_count = program->unknown_total;
    place_layers(model, false);
    model->parameter_count = model->weight_count;
    place_layers(model, true);
    model->weights = PDEC_NEW(double, model->weight_count);
    model->unknowns = identities(program->unknown_total);
    model->outputs = identities(program->output_total);
    return model;
}

void pdec_model_copy_scalings(PdecModel *to, const PdecModel *from) {
    memcpy(to->unknowns, from->unknowns, from->program->unknown_total * sizeof(PdecScaling));
    memcpy(to->outputs, from->outputs, from->program->output_total * sizeof(PdecScaling));
}

PdecModel *pdec_model_copy(const PdecModel *model) {
    PdecModel *copy = pdec_model_create(model->program, model->layers, model->layer_count);
    memcpy(copy->weights, model->weights, model->weight_count * sizeof(double));
    pdec_model_copy_scalings(copy, model);
    return copy;
}

void pdec_model_destroy(PdecModel *model) {
    if (!model)
        return;
    free(model->layers);
    free(model->weights);
    free(model->unknowns);
    free(model->outputs);
    free(model);
}

double pdec_model_unknown(const PdecModel *model, size_t index) {
    return model->unknowns[index].offset + model->unknowns[index].scale * model->weights[index];
}
