#include "train/joint/sample.h"

#include "base/memory.h"
#include "base/random.h"
#include "train/joint/growth.h"
#include "train/joint/priority.h"
#include "train/measure.h"

#include <stdlib.h>

enum {
    MIN_POINTS = 32,
    MIN_SURVEY = 1024,
    SURVEY_DENSITY = 8,
    MAX_EXCESS = 4, /* a term's own points are all taken if they are at most this many times its share */
    MIN_TABLE_TO_SPLIT = 200,
    HELD_OUT_ONE_IN = 10,
    MAX_HELD_OUT = 8192
};

constexpr double EDGE_SHARE = 0.2;

/* The rows of a `data` term's table, in a random order with the held-out ones last. */
typedef struct {
    PdecBatch *rows;
    size_t *order;
    size_t fitted;
} Table;

struct PdecSampler {
    const PdecTraining *training;
    const PdecProgram *program;
    size_t batch;
    double *shares; /* for each term: its points for each row of a system; 0 where it takes no part */
    Table *tables;
};

size_t pdec_first_component(const PdecProgram *program, size_t term) {
    size_t first = 0;
    for (size_t t = 0; t < term; t++)
        first += program->terms[t].component_count;
    return first;
}

static PdecExtent extent_of(const PdecSampler *sampler, size_t term) {
    return pdec_source_extent(sampler->training->sources[term]);
}

static bool takes_part(const PdecTerm *term, const PdecSettings *settings) {
    return term->kind != PDEC_REFERENCE && !(pdec_term_is_objective(term) && settings->method == PDEC_PROJECT);
}

static double equality_count(const PdecTerm *term) {
    double count = 0;
    for (size_t c = 0; c < term->component_count; c++)
        count += !term->is_inequality[c];
    return count;
}

/* Terms that fill the domain get equal numbers of points, and those on its edges share a part of that. Inequalities
 * have few active rows, so their points cost little. */
static void share_points(PdecSampler *sampler, const PdecSettings *settings) {
    const PdecProgram *program = sampler->program;
    size_t dimension = 0;
    double edges = 0, rows = 0;
    for (size_t t = 0; t < program->term_count; t++)
        if (takes_part(&program->terms[t], settings) && !extent_of(sampler, t).size)
            dimension = pdec_max(dimension, extent_of(sampler, t).dimension);
    for (size_t t = 0; t < program->term_count; t++)
        if (takes_part(&program->terms[t], settings) && !extent_of(sampler, t).size)
            edges += extent_of(sampler, t).dimension < dimension;
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecTerm *term = &program->terms[t];
        if (!takes_part(term, settings))
            continue;
        const PdecExtent extent = extent_of(sampler, t);
        const bool is_edge = !extent.size && extent.dimension < dimension;
        sampler->shares[t] = is_edge ? EDGE_SHARE * ((double)dimension - 1) / sqrt(edges + 1) : 1;
        rows += extent.size && term->kind != PDEC_DATA ? 0 : sampler->shares[t] * equality_count(term);
    }
    for (size_t t = 0; t < program->term_count; t++)
        sampler->shares[t] /= fmax(rows, 1);
}

/* Brings a random choice of `count` of the indices to the front. */
static void shuffle(size_t *indices, size_t size, size_t count, uint64_t key) {
    for (size_t i = 0; i < count; i++) {
        const size_t other = i + pdec_key(key, i) % (size - i), index = indices[other];
        indices[other] = indices[i];
        indices[i] = index;
    }
}

static Table split_table(const PdecSampler *sampler, size_t term) {
    const size_t size = extent_of(sampler, term).size;
    Table table = {pdec_source_draw(sampler->training->sources[term], (PdecDraw){.count = size}),
                   PDEC_NEW(size_t, size),
                   size < MIN_TABLE_TO_SPLIT ? size : size - pdec_min(size / HELD_OUT_ONE_IN, MAX_HELD_OUT)};
    for (size_t i = 0; i < size; i++)
        table.order[i] = i;
    shuffle(table.order, size, size, sampler->training->key);
    return table;
}

PdecSampler *pdec_sampler_create(const PdecTraining *training, const PdecSettings *settings) {
    const PdecProgram *program = training->instance->program;
    PdecSampler *sampler = PDEC_NEW(PdecSampler, 1);
    *sampler = (PdecSampler){training, program, settings->batch, PDEC_NEW(double, program->term_count),
                             PDEC_NEW(Table, program->term_count)};
    share_points(sampler, settings);
    for (size_t t = 0; t < program->term_count; t++)
        if (sampler->shares[t] > 0 && program->terms[t].kind == PDEC_DATA && extent_of(sampler, t).size)
            sampler->tables[t] = split_table(sampler, t);
    return sampler;
}

void pdec_sampler_destroy(PdecSampler *sampler) {
    for (size_t t = 0; t < sampler->program->term_count; t++) {
        if (sampler->tables[t].rows)
            pdec_batch_destroy(sampler->tables[t].rows);
        free(sampler->tables[t].order);
    }
    free(sampler->shares);
    free(sampler->tables);
    free(sampler);
}

static size_t points_wanted(const PdecSampler *sampler, size_t term, PdecSampling sampling) {
    const size_t stated = sampler->program->terms[term].points;
    const size_t share = pdec_max((size_t)(sampler->shares[term] * (double)sampling.rows), MIN_POINTS);
    if (sampler->batch)
        return stated ? pdec_min(stated, sampler->batch) : sampler->batch;
    /* Far more points than a step can use are met in turn, a share in each round. */
    if (stated && stated <= MAX_EXCESS * share)
        return stated;
    const size_t size = extent_of(sampler, term).size;
    const size_t least = sampler->tables[term].rows ? sampling.table_rows : 0;
    return size && size <= MAX_EXCESS * share ? size : pdec_round_up(pdec_max(share, least), PDEC_MAX_LANES);
}

static PdecBatch *draw(const PdecSampler *sampler, size_t term, PdecSampling sampling, size_t count, bool is_graded) {
    const PdecDraw request = {.key = pdec_key(sampling.key, term),
                              .count = count,
                              .end = sampling.horizon < 1 ? sampling.horizon : 0,
                              /* An energy would be lowered by fitting the error of a mere mean. */
                              .is_rule = sampler->program->terms[term].kind == PDEC_MINIMIZE,
                              .is_graded = is_graded};
    PdecBatch *batch = pdec_source_draw(sampler->training->sources[term], request);
    if (batch->count)
        return batch;
    pdec_batch_destroy(batch);
    return nullptr;
}

static PdecBatch *gather(const PdecSampler *sampler, const PdecBatch *from, const size_t *indices, size_t count) {
    PdecBatch *batch = pdec_batch_create(sampler->program, from->kernel, count);
    pdec_batch_gather(sampler->training->instance, batch, from, indices);
    return batch;
}

static PdecBatch *judging_rows(const PdecSampler *sampler, const Table *table) {
    const size_t first = table->fitted < table->rows->count ? table->fitted : 0;
    return gather(sampler, table->rows, table->order + first, table->rows->count - first);
}

static PdecBatch *fitted_rows(const PdecSampler *sampler, const Table *table, size_t count, uint64_t key) {
    count = pdec_min(count, table->fitted);
    const size_t first = count < table->fitted ? key % table->fitted : 0;
    size_t *indices = PDEC_NEW(size_t, count);
    for (size_t i = 0; i < count; i++)
        indices[i] = table->order[(first + i) % table->fitted];
    PdecBatch *batch = gather(sampler, table->rows, indices, count);
    free(indices);
    return batch;
}

static void survey_term(const PdecSampler *sampler, size_t t, PdecSurvey *survey) {
    const PdecTerm *term = &sampler->program->terms[t];
    PdecTermSurvey *found = &survey->terms[t];
    found->wanted = points_wanted(sampler, t, survey->sampling);
    const size_t count = pdec_max(SURVEY_DENSITY * found->wanted, MIN_SURVEY);
    found->batch = sampler->tables[t].rows ? judging_rows(sampler, &sampler->tables[t])
                                           : draw(sampler, t, survey->sampling, count, true);
    if (!found->batch)
        return;
    if (!sampler->tables[t].rows && found->wanted < found->batch->count)
        found->leverage = PDEC_NEW(double, found->batch->count);
    found->values = PDEC_NEW(double, term->component_count * found->batch->stride);
    pdec_engine_values(sampler->training->engine, found->batch, found->values);
    double *gains = pdec_growth_weights(sampler->training, t, found->batch);
    double *squares = survey->squares + pdec_first_component(sampler->program, t);
    for (size_t c = 0; c < term->component_count; c++) {
        double mean = 0, square = 0;
        for (size_t i = 0; i < found->batch->count; i++) {
            double *value = &found->values[c * found->batch->stride + i];
            *value = gains[c * found->batch->stride + i] * pdec_violation(term, c, *value);
            mean += found->batch->weights[i] * fabs(*value);
            square += found->batch->weights[i] * *value * *value;
        }
        squares[c] = term->kind == PDEC_DATA ? square : mean * mean;
    }
    free(gains);
}

PdecSurvey pdec_survey_take(const PdecSampler *sampler, PdecSampling sampling) {
    const PdecProgram *program = sampler->program;
    PdecSurvey survey = {sampling, PDEC_NEW(PdecTermSurvey, program->term_count),
                         PDEC_NEW(double, pdec_first_component(program, program->term_count))};
    for (size_t t = 0; t < program->term_count; t++)
        if (sampler->shares[t] > 0 && program->terms[t].kind != PDEC_MINIMIZE)
            survey_term(sampler, t, &survey);
    return survey;
}

void pdec_survey_release(const PdecSampler *sampler, PdecSurvey *survey) {
    for (size_t t = 0; t < sampler->program->term_count; t++) {
        if (survey->terms[t].batch)
            pdec_batch_destroy(survey->terms[t].batch);
        free(survey->terms[t].values);
        free(survey->terms[t].leverage);
    }
    free(survey->terms);
    free(survey->squares);
}

static PdecBatch *choose_points(const PdecSampler *sampler, size_t term, const PdecTermSurvey *found) {
    if (!found->leverage)
        return gather(sampler, found->batch, nullptr, found->batch->count);
    PdecBatch *batch = pdec_batch_create(sampler->program, found->batch->kernel, found->wanted);
    size_t *indices = PDEC_NEW(size_t, batch->count);
    pdec_priority_choose(found, sampler->program->terms[term].component_count, batch->count, indices, batch->weights);
    pdec_batch_gather(sampler->training->instance, batch, found->batch, indices);
    free(indices);
    return batch;
}

static PdecSystem *sample(const PdecSampler *sampler, PdecSampling sampling, const PdecSurvey *survey) {
    const PdecProgram *program = sampler->program;
    PdecBatch **batches = PDEC_NEW(PdecBatch *, program->term_count);
    for (size_t t = 0; t < program->term_count; t++) {
        if (sampler->shares[t] == 0)
            continue;
        const size_t wanted = points_wanted(sampler, t, sampling);
        if (sampler->tables[t].rows)
            batches[t] = fitted_rows(sampler, &sampler->tables[t], wanted, pdec_key(sampling.key, t));
        else if (survey && survey->terms[t].batch)
            batches[t] = choose_points(sampler, t, &survey->terms[t]);
        else
            batches[t] = draw(sampler, t, sampling, wanted, false);
    }
    PdecSystem *system = pdec_system_create(sampler->training->instance, sampler->training->engine, batches);
    free(batches);
    return system;
}

PdecSystem *pdec_sample_adaptively(const PdecSampler *sampler, const PdecSurvey *survey) {
    return sample(sampler, survey->sampling, survey);
}

PdecSystem *pdec_sample_evenly(const PdecSampler *sampler, PdecSampling sampling) {
    return sample(sampler, sampling, nullptr);
}
