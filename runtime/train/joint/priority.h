/* Priority sampling: which of a survey's points a system takes. Points of high leverage or with a large residual are
 * taken more often and weigh less for it, so the system's sums still estimate means over the whole place. */
#ifndef PDEC_TRAIN_JOINT_PRIORITY_H
#define PDEC_TRAIN_JOINT_PRIORITY_H

#include "train/joint/sample.h"

/* Writes `count` indices into the survey's batch, which has more points than that, and their quadrature weights. */
void pdec_priority_choose(const PdecTermSurvey *found, size_t components, size_t count, size_t *indices,
                          double *weights);

#endif
