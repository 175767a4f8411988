/* Points as a kernel reads them. */
#ifndef PDEC_POINTS_BATCH_H
#define PDEC_POINTS_BATCH_H

#include "points/instance.h"

typedef struct PdecBatch {
    size_t kernel;
    size_t count;
    size_t stride; /* doubles from one column to the next: whole vectors, so that maps need no masks */
    size_t column_count;
    double *columns; /* the coordinates, the kernel's inputs, its hoisted values */
    double *weights; /* of the quadrature: a weighted sum is a mean over the place */
    /* For each input that is an integral: its quadrature, whose weights carry the measure; else nullptr. The points of
     * the quadrature are in equal runs: one for each point of this batch, or one for them all. The batch owns it. */
    struct PdecBatch **integrals;
    size_t input_count;
    size_t runs; /* where this batch is a quadrature */
} PdecBatch;

/* With weights of 1 / count. Fill in the coordinates and inputs, then hoist. */
PdecBatch *pdec_batch_create(const PdecProgram *program, size_t kernel, size_t count);
void pdec_batch_destroy(PdecBatch *batch);

/* Fills the spare lanes of some columns. */
void pdec_batch_pad(const PdecBatch *batch, size_t first_column, size_t column_count);

/* Pads the last vector and computes the hoisted columns. */
void pdec_batch_hoist(const PdecInstance *instance, PdecBatch *batch);

/* Fills `to` with the points of `from` at `indices` (nullptr: the first ones), ready to run. It may be for another
 * kernel with the same inputs, such as a term's size. The weights of `to` are left alone. */
void pdec_batch_gather(const PdecInstance *instance, PdecBatch *to, const PdecBatch *from, const size_t *indices);

/* Likewise for a batch of the same kernel, without integrals, and only for a share of its points. */
void pdec_batch_gather_share(PdecBatch *to, const PdecBatch *from, const size_t *indices, PdecShare share);

/* Copies the coordinates of one point. */
void pdec_batch_point(const PdecProgram *program, const PdecBatch *batch, size_t index, double *point);

static inline double *pdec_batch_column(const PdecBatch *batch, size_t column) {
    return batch->columns + column * batch->stride;
}

#endif
