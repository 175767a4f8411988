/* How far a trained model is from the problem's solution, judged without a reference. The terms are linearised on fresh
 * points and solved once more, with hardly any damping and with directions that training did not have. The change that
 * this asks of an output is its error. */
#ifndef PDEC_ESTIMATE_ESTIMATE_H
#define PDEC_ESTIMATE_ESTIMATE_H

#include "output/outputs.h"
#include "train/method.h"

typedef enum {
    PDEC_DETERMINED,
    PDEC_FREE_CONSTANT, /* any constant can be added, and nothing else */
    PDEC_FREE
} PdecFreedom;

typedef struct {
    double error; /* in L2, relative; NaN where the output is free, 0 or not finite */
    double shift; /* the part of the error that a correction was found for, over the output's size */
    double doubt; /* the whole error over that size */
    PdecFreedom freedom;
    double *freest; /* where it is free: the coordinates at which it can change most */
} PdecOutputEstimate;

typedef struct {
    double error; /* the standard error, in its units; NaN where it is free */
    bool is_undetermined, is_at_bound;
} PdecUnknownEstimate;

static inline bool pdec_unknown_is_flagged(const PdecUnknownEstimate *unknown, bool undetermined) {
    return undetermined ? unknown->is_undetermined : unknown->is_at_bound;
}

typedef struct {
    PdecOutputEstimate *outputs;
    size_t output_count;
    PdecUnknownEstimate *unknowns; /* for each component */
    size_t moved;                  /* the output with the largest `shift`, or PDEC_NONE */
    size_t culprit;                /* the term whose violation does most to that */
} PdecEstimate;

/* For a model that is loaded, and is loaded again afterwards. `terms_hold` says whether all constraints are nearly met.
 */
PdecEstimate *pdec_estimate_create(const PdecTraining *training, const PdecModel *model, const PdecOutputs *outputs,
                                   bool terms_hold);
void pdec_estimate_destroy(PdecEstimate *estimate);

#endif
