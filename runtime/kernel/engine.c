#include "base/memory.h"
#include "kernel/pass.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOADED_ROWS = 16,              /* of a matrix at once, so that its transpose is written in whole cache lines */
    LEAST_SHARED_WEIGHTS = 1 << 15 /* for several threads to load them */
};

PdecEngine *pdec_engine_create(const PdecInstance *instance) {
    PdecEngine *engine = PDEC_NEW(PdecEngine, 1);
    engine->instance = instance;
    engine->program = instance->program;
    engine->code = instance->code;
    engine->lanes = instance->code->layers.lanes;
    engine->number_bytes = instance->program->precision == PDEC_F32 ? sizeof(float) : sizeof(double);
    engine->vector_bytes = engine->lanes * engine->number_bytes;
    engine->scalars = PDEC_NEW(double, instance->program->scalar_count);
    engine->context = instance->context;
    engine->context.scalars = engine->scalars;
    return engine;
}

void pdec_engine_destroy(PdecEngine *engine) {
    if (!engine)
        return;
    for (size_t w = 0; w < engine->workspace_count; w++) {
        for (size_t i = 0; i < engine->workspaces[w].count; i++)
            free(engine->workspaces[w].buffers[i].memory);
        free(engine->workspaces[w].buffers);
    }
    pdec_model_destroy(engine->model);
    free(engine->workspaces);
    free(engine->shares.memory);
    free(engine->scalars);
    free(engine->backward);
    free(engine->forward);
    free(engine);
}

static void load_scalars(PdecEngine *engine, const PdecModel *model) {
    const PdecProgram *program = engine->program;
    memcpy(engine->scalars, engine->instance->context.scalars, program->scalar_count * sizeof(double));
    for (size_t i = 0; i < program->unknown_total; i++)
        engine->scalars[program->unknown_scalars + i] = pdec_model_unknown(model, i);
    for (size_t o = 0; o < program->output_total; o++) {
        engine->scalars[program->output_scalars + 2 * o] = model->outputs[o].offset;
        engine->scalars[program->output_scalars + 2 * o + 1] = model->outputs[o].scale;
    }
}

static void load_matrix(const PdecEngine *engine, const double *weights, size_t offset, size_t rows, size_t columns) {
#pragma omp for schedule(static) nowait
    for (size_t first = 0; first < rows; first += LOADED_ROWS) {
        const size_t end = pdec_min(first + LOADED_ROWS, rows);
        for (size_t i = offset + first * columns; i < offset + end * columns; i++)
            pdec_number_set(engine, engine->backward, i, weights[i]);
        for (size_t c = 0; c < columns; c++)
            for (size_t r = first; r < end; r++)
                pdec_number_set(engine, engine->forward, offset + c * rows + r, weights[offset + r * columns + c]);
    }
}

void pdec_engine_load(PdecEngine *engine, const PdecModel *model) {
    if (!engine->model || engine->model->weight_count != model->weight_count) {
        free(engine->backward);
        free(engine->forward);
        engine->backward = pdec_allocate(model->weight_count, engine->number_bytes);
        engine->forward = pdec_allocate(model->weight_count, engine->number_bytes);
    }
    pdec_model_destroy(engine->model);
    engine->model = pdec_model_copy(model);
    load_scalars(engine, model);
#pragma omp parallel if (model->weight_count >= LEAST_SHARED_WEIGHTS)
    for (const PdecLayer *layer = model->layers; layer < model->layers + model->layer_count; layer++) {
        load_matrix(engine, model->weights, layer->offset, layer->inputs + 1, layer->outputs);
        if (layer->gates != PDEC_NONE)
            load_matrix(engine, model->weights, layer->gates, engine->program->networks[layer->network].gate_count + 1,
                        layer->outputs);
    }
}

double pdec_engine_flops(const PdecEngine *engine, size_t kernel) {
    const PdecKernel *info = &engine->program->kernels[kernel];
    const PdecModel *model = engine->model;
    size_t products = 0;
    for (size_t s = 0; s < info->site_count; s++)
        for (size_t l = 0; l < model->layer_count; l++)
            if (model->layers[l].network == info->sites[s].network)
                products += info->sites[s].streams * pdec_layer_size(engine->program, &model->layers[l]);
    return 2 * (double)products;
}
