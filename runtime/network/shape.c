#include "network/shape.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>
#include <string.h>

enum {
    PROBE_WEIGHTS = 64, /* for each output */
    MIN_WIDTH = 6
};

constexpr double FOURIER_GAIN = 2 * M_PI;

size_t pdec_first_feature(const PdecProgram *program, size_t network) {
    size_t first = 0;
    for (size_t n = 0; n < network; n++)
        first += program->networks[n].feature_count;
    return first;
}

bool pdec_shape_is_free(const PdecProgram *program) {
    for (size_t n = 0; n < program->network_count; n++)
        if (!program->networks[n].depth)
            return true;
    return false;
}

static size_t weights_at(const PdecNetwork *network, size_t depth, size_t width) {
    const size_t inputs = network->fourier_count ? 2 * network->fourier_count : network->feature_count;
    const size_t gates = network->gate_count ? depth * (network->gate_count + 1) : 0;
    return (inputs + 1 + (depth - 1) * (width + 1) + gates + network->output_count) * width;
}

/* Free networks share the weights by their number of outputs. */
static size_t free_width(const PdecProgram *program, const PdecNetwork *network, PdecStyle style, size_t parameters) {
    size_t outputs = 0;
    for (size_t n = 0; n < program->network_count; n++)
        outputs += program->networks[n].depth && !style.is_imposed ? 0 : program->networks[n].output_count;
    size_t width = MIN_WIDTH;
    while (weights_at(network, style.depth, width + 1) * outputs <= parameters * network->output_count)
        width++;
    return width;
}

static size_t lay_out_network(const PdecProgram *program, size_t n, PdecStyle style, size_t parameters,
                              PdecLayer *layers) {
    const PdecNetwork *network = &program->networks[n];
    const bool has_own_activation = network->depth || network->activation;
    size_t count = 0;
    if (network->fourier_count)
        layers[count++] = (PdecLayer){n, 2 * network->fourier_count, PDEC_SINE, .is_frozen = true};
    const bool is_stated = network->depth && !style.is_imposed;
    for (size_t l = 0; l < (is_stated ? network->depth : style.depth); l++) {
        const size_t width = is_stated ? network->widths[l] : free_width(program, network, style, parameters);
        const size_t activation = count ? style.rest : style.first;
        layers[count++] = (PdecLayer){n, width, has_own_activation ? 0 : activation, .is_frozen = false};
    }
    layers[count++] = (PdecLayer){n, network->output_count, PDEC_HEAD, .is_frozen = false};
    return count;
}

/* A sine and a cosine of each random frequency. */
static void draw_fourier(const PdecLayer *layer, double *weights, uint64_t key) {
    for (size_t o = 0; o < layer->outputs; o++) {
        for (size_t i = 0; i < layer->inputs; i++)
            weights[i * layer->outputs + o] = FOURIER_GAIN * pdec_normal(pdec_key(key, o / 2), i);
        weights[layer->inputs * layer->outputs + o] = o % 2 ? M_PI / 2 : 0;
    }
}

/* Each unit turns at a random point of the box, so none is wasted outside it. */
static void draw_first(const PdecProgram *program, const PdecLayer *layer, PdecStyle style, double *weights,
                       uint64_t key) {
    const size_t first = pdec_first_feature(program, layer->network);
    for (size_t o = 0; o < layer->outputs; o++) {
        const uint64_t unit = pdec_key(key, o);
        double bias = layer->activation == PDEC_SINE ? 2 * M_PI * pdec_uniform(unit, 2 * layer->inputs) : 0;
        for (size_t i = 0; i < layer->inputs; i++) {
            const double gain = style.gain * (style.frequencies ? style.frequencies[first + i] : 1);
            const double weight = gain * pdec_normal(unit, 2 * i) / sqrt((double)layer->inputs);
            weights[i * layer->outputs + o] = weight;
            bias -= weight * (2 * pdec_uniform(unit, 2 * i + 1) - 1);
        }
        weights[layer->inputs * layer->outputs + o] = bias;
    }
}

static void draw_dense(const PdecLayer *layer, double gain, double *weights, uint64_t key) {
    const size_t rows = layer->inputs + (layer->activation != PDEC_HEAD);
    for (size_t i = 0; i < rows * layer->outputs; i++)
        weights[i] = gain * pdec_normal(key, i) / sqrt((double)rows);
}

/* Gates start nearly open. */
static void draw_gates(const PdecLayer *layer, size_t gate_count, double *weights, uint64_t key) {
    for (size_t i = 0; i < (gate_count + 1) * layer->outputs; i++)
        weights[i] = i < gate_count * layer->outputs ? 0.1 * pdec_normal(key, i) : 1;
}

static PdecModel *draw_model(const PdecProgram *program, const PdecLayer *layers, size_t count, PdecStyle style,
                             uint64_t key) {
    PdecModel *model = pdec_model_create(program, layers, count);
    for (size_t l = 0; l < count; l++) {
        const PdecLayer *layer = &model->layers[l];
        const PdecNetwork *network = &program->networks[layer->network];
        double *weights = model->weights + layer->offset;
        if (layer->is_first && network->fourier_count)
            draw_fourier(layer, weights, pdec_key(key, 2 * l));
        else if (layer->is_first)
            draw_first(program, layer, style, weights, pdec_key(key, 2 * l));
        else
            draw_dense(layer, layer->activation == PDEC_HEAD ? style.head : fmax(style.spread, 1), weights,
                       pdec_key(key, 2 * l));
        if (layer->gates != PDEC_NONE)
            draw_gates(layer, network->gate_count, model->weights + layer->gates, pdec_key(key, 2 * l + 1));
    }
    return model;
}

PdecModel *pdec_shape_create(const PdecProgram *program, PdecStyle style, size_t parameters, uint64_t key) {
    size_t count = 0;
    for (size_t n = 0; n < program->network_count; n++)
        count += pdec_max(program->networks[n].depth, style.depth) + 2;
    PdecLayer *layers = PDEC_NEW(PdecLayer, count);
    count = 0;
    for (size_t n = 0; n < program->network_count; n++)
        count += lay_out_network(program, n, style, parameters, layers + count);
    PdecModel *model = draw_model(program, layers, count, style, key);
    free(layers);
    return model;
}

PdecModel *pdec_shape_probe(const PdecProgram *program) {
    const PdecStyle style = {.depth = 1, .gain = 2, .head = 1.5, .is_imposed = true};
    return pdec_shape_create(program, style, PROBE_WEIGHTS * program->output_total, 0);
}

/* Copies a matrix whose last row is the bias into the corner of a larger one, and clears the new rows under it. */
static void embed(double *to, size_t to_inputs, size_t to_outputs, const double *from, size_t inputs, size_t outputs) {
    for (size_t i = 0; i <= to_inputs; i++)
        for (size_t o = 0; o < outputs; o++)
            to[i * to_outputs + o] = i < inputs || i == to_inputs ? from[pdec_min(i, inputs) * outputs + o] : 0;
}

static size_t hidden_depth(const PdecModel *model, size_t network) {
    size_t depth = 0;
    for (size_t l = 0; l < model->layer_count; l++) {
        const PdecLayer *layer = &model->layers[l];
        depth += layer->network == network && layer->activation != PDEC_HEAD && !layer->is_frozen;
    }
    return depth;
}

/* The gains at which the first layers' weights would be typical. */
static double *first_gains(const PdecModel *model) {
    const PdecProgram *program = model->program;
    double *gains = PDEC_NEW(double, pdec_first_feature(program, program->network_count));
    for (const PdecLayer *layer = model->layers; layer < model->layers + model->layer_count; layer++)
        for (size_t i = 0; layer->is_first && i < layer->inputs; i++) {
            double square = 0;
            for (size_t o = 0; o < layer->outputs; o++)
                square += pow(model->weights[layer->offset + i * layer->outputs + o], 2) / (double)layer->outputs;
            gains[pdec_first_feature(program, layer->network) + i] = sqrt(square * (double)layer->inputs);
        }
    return gains;
}

PdecModel *pdec_shape_widen(const PdecModel *model, PdecStyle style, size_t parameters, uint64_t key) {
    const PdecProgram *program = model->program;
    PdecLayer *layers = PDEC_NEW(PdecLayer, model->layer_count);
    for (size_t l = 0; l < model->layer_count; l++) {
        PdecLayer *layer = &layers[l];
        *layer = model->layers[l];
        const PdecNetwork *network = &program->networks[layer->network];
        const PdecStyle kept = {.depth = hidden_depth(model, layer->network)};
        if (!network->depth && layer->activation != PDEC_HEAD && !layer->is_frozen)
            layer->outputs = pdec_max(layer->outputs, free_width(program, network, kept, parameters));
    }
    double *frequencies = first_gains(model);
    if (style.depth == 1) {
        style.gain = 1;
        style.frequencies = frequencies;
    }
    PdecModel *wide = draw_model(program, layers, model->layer_count, style, key);
    free(frequencies);
    free(layers);
    for (size_t l = 0; l < model->layer_count; l++) {
        const PdecLayer *from = &model->layers[l], *to = &wide->layers[l];
        const size_t gates = program->networks[from->network].gate_count;
        embed(wide->weights + to->offset, to->inputs, to->outputs, model->weights + from->offset, from->inputs,
              from->outputs);
        if (from->gates != PDEC_NONE)
            embed(wide->weights + to->gates, gates, to->outputs, model->weights + from->gates, gates, from->outputs);
    }
    memcpy(wide->weights, model->weights, program->unknown_total * sizeof(double));
    pdec_model_copy_scalings(wide, model);
    return wide;
}

void pdec_shape_scale_head(PdecModel *model, size_t output, double factor) {
    for (size_t l = 0; l < model->layer_count; l++) {
        const PdecLayer *layer = &model->layers[l];
        const size_t first = model->program->networks[layer->network].first_output;
        if (layer->activation != PDEC_HEAD || output < first || output >= first + layer->outputs)
            continue;
        for (size_t i = 0; i <= layer->inputs; i++)
            model->weights[layer->offset + i * layer->outputs + output - first] *= factor;
    }
}
