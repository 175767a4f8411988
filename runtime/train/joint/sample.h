/* Which points a round of steps works on. Fresh, dense points first judge the model; the next system then takes some of
 * them. A table keeps some of its rows for judging alone. */
#ifndef PDEC_TRAIN_JOINT_SAMPLE_H
#define PDEC_TRAIN_JOINT_SAMPLE_H

#include "train/joint/system.h"
#include "train/method.h"

typedef struct PdecSampler PdecSampler;

typedef struct {
    uint64_t key;
    size_t rows;       /* about how many a system is to have, where the user leaves that open */
    double horizon;    /* the leading part of the time range that is in play */
    size_t table_rows; /* how many a `data` table gives at least, likewise */
} PdecSampling;

/* A term on fresh points. */
typedef struct {
    PdecBatch *batch; /* nullptr where the term takes no part */
    double *values;
    double *leverage; /* for each point, zero at first; nullptr where the points are not chosen by it */
    size_t wanted;    /* how many points a system takes of it */
} PdecTermSurvey;

typedef struct {
    PdecSampling sampling;
    PdecTermSurvey *terms;
    /* For each component of each term: the mean square of a misfit, or the square of a constraint's mean violation.
     * That mean sees a jump however narrow it is, and is not ruled by the few points at a singularity. */
    double *squares;
} PdecSurvey;

/* `project` leaves out `data` and `minimize`. */
PdecSampler *pdec_sampler_create(const PdecTraining *training, const PdecSettings *settings);
void pdec_sampler_destroy(PdecSampler *sampler);

/* Where a term's components start among those of all terms; for the number of terms, how many there are. */
size_t pdec_first_component(const PdecProgram *program, size_t term);

/* Of the model that is loaded. */
PdecSurvey pdec_survey_take(const PdecSampler *sampler, PdecSampling sampling);
void pdec_survey_release(const PdecSampler *sampler, PdecSurvey *survey);

/* A system on some of the survey's points. Its weights are still to be set. */
PdecSystem *pdec_sample_adaptively(const PdecSampler *sampler, const PdecSurvey *survey);

/* A system on points that depend on `sampling` alone, as quadratures and multipliers need. */
PdecSystem *pdec_sample_evenly(const PdecSampler *sampler, PdecSampling sampling);

#endif
