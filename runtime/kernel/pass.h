/* One thread's way through a kernel, a tile at a time. A tile is a few vectors of points; all that it needs between the
 * forward and the backward half stays in that thread's cache. For this room alone. */
#ifndef PDEC_KERNEL_PASS_H
#define PDEC_KERNEL_PASS_H

#include "kernel/engine.h"

enum {
    LINE_POINTS = PDEC_ALIGNMENT / sizeof(double) /* a tile of rows fills whole cache lines of a Jacobian */
};

/* Memory that is kept from one call to the next. */
typedef struct {
    void *memory;
    size_t size;
} Buffer;

/* Buffers that a thread keeps, handed out in the order in which they are asked for. */
typedef struct {
    Buffer *buffers;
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
    Buffer shares; /* of a gradient, from the parts of a sweep */
};

/* One layer of one call site. */
typedef struct Step Step;

/* Where one layer's part of a pass's derivatives is. */
typedef struct Derivatives Derivatives;

/* Buffers that hold the cells of any layer, or their adjoints. */
enum {
    SCRATCH_SUMS,
    SCRATCH_GATES,
    SCRATCH_UNITS,
    SCRATCH_SPARE,
    SCRATCH_COUNT
};

typedef enum {
    PASS_VALUES,
    PASS_GRADIENT, /* derivatives by the weights are summed over points */
    PASS_ROWS      /* each lane keeps its own: `derivatives` is [parameter][point], and is overwritten */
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
    Step **steps; /* for each site its first one, then the end of them all */
    char *scratch[SCRATCH_COUNT];
    char *derivatives;
    size_t entry_bytes; /* from one derivative that is kept by lanes to the next */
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
void *pdec_buffer_take(Buffer *buffer, size_t count, size_t size);
void *pdec_workspace_take(Workspace *workspace, size_t count, size_t size);

Pass pdec_pass_begin(const PdecEngine *engine, Workspace *workspace, const PdecBatch *batch, PassKind kind);

/* Computes the values at `count` points. */
void pdec_pass_forward(Pass *pass, size_t first, size_t count);

/* Zeroes the tile's adjoints and lets `weigh` set them. */
void pdec_pass_weigh(Pass *pass, PdecWeigh *weigh, const void *context);

/* Takes the derivatives by the layers' weights into `derivatives`. Those by the unknowns and the inputs are left in the
 * rows after the tile's adjoints. */
void pdec_pass_backward(Pass *pass);

#endif
