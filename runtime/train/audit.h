/* The mistakes in a program that show only on its points, found before training starts. */
#ifndef PDEC_TRAIN_AUDIT_H
#define PDEC_TRAIN_AUDIT_H

#include "train/method.h"

/* Reports calls that leave their range and derivatives across a jump, and says whether there were none. Warns of a
 * part of the boundary that no term covers. */
bool pdec_audit_places(const PdecInstance *instance, PdecDiagnostics *diagnostics);

#endif
