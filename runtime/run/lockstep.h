/* Each rank takes every decision for itself, so all must have the same problem and round in the same way. */
#ifndef PDEC_RUN_LOCKSTEP_H
#define PDEC_RUN_LOCKSTEP_H

#include "train/session.h"

#include <jansson.h>

/* Sets the number of threads: `asked`, or for 0 the default. All ranks take the least that any has, since OpenBLAS's
 * sums depend on it. */
void pdec_lockstep_threads(const PdecRanks *ranks, size_t asked);

/* For a session that has ranks. Makes their arithmetic alike. Reports and returns false where it cannot, or where
 * they were not given the same run. */
bool pdec_lockstep_begin(const PdecSession *session, const PdecSchedule *schedule, const json_t *manifest, bool resumes,
                         PdecDiagnostics *diagnostics);

#endif
