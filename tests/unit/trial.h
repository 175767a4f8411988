/* A program's text, compiled and ready to train in memory. */
#ifndef PDEC_TESTS_TRIAL_H
#define PDEC_TESTS_TRIAL_H

#include "compile.h"
#include "train/loop.h"

typedef struct {
    PdecDiagnostics diagnostics;
    PdecArena *arena;
    Compiled *compiled;
    PdecInstance *instance;
    PdecSchedule schedule;
    PdecSession *session; /* started */
    PdecTraining *training;
    const PdecSettings *settings; /* of the first stage */
} Trial;

/* Ends the process where the program has a mistake. */
Trial trial_create(const char *text);
void trial_destroy(Trial *trial);

/* Replaces the session by a new one with the same seed. */
void trial_restart(Trial *trial);

#endif
