/* Quick looks at all terms, for the model that is loaded: can training start, and can it stop? */
#ifndef PDEC_TRAIN_GLANCE_H
#define PDEC_TRAIN_GLANCE_H

#include "train/method.h"

/* Reports each term that is not. */
bool pdec_terms_are_finite(const PdecTraining *training, PdecDiagnostics *diagnostics);

/* Whether every enforced term is within the tolerance; where nothing is enforced, the data. What a few points suggest
 * is confirmed on the verdict's own. The model is loaded by pdec_measure_load. */
bool pdec_terms_meet_tolerance(const PdecTraining *training, const PdecSettings *settings);

#endif
