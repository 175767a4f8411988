#include "kernel/pass.h"

#include "base/memory.h"
#include "kernel/layers.h"

#include <stdlib.h>
#include <string.h>

enum {
    FULL_BLOCK = 3,           /* vectors that a product needs to keep the processor busy */
    LONG_BLOCK = 12,          /* vectors that make it worth fetching weights from beyond the core's own cache */
    CACHED_BYTES = 192 << 10, /* of weights, of which a gradient has three copies */
    MOST_TILED_SITES = 8
};

void *pdec_workspace_take(Workspace *workspace, size_t count, size_t size) {
    if (workspace->taken == workspace->count) {
        const size_t capacity = 2 * workspace->count + 16;
        workspace->buffers = pdec_reallocate(workspace->buffers, capacity, sizeof *workspace->buffers);
        while (workspace->count < capacity)
            workspace->buffers[workspace->count++] = (struct Buffer){0};
    }
    struct Buffer *buffer = &workspace->buffers[workspace->taken++];
    if (!buffer->memory || buffer->size < count * size) {
        free(buffer->memory);
        *buffer = (struct Buffer){pdec_allocate(count, size), count * size};
    }
    return buffer->memory;
}

size_t pdec_pass_capacity(const PdecEngine *engine, const PdecKernel *kernel, PassKind kind) {
    if (kind == PASS_ROWS || kernel->site_count > MOST_TILED_SITES)
        return 1;
    size_t streams = 1;
    for (size_t s = 0; s < kernel->site_count; s++)
        streams = pdec_max(streams, kernel->sites[s].streams);
    const bool is_cached = engine->model->weight_count * engine->number_bytes <= CACHED_BYTES;
    return pdec_ceil_divide(is_cached ? FULL_BLOCK : LONG_BLOCK, streams);
}

Pass pdec_pass_begin(const PdecEngine *engine, Workspace *workspace, const PdecBatch *batch, PassKind kind) {
    const PdecKernel *kernel = &engine->program->kernels[batch->kernel];
    Pass pass = {.engine = engine, .workspace = workspace, .kernel = kernel, .kind = kind};
    workspace->taken = 0;
    pass.capacity = pdec_pass_capacity(engine, kernel, kind);
    pass.frame_bytes = kernel->frame_size * engine->vector_bytes;
    pass.frames = pdec_workspace_take(workspace, pass.capacity, pass.frame_bytes);
    const size_t stride = pass.capacity * engine->lanes;
    const size_t adjoint_rows = kernel->component_count + engine->program->unknown_total + kernel->input_count;
    pass.values = pdec_workspace_take(workspace, kernel->component_count * stride, sizeof(double));
    pass.tile = (PdecTile){.batch = batch,
                           .stride = stride,
                           .values = pass.values,
                           .adjoints = pdec_workspace_take(workspace, adjoint_rows * stride, sizeof(double))};
    pdec_layers_prepare(&pass);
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
