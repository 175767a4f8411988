/* The tensors carry the sizes. The note is JSON, with each network's layers: their activations, and which are frozen.
 */
#include "run/model_file.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/memory.h"
#include "network/layers_fit.h"
#include "run/tensors.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LAYERS = 4096
};

/* Its outputs, joined by a mark that no name holds. */
static const char *network_key(const PdecNetwork *network, PdecArena *arena) {
    const char *key = network->outputs[0];
    for (size_t o = 1; o < network->output_count; o++)
        key = pdec_arena_format(arena, "%s,%s", key, network->outputs[o]);
    return key;
}

static const char *activation_name(const PdecNetwork *network, size_t activation) {
    if (activation == PDEC_HEAD)
        return "none";
    if (activation == PDEC_SINE)
        return "sin";
    return network->activation ? network->activation : "tanh";
}

/* Writing and reading both go by this list of where a model keeps each tensor. */
typedef struct {
    PdecArena *arena;
    PdecTensor *tensors;
    size_t count;
    size_t required; /* the unknowns' tensors come last */
} Layout;

static void add_tensor(Layout *layout, const char *owner, const char *part, const void *values, size_t rows,
                       size_t columns) {
    PDEC_PUSH(layout->arena, layout->tensors, layout->count,
              (PdecTensor){pdec_arena_format(layout->arena, "%s.%s", owner, part), values, rows, columns});
}

static Layout lay_out(const PdecModel *model, PdecArena *arena) {
    const PdecProgram *program = model->program;
    Layout layout = {.arena = arena};
    for (size_t l = 0, number = 0; l < model->layer_count; l++) {
        const PdecLayer *layer = &model->layers[l];
        const PdecNetwork *network = &program->networks[layer->network];
        number = l && layer[-1].network == layer->network ? number + 1 : 0;
        const char *key = network_key(network, arena), *owner = pdec_arena_format(arena, "%s.%zu", key, number);
        const double *weights = model->weights + layer->offset;
        if (number == 0)
            add_tensor(&layout, key, "scaling", model->outputs + network->first_output, network->output_count, 2);
        if (layer->inputs)
            add_tensor(&layout, owner, "weight", weights, layer->inputs, layer->outputs);
        add_tensor(&layout, owner, "bias", weights + layer->inputs * layer->outputs, 0, layer->outputs);
        if (layer->gates != PDEC_NONE)
            add_tensor(&layout, owner, "gates", model->weights + layer->gates, network->gate_count + 1, layer->outputs);
    }
    layout.required = layout.count;
    for (const PdecUnknown *unknown = program->unknowns; unknown < program->unknowns + program->unknown_count;
         unknown++) {
        add_tensor(&layout, unknown->name, "trained", model->weights + unknown->first, 0, unknown->size);
        add_tensor(&layout, unknown->name, "scaling", model->unknowns + unknown->first, unknown->size, 2);
    }
    return layout;
}

void pdec_model_write(FILE *stream, const PdecModel *model) {
    PdecArena *arena = pdec_arena_create();
    json_t *networks = json_object(), *layers = nullptr;
    for (const PdecLayer *layer = model->layers; layer < model->layers + model->layer_count; layer++) {
        const PdecNetwork *network = &model->program->networks[layer->network];
        if (layer == model->layers || layer[-1].network != layer->network)
            json_object_set_new(networks, network_key(network, arena), layers = json_array());
        json_array_append_new(layers, json_pack("{s:s, s:b}", "activation", activation_name(network, layer->activation),
                                                "frozen", layer->is_frozen));
    }
    char *note = json_dumps(networks, JSON_COMPACT);
    const Layout layout = lay_out(model, arena);
    pdec_tensors_write(stream, layout.tensors, layout.count, note);
    free(note);
    json_decref(networks);
    pdec_arena_destroy(arena);
}

/* The functions below return what keeps the file from being this program's model, or nullptr. */
typedef struct {
    const PdecProgram *program;
    PdecArena *arena;
    PdecTensorFile file;
    PdecLayer *layers;
    size_t layer_count;
} Reader;

static const PdecTensor *find_part(const Reader *reader, const char *key, size_t number, const char *part) {
    return pdec_tensors_find(&reader->file, pdec_arena_format(reader->arena, "%s.%zu.%s", key, number, part));
}

/* A layer is believed only once its weights are seen to be in the file, so a header cannot ask for much memory. */
static const char *read_layer(Reader *reader, size_t index, const char *key, size_t number, json_t *entry) {
    const PdecNetwork *network = &reader->program->networks[index];
    const PdecLayer *before = number ? &reader->layers[reader->layer_count - 1] : nullptr;
    const bool is_first = !before || before->activation == PDEC_HEAD;
    const size_t inputs = is_first ? network->feature_count : before->outputs;
    const PdecTensor *weight = find_part(reader, key, number, "weight"), *bias = find_part(reader, key, number, "bias");
    const char *activation = nullptr;
    int is_frozen = 0;
    if (json_unpack(entry, "{s:s, s:b}", "activation", &activation, "frozen", &is_frozen) || !bias ||
        reader->layer_count == MAX_LAYERS)
        return pdec_arena_format(reader->arena, "layer %zu of `%s` is incomplete", number, key);
    if (weight ? weight->rows != inputs || weight->columns != bias->columns : inputs != 0)
        return pdec_arena_format(reader->arena, "layer %zu of `%s` does not read %zu inputs", number, key, inputs);
    PdecLayer layer = {.network = index, .outputs = bias->columns, .activation = PDEC_SINE, .is_frozen = is_frozen};
    if (!strcmp(activation, "none"))
        layer.activation = PDEC_HEAD;
    else if (!strcmp(activation, activation_name(network, 0)) && !(is_first && network->fourier_count))
        layer.activation = 0;
    if (strcmp(activation, activation_name(network, layer.activation)) != 0)
        return pdec_arena_format(reader->arena, "`%s` has another activation there", key);
    PDEC_PUSH(reader->arena, reader->layers, reader->layer_count, layer);
    return nullptr;
}

static bool has_stated_widths(const PdecNetwork *network, const PdecLayer *layers, size_t count) {
    const size_t first = network->fourier_count ? 1 : 0;
    if (count != first + network->depth + 1)
        return false;
    for (size_t l = 0; l < network->depth; l++)
        if (layers[first + l].outputs != network->widths[l])
            return false;
    return true;
}

static const char *read_network(Reader *reader, size_t index, const json_t *note) {
    const PdecNetwork *network = &reader->program->networks[index];
    const char *key = network_key(network, reader->arena);
    const json_t *layers = json_object_get(note, key);
    const size_t count = json_array_size(layers);
    if (count == 0)
        return pdec_arena_format(reader->arena, "it has no network `%s`", key);
    for (size_t l = 0; l < count; l++) {
        const char *misfit = read_layer(reader, index, key, l, json_array_get(layers, l));
        if (misfit)
            return misfit;
    }
    if (network->depth && !has_stated_widths(network, reader->layers + reader->layer_count - count, count))
        return pdec_arena_format(reader->arena, "`%s` has other layers there than the program states", key);
    return nullptr;
}

static const char *read_shape(Reader *reader) {
    json_t *note = json_loads(reader->file.note, 0, nullptr);
    const char *misfit = nullptr;
    for (size_t n = 0; n < reader->program->network_count && !misfit; n++)
        misfit = read_network(reader, n, note);
    json_decref(note);
    if (!misfit && !pdec_layers_fit(reader->program, reader->layers, reader->layer_count))
        return "its layers are not ones that this program can run";
    return misfit;
}

static const char *read_values(const Reader *reader, PdecModel *model) {
    for (size_t i = 0; i < reader->program->unknown_total; i++)
        model->weights[i] = NAN;
    const Layout layout = lay_out(model, reader->arena);
    for (size_t t = 0; t < layout.count; t++) {
        const PdecTensor *wanted = &layout.tensors[t], *found = pdec_tensors_find(&reader->file, wanted->name);
        if (found && found->rows == wanted->rows && found->columns == wanted->columns)
            memcpy((void *)wanted->values, found->values, pdec_tensor_length(wanted) * sizeof(double));
        else if (t < layout.required)
            return pdec_arena_format(reader->arena, "it has no tensor `%s` of the right shape", wanted->name);
    }
    return nullptr;
}

PdecModel *pdec_model_parse(const PdecProgram *program, const char *path, const char *bytes, size_t size,
                            PdecDiagnostics *diagnostics) {
    Reader reader = {.program = program, .arena = pdec_arena_create()};
    PdecModel *model = nullptr;
    const char *damage = pdec_tensors_parse(bytes, size, &reader.file), *misfit = nullptr;
    if (!damage && !(misfit = read_shape(&reader))) {
        model = pdec_model_create(program, reader.layers, reader.layer_count);
        misfit = read_values(&reader, model);
    }
    if (!damage && !reader.file.is_intact)
        damage = "it has changed since it was written";
    if (damage)
        pdec_report(diagnostics, (PdecMessage){.help = "`pdec run` with --resume writes it again from the checkpoint"},
                    "%s is damaged: %s", path, damage);
    else if (misfit)
        pdec_report(diagnostics, (PdecMessage){.help = "the two programs must declare their networks alike"},
                    "%s does not fit this program: %s", path, misfit);
    if (damage || misfit) {
        pdec_model_destroy(model);
        model = nullptr;
    }
    pdec_tensors_destroy(&reader.file);
    pdec_arena_destroy(reader.arena);
    return model;
}

PdecModel *pdec_model_read(const PdecProgram *program, const char *path, PdecDiagnostics *diagnostics) {
    size_t size = 0;
    char *bytes = pdec_file_read(path, (size_t)1 << 31, &size);
    if (!bytes) {
        pdec_report(diagnostics,
                    (PdecMessage){.help = errno == ENOENT ? "a run has a model from its first checkpoint on" : nullptr},
                    "cannot read %s: %s", path, strerror(errno));
        return nullptr;
    }
    PdecModel *model = pdec_model_parse(program, path, bytes, size, diagnostics);
    free(bytes);
    return model;
}
