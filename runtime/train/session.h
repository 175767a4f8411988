/* One pass through a schedule of stages: what it works on, how far it has come, and how a checkpoint holds that. */
#ifndef PDEC_TRAIN_SESSION_H
#define PDEC_TRAIN_SESSION_H

#include "train/history.h"
#include "train/method.h"

typedef struct {
    PdecSettings settings;
    bool is_idle; /* `steps = 0` was asked for */
} PdecScheduledStage;

static inline bool pdec_stage_has_limit(const PdecScheduledStage *stage) {
    return stage->is_idle || stage->settings.steps || stage->settings.seconds > 0;
}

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

/* Takes over `model`, the weights to start from; nullptr starts afresh, as does an unknown that is NaN. Reports and
 * returns nullptr where a term has no points. */
PdecSession *pdec_session_create(const PdecInstance *instance, PdecModel *model, uint64_t seed,
                                 PdecDiagnostics *diagnostics);
void pdec_session_destroy(PdecSession *session);

/* Writes the session's own part of a checkpoint into its state. */
void pdec_session_save(const PdecSession *session);

/* Takes over the state of a checkpoint, so that pdec_train goes on from there. False where it is not one. */
bool pdec_session_restore(PdecSession *session, PdecState *state);

/* Makes or completes the first model, and loads it. Reports and returns false where a term is not finite there. */
bool pdec_session_start(PdecSession *session, const PdecSchedule *schedule, PdecDiagnostics *diagnostics);

/* Readies the training for the session's current stage. */
void pdec_session_enter(PdecSession *session, const PdecSchedule *schedule);

/* Adds the seconds since `*clock` to the session's, as the slowest rank counts them. Moves it on, and returns them. */
double pdec_session_tick(PdecSession *session, double *clock);

#endif
