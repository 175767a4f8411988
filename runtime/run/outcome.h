/* What a person sees when a run ends: tables of its verdict, and located messages. */
#ifndef PDEC_RUN_OUTCOME_H
#define PDEC_RUN_OUTCOME_H

#include "run/verdict.h"

void pdec_verdict_print(FILE *stream, const PdecVerdict *verdict, const PdecSession *session);

/* Located messages: why a run failed, the terms that do not hold and where, what the terms leave free, and integrals
 * with too few nodes. `way_on` is the help where a limit came first. */
void pdec_verdict_report(const PdecVerdict *verdict, const PdecSession *session, const char *way_on,
                         PdecDiagnostics *diagnostics);

#endif
