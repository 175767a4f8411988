/* The layers that a tile goes through, and where their cells are. For this room alone. */
#ifndef PDEC_KERNEL_STEPS_H
#define PDEC_KERNEL_STEPS_H

#include "base/memory.h"
#include "kernel/pass.h"

enum {
    BAND_ROWS = 96,  /* of weights in one product: whole blocks on every target */
    BAND_DEPTH = 104 /* of one product, so that a few vectors of that many rows stay in the first cache */
};

/* What the forward half leaves behind at a hidden layer. */
typedef struct {
    char *units, *slopes, *gate_slopes; /* the slopes are nullptr where no backward half needs them */
} Trace;

struct Step {
    const PdecSite *site;
    const PdecLayer *layer;
    const PdecRule *rule; /* nullptr for a head */
    size_t cell_bytes;
    bool is_repeated; /* an earlier site has the same layer */
    Trace trace;
};

/* The cells of a layer's units: unit u of the tile's vector v is at base + u * unit_stride + v * vector_stride. */
typedef struct {
    char *base;
    size_t count, unit_stride, vector_stride;
} Cells;

typedef struct {
    char *base;
    size_t stride;
} Matrix;

/* Lists the pass's steps, and takes their buffers from the workspace. */
void pdec_steps_prepare(Pass *pass);

/* The first site that calls a network, or PDEC_NONE. */
size_t pdec_first_site(const PdecKernel *kernel, size_t network);

static inline size_t gate_rows(const Pass *pass, const PdecLayer *layer) {
    return layer->gates == PDEC_NONE ? 0 : pass->engine->program->networks[layer->network].gate_count + 1;
}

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

static inline Matrix matrix_at(Cells cells, size_t vector) {
    return (Matrix){cells.base + vector * cells.vector_stride, cells.unit_stride};
}

/* A product goes over its rows once for each few vectors, so a wide layer's are taken in bands that stay in cache. */
static inline void multiply_in_bands(const Pass *pass, Matrix c, Matrix a, Matrix b, size_t rows, size_t depth,
                                     size_t vectors, bool accumulate) {
    const PdecEngine *engine = pass->engine;
    const size_t step = depth <= BAND_DEPTH ? depth : pdec_ceil_divide(depth, pdec_ceil_divide(depth, BAND_DEPTH));
    for (size_t row = 0; row < rows; row += BAND_ROWS)
        for (size_t k = 0; k < depth; k += step)
            engine->code->layers.product(c.base + row * c.stride, c.stride,
                                         a.base + row * a.stride + k * engine->number_bytes, a.stride,
                                         b.base + k * b.stride, b.stride, pdec_min(BAND_ROWS, rows - row),
                                         pdec_min(step, depth - k), vectors, accumulate || k > 0);
}

#endif
