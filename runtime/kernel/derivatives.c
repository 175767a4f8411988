#include "kernel/derivatives.h"

#include <string.h>

enum {
    CROWDED_STRIDE = 256 /* bytes: rows that are a multiple of this apart share too few of the cache's sets */
};

struct Derivatives {
    size_t summed, summed_stride;        /* in bytes: [input][output] for the first outputs */
    size_t summed_count, summed_vectors; /* of those outputs */
    size_t by_lanes;                     /* in entries: [input][output][lane] for the others */
    size_t gates;                        /* likewise */
};

/* A gradient sums over lanes in one of two ways. For most of a layer's outputs the adjoints are transposed, so that the
 * sum is the depth of a product. The others keep a sum for each lane, which is cheaper for the few outputs beyond the
 * last whole vector, and for the thin layers that read or write the frame. */
static Derivatives derivatives_of(const Pass *pass, const PdecLayer *layer, size_t *offset) {
    const PdecEngine *engine = pass->engine;
    const size_t spare = layer->outputs % engine->lanes;
    Derivatives parts = {};
    if (pass->kind == PASS_ROWS)
        return (Derivatives){.by_lanes = layer->offset, .gates = layer->gates};
    if (!layer->is_first && layer->activation != PDEC_HEAD)
        parts.summed_count = layer->outputs - (4 * spare <= engine->lanes ? spare : 0);
    parts.summed_vectors = pdec_ceil_divide(parts.summed_count, engine->lanes);
    parts.summed_stride = parts.summed_vectors * engine->vector_bytes;
    if (parts.summed_stride && parts.summed_stride % CROWDED_STRIDE == 0)
        parts.summed_stride += PDEC_ALIGNMENT;
    parts.summed = *offset;
    parts.by_lanes = (parts.summed + (layer->inputs + 1) * parts.summed_stride) / engine->vector_bytes;
    parts.gates = parts.by_lanes + (layer->inputs + 1) * (layer->outputs - parts.summed_count);
    *offset = (parts.gates + gate_rows(pass, layer) * layer->outputs) * engine->vector_bytes;
    return parts;
}

void pdec_derivatives_prepare(Pass *pass) {
    const PdecModel *model = pass->engine->model;
    size_t bytes = 0;
    pass->parts = pdec_workspace_take(pass->workspace, model->layer_count, sizeof(Derivatives));
    for (size_t l = 0; l < model->layer_count; l++)
        if (!model->layers[l].is_frozen)
            pass->parts[l] = derivatives_of(pass, &model->layers[l], &bytes);
    pass->entry_bytes = pass->engine->vector_bytes;
    pass->derivatives = memset(pdec_workspace_take(pass->workspace, bytes, 1), 0, bytes);
}

/* With one output the roles can be swapped, which makes the inner loop the long one. */
static void add_by_lanes(const Pass *pass, const Step *step, size_t offset, Cells inputs, Cells adjoints) {
    const Cells a = adjoints.count == 1 ? adjoints : inputs, b = adjoints.count == 1 ? inputs : adjoints;
    const bool is_summed = pass->kind == PASS_GRADIENT;
    for (size_t v = 0; v < pass->vectors; v++)
        pass->engine->code->outers[step->site->outer](
            pass->derivatives + offset * pass->entry_bytes + (is_summed ? 0 : v * pass->engine->vector_bytes),
            pass->entry_bytes, matrix_at(a, v).base, a.unit_stride, a.count, matrix_at(b, v).base, b.unit_stride,
            b.count, is_summed || step->is_repeated);
}

static void add_over_lanes(const Pass *pass, const Step *step, const Derivatives *parts, Cells inputs, Cells adjoints) {
    const PdecAlgebra *algebra = &pass->engine->code->layers;
    const size_t across = pass->vectors * step->site->streams;
    const Matrix sums = {pass->derivatives + parts->summed, parts->summed_stride};
    const Matrix transposed = {pass->scratch[SCRATCH_SPARE], parts->summed_stride};
    algebra->transpose(transposed.base, transposed.stride, adjoints.base, adjoints.unit_stride, parts->summed_vectors,
                       across);
    multiply_in_bands(pass, sums, matrix_at(inputs, 0), transposed, inputs.count, across * algebra->lanes,
                      parts->summed_vectors, true);
}

void pdec_derivatives_add(const Pass *pass, const Step *step, Cells adjoints) {
    const Derivatives *parts = &pass->parts[step->layer - pass->engine->model->layers];
    const Cells inputs = inputs_of(pass, step);
    if (parts->summed_count)
        add_over_lanes(pass, step, parts, inputs, adjoints);
    adjoints.base += parts->summed_count * adjoints.unit_stride;
    adjoints.count -= parts->summed_count;
    if (adjoints.count)
        add_by_lanes(pass, step, parts->by_lanes, inputs, adjoints);
    if (step->layer->gates != PDEC_NONE)
        add_by_lanes(pass, step, parts->gates, gate_inputs_of(pass, step),
                     packed_cells(pass, step, pass->scratch[SCRATCH_GATES], step->layer->outputs));
}

static void clear_entries(const Pass *pass, size_t first, size_t count) {
    for (size_t p = first; p < first + count; p++)
        memset(pass->derivatives + p * pass->entry_bytes, 0, pass->vectors * pass->engine->vector_bytes);
}

void pdec_derivatives_clear_rest(const Pass *pass) {
    const PdecModel *model = pass->engine->model;
    clear_entries(pass, 0, model->program->unknown_total);
    for (const PdecLayer *layer = model->layers; layer < model->layers + model->layer_count; layer++)
        if (!layer->is_frozen && pdec_first_site(pass->kernel, layer->network) == PDEC_NONE)
            clear_entries(pass, layer->offset, pdec_layer_size(model->program, layer));
}

/* Adds each run of `lanes` numbers in a row of `from` to one entry in that row of `to`, and zeroes it. */
static void drain_rows(const PdecEngine *engine, double *to, size_t to_stride, char *from, size_t from_stride,
                       size_t rows, size_t count, size_t lanes) {
    for (size_t r = 0; r < rows; r++)
        for (size_t lane = 0; lane < lanes; lane++)
            for (size_t i = 0; i < count; i++)
                to[r * to_stride + i] += pdec_number_get(engine, from + r * from_stride, i * lanes + lane);
    memset(from, 0, rows * from_stride);
}

void pdec_derivatives_drain(const Pass *pass, double *gradient) {
    const PdecEngine *engine = pass->engine;
    for (size_t l = 0; l < engine->model->layer_count; l++) {
        const PdecLayer *layer = &engine->model->layers[l];
        if (layer->is_frozen)
            continue;
        const Derivatives *parts = &pass->parts[l];
        const size_t width = layer->outputs, rest = width - parts->summed_count;
        drain_rows(engine, gradient + layer->offset, width, pass->derivatives + parts->summed, parts->summed_stride,
                   layer->inputs + 1, parts->summed_count, 1);
        drain_rows(engine, gradient + layer->offset + parts->summed_count, width,
                   pass->derivatives + parts->by_lanes * engine->vector_bytes, rest * engine->vector_bytes,
                   layer->inputs + 1, rest, engine->lanes);
        if (layer->gates != PDEC_NONE)
            drain_rows(engine, gradient + layer->gates, width, pass->derivatives + parts->gates * engine->vector_bytes,
                       width * engine->vector_bytes, gate_rows(pass, layer), width, engine->lanes);
    }
}
