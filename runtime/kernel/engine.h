/* Kernels on whole batches, on all of OpenMP's threads. The points are cut into fixed ranges, whose sums are added in a
 * fixed order in f64, so equal inputs and thread counts give equal bits. Memory does not grow with the batch.
 *
 * Where the instance has ranks, each takes a share of the points, and all get the whole result. So all must make the
 * same calls, and a PdecWeigh sees its own rank's points alone.
 *
 * Derivatives are by the model's `parameter_count` leading weights. Arrays of values are [component][point], with the
 * batch's stride. */
#ifndef PDEC_KERNEL_ENGINE_H
#define PDEC_KERNEL_ENGINE_H

#include "network/model.h"
#include "points/batch.h"

typedef struct PdecEngine PdecEngine;

/* A few points of a batch on their way through a kernel. */
typedef struct {
    const PdecBatch *batch;
    size_t first, count;  /* the points */
    size_t stride;        /* of the two arrays below, which are [component][point - first] */
    const double *values; /* in the user's units */
    double *adjoints;     /* zero on entry */
    double *sums;         /* its range's own share of what the caller adds up; gradients only */
    size_t row;           /* which of each point's rows is wanted; Jacobians only */
} PdecTile;

/* Sets the tile's adjoints: how much of each component's gradient to take at each point. Runs on several threads. */
typedef void PdecWeigh(const void *context, const PdecTile *tile);

PdecEngine *pdec_engine_create(const PdecInstance *instance);
void pdec_engine_destroy(PdecEngine *engine);

/* Takes a copy of the model, of any shape, in the form that the routines read. Call it after every change. */
void pdec_engine_load(PdecEngine *engine, const PdecModel *model);

void pdec_engine_values(PdecEngine *engine, const PdecBatch *batch, double *values);

/* The fused loss and gradient. Adds the weighed sum of all gradients to `gradient`, and what `weigh` adds up to the
 * `sum_count` entries of `sums`. With a nullptr `gradient` only the forward half runs. */
void pdec_engine_gradient(PdecEngine *engine, const PdecBatch *batch, PdecWeigh *weigh, const void *context,
                          double *sums, size_t sum_count, double *gradient);

/* Rows of the Jacobian for a range of points. Each point has `rows` of them, each a mix of the components' gradients
 * that `weigh` chooses. */
typedef struct {
    size_t first, count; /* `first` is a multiple of PDEC_MAX_LANES */
    size_t rows;
    PdecWeigh *weigh; /* nullptr: row c is component c's gradient */
    const void *context;
} PdecRows;

/* Writes row r of point i to jacobian[parameter * stride + r * count + i - first]. This call alone leaves the
 * other ranks out, so that each can ask for rows of its own. */
void pdec_engine_jacobian(PdecEngine *engine, const PdecBatch *batch, PdecRows rows, double *jacobian, size_t stride);

/* The squared length of each of those rows, at lengths[r * count + i - first]. */
void pdec_engine_row_lengths(PdecEngine *engine, const PdecBatch *batch, PdecRows rows, double *lengths);

/* Those rows times `direction`, at products[r * count + i - first]. */
void pdec_engine_jv(PdecEngine *engine, const PdecBatch *batch, PdecRows rows, const double *direction,
                    double *products);

/* Both in one pass: all the lengths, then all the products. */
void pdec_engine_lengths_and_jv(PdecEngine *engine, const PdecBatch *batch, PdecRows rows, const double *direction,
                                double *results);

/* Adds the components' Jacobian, transposed, times `vector` to `product`. */
void pdec_engine_jtv(PdecEngine *engine, const PdecBatch *batch, const double *vector, double *product);

/* Floating-point operations in the layers' products for one point's values. A gradient takes three times as many. */
double pdec_engine_flops(const PdecEngine *engine, size_t kernel);

#endif
