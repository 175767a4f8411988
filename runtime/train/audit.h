/* The mistakes in a program that show only on its points, found before training starts. */
#ifndef PDEC_TRAIN_AUDIT_H
#define PDEC_TRAIN_AUDIT_H

#include "train/method.h"

/* Reports calls that leave their range and derivatives across a jump, and says whether there were none. Warns of a
 * part of the boundary that no term covers. */
bool pdec_audit_places(const PdecInstance *instance, PdecDiagnostics *diagnostics);

/* Where a part of a term is not finite on the verdict's points under the loaded model: reports the innermost that is to
 * blame, and says whether one was found. */
bool pdec_audit_blame(const PdecTraining *training, size_t term, PdecDiagnostics *diagnostics);

#endif
