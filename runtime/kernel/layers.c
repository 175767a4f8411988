#include "kernel/layers.h"

#include "kernel/derivatives.h"

static const char *coefficients_of(const Pass *pass, const Step *step) {
    return frame_cells(pass, step, step->site->coefficients, 0).base;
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

static Cells scratch_cells(const Pass *pass, const Step *step, size_t buffer, size_t count) {
    return packed_cells(pass, step, pass->scratch[buffer], count);
}

static void apply_rule(const Pass *pass, const Step *step, PdecActivate *routine, char *units) {
    routine(pass->scratch[SCRATCH_SUMS], pass->scratch[SCRATCH_GATES], units, step->trace.slopes,
            step->trace.gate_slopes, pass->scratch[SCRATCH_SPARE], coefficients_of(pass, step), pass->frame_bytes,
            step->layer->outputs, pass->vectors);
}

static void activate(const Pass *pass, const Step *step) {
    const PdecLayer *layer = step->layer;
    char *weights = pass->engine->forward;
    multiply(pass, step, scratch_cells(pass, step, SCRATCH_SUMS, layer->outputs), weights, layer->offset,
             inputs_of(pass, step), false);
    if (layer->gates != PDEC_NONE)
        multiply(pass, step, scratch_cells(pass, step, SCRATCH_GATES, layer->outputs), weights, layer->gates,
                 gate_inputs_of(pass, step), false);
    apply_rule(pass, step, step->trace.slopes ? step->rule->tracing : step->rule->forward, step->trace.units);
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

void pdec_layers_backward(const Pass *pass, size_t site) {
    for (size_t l = (size_t)(pass->steps[site + 1] - pass->steps[site]); l-- > 0;) {
        const Step *step = &pass->steps[site][l];
        const PdecLayer *layer = step->layer;
        if (layer->is_frozen)
            continue;
        const Cells adjoints = step->rule ? scratch_cells(pass, step, SCRATCH_SUMS, layer->outputs)
                                          : frame_cells(pass, step, step->site->adjoints, layer->outputs);
        if (step->rule)
            apply_rule(pass, step, step->rule->adjoint, pass->scratch[SCRATCH_UNITS]);
        pdec_derivatives_add(pass, step, adjoints);
        if (!layer->is_first && !layer[-1].is_frozen)
            multiply(pass, step, scratch_cells(pass, step, SCRATCH_UNITS, layer->inputs), pass->engine->backward,
                     layer->offset, adjoints, false);
    }
}
