#include "rig.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>

enum {
    MOST_LAYERS = 64
};

static size_t add_layers(const PdecNetwork *network, size_t index, PdecLayer *layers) {
    const PdecLayer head = {.network = index, .outputs = network->output_count, .activation = PDEC_HEAD};
    size_t count = 0;
    if (network->fourier_count)
        layers[count++] = (PdecLayer){
            .network = index, .outputs = 2 * network->fourier_count, .activation = PDEC_SINE, .is_frozen = true};
    for (size_t l = 0; l < network->depth; l++)
        layers[count++] = (PdecLayer){.network = index, .outputs = network->widths[l]};
    if (network->depth == 0) {
        layers[count++] = (PdecLayer){.network = index, .outputs = 3, .is_frozen = true};
        layers[count++] = (PdecLayer){.network = index, .outputs = 2};
        layers[count++] = head;
        layers[count++] = (PdecLayer){.network = index, .outputs = 5, .activation = PDEC_SINE};
    }
    layers[count++] = head;
    return count;
}

static PdecModel *random_model(const PdecProgram *program, uint64_t seed) {
    PdecLayer layers[MOST_LAYERS] = {};
    size_t count = 0;
    for (size_t n = 0; n < program->network_count; n++)
        count += add_layers(&program->networks[n], n, layers + count);
    PdecModel *model = pdec_model_create(program, layers, count);
    for (const PdecLayer *layer = model->layers; layer < model->layers + count; layer++)
        for (size_t i = layer->offset; i < layer->offset + pdec_layer_size(program, layer); i++)
            model->weights[i] = pdec_normal(seed, i) / sqrt(1 + (double)layer->inputs);
    for (size_t i = 0; i < program->unknown_total; i++) {
        model->weights[i] = pdec_uniform(seed, i);
        model->unknowns[i] = (PdecScaling){0.1, 0.3};
    }
    for (size_t o = 0; o < program->output_total; o++)
        model->outputs[o] = (PdecScaling){0.2 * (double)o - 0.1, 0.7 + 0.1 * (double)o};
    return model;
}

Rig rig_create(const char *text, PdecPrecision precision, PdecIsa isa, uint64_t seed) {
    PdecDiagnostics diagnostics = {.stream = stderr};
    Rig rig = {.compiled = compile(&(CheckRequest){.file = {"rig.pde", text}}, precision, isa, &diagnostics)};
    if (!rig.compiled)
        abort();
    rig.instance = pdec_instance_create(rig.compiled->program, rig.compiled->code, nullptr, nullptr, &diagnostics);
    rig.model = random_model(rig.compiled->program, seed);
    rig.engine = pdec_engine_create(rig.instance);
    pdec_engine_load(rig.engine, rig.model);
    return rig;
}

void rig_destroy(Rig *rig) {
    pdec_engine_destroy(rig->engine);
    pdec_model_destroy(rig->model);
    pdec_instance_destroy(rig->instance);
    compiled_destroy(rig->compiled);
}

PdecBatch *rig_points(const Rig *rig, size_t term, size_t count, uint64_t seed) {
    const PdecProgram *program = rig->compiled->program;
    PdecBatch *batch = pdec_batch_create(program, program->terms[term].kernel, count);
    for (size_t c = 0; c < program->coordinate_count; c++) {
        const double low = pdec_scalar(rig->instance, program->coordinates[c].low);
        const double high = pdec_scalar(rig->instance, program->coordinates[c].high);
        for (size_t i = 0; i < count; i++)
            pdec_batch_column(batch, c)[i] = low + (high - low) * pdec_uniform(pdec_key(seed, c), i);
    }
    pdec_batch_hoist(rig->instance, batch);
    return batch;
}
