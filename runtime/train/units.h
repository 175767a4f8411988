/* Takes the units out of a problem, by asking its terms how large each output and each unknown has to be. */
#ifndef PDEC_TRAIN_UNITS_H
#define PDEC_TRAIN_UNITS_H

#include "train/method.h"

/* Sets the scalings of `model`, so that its trained values are of order 1. The engine is left with another model. */
void pdec_units_find(const PdecTraining *training, PdecModel *model);

#endif
