/* One Levenberg-Marquardt step on a system's merit. A network's valleys are curved, so the step is bent to follow them:
 * further solves with the same factor take out what the linearisation missed. */
#ifndef PDEC_TRAIN_JOINT_STEP_H
#define PDEC_TRAIN_JOINT_STEP_H

#include "train/joint/normal.h"
#include "train/method.h"

typedef struct {
    double rate; /* how much of the step to take */
    /* Adds pull * |weights - anchor|² / 2 to the merit. */
    double pull;
    const double *anchor;
    /* nullptr, or the last step, which this one replaces. The damping then pulls towards going on alike, not to rest.
     */
    double *velocity;
    bool may_sharpen; /* the Gram matrix, where its rounding would hold up the damping */
} PdecStepOptions;

typedef enum {
    PDEC_STEP_TAKEN,
    PDEC_STEP_STUCK, /* no damping gave a lower merit */
    PDEC_STEP_NOT_FINITE
} PdecStepResult;

/* Moves the training's model, leaves it loaded, and adapts `damping`. `values` receives the system's at the end. */
PdecStepResult pdec_step_take(const PdecTraining *training, PdecSystem *system, PdecNormal *normal,
                              PdecStepOptions options, double *damping, double *values);

/* Reports and returns false where a step would need too much memory. */
bool pdec_step_fits(const PdecProgram *program, size_t rows, size_t parameters, PdecDiagnostics *diagnostics);

/* Fills in a report from those values. */
void pdec_step_report(const PdecTraining *training, const PdecSystem *system, const double *values,
                      PdecStepReport *report);

#endif
