/* Scales are guessed before training, and a stiff coupling can make a guess a million times too large. All terms then
 * seem to hold while the output is lost in the noise. */
#ifndef PDEC_TRAIN_JOINT_RESCALE_H
#define PDEC_TRAIN_JOINT_RESCALE_H

#include "train/joint/sample.h"

/* If some output of the loaded model stays far below its scale, lowers each scale to what its output reaches at the
 * survey's points. The weights are then of no use. Returns whether it did. */
bool pdec_rescale(const PdecTraining *training, const PdecSurvey *survey);

#endif
