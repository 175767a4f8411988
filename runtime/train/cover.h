/* Names the part of the boundary that no term covers. */
#ifndef PDEC_TRAIN_COVER_H
#define PDEC_TRAIN_COVER_H

#include "points/instance.h"

/* For an audit of the kind PDEC_AUDIT_COVER. Warns unless that part is empty, or a mere edge or corner. */
void pdec_audit_cover(const PdecInstance *instance, const PdecAudit *audit, PdecDiagnostics *diagnostics);

#endif
