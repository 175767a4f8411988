/* What a training method is given, and what it offers to the loop that all methods share. */
#ifndef PDEC_TRAIN_METHOD_H
#define PDEC_TRAIN_METHOD_H

#include "kernel/engine.h"
#include "points/source.h"

typedef enum {
    PDEC_TANABE,
    PDEC_DUAL,
    PDEC_PENALTY,
    PDEC_FIT,
    PDEC_PROJECT
} PdecMethodKind;

typedef enum {
    PDEC_ADAM,
    PDEC_SGD,
    PDEC_LBFGS,
    PDEC_GAUSS_NEWTON
} PdecOptimizerKind;

typedef enum {
    PDEC_JOINT,
    PDEC_POINTWISE,
    PDEC_REDUCED
} PdecTanabeMode;

/* How a term's residuals become one number. */
typedef enum {
    PDEC_SQUARE,
    PDEC_ABSOLUTE,
    PDEC_HUBER
} PdecReduction;

/* One `train` statement with every option resolved. A limit of 0 is no limit. */
typedef struct {
    PdecMethodKind method;
    size_t steps, batch, window;
    double seconds, tolerance, threshold;
    PdecOptimizerKind optimizer;
    double rate, ascent;
    PdecTanabeMode mode;
    PdecReduction reduction, violation;
    bool augmented;
} PdecSettings;

/* Named arrays that a checkpoint saves and restores: all that a method carries from one step to the next. */
typedef struct PdecState PdecState;

typedef struct {
    const PdecInstance *instance;
    PdecEngine *engine;
    PdecModel *model;     /* a method may replace it with a larger one */
    PdecSource **sources; /* for each term; nullptr for a reference */
    PdecState *state;     /* of the current stage */
    uint64_t key;         /* from the seed and the stage */
    size_t step;          /* steps that the stage has taken */
    bool is_fresh;        /* the weights are still the first random ones */
    bool has_limit;       /* the user set `steps` or `seconds`, and so wants them used */
} PdecTraining;

typedef enum {
    PDEC_GOING,
    PDEC_FINISHED, /* the method sees nothing more to gain */
    PDEC_NOT_FINITE
} PdecOutcome;

/* What a step says of itself, for the progress line and the history. The arrays have an entry for each term. */
typedef struct {
    double loss;
    double *rms;         /* in the user's units, on the step's own points; for `minimize`, its value */
    double *multipliers; /* NaN where a term has none */
} PdecStepReport;

/* A method never reads the clock, so that equal step counts give equal bits. */
typedef struct {
    /* Starts a stage, or takes it up again where the state holds its arrays. Reports and returns nullptr where the
     * method cannot take the problem. */
    void *(*create)(PdecTraining *training, const PdecSettings *settings, PdecDiagnostics *diagnostics);
    PdecOutcome (*step)(void *self, PdecStepReport *report);
    /* The model to keep if training ended now, as a copy. It changes nothing, so a checkpoint can call it. */
    PdecModel *(*best)(void *self);
    /* Writes into the state whatever does not live there already, before a checkpoint. May be nullptr. */
    void (*save)(void *self);
    void (*destroy)(void *self);
} PdecMethod;

#endif
