/* Where training starts: shapes, first weights, and the scalings that take the units out of a problem. */
#ifndef PDEC_TRAIN_START_H
#define PDEC_TRAIN_START_H

#include "train/method.h"

/* Sets `training->model` and loads it: the stated shapes or ones that suit `settings`, random weights, the unknowns at
 * their guesses, and an offset and a scale for each output, taken from the terms. */
void pdec_start_model(PdecTraining *training, const PdecSettings *settings);

/* Moves each unknown back into its range. */
void pdec_clamp_unknowns(const PdecInstance *instance, PdecModel *model);

/* Takes over the model in place of the training's own, and loads it. */
void pdec_training_replace_model(PdecTraining *training, PdecModel *model);

#endif
