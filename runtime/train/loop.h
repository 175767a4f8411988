/* The loop that all methods share: stages, limits, stopping rules, interruption and checkpoints. It touches no file. */
#ifndef PDEC_TRAIN_LOOP_H
#define PDEC_TRAIN_LOOP_H

#include "train/history.h"
#include "train/method.h"

typedef struct {
    PdecSettings settings;
    bool is_idle; /* `steps = 0` was asked for */
} PdecScheduledStage;

typedef struct {
    PdecScheduledStage *stages;
    size_t count;   /* at least 1 */
    double seconds; /* for all stages together; 0 is no limit */
} PdecSchedule;

typedef enum {
    PDEC_ENDED_ITSELF,
    PDEC_ENDED_AT_LIMIT,
    PDEC_ENDED_NOT_FINITE,
    PDEC_ENDED_BY_REQUEST, /* a signal */
    PDEC_ENDED_IN_ERROR    /* reported already, by a method or the observer */
} PdecEnding;

/* One pass through a schedule. */
typedef struct {
    PdecTraining training; /* after pdec_train, its model is the one to keep, and is loaded */
    PdecSource **domains;  /* for each network */
    uint64_t seed;
    size_t stage;
    size_t steps; /* of all stages */
    double seconds, stage_seconds;
    PdecHistory history;
    PdecEnding ending;
} PdecSession;

/* Either call may be NULL. */
typedef struct {
    void *context;
    /* After each step. `remaining` is an estimate in seconds, or NaN. */
    void (*step)(void *context, const PdecSession *session, const PdecStepReport *report, double remaining);
    /* Every `interval` seconds and at the end, when the session's state is all that pdec_session_restore needs. `best`
     * is the model to keep. Returning false ends training. */
    bool (*checkpoint)(void *context, const PdecSession *session, const PdecModel *best);
    double interval;
} PdecObserver;

/* Takes over `model`, the weights to start from; NULL starts afresh, as does an unknown that is NaN. Reports and
 * returns NULL where a term has no points. */
PdecSession *pdec_session_create(const PdecInstance *instance, PdecModel *model, uint64_t seed,
                                 PdecDiagnostics *diagnostics);
void pdec_session_destroy(PdecSession *session);

/* Takes over the state of a checkpoint, so that pdec_train goes on from there. False where it is not one. */
bool pdec_session_restore(PdecSession *session, PdecState *state);

/* Makes or completes the first model, and loads it. Reports and returns false where a term is not finite there. */
bool pdec_session_start(PdecSession *session, const PdecSchedule *schedule, PdecDiagnostics *diagnostics);

/* For a session that has been started or restored. */
PdecEnding pdec_train(PdecSession *session, const PdecSchedule *schedule, const PdecObserver *observer,
                      PdecDiagnostics *diagnostics);

#endif
