/* Keeps a projection from collapsing. Where zero satisfies every constraint, shrinking is the cheap way to lessen a
 * violation, and zero may well be the nearest exact solution in weights. It is never the one that is wanted, so there
 * the distance also counts how far the networks' outputs move. */
#ifndef PDEC_TRAIN_JOINT_TETHER_H
#define PDEC_TRAIN_JOINT_TETHER_H

#include "train/joint/system.h"
#include "train/method.h"

/* Whether the system has equalities, and holds with every network at zero. It leaves another model loaded. */
bool pdec_tether_is_needed(const PdecSystem *system, const PdecModel *model);

/* Adds `strength` times the outputs' squared relative distance from those of the loaded model, on the points of the
 * largest term that reads each network. */
void pdec_tether_add(const PdecTraining *training, PdecSystem *system, double strength);

#endif
