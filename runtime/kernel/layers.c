#include "kernel/layers.h"

#include "base/memory.h"

#include <string.h>

/* ---- Layout ---- */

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
        *offset = layer->offset * engine->vector_bytes;
    else if (!layer->is_first && layer->activation != PDEC_HEAD)
        parts.summed_count = layer->outputs - (4 * spare <= engine->lanes ? spare : 0);
    parts.summed_stride = pdec_ceil_divide(parts.summed_count, engine->lanes) * engine->vector_bytes;
    parts.summed = *offset;
    parts.by_lanes = parts.summed + (layer->inputs + 1) * parts.summed_stride;
    parts.gates = parts.by_lanes + (layer->inputs + 1) * (layer->outputs - parts.summed_count) * engine->vector_bytes;
    *offset = parts.gates + gate_rows(pass, layer) * layer->outputs * engine->vector_bytes;
    return parts;
}

static Cells packed_cells(const Pass *pass, char *base, size_t count, size_t streams) {
    const size_t cell = streams * pass->engine->vector_bytes;
    return (Cells){base, count, pass->capacity * cell, cell};
}

static Cells take_cells(const Pass *pass, size_t count, size_t streams) {
    Cells cells = packed_cells(pass, NULL, count, streams);
    cells.base = pdec_workspace_take(pass->workspace, count, cells.unit_stride);
    return cells;
}

static Cells frame_cells(const Pass *pass, const PdecSite *site, size_t slot, size_t count) {
    const size_t bytes = pass->engine->vector_bytes;
    return (Cells){pass->frames + slot * bytes, count, site->streams * bytes, pass->frame_bytes};
}

static char *vector_of(Cells cells, size_t vector) {
    return cells.base + vector * cells.vector_stride;
}

/* The last unit is the constant 1, so that a bias is one more row of weights. */
static void write_bias_unit(const Pass *pass, Cells units) {
    char *unit = units.base + (units.count - 1) * units.unit_stride;
    memset(unit, 0, units.unit_stride);
    for (size_t v = 0; v < pass->capacity; v++)
        for (size_t lane = 0; lane < pass->engine->lanes; lane++)
            pdec_number_set(pass->engine, unit + v * units.vector_stride, lane, 1);
}

static Trace take_trace(const Pass *pass, const PdecSite *site, const PdecLayer *layer) {
    const size_t saved_count = pass->engine->code->rules[site->rules[layer->activation]].saved_count;
    Trace trace;
    trace.sums = take_cells(pass, layer->outputs, site->streams);
    trace.units = take_cells(pass, layer->outputs + 1, site->streams);
    trace.gates = layer->gates == PDEC_NONE ? trace.sums : take_cells(pass, layer->outputs, site->streams);
    trace.saved = take_cells(pass, layer->outputs, saved_count).base;
    write_bias_unit(pass, trace.units);
    return trace;
}

static void take_derivatives(Pass *pass) {
    const PdecModel *model = pass->engine->model;
    size_t bytes = 0;
    pass->parts = pdec_workspace_take(pass->workspace, model->layer_count, sizeof(Derivatives));
    for (size_t l = 0; l < model->layer_count; l++)
        if (!model->layers[l].is_frozen)
            pass->parts[l] = derivatives_of(pass, &model->layers[l], &bytes);
    if (pass->kind == PASS_ROWS)
        bytes = model->parameter_count * pass->engine->vector_bytes;
    pass->derivatives = memset(pdec_workspace_take(pass->workspace, bytes, 1), 0, bytes);
}

void pdec_layers_prepare(Pass *pass) {
    const PdecModel *model = pass->engine->model;
    const PdecKernel *kernel = pass->kernel;
    size_t widest = 0, streams = 0;
    pass->traces = pdec_workspace_take(pass->workspace, kernel->site_count * model->layer_count, sizeof(Trace));
    for (size_t s = 0; s < kernel->site_count; s++)
        for (size_t l = 0; l < model->layer_count; l++) {
            const PdecLayer *layer = &model->layers[l];
            if (layer->network != kernel->sites[s].network || layer->activation == PDEC_HEAD)
                continue;
            pass->traces[s * model->layer_count + l] = take_trace(pass, &kernel->sites[s], layer);
            widest = pdec_max(widest, pdec_round_up(layer->outputs, pass->engine->lanes));
            streams = pdec_max(streams, kernel->sites[s].streams);
        }
    if (pass->kind == PASS_VALUES)
        return;
    pass->adjoints[0] = take_cells(pass, widest, streams).base;
    pass->adjoints[1] = take_cells(pass, widest, streams).base;
    pass->gate_adjoints = take_cells(pass, widest, streams).base;
    pass->transposed = take_cells(pass, widest, streams).base;
    take_derivatives(pass);
}

/* ---- Both halves ---- */

/* One layer of one site. */
typedef struct {
    const Pass *pass;
    const PdecSite *site;
    const PdecLayer *layer;
    const Trace *trace;
    size_t index;
} Step;

static Step step_at(const Pass *pass, size_t site, size_t layer) {
    const PdecModel *model = pass->engine->model;
    return (Step){pass, &pass->kernel->sites[site], &model->layers[layer],
                  &pass->traces[site * model->layer_count + layer], layer};
}

static Cells inputs_of(const Step *step) {
    return step->layer->is_first ? frame_cells(step->pass, step->site, step->site->features, step->layer->inputs + 1)
                                 : step->trace[-1].units;
}

static Cells gate_inputs_of(const Step *step) {
    return frame_cells(step->pass, step->site, step->site->gates, gate_rows(step->pass, step->layer));
}

static const PdecRule *rule_of(const Step *step) {
    return &step->pass->engine->code->rules[step->site->rules[step->layer->activation]];
}

static char *saved_of(const Step *step, size_t vector) {
    return step->trace->saved +
           vector * step->layer->outputs * rule_of(step)->saved_count * step->pass->engine->vector_bytes;
}

static const char *coefficients_of(const Step *step, size_t vector) {
    return vector_of(frame_cells(step->pass, step->site, step->site->coefficients, 0), vector);
}

/* to = weights * from, in one product where the tile's vectors lie side by side in both. */
static void multiply(const Step *step, Cells to, const char *weights, size_t offset, Cells from, bool accumulate) {
    const Pass *pass = step->pass;
    const PdecEngine *engine = pass->engine;
    const size_t streams = step->site->streams, cell = streams * engine->vector_bytes;
    const size_t together = to.vector_stride == cell && from.vector_stride == cell ? pass->vectors : 1;
    for (size_t v = 0; v < pass->vectors; v += together)
        engine->code->layers.product(vector_of(to, v), to.unit_stride, weights + offset * engine->number_bytes,
                                     from.count * engine->number_bytes, vector_of(from, v), from.unit_stride, to.count,
                                     from.count, together * streams, accumulate);
}

/* ---- Forward ---- */

static void activate(const Step *step) {
    const Trace *trace = step->trace;
    const char *weights = step->pass->engine->forward;
    multiply(step, trace->sums, weights, step->layer->offset, inputs_of(step), false);
    if (step->layer->gates != PDEC_NONE)
        multiply(step, trace->gates, weights, step->layer->gates, gate_inputs_of(step), false);
    for (size_t v = 0; v < step->pass->vectors; v++)
        rule_of(step)->forward(vector_of(trace->sums, v), vector_of(trace->units, v), saved_of(step, v),
                               vector_of(trace->gates, v), coefficients_of(step, v), trace->sums.count,
                               trace->sums.unit_stride);
}

void pdec_layers_forward(const Pass *pass, size_t site) {
    bool has_outputs = false;
    for (size_t l = 0; l < pass->engine->model->layer_count; l++) {
        const Step step = step_at(pass, site, l);
        if (step.layer->network != step.site->network)
            continue;
        if (step.layer->activation != PDEC_HEAD) {
            activate(&step);
            continue;
        }
        multiply(&step, frame_cells(pass, step.site, step.site->outputs, step.layer->outputs), pass->engine->forward,
                 step.layer->offset, inputs_of(&step), has_outputs);
        has_outputs = true;
    }
}

/* ---- Backward ---- */

static void add_by_lanes(const Step *step, char *derivatives, Cells inputs, Cells adjoints) {
    for (size_t v = 0; v < step->pass->vectors; v++)
        step->pass->engine->code->outers[step->site->outer](derivatives, vector_of(inputs, v), inputs.unit_stride,
                                                            inputs.count, vector_of(adjoints, v), adjoints.unit_stride,
                                                            adjoints.count);
}

static void add_over_lanes(const Step *step, const Derivatives *parts, Cells inputs, Cells adjoints) {
    const Pass *pass = step->pass;
    const PdecAlgebra *algebra = &pass->engine->code->layers;
    const size_t across = pass->vectors * step->site->streams, stride = parts->summed_stride;
    const size_t down = stride / pass->engine->vector_bytes;
    algebra->transpose(pass->transposed, stride, adjoints.base, adjoints.unit_stride, down, across);
    algebra->product(pass->derivatives + parts->summed, stride, inputs.base, inputs.unit_stride, pass->transposed,
                     stride, inputs.count, across * algebra->lanes, down, true);
}

static void add_derivatives(const Step *step, Cells adjoints) {
    const Pass *pass = step->pass;
    const Derivatives *parts = &pass->parts[step->index];
    if (parts->summed_count)
        add_over_lanes(step, parts, inputs_of(step), adjoints);
    adjoints.base += parts->summed_count * adjoints.unit_stride;
    adjoints.count -= parts->summed_count;
    if (adjoints.count)
        add_by_lanes(step, pass->derivatives + parts->by_lanes, inputs_of(step), adjoints);
    if (step->layer->gates != PDEC_NONE)
        add_by_lanes(step, pass->derivatives + parts->gates, gate_inputs_of(step),
                     packed_cells(pass, pass->gate_adjoints, step->layer->outputs, step->site->streams));
}

static void activate_adjoint(const Step *step, Cells adjoints) {
    const Trace *trace = step->trace;
    for (size_t v = 0; v < step->pass->vectors; v++)
        rule_of(step)->adjoint(vector_of(trace->sums, v), vector_of(adjoints, v), saved_of(step, v),
                               vector_of(trace->gates, v), step->pass->gate_adjoints + v * adjoints.vector_stride,
                               coefficients_of(step, v), adjoints.count, adjoints.unit_stride);
}

void pdec_layers_backward(const Pass *pass, size_t site) {
    for (size_t l = pass->engine->model->layer_count; l-- > 0;) {
        const Step step = step_at(pass, site, l);
        const PdecLayer *layer = step.layer;
        if (layer->network != step.site->network || layer->is_frozen)
            continue;
        Cells adjoints = packed_cells(pass, pass->adjoints[l % 2], layer->outputs, step.site->streams);
        if (layer->activation == PDEC_HEAD)
            adjoints = frame_cells(pass, step.site, step.site->adjoints, layer->outputs);
        else
            activate_adjoint(&step, adjoints);
        add_derivatives(&step, adjoints);
        if (!layer->is_first && !layer[-1].is_frozen)
            multiply(&step, packed_cells(pass, pass->adjoints[(l - 1) % 2], layer->inputs, step.site->streams),
                     pass->engine->backward, layer->offset, adjoints, false);
    }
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
        drain_rows(engine, gradient + layer->offset + parts->summed_count, width, pass->derivatives + parts->by_lanes,
                   rest * engine->vector_bytes, layer->inputs + 1, rest, engine->lanes);
        if (layer->gates != PDEC_NONE)
            drain_rows(engine, gradient + layer->gates, width, pass->derivatives + parts->gates,
                       width * engine->vector_bytes, gate_rows(pass, layer), width, engine->lanes);
    }
}
