/* The loop that all methods share: stages, limits, stopping rules, interruption and checkpoints. It touches no file. */
#ifndef PDEC_TRAIN_LOOP_H
#define PDEC_TRAIN_LOOP_H

#include "train/session.h"

/* Either call may be nullptr. */
typedef struct {
    void *context;
    /* After each step. `remaining` is an estimate in seconds, or NaN. */
    void (*step)(void *context, const PdecSession *session, const PdecStepReport *report, double remaining);
    /* Every `interval` seconds and at the end, when the session's state is all that pdec_session_restore needs. `best`
     * is the model to keep. Returning false ends training. */
    bool (*checkpoint)(void *context, const PdecSession *session, const PdecModel *best);
    double interval;
} PdecObserver;

/* For a session that has been started or restored. */
PdecEnding pdec_train(PdecSession *session, const PdecSchedule *schedule, const PdecObserver *observer,
                      PdecDiagnostics *diagnostics);

#endif
