/* How far a term is from holding, on points that training never saw. */
#ifndef PDEC_TRAIN_MEASURE_H
#define PDEC_TRAIN_MEASURE_H

#include "train/method.h"

typedef struct {
    double rms, max; /* of the violation, in the user's units */
    double relative; /* the largest among the components of the rms over the natural size */
    double mean;     /* of the first component: for `minimize`, its integral over the place's measure */
    double worst[PDEC_MAX_COORDINATES]; /* where the violation is largest for its size, or first not finite */
} PdecMeasure;

/* For the model that is loaded. The points depend on `count` alone. */
PdecMeasure pdec_term_measure(const PdecTraining *training, size_t term, size_t count);

/* The rms of each component's natural size on the batch, for the model that is loaded. All are positive. */
void pdec_term_sizes(const PdecTraining *training, size_t term, const PdecBatch *batch, double *sizes);

/* Whether a stage of that method answers for the term holding. */
bool pdec_term_is_enforced(const PdecTerm *term, PdecMethodKind method);

/* As "x = 0.5, t = 1", with the coordinates that the term's place spans, in a new string. */
char *pdec_point_describe(const PdecProgram *program, size_t term, const double *point);

#endif
