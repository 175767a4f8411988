#include "estimate/tangent.h"

#include "base/memory.h"
#include "base/random.h"
#include "train/terms.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_UNKNOWNS = 512,
    MOST_DIFFERENTIATED = 1 << 13, /* of the model's weights; the layers before those are frozen */
    MOST_KEPT = 448,               /* of those */
    FEWEST_NEW = 128,
    MOST_NEW = 256,
    ALIGNED_ONE_IN = 5,
    PANEL_ENTRIES = 1 << 18,
    LARGE_PANEL_ENTRIES = 1 << 23
};

constexpr uint64_t tangent_key = 0x74616e67656e74U;

/* In radians, or slopes, over half the range of a feature. */
constexpr double smooth_gain = 1.5;

/* Each branch ends in its head, so going backwards keeps what is frozen in front of what is not. */
static void freeze_surplus(const PdecProgram *program, PdecLayer *layers, size_t count) {
    size_t *taken = PDEC_NEW(size_t, program->network_count);
    for (size_t l = count; l-- > 0;) {
        taken[layers[l].network] += layers[l].is_frozen ? 0 : pdec_layer_size(program, &layers[l]);
        layers[l].is_frozen |= taken[layers[l].network] * program->network_count > MOST_DIFFERENTIATED;
    }
    free(taken);
}

/* A network with a stated activation has code for that alone, and for sines just in front of it. */
static size_t new_activation(const PdecNetwork *network) {
    return network->activation && !network->fourier_count ? 0 : PDEC_SINE;
}

/* About the frequency up to which that many waves span all functions of the network's coordinates. */
static double highest_gain(const PdecProgram *program, const PdecNetwork *network, size_t units) {
    double gain = 0.7 * pow((double)units, 1 / (double)network->coordinate_count);
    for (size_t c = 0; c < network->coordinate_count; c++)
        if (program->coordinates[network->coordinates[c]].periodic)
            return gain / 2;
    return gain;
}

/* Each unit turns at a random point of the box. Some read one feature alone, since a pressure may be free by any
 * function of time. Gates, where there are any, vary as much as the unit does. */
static void draw_units(const PdecModel *model, const PdecLayer *layer) {
    const PdecNetwork *network = &model->program->networks[layer->network];
    const double highest = highest_gain(model->program, network, layer->outputs);
    double *weights = model->weights + layer->offset;
    for (size_t o = 0; o < layer->outputs; o++) {
        const uint64_t unit = pdec_key(pdec_key(tangent_key, layer->network), o);
        const double gain = o < PDEC_SMOOTH_UNITS ? smooth_gain : highest * sqrt((double)o / (double)layer->outputs);
        const size_t only = o % ALIGNED_ONE_IN == 0 ? o / ALIGNED_ONE_IN % layer->inputs : PDEC_NONE;
        double bias = layer->activation == PDEC_SINE ? 2 * M_PI * pdec_uniform(~unit, layer->inputs) : 0;
        for (size_t i = 0; i < layer->inputs; i++) {
            const double spread = only == PDEC_NONE ? 1 / sqrt((double)layer->inputs) : only == i;
            weights[i * layer->outputs + o] = gain * spread * pdec_normal(unit, i);
            bias -= weights[i * layer->outputs + o] * (2 * pdec_uniform(~unit, i) - 1);
        }
        weights[layer->inputs * layer->outputs + o] = bias;
        for (size_t g = 0; layer->gates != PDEC_NONE && g <= network->gate_count; g++)
            model->weights[layer->gates + g * layer->outputs + o] =
                g < network->gate_count ? pdec_normal(unit, layer->inputs + g) / 2 : 1;
    }
}

static bool ends_network(const PdecModel *model, size_t layer) {
    return layer + 1 == model->layer_count || model->layers[layer + 1].network != model->layers[layer].network;
}

/* Two layers follow those of each network: frozen units, and their head. */
static PdecModel *add_branches(const PdecModel *model, size_t units) {
    const PdecProgram *program = model->program;
    PdecLayer *old = PDEC_NEW(PdecLayer, model->layer_count);
    PdecLayer *layers = PDEC_NEW(PdecLayer, model->layer_count + 2 * program->network_count);
    memcpy(old, model->layers, model->layer_count * sizeof(PdecLayer));
    freeze_surplus(program, old, model->layer_count);
    size_t count = 0;
    for (size_t l = 0; l < model->layer_count; l++) {
        const size_t n = old[l].network;
        layers[count++] = old[l];
        if (!ends_network(model, l))
            continue;
        layers[count++] = (PdecLayer){n, units, new_activation(&program->networks[n]), .is_frozen = true};
        layers[count++] = (PdecLayer){n, program->networks[n].output_count, PDEC_HEAD, .is_frozen = false};
    }
    PdecModel *branched = pdec_model_create(program, layers, count);
    pdec_model_copy_scalings(branched, model);
    memcpy(branched->weights, model->weights, program->unknown_total * sizeof(double));
    for (size_t l = 0; l < model->layer_count; l++) {
        const PdecLayer *to = &branched->layers[l + 2 * old[l].network];
        memcpy(branched->weights + to->offset, model->weights + old[l].offset,
               pdec_layer_size(program, to) * sizeof(double));
        if (ends_network(model, l))
            draw_units(branched, to + 1);
    }
    free(layers);
    free(old);
    return branched;
}

/* Adds the weights of the new heads that read a range of units. The unit after the last is the bias. */
static void take_new_heads(PdecTangent *tangent, size_t first, size_t end) {
    const PdecModel *model = tangent->model;
    for (size_t l = 0; l < model->layer_count; l++)
        for (size_t w = first * model->layers[l].outputs; ends_network(model, l) && w < end * model->layers[l].outputs;
             w++)
            tangent->columns[tangent->count++] = model->layers[l].offset + w;
}

/* The tangents of a large network repeat each other, so an even choice among them spans most of what all do. */
static void take_old_weights(PdecTangent *tangent, size_t total) {
    const PdecModel *model = tangent->model;
    for (size_t l = 0, seen = 0; l < model->layer_count; l++) {
        const PdecLayer *layer = &model->layers[l];
        if (layer->is_frozen || ends_network(model, l))
            continue;
        for (size_t w = 0; w < pdec_layer_size(model->program, layer); w++)
            if (fmod((double)seen++ * M_SQRT2, 1) * (double)total < MOST_KEPT)
                tangent->columns[tangent->count++] = layer->offset + w;
    }
}

double pdec_unknown_size(const PdecModel *model, size_t index) {
    return fmax(1, fabs(pdec_model_unknown(model, index)) / model->unknowns[index].scale);
}

PdecTangent pdec_tangent_create(const PdecModel *model) {
    const PdecProgram *program = model->program;
    const size_t wanted = pdec_min(pdec_max(model->weight_count / 2, FEWEST_NEW), MOST_NEW);
    const size_t units = pdec_max(wanted / pdec_max(program->output_total, 1), PDEC_SMOOTH_UNITS);
    PdecTangent tangent = {.model = add_branches(model, units),
                           .unknown_count = program->unknown_total <= MOST_UNKNOWNS ? program->unknown_total : 0,
                           .smooth_count = PDEC_SMOOTH_UNITS * program->output_total};
    tangent.columns = PDEC_NEW(size_t, tangent.model->parameter_count);
    for (; tangent.count < tangent.unknown_count; tangent.count++)
        tangent.columns[tangent.count] = tangent.count;
    take_new_heads(&tangent, 0, PDEC_SMOOTH_UNITS);
    take_old_weights(&tangent,
                     tangent.model->parameter_count - program->unknown_total - (units + 1) * program->output_total);
    tangent.tame_count = tangent.count;
    take_new_heads(&tangent, PDEC_SMOOTH_UNITS, units + 1);
    return tangent;
}

void pdec_tangent_destroy(const PdecTangent *tangent) {
    pdec_model_destroy(tangent->model);
    free(tangent->columns);
}

void pdec_tangent_jacobian(const PdecTangent *tangent, PdecEngine *engine, const PdecBatch *batch, PdecRows rows,
                           double *jacobian, size_t stride) {
    const size_t parameters = tangent->model->parameter_count;
    /* Each call differentiates all of the batch's integrals over space. */
    const size_t room =
        pdec_kernel_integrates(tangent->model->program, batch->kernel) ? LARGE_PANEL_ENTRIES : PANEL_ENTRIES;
    const size_t points =
        pdec_min(batch->count, pdec_round_up(room / (parameters * rows.rows + 1) + 1, PDEC_MAX_LANES));
    const size_t pitch = (rows.rows * points) | 1; /* a power of two would thrash the cache */
    double *panel = pdec_reserve(parameters * pitch, sizeof(double));
    for (rows.first = 0; rows.first < batch->count; rows.first += points) {
        rows.count = pdec_min(points, batch->count - rows.first);
        pdec_engine_jacobian(engine, batch, rows, panel, pitch);
        for (size_t c = 0; c < tangent->count; c++)
            for (size_t r = 0; r < rows.rows; r++) {
                const double *from = panel + tangent->columns[c] * pitch + r * rows.count;
                double *to = jacobian + c * stride + r * batch->count + rows.first;
                for (size_t i = 0; i < rows.count; i++)
                    to[i] = isfinite(from[i]) ? from[i] : 0;
            }
    }
    free(panel);
}
