/* Where a system's points leave the network free. A step fits the points that it has, and may do anything between
 * them; a point's leverage says how much. It is high along edges and beside fronts, long before the residual is. */
#ifndef PDEC_TRAIN_JOINT_LEVERAGE_H
#define PDEC_TRAIN_JOINT_LEVERAGE_H

#include "train/joint/normal.h"
#include "train/joint/sample.h"

/* Keeps in the stage's state the training's model and a few random changes to it, all of which the last factor finds
 * equally cheap. */
void pdec_leverage_draw(const PdecTraining *training, const PdecNormal *normal, uint64_t key);
void pdec_leverage_forget(const PdecTraining *training);

/* Gives the survey's points their leverage: how far those changes move the residuals there. */
void pdec_leverage_measure(const PdecTraining *training, PdecSurvey *survey);

#endif
