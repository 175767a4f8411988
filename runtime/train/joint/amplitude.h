/* Keeps a projection from collapsing. Where zero satisfies every constraint, shrinking is the cheap way to lessen a
 * violation, and zero may well be the nearest exact solution in weights. It is never the one that is wanted. */
#ifndef PDEC_TRAIN_JOINT_AMPLITUDE_H
#define PDEC_TRAIN_JOINT_AMPLITUDE_H

#include "train/joint/system.h"
#include "train/method.h"

typedef struct PdecAmplitude PdecAmplitude;

/* Notes the outputs of `anchor`, if the system holds with every network at zero. */
PdecAmplitude *pdec_amplitude_create(const PdecTraining *training, const PdecSystem *system, const PdecModel *anchor,
                                     PdecDiagnostics *diagnostics);
void pdec_amplitude_destroy(PdecAmplitude *amplitude);

/* Magnifies `model` for as long as that brings its outputs nearer to the anchor's, and leaves it loaded. Returns their
 * relative distance then: 0 where nothing was noted, and infinite where the model had all but vanished. */
double pdec_amplitude_restore(const PdecAmplitude *amplitude, PdecModel *model);

#endif
