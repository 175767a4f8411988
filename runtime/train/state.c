#include "train/state.h"

#include "base/memory.h"
#include "network/layers_fit.h"

#include <stdlib.h>
#include <string.h>

enum {
    LAYER_FIELDS = 4
};

struct PdecState {
    PdecArray *arrays;
    size_t count;
};

PdecState *pdec_state_create(void) {
    return PDEC_NEW(PdecState, 1);
}

void pdec_state_destroy(PdecState *state) {
    if (!state)
        return;
    for (size_t i = 0; i < state->count; i++) {
        free(state->arrays[i].name);
        free(state->arrays[i].values);
    }
    free(state->arrays);
    free(state);
}

static PdecArray *find(const PdecState *state, const char *name) {
    for (size_t i = 0; i < state->count; i++)
        if (!strcmp(state->arrays[i].name, name))
            return &state->arrays[i];
    return nullptr;
}

double *pdec_state_array(PdecState *state, const char *name, size_t length) {
    PdecArray *array = find(state, name);
    if (!array) {
        state->arrays = pdec_reallocate(state->arrays, state->count + 1, sizeof(PdecArray));
        array = &state->arrays[state->count++];
        *array = (PdecArray){.name = pdec_format("%s", name)};
    }
    if (!array->values || array->length != length) {
        free(array->values);
        array->values = PDEC_NEW(double, length);
        array->length = length;
    }
    return array->values;
}

void pdec_state_forget(PdecState *state, const char *prefix) {
    size_t kept = 0;
    for (const PdecArray *array = state->arrays; array < state->arrays + state->count; array++)
        if (strncmp(array->name, prefix, strlen(prefix)))
            state->arrays[kept++] = *array;
        else {
            free(array->name);
            free(array->values);
        }
    state->count = kept;
}

const double *pdec_state_find(const PdecState *state, const char *name, size_t *length) {
    const PdecArray *array = find(state, name);
    if (length)
        *length = array ? array->length : 0;
    return array ? array->values : nullptr;
}

const PdecArray *pdec_state_arrays(const PdecState *state, size_t *count) {
    *count = state->count;
    return state->arrays;
}

static size_t scaling_length(size_t count) {
    return count * sizeof(PdecScaling) / sizeof(double);
}

/* A model is one array: the number of layers, their fields, the unknowns' scalings, the outputs', and the weights. */
static size_t model_length(const PdecModel *model) {
    return 1 + LAYER_FIELDS * model->layer_count +
           scaling_length(model->program->unknown_total + model->program->output_total) + model->weight_count;
}

void pdec_state_put_model(PdecState *state, const char *name, const PdecModel *model) {
    double *at = pdec_state_array(state, name, model_length(model));
    *at++ = (double)model->layer_count;
    for (size_t l = 0; l < model->layer_count; l++) {
        const PdecLayer *layer = &model->layers[l];
        *at++ = (double)layer->network;
        *at++ = (double)layer->outputs;
        *at++ = layer->activation == PDEC_HEAD ? -1 : (double)layer->activation;
        *at++ = layer->is_frozen;
    }
    at = mempcpy(at, model->unknowns, model->program->unknown_total * sizeof(PdecScaling));
    at = mempcpy(at, model->outputs, model->program->output_total * sizeof(PdecScaling));
    memcpy(at, model->weights, model->weight_count * sizeof(double));
}

static size_t to_index(double value) {
    return value >= 0 && value <= PDEC_MAX_READ_WIDTH ? (size_t)value : PDEC_NONE;
}

static PdecModel *create_shape(const PdecProgram *program, const double *fields, size_t count) {
    PdecLayer *layers = PDEC_NEW(PdecLayer, count);
    for (size_t l = 0; l < count; l++, fields += LAYER_FIELDS)
        layers[l] = (PdecLayer){.network = to_index(fields[0]),
                                .outputs = to_index(fields[1]),
                                .activation = to_index(fields[2]),
                                .is_frozen = fields[3] != 0};
    PdecModel *model = pdec_layers_fit(program, layers, count) ? pdec_model_create(program, layers, count) : nullptr;
    free(layers);
    return model;
}

PdecModel *pdec_state_get_model(const PdecState *state, const char *name, const PdecProgram *program) {
    size_t length = 0;
    const double *at = pdec_state_find(state, name, &length);
    if (length == 0 || to_index(at[0]) > (length - 1) / LAYER_FIELDS)
        return nullptr;
    PdecModel *model = create_shape(program, at + 1, to_index(at[0]));
    if (!model || model_length(model) != length) {
        pdec_model_destroy(model);
        return nullptr;
    }
    at += 1 + LAYER_FIELDS * model->layer_count;
    memcpy(model->unknowns, at, program->unknown_total * sizeof(PdecScaling));
    at += scaling_length(program->unknown_total);
    memcpy(model->outputs, at, program->output_total * sizeof(PdecScaling));
    at += scaling_length(program->output_total);
    memcpy(model->weights, at, model->weight_count * sizeof(double));
    return model;
}
