/* What a person sees of a run: progress while it trains, and a table when it ends. */
#ifndef PDEC_RUN_PROGRESS_H
#define PDEC_RUN_PROGRESS_H

#include "run/verdict.h"

/* One line that rewrites itself on a terminal, and a plain line now and then anywhere else. */
typedef struct {
    FILE *stream;
    const PdecSchedule *schedule;
    bool is_live, is_showing;
    double due; /* the training time of the next line */
} PdecProgress;

PdecProgress pdec_progress_create(FILE *stream, const PdecSchedule *schedule);

/* An observer's `step`, with a PdecProgress as its context. */
void pdec_progress_step(void *context, const PdecSession *session, const PdecStepReport *report, double remaining);

/* Clears the live line, before anything else is printed. */
void pdec_progress_clear(PdecProgress *progress);

void pdec_verdict_print(FILE *stream, const PdecVerdict *verdict, const PdecSession *session);

/* Located messages: why a run failed, the terms that do not hold and where, and integrals with too few nodes.
 * `way_on` is the help where a limit came first. */
void pdec_verdict_report(const PdecVerdict *verdict, const PdecSession *session, const char *way_on,
                         PdecDiagnostics *diagnostics);

#endif
