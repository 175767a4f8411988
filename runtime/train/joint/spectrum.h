/* How fast a solution varies along each input. A rough solution already shows that, and a network whose first layer
 * starts at those frequencies need not make them by cancelling large weights. */
#ifndef PDEC_TRAIN_JOINT_SPECTRUM_H
#define PDEC_TRAIN_JOINT_SPECTRUM_H

#include "train/joint/sample.h"

/* For each feature of each network in turn, the rms slope of the outputs over their spread, on the survey's points.
 * It is 1 where that cannot be told. The caller frees the array. */
double *pdec_spectrum_frequencies(const PdecTraining *training, const PdecSurvey *survey);

#endif
