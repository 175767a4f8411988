/* The two methods that solve for all points together, by damped Gauss-Newton steps. */
#ifndef PDEC_TRAIN_JOINT_JOINT_H
#define PDEC_TRAIN_JOINT_JOINT_H

#include "train/method.h"

/* `train tanabe(mode = joint)`, the default. */
extern const PdecMethod pdec_joint_method;

/* `train project`: the nearest weights that satisfy the constraints. */
extern const PdecMethod pdec_project_method;

#endif
