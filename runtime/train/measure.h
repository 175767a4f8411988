/* How far a term is from holding, on points that training never saw. */
#ifndef PDEC_TRAIN_MEASURE_H
#define PDEC_TRAIN_MEASURE_H

#include "train/terms.h"

typedef struct {
    double rms, max; /* of the violation's length over the components, in the user's units */
    double relative; /* the largest among the components of the rms over the natural size */
    double spread;   /* likewise of the mean violation, which a small part of the place cannot rule */
    double mean;     /* of the first component: for `minimize`, its integral over the place's measure */
    double worst[PDEC_MAX_COORDINATES]; /* where the violation is largest for its size, or first not finite */
} PdecMeasure;

/* Loads a model to be measured. An output's scale was guessed before training, and sets the least natural size of all
 * that reads it, so a guess above the output's whole range is lowered to that. No value changes by a bit. `domains`
 * has a source for each network's kernel. The caller destroys the model that was loaded. */
PdecModel *pdec_measure_load(const PdecTraining *training, PdecSource *const *domains, const PdecModel *model);

/* For the model that is loaded. The points depend on `count` alone. `has_clash` changes only `relative`. */
PdecMeasure pdec_term_measure(const PdecTraining *training, size_t term, size_t count, bool has_clash);

/* Whether any condition clashes, on a verdict's points of each or on `most` if those are fewer. */
bool pdec_conditions_clash(const PdecTraining *training, size_t most);

/* Enough points of a kernel's source for a verdict: all rows of a table, and in a continuum far more than training
 * takes, so that a jump between two of its points shows. */
size_t pdec_dense_count(const PdecTraining *training, const PdecSource *source, size_t kernel);

/* The rms of each component's natural size on the batch, for the model that is loaded. All are positive. */
void pdec_term_sizes(const PdecTraining *training, size_t term, const PdecBatch *batch, double *sizes);

/* The points behind a measure, and a batch's values as [component][point]. The caller releases each. */
PdecBatch *pdec_fresh_points(const PdecSource *source, size_t count);
double *pdec_batch_values(const PdecTraining *training, const PdecBatch *batch);

/* Likewise for another kernel that can be run on the batch's points. */
double *pdec_sibling_values(const PdecTraining *training, const PdecBatch *batch, size_t kernel);

/* Whether a component is a condition on values that holds nearly everywhere and fails outright in some small part,
 * given its mean and largest violation over its size. */
bool pdec_violation_clashes(const PdecTerm *term, double mean, double largest);

#endif
