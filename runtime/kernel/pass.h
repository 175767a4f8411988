/* One thread's way through a kernel, a tile at a time. A tile is a few vectors of points; all that it needs between the
 * forward and the backward half stays in that thread's cache. For this room alone. */
#ifndef PDEC_KERNEL_PASS_H
#define PDEC_KERNEL_PASS_H

#include "kernel/engine.h"

/* Buffers that a thread keeps from one call to the next, handed out in the order in which they are asked for. */
typedef struct {
    struct Buffer {
        void *memory;
        size_t size;
    } * buffers;
    size_t count, taken;
} Workspace;

struct PdecEngine {
    const PdecProgram *program;
    const PdecCode *code;
    const PdecInstance *instance;
    size_t lanes, number_bytes, vector_bytes;
    double *scalars;
    PdecContext context;
    PdecModel *model;
    /* The weights in the layers' precision, at the model's offsets: as they are for the backward products, and with
     * each matrix transposed for the forward ones. */
    char *backward, *forward;
    Workspace *workspaces;
    size_t workspace_count;
};

/* The cells of a layer's units: unit u of the tile's vector v is at base + u * unit_stride + v * vector_stride. */
typedef struct {
    char *base;
    size_t count, unit_stride, vector_stride;
} Cells;

/* What the forward half leaves behind at one layer of one site. */
typedef struct {
    Cells sums, units, gates;
    char *saved;
} Trace;

/* Where one layer's part of a pass's derivatives is, in bytes. */
typedef struct {
    size_t summed, summed_count, summed_stride; /* [input][output] for the first outputs */
    size_t by_lanes;                            /* [input][output][lane] for the others */
    size_t gates;                               /* likewise */
} Derivatives;

typedef enum {
    PASS_VALUES,
    PASS_GRADIENT, /* derivatives by the weights are summed over points */
    PASS_ROWS      /* each lane keeps its own: `derivatives` is [parameter][lane] */
} PassKind;

typedef struct {
    const PdecEngine *engine;
    Workspace *workspace;
    const PdecKernel *kernel;
    PassKind kind;
    size_t capacity, vectors; /* in a full tile, and in this one */
    PdecTile tile;
    double *values;
    char *frames; /* one for each vector */
    size_t frame_bytes;
    Trace *traces;                     /* [site][layer] */
    char *adjoints[2], *gate_adjoints; /* of the layer at hand and the one before it */
    char *transposed;
    char *derivatives;
    Derivatives *parts; /* for each layer */
} Pass;

/* Arrays in the layers' precision. */
static inline double pdec_number_get(const PdecEngine *engine, const void *numbers, size_t index) {
    return engine->number_bytes == sizeof(float) ? ((const float *)numbers)[index] : ((const double *)numbers)[index];
}

static inline void pdec_number_set(const PdecEngine *engine, void *numbers, size_t index, double value) {
    if (engine->number_bytes == sizeof(float))
        ((float *)numbers)[index] = (float)value;
    else
        ((double *)numbers)[index] = value;
}

/* Not zeroed. */
void *pdec_workspace_take(Workspace *workspace, size_t count, size_t size);

/* How many vectors make a tile. */
size_t pdec_pass_capacity(const PdecEngine *engine, const PdecKernel *kernel, PassKind kind);

Pass pdec_pass_begin(const PdecEngine *engine, Workspace *workspace, const PdecBatch *batch, PassKind kind);

/* Computes the values at `count` points. */
void pdec_pass_forward(Pass *pass, size_t first, size_t count);

/* Zeroes the tile's adjoints and lets `weigh` set them. */
void pdec_pass_weigh(Pass *pass, PdecWeigh *weigh, const void *context);

/* Adds the derivatives by the layers' weights to `derivatives`. Those by the unknowns and the inputs are left in the
 * rows after the tile's adjoints. */
void pdec_pass_backward(Pass *pass);

#endif
