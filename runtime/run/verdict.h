/* What a finished session is worth: each term on fresh points, the references, the scalar outputs and the status. */
#ifndef PDEC_RUN_VERDICT_H
#define PDEC_RUN_VERDICT_H

#include "estimate/estimate.h"
#include "run/flags.h"
#include "train/loop.h"
#include "train/measure.h"

/* Of `relative`: loose enough for conditions that clash at a corner. */
constexpr double PDEC_HOLDING_LIMIT = 0.05;

typedef enum {
    PDEC_CONVERGED,
    PDEC_STOPPED,
    PDEC_UNSATISFIED,
    PDEC_DIVERGED,
    PDEC_INTERRUPTED
} PdecStatus;

typedef struct {
    PdecExtent extent;
    PdecMeasure measure; /* not for a reference */
    bool is_enforced, holds;
    double plain;                      /* `relative`, where the outputs' errors have since replaced that; else 0 */
    double relative_l2, max_error, r2; /* for a reference */
} PdecTermVerdict;

/* A term or an output whose integrals come out otherwise with twice as many nodes. */
typedef struct {
    const char *name;
    PdecSpan span;
    double change; /* relative to its size */
} PdecCoarseIntegral;

typedef struct {
    PdecStatus status;
    PdecTermVerdict *terms;
    double **outputs; /* the components of each output that depends on no coordinate; nullptr for the others */
    size_t output_count;
    PdecCoarseIntegral *coarse;
    size_t coarse_count;
    PdecEstimate *estimate;
} PdecVerdict;

/* The places of references and outputs, which training never sees. */
typedef struct {
    PdecSource **references; /* for each term; nullptr for other kinds */
    size_t term_count;
    PdecOutputs *outputs;
} PdecJudge;

/* Made before training, so that a mistake in a reference costs no run. Reports and returns nullptr on one. */
PdecJudge *pdec_judge_create(const PdecSession *session, PdecDiagnostics *diagnostics);
void pdec_judge_destroy(PdecJudge *judge);

PdecVerdict *pdec_verdict_create(const PdecJudge *judge, const PdecSession *session, const PdecSchedule *schedule);
void pdec_verdict_destroy(PdecVerdict *verdict);

const char *pdec_status_name(PdecStatus status);
PdecExit pdec_status_exit(PdecStatus status);

#endif
