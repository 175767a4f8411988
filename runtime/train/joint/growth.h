/* The first scale of an output comes from its initial value, which a population or an instability soon leaves behind.
 */
#ifndef PDEC_TRAIN_JOINT_GROWTH_H
#define PDEC_TRAIN_JOINT_GROWTH_H

#include "train/joint/sample.h"

/* Raises each output's scale to what it reaches at the survey's points, and loads the model. The function stays as it
 * is. */
void pdec_follow_growth(const PdecTraining *training, const PdecSurvey *survey);

#endif
