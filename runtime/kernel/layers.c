#include "kernel/layers.h"

#include "base/memory.h"

#include <string.h>

enum {
    BAND_ROWS = 48,      /* of weights in one product: whole blocks on every target */
    CROWDED_STRIDE = 256 /* bytes: rows that are a multiple of this apart share too few of the cache's sets */
};

/* ---- Layout ---- */

/* The cells of a layer's units: unit u of the tile's vector v is at base + u * unit_stride + v * vector_stride. */
typedef struct {
    char *base;
    size_t count, unit_stride, vector_stride;
} Cells;

/* What the forward half leaves behind at a hidden layer. */
typedef struct {
    char *sums, *units, *gates, *saved;
} Trace;

struct Step {
    const PdecSite *site;
    const PdecLayer *layer;
    const PdecRule *rule; /* NULL for a head */
    size_t cell_bytes;
    bool is_repeated; /* an earlier site has the same layer */
    Trace trace;
};

struct Derivatives {
    size_t summed, summed_stride;        /* in bytes: [input][output] for the first outputs */
    size_t summed_count, summed_vectors; /* of those outputs */
    size_t by_lanes;                     /* in entries: [input][output][lane] for the others */
    size_t gates;                        /* likewise */
};

static size_t gate_rows(const Pass *pass, const PdecLayer *layer) {
    return layer->gates == PDEC_NONE ? 0 : pass->engine->program->networks[layer->network].gate_count + 1;
}

/* A gradient sums over lanes in one of two ways. For most of a layer's outputs the adjoints are transposed, so that the
 * sum is the depth of a product. The others keep a sum for each lane, which is cheaper for the few outputs beyond the
 * last whole vector, and for the thin layers that read or write the frame. */
static Derivatives derivatives_of(const Pass *pass, const PdecLayer *layer, size_t *offset) {
    const PdecEngine *engine = pass->engine;
    const size_t spare = layer->outputs % engine->lanes;
    Derivatives parts = {0};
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

static char *take_cells(const Pass *pass, size_t units, size_t cell_bytes) {
    return pdec_workspace_take(pass->workspace, units * pass->capacity + PDEC_CELLS_AT_ONCE, cell_bytes);
}

static void take_derivatives(Pass *pass) {
    const PdecModel *model = pass->engine->model;
    size_t bytes = 0;
    pass->parts = pdec_workspace_take(pass->workspace, model->layer_count, sizeof(Derivatives));
    for (size_t l = 0; l < model->layer_count; l++)
        if (!model->layers[l].is_frozen)
            pass->parts[l] = derivatives_of(pass, &model->layers[l], &bytes);
    pass->entry_bytes = pass->engine->vector_bytes;
    pass->derivatives = memset(pdec_workspace_take(pass->workspace, bytes, 1), 0, bytes);
}

/* The first site that calls a network, or PDEC_NONE. */
static size_t first_site(const PdecKernel *kernel, size_t network) {
    for (size_t s = 0; s < kernel->site_count; s++)
        if (kernel->sites[s].network == network)
            return s;
    return PDEC_NONE;
}

static Step step_of(const Pass *pass, size_t site, const PdecLayer *layer) {
    const PdecSite *laid = &pass->kernel->sites[site];
    Step step = {laid, layer, .cell_bytes = laid->streams * pass->engine->vector_bytes};
    step.rule = layer->activation == PDEC_HEAD ? NULL : &pass->engine->code->rules[laid->rules[layer->activation]];
    step.is_repeated = first_site(pass->kernel, layer->network) < site;
    return step;
}

static void list_steps(Pass *pass) {
    const PdecModel *model = pass->engine->model;
    const PdecKernel *kernel = pass->kernel;
    Step *step = pdec_workspace_take(pass->workspace, kernel->site_count * model->layer_count, sizeof(Step));
    pass->steps = pdec_workspace_take(pass->workspace, kernel->site_count + 1, sizeof(Step *));
    pass->steps[0] = step;
    for (size_t s = 0; s < kernel->site_count; s++) {
        for (const PdecLayer *layer = model->layers; layer < model->layers + model->layer_count; layer++)
            if (layer->network == kernel->sites[s].network)
                *step++ = step_of(pass, s, layer);
        pass->steps[s + 1] = step;
    }
}

static size_t saved_bytes(const Pass *pass, const Step *step) {
    return step->rule->saved_count * pass->engine->vector_bytes;
}

static Trace take_trace(const Pass *pass, const Step *step) {
    const size_t units = step->layer->outputs;
    Trace trace = {.sums = take_cells(pass, units, step->cell_bytes)};
    trace.units = take_cells(pass, units + 1, step->cell_bytes);
    trace.gates = step->layer->gates == PDEC_NONE ? trace.sums : take_cells(pass, units, step->cell_bytes);
    trace.saved = take_cells(pass, units, saved_bytes(pass, step));
    return trace;
}

/* Without a backward half, all layers of all sites work in place in the same two buffers, which stay in the first
 * cache. With one, those buffers are for the adjoints. */
void pdec_layers_prepare(Pass *pass) {
    list_steps(pass);
    Step *first = pass->steps[0], *end = pass->steps[pass->kernel->site_count];
    size_t widest = 0, cell_bytes = 0;
    for (const Step *step = first; step < end; step++)
        if (step->rule) {
            widest = pdec_max(widest, pdec_round_up(step->layer->outputs, pass->engine->lanes));
            cell_bytes = pdec_max(cell_bytes, pdec_max(step->cell_bytes, saved_bytes(pass, step)));
        }
    widest += PDEC_ALIGNMENT / pass->engine->number_bytes; /* for the bias, or the padding of transposed rows */
    for (size_t i = 0; i < SCRATCH_COUNT; i++)
        pass->scratch[i] = take_cells(pass, widest, cell_bytes);
    for (Step *step = first; step < end; step++) {
        char *own = pass->scratch[(step - first) % 2];
        if (step->rule && pass->kind != PASS_VALUES)
            step->trace = take_trace(pass, step);
        else
            step->trace = (Trace){own, own, pass->scratch[SCRATCH_GATES], pass->scratch[SCRATCH_SPARE]};
    }
    if (pass->kind != PASS_VALUES)
        take_derivatives(pass);
}

/* ---- Both halves ---- */

static inline Cells packed_cells(const Pass *pass, const Step *step, char *base, size_t count) {
    return (Cells){base, count, pass->vectors * step->cell_bytes, step->cell_bytes};
}

static inline Cells frame_cells(const Pass *pass, const Step *step, size_t slot, size_t count) {
    return (Cells){pass->frames + slot * pass->engine->vector_bytes, count, step->cell_bytes, pass->frame_bytes};
}

/* The last unit is the constant 1. */
static inline Cells inputs_of(const Pass *pass, const Step *step) {
    const size_t count = step->layer->inputs + 1;
    return step->layer->is_first ? frame_cells(pass, step, step->site->features, count)
                                 : packed_cells(pass, step, step[-1].trace.units, count);
}

static inline Cells gate_inputs_of(const Pass *pass, const Step *step) {
    return frame_cells(pass, step, step->site->gates, gate_rows(pass, step->layer));
}

static inline const char *coefficients_of(const Pass *pass, const Step *step) {
    return frame_cells(pass, step, step->site->coefficients, 0).base;
}

typedef struct {
    char *base;
    size_t stride;
} Matrix;

/* A product goes over its rows once for each few vectors, so a wide layer's are taken in bands that stay in cache. */
static inline void multiply_in_bands(const Pass *pass, Matrix c, Matrix a, Matrix b, size_t rows, size_t depth,
                                     size_t vectors, bool accumulate) {
    for (size_t row = 0; row < rows; row += BAND_ROWS)
        pass->engine->code->layers.product(c.base + row * c.stride, c.stride, a.base + row * a.stride, a.stride, b.base,
                                           b.stride, pdec_min(BAND_ROWS, rows - row), depth, vectors, accumulate);
}

static inline Matrix matrix_at(Cells cells, size_t vector) {
    return (Matrix){cells.base + vector * cells.vector_stride, cells.unit_stride};
}

/* to = weights * from, in one product where the tile's vectors lie side by side in both. */
static inline void multiply(const Pass *pass, const Step *step, Cells to, char *weights, size_t offset, Cells from,
                            bool accumulate) {
    const size_t bytes = pass->engine->number_bytes;
    const size_t together = to.vector_stride == from.vector_stride ? pass->vectors : 1;
    for (size_t v = 0; v < pass->vectors; v += together)
        multiply_in_bands(pass, matrix_at(to, v), (Matrix){weights + offset * bytes, from.count * bytes},
                          matrix_at(from, v), to.count, from.count, together * step->site->streams, accumulate);
}

/* ---- Forward ---- */

static void activate(const Pass *pass, const Step *step) {
    const Trace *trace = &step->trace;
    const PdecLayer *layer = step->layer;
    char *weights = pass->engine->forward;
    multiply(pass, step, packed_cells(pass, step, trace->sums, layer->outputs), weights, layer->offset,
             inputs_of(pass, step), false);
    if (layer->gates != PDEC_NONE)
        multiply(pass, step, packed_cells(pass, step, trace->gates, layer->outputs), weights, layer->gates,
                 gate_inputs_of(pass, step), false);
    step->rule->forward(trace->sums, trace->units, trace->saved, trace->gates, coefficients_of(pass, step),
                        pass->frame_bytes, layer->outputs, pass->vectors);
}

void pdec_layers_forward(const Pass *pass, size_t site) {
    bool has_outputs = false;
    for (const Step *step = pass->steps[site]; step < pass->steps[site + 1]; step++) {
        if (step->rule) {
            activate(pass, step);
            continue;
        }
        multiply(pass, step, frame_cells(pass, step, step->site->outputs, step->layer->outputs), pass->engine->forward,
                 step->layer->offset, inputs_of(pass, step), has_outputs);
        has_outputs = true;
    }
}

/* ---- Backward ---- */

/* With one output the roles can be swapped, which makes the inner loop the long one. */
static inline void add_by_lanes(const Pass *pass, const Step *step, size_t offset, Cells inputs, Cells adjoints) {
    const Cells a = adjoints.count == 1 ? adjoints : inputs, b = adjoints.count == 1 ? inputs : adjoints;
    const bool is_summed = pass->kind == PASS_GRADIENT;
    for (size_t v = 0; v < pass->vectors; v++)
        pass->engine->code->outers[step->site->outer](
            pass->derivatives + offset * pass->entry_bytes + (is_summed ? 0 : v * pass->engine->vector_bytes),
            pass->entry_bytes, matrix_at(a, v).base, a.unit_stride, a.count, matrix_at(b, v).base, b.unit_stride,
            b.count, is_summed || step->is_repeated);
}

static inline void add_over_lanes(const Pass *pass, const Step *step, const Derivatives *parts, Cells inputs,
                                  Cells adjoints) {
    const PdecAlgebra *algebra = &pass->engine->code->layers;
    const size_t across = pass->vectors * step->site->streams;
    const Matrix sums = {pass->derivatives + parts->summed, parts->summed_stride};
    const Matrix transposed = {pass->scratch[SCRATCH_SPARE], parts->summed_stride};
    algebra->transpose(transposed.base, transposed.stride, adjoints.base, adjoints.unit_stride, parts->summed_vectors,
                       across);
    multiply_in_bands(pass, sums, matrix_at(inputs, 0), transposed, inputs.count, across * algebra->lanes,
                      parts->summed_vectors, true);
}

static inline void add_derivatives(const Pass *pass, const Step *step, Cells adjoints) {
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

void pdec_layers_backward(const Pass *pass, size_t site) {
    for (size_t l = (size_t)(pass->steps[site + 1] - pass->steps[site]); l-- > 0;) {
        const Step *step = &pass->steps[site][l];
        const PdecLayer *layer = step->layer;
        if (layer->is_frozen)
            continue;
        const Cells adjoints = step->rule ? packed_cells(pass, step, pass->scratch[l % 2], layer->outputs)
                                          : frame_cells(pass, step, step->site->adjoints, layer->outputs);
        if (step->rule)
            step->rule->adjoint(step->trace.sums, adjoints.base, step->trace.saved, step->trace.gates,
                                coefficients_of(pass, step), pass->frame_bytes, layer->outputs, pass->vectors,
                                pass->scratch[SCRATCH_GATES]);
        add_derivatives(pass, step, adjoints);
        if (!layer->is_first && !layer[-1].is_frozen)
            multiply(pass, step, packed_cells(pass, step, pass->scratch[(l - 1) % 2], layer->inputs),
                     pass->engine->backward, layer->offset, adjoints, false);
    }
}

static void clear_entries(const Pass *pass, size_t first, size_t count) {
    for (size_t p = first; p < first + count; p++)
        memset(pass->derivatives + p * pass->entry_bytes, 0, pass->vectors * pass->engine->vector_bytes);
}

void pdec_layers_clear_rest(const Pass *pass) {
    const PdecModel *model = pass->engine->model;
    clear_entries(pass, 0, model->program->unknown_total);
    for (const PdecLayer *layer = model->layers; layer < model->layers + model->layer_count; layer++)
        if (!layer->is_frozen && first_site(pass->kernel, layer->network) == PDEC_NONE)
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

void pdec_layers_drain(const Pass *pass, double *gradient) {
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
