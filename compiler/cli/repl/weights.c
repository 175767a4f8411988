#include "cli/repl/weights.h"

#include "base/memory.h"

#include <string.h>

/* A network, or an unknown, which has no layers. */
typedef struct {
    const char *declaration;
    PdecLayer *layers; /* their offsets are into `values` */
    size_t layer_count;
    const double *values;
    const PdecScaling *scalings;
} Record;

struct Weights {
    PdecArena *arena;
    size_t holders;
    Record *records;
    size_t count;
};

/* The sizes may come from constants or from a coordinate's being periodic, which the text does not show. */
static const char *network_declaration(const PdecNetwork *network, const Outline *outline) {
    const char *text = pdec_arena_format(outline->arena, "%s %zu %zu %zu",
                                         outline_essence(outline, outline_find(outline, network->outputs[0])->span),
                                         network->feature_count, network->gate_count, network->fourier_count);
    for (size_t l = 0; l < network->depth; l++)
        text = pdec_arena_format(outline->arena, "%s %zu", text, network->widths[l]);
    return text;
}

/* A new first guess asks for a new start, and a new range does not. */
static const char *unknown_declaration(const PdecUnknown *unknown, const Outline *outline) {
    return pdec_arena_format(outline->arena, "%s=%s %zu", unknown->name,
                             outline_essence(outline, outline_find(outline, unknown->name)->binding->value->span),
                             unknown->size);
}

static void keep(Weights *weights, const char *declaration, Record record, const PdecScaling *scalings, size_t count) {
    record.declaration = pdec_arena_format(weights->arena, "%s", declaration);
    record.scalings = pdec_arena_copy(weights->arena, scalings, count, sizeof *scalings);
    PDEC_PUSH(weights->arena, weights->records, weights->count, record);
}

static Record network_record(const PdecModel *model, size_t network, const double *values, PdecArena *arena) {
    Record record = {.values = values, .scalings = model->outputs + model->program->networks[network].first_output};
    for (size_t l = 0; l < model->layer_count; l++)
        if (model->layers[l].network == network)
            PDEC_PUSH(arena, record.layers, record.layer_count, model->layers[l]);
    return record;
}

Weights *weights_create(const PdecModel *model, const Outline *outline) {
    const PdecProgram *program = model->program;
    PdecArena *arena = pdec_arena_create();
    Weights *weights = PDEC_MAKE(arena, Weights, 1);
    *weights = (Weights){.arena = arena, .holders = 1};
    const double *values = pdec_arena_copy(arena, model->weights, model->weight_count, sizeof(double));
    for (size_t n = 0; n < program->network_count; n++) {
        const PdecNetwork *network = &program->networks[n];
        const Record record = network_record(model, n, values, arena);
        keep(weights, network_declaration(network, outline), record, record.scalings, network->output_count);
    }
    for (size_t u = 0; u < program->unknown_count; u++) {
        const PdecUnknown *unknown = &program->unknowns[u];
        keep(weights, unknown_declaration(unknown, outline), (Record){.values = values + unknown->first},
             model->unknowns + unknown->first, unknown->size);
    }
    return weights;
}

Weights *weights_share(Weights *weights) {
    if (weights)
        weights->holders++;
    return weights;
}

void weights_release(Weights *weights) {
    if (weights && --weights->holders == 0)
        pdec_arena_destroy(weights->arena);
}

static const Record *find(const Weights *weights, const char *declaration) {
    for (size_t r = 0; weights && r < weights->count; r++)
        if (strcmp(weights->records[r].declaration, declaration) == 0)
            return &weights->records[r];
    return nullptr;
}

bool weights_have_network(const Weights *weights, const PdecProgram *program, const Outline *outline, size_t network) {
    return find(weights, network_declaration(&program->networks[network], outline)) != nullptr;
}

bool weights_have_unknown(const Weights *weights, const PdecUnknown *unknown, const Outline *outline) {
    return find(weights, unknown_declaration(unknown, outline)) != nullptr;
}

bool weights_have_any(const Weights *weights, const PdecProgram *program, const Outline *outline) {
    for (size_t n = 0; n < program->network_count; n++)
        if (weights_have_network(weights, program, outline, n))
            return true;
    for (size_t u = 0; u < program->unknown_count && program->network_count == 0; u++)
        if (weights_have_unknown(weights, &program->unknowns[u], outline))
            return true;
    return false;
}

static PdecModel *assemble(const PdecProgram *program, const Record *networks, PdecArena *arena) {
    PdecLayer *layers = nullptr;
    size_t count = 0;
    for (size_t n = 0; n < program->network_count; n++)
        for (size_t l = 0; l < networks[n].layer_count; l++) {
            PDEC_PUSH(arena, layers, count, networks[n].layers[l]);
            layers[count - 1].network = n;
        }
    PdecModel *model = pdec_model_create(program, layers, count);
    for (size_t l = 0; l < count; l++)
        memcpy(model->weights + model->layers[l].offset, networks[layers[l].network].values + layers[l].offset,
               pdec_layer_size(program, &model->layers[l]) * sizeof(double));
    for (size_t n = 0; n < program->network_count; n++)
        memcpy(model->outputs + program->networks[n].first_output, networks[n].scalings,
               program->networks[n].output_count * sizeof(PdecScaling));
    return model;
}

PdecModel *weights_apply(const Weights *weights, const Outline *outline, const PdecModel *rest) {
    const PdecProgram *program = rest->program;
    Record *networks = PDEC_MAKE(outline->arena, Record, program->network_count);
    for (size_t n = 0; n < program->network_count; n++) {
        const Record *kept = find(weights, network_declaration(&program->networks[n], outline));
        networks[n] = kept ? *kept : network_record(rest, n, rest->weights, outline->arena);
    }
    PdecModel *model = assemble(program, networks, outline->arena);
    for (size_t u = 0; u < program->unknown_count; u++) {
        const size_t first = program->unknowns[u].first, size = program->unknowns[u].size;
        const Record *kept = find(weights, unknown_declaration(&program->unknowns[u], outline));
        memcpy(model->weights + first, kept ? kept->values : rest->weights + first, size * sizeof(double));
        memcpy(model->unknowns + first, kept ? kept->scalings : rest->unknowns + first, size * sizeof(PdecScaling));
    }
    return model;
}
