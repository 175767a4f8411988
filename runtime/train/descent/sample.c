#include "train/descent/sample.h"

#include "base/memory.h"
#include "base/random.h"
#include "train/measure.h"

#include <stdlib.h>

enum {
    ROWS_IN_STEP = 4096, /* of a table */
    GLIMPSE_POINTS = 256,
    POINTS_WITH_QUADRATURE = 32,
    POOL_BATCHES = 8,
    MOST_POOL_POINTS = 1 << 20,
    STEPS_PER_POOL = 100
};

static size_t usual_points(const PdecProgram *program, const PdecTerm *term, PdecExtent extent) {
    static const size_t by_dimension[] = {256, 256, 1024, 4096};
    if (pdec_kernel_integrates(program, term->kernel))
        return POINTS_WITH_QUADRATURE;
    return by_dimension[pdec_min(extent.dimension, PDEC_LENGTH(by_dimension) - 1)];
}

static PdecBatch *draw_pool(const PdecSample *sample) {
    return pdec_source_draw(sample->source,
                            (PdecDraw){.key = pdec_key(sample->key, 2 * sample->draw), .count = sample->pool_count});
}

/* Sets the size of the pool, and returns that of a step. */
static size_t choose_counts(PdecSample *sample, const PdecTerm *term, PdecSampling sampling, size_t batch) {
    const PdecExtent extent = pdec_source_extent(sample->source);
    const size_t usual = usual_points(sample->instance->program, term, extent);
    if (sampling == PDEC_SAMPLE_GLIMPSE)
        return sample->pool_count = pdec_min(usual, GLIMPSE_POINTS);
    if (term->points || extent.size) {
        sample->pool_count = term->points ? term->points : extent.size;
        if (batch)
            return batch;
        return term->points || sampling == PDEC_SAMPLE_FIXED ? sample->pool_count : ROWS_IN_STEP;
    }
    if (sampling == PDEC_SAMPLE_FIXED) {
        sample->pool_count = pdec_max(2 * usual, batch);
        return batch ? batch : sample->pool_count;
    }
    const size_t count = batch ? batch : usual;
    sample->pool_count = pdec_max(count, pdec_min(POOL_BATCHES * pdec_max(count, usual), MOST_POOL_POINTS));
    sample->is_redrawn = true;
    return count;
}

PdecSample pdec_sample_create(const PdecTraining *training, size_t term, PdecSampling sampling, size_t batch) {
    const PdecProgram *program = training->instance->program;
    PdecSample sample = {
        .instance = training->instance, .source = training->sources[term], .key = pdec_key(training->key, term)};
    const size_t count = choose_counts(&sample, &program->terms[term], sampling, batch);
    sample.draw = sample.is_redrawn ? training->step / STEPS_PER_POOL : 0;
    sample.batch = sample.pool = draw_pool(&sample);
    if (count < sample.pool->count) {
        sample.batch = pdec_batch_create(program, program->terms[term].kernel, count);
        sample.indices = PDEC_NEW(size_t, count);
    }
    pdec_sample_advance(&sample, training->step, true);
    return sample;
}

void pdec_sample_destroy(PdecSample *sample) {
    if (sample->indices)
        pdec_batch_destroy(sample->batch);
    pdec_batch_destroy(sample->pool);
    free(sample->indices);
}

/* One point at random from each of equal runs of the pool: unbiased, better spread than free choices, and read in
 * order. */
static void pick(PdecSample *sample, size_t step, const PdecRanks *ranks) {
    const uint64_t key = pdec_key(sample->key, 2 * step + 1);
    const size_t count = sample->batch->count, pool_count = sample->pool->count;
    const double run = (double)pool_count / (double)count;
    const PdecShare own = pdec_ranks_share(ranks, count);
    for (size_t i = own.first; i < own.end; i++) {
        sample->indices[i] = pdec_min((size_t)(((double)i + pdec_uniform(key, i)) * run), pool_count - 1);
        sample->batch->weights[i] = run * sample->pool->weights[sample->indices[i]];
    }
    if (ranks)
        pdec_batch_gather_share(sample->batch, sample->pool, sample->indices, own);
    else
        pdec_batch_gather(sample->instance, sample->batch, sample->pool, sample->indices);
}

bool pdec_sample_advance(PdecSample *sample, size_t step, bool is_needed_whole) {
    if (sample->is_redrawn && sample->draw != step / STEPS_PER_POOL) {
        sample->draw = step / STEPS_PER_POOL;
        pdec_batch_destroy(sample->pool);
        sample->pool = draw_pool(sample);
        if (!sample->indices)
            sample->batch = sample->pool;
    }
    const bool is_whole = is_needed_whole || pdec_kernel_integrates(sample->instance->program, sample->pool->kernel);
    if (sample->indices)
        pick(sample, step, is_whole ? nullptr : sample->instance->ranks);
    return sample->indices || sample->is_redrawn;
}
