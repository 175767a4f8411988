#include "kernel/steps.h"

size_t pdec_first_site(const PdecKernel *kernel, size_t network) {
    for (size_t s = 0; s < kernel->site_count; s++)
        if (kernel->sites[s].network == network)
            return s;
    return PDEC_NONE;
}

static Step step_of(const Pass *pass, size_t site, const PdecLayer *layer) {
    const PdecSite *laid = &pass->kernel->sites[site];
    Step step = {laid, layer, .cell_bytes = laid->streams * pass->engine->vector_bytes};
    step.rule = layer->activation == PDEC_HEAD ? nullptr : &pass->engine->code->rules[laid->rules[layer->activation]];
    step.is_repeated = pdec_first_site(pass->kernel, layer->network) < site;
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

static char *take_cells(const Pass *pass, size_t units, size_t cell_bytes) {
    return pdec_workspace_take(pass->workspace, units * pass->capacity + PDEC_CELLS_AT_ONCE, cell_bytes);
}

static size_t saved_bytes(const Pass *pass, const Step *step) {
    return step->rule->saved_count * pass->engine->vector_bytes;
}

static Trace take_trace(const Pass *pass, const Step *step) {
    const size_t units = step->layer->outputs;
    if (!step->rule || pass->kind == PASS_VALUES)
        return (Trace){.units = pass->scratch[SCRATCH_UNITS]};
    Trace trace = {.units = take_cells(pass, units + 1, step->cell_bytes)};
    if (!step->layer->is_frozen)
        trace.slopes = take_cells(pass, units, step->cell_bytes);
    if (!step->layer->is_frozen && step->layer->gates != PDEC_NONE)
        trace.gate_slopes = take_cells(pass, units, step->cell_bytes);
    return trace;
}

/* Without a backward half, all layers of all sites work in the same buffers, which stay in the first cache. */
void pdec_steps_prepare(Pass *pass) {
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
    for (Step *step = first; step < end; step++)
        step->trace = take_trace(pass, step);
}
