/* Finds the part of a term that keeps it from being finite. */
#ifndef PDEC_TRAIN_BLAME_H
#define PDEC_TRAIN_BLAME_H

#include "train/method.h"

/* Where a part of a term is not finite on the verdict's points under the loaded model: reports the innermost that is to
 * blame, and says whether one was found. */
bool pdec_term_blame(const PdecTraining *training, size_t term, PdecDiagnostics *diagnostics);

#endif
