/* What a person sees of a run while it trains. */
#ifndef PDEC_RUN_PROGRESS_H
#define PDEC_RUN_PROGRESS_H

#include "train/loop.h"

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

#endif
