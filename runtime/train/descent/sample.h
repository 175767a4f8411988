/* The points of one term in each step of a first-order method. They are a function of the key and the step alone. */
#ifndef PDEC_TRAIN_DESCENT_SAMPLE_H
#define PDEC_TRAIN_DESCENT_SAMPLE_H

#include "train/method.h"

typedef enum {
    PDEC_SAMPLE_STOCHASTIC, /* new points in each step, unless the term states its own */
    PDEC_SAMPLE_FIXED,      /* one set: line searches and multipliers of points need that */
    PDEC_SAMPLE_GLIMPSE     /* a few fixed points, for a term that is only reported */
} PdecSampling;

/* Drawing and hoisting can cost more than a gradient, so a step picks its points from a pool. */
typedef struct {
    const PdecInstance *instance;
    const PdecSource *source;
    uint64_t key;
    PdecBatch *pool;
    size_t pool_count, draw;
    bool is_redrawn;
    PdecBatch *batch; /* the pool itself where a step takes all of it */
    size_t *indices;  /* of the batch's points in the pool; nullptr likewise */
} PdecSample;

/* `batch` is the points in a step, or 0 for a default. It starts at the training's current step. */
PdecSample pdec_sample_create(const PdecTraining *training, size_t term, PdecSampling sampling, size_t batch);
void pdec_sample_destroy(PdecSample *sample);

/* Returns whether steps differ in their points. Unless the batch is needed whole, a rank may pick only those that the
 * engine gives it. */
bool pdec_sample_advance(PdecSample *sample, size_t step, bool is_needed_whole);

#endif
