#include "kernel/pass.h"

#include "base/memory.h"
#include "kernel/derivatives.h"
#include "kernel/layers.h"

#include <stdlib.h>
#include <string.h>

enum {
    FULL_ROW = 3,            /* vectors in a unit's cells that a product needs to keep the processor busy */
    LONG_ROW = 12,           /* likewise, beyond which a longer tile gains nothing */
    LONGEST_ROW = 18,        /* unless the weights come from memory for each tile */
    FAR_BYTES = 4 << 20,     /* of such weights, which are kept twice and have their sums besides */
    CACHED_BYTES = 64 << 10, /* of one site's cells */
    CELLS_PER_WEIGHT = 4,    /* where weights are many, fetching them less often is worth that many more cells */
    MOST_ROOMY_SITES = 8     /* more than these, such as an integral's nodes, share their room */
};

void *pdec_buffer_take(Buffer *buffer, size_t count, size_t size) {
    if (!buffer->memory || buffer->size < count * size) {
        free(buffer->memory);
        *buffer = (Buffer){pdec_allocate(count, size), count * size};
    }
    return buffer->memory;
}

void *pdec_workspace_take(Workspace *workspace, size_t count, size_t size) {
    if (workspace->taken == workspace->count) {
        const size_t capacity = 2 * workspace->count + 16;
        workspace->buffers = pdec_reallocate(workspace->buffers, capacity, sizeof *workspace->buffers);
        while (workspace->count < capacity)
            workspace->buffers[workspace->count++] = (Buffer){};
    }
    return pdec_buffer_take(&workspace->buffers[workspace->taken++], count, size);
}

static size_t tile_vectors(const PdecEngine *engine, const PdecKernel *kernel) {
    const PdecModel *model = engine->model;
    const size_t sites = kernel->site_count;
    size_t streams = 0, units = 0;
    for (size_t s = 0; s < sites; s++)
        streams += kernel->sites[s].streams;
    for (size_t l = 0; l < model->layer_count; l++)
        units += model->layers[l].outputs;
    if (streams == 0 || units == 0)
        return FULL_ROW;
    const size_t weight_bytes = model->weight_count * engine->number_bytes;
    const size_t room = pdec_max(CACHED_BYTES, CELLS_PER_WEIGHT * weight_bytes);
    const size_t fitting = pdec_min(sites, MOST_ROOMY_SITES) * room / (2 * units * streams * engine->vector_bytes);
    const size_t wanted = pdec_ceil_divide((weight_bytes > FAR_BYTES ? LONGEST_ROW : LONG_ROW) * sites, streams);
    return pdec_max(pdec_ceil_divide(FULL_ROW * sites, streams), pdec_min(fitting, wanted));
}

Pass pdec_pass_begin(const PdecEngine *engine, Workspace *workspace, const PdecBatch *batch, PassKind kind) {
    const PdecKernel *kernel = &engine->program->kernels[batch->kernel];
    Pass pass = {.engine = engine, .workspace = workspace, .kernel = kernel, .kind = kind};
    workspace->taken = 0;
    pass.capacity = kind == PASS_ROWS ? pdec_ceil_divide(LINE_POINTS, engine->lanes) : tile_vectors(engine, kernel);
    pass.frame_bytes = kernel->frame_size * engine->vector_bytes;
    pass.frames = pdec_workspace_take(workspace, pass.capacity, pass.frame_bytes);
    const size_t stride = pass.capacity * engine->lanes;
    const size_t adjoint_rows = kernel->component_count + engine->program->unknown_total + kernel->input_count;
    pass.values = pdec_workspace_take(workspace, kernel->component_count * stride, sizeof(double));
    pass.tile = (PdecTile){.batch = batch,
                           .stride = stride,
                           .values = pass.values,
                           .adjoints = pdec_workspace_take(workspace, adjoint_rows * stride, sizeof(double))};
    pdec_steps_prepare(&pass);
    if (kind != PASS_VALUES)
        pdec_derivatives_prepare(&pass);
    return pass;
}

static void run_map(const Pass *pass, size_t map, double *rows) {
    const PdecEngine *engine = pass->engine;
    const PdecTile *tile = &pass->tile;
    for (size_t v = 0; v < pass->vectors; v++)
        engine->code->maps[map](&engine->context, tile->batch->columns + tile->first + v * engine->lanes,
                                tile->batch->stride, rows + v * engine->lanes, tile->stride,
                                pass->frames + v * pass->frame_bytes);
}

void pdec_pass_forward(Pass *pass, size_t first, size_t count) {
    const PdecKernel *kernel = pass->kernel;
    pass->tile.first = first;
    pass->tile.count = count;
    pass->vectors = pdec_ceil_divide(count, pass->engine->lanes);
    for (size_t stage = 0, site = 0; stage < kernel->stage_count; stage++) {
        run_map(pass, kernel->seeds[stage], pass->values);
        for (; site < kernel->site_count && kernel->sites[site].stage == stage; site++)
            pdec_layers_forward(pass, site);
    }
    run_map(pass, kernel->residual, pass->values);
}

void pdec_pass_weigh(Pass *pass, PdecWeigh *weigh, const void *context) {
    memset(pass->tile.adjoints, 0, pass->kernel->component_count * pass->tile.stride * sizeof(double));
    weigh(context, &pass->tile);
}

void pdec_pass_backward(Pass *pass) {
    run_map(pass, pass->kernel->adjoint, pass->tile.adjoints);
    for (size_t site = 0; site < pass->kernel->site_count; site++)
        pdec_layers_backward(pass, site);
}
