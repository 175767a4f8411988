/* The first scale of an output comes from its initial value, which a population or an instability soon leaves behind.
 * The scale then follows it. But an early error grows as the output does, and a tiny one can stop the growth
 * altogether, so early times go on being held to the scale that they had. */
#ifndef PDEC_TRAIN_JOINT_GROWTH_H
#define PDEC_TRAIN_JOINT_GROWTH_H

#include "train/joint/sample.h"

/* Raises each output's scale to what it reaches at the survey's points, and loads the model. The function stays as it
 * is. */
void pdec_follow_growth(const PdecTraining *training, const PdecSurvey *survey);

/* By how much the outputs that a term reads have grown since the time of each point, as [component][point]. The caller
 * frees it. */
double *pdec_growth_weights(const PdecTraining *training, size_t term, const PdecBatch *batch);

/* Gives the model the scales that it had before any growth, and forgets that. */
void pdec_growth_undo(const PdecTraining *training, PdecModel *model);

/* Growth belongs to a model, so it is kept and restored with the best one. */
void pdec_growth_keep(const PdecTraining *training);
void pdec_growth_restore(const PdecTraining *training);

#endif
