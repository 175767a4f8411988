/* How much the objective counts against the constraints: its *emphasis*, which is 1 over the penalty.
 *
 * Beside `minimize` the emphasis is fixed, and multipliers make the constraints exact. Data alone count as much as a
 * constraint for as long as they fit as well. Once their misfit stands out it is noise, and their emphasis falls for as
 * long as the held-out rows fit no worse. */
#ifndef PDEC_TRAIN_JOINT_OBJECTIVE_H
#define PDEC_TRAIN_JOINT_OBJECTIVE_H

#include "train/joint/sample.h"

/* Doubles alone, so that it can live in the stage's state. */
typedef struct {
    double emphasis;
    double least_misfit; /* the mean logarithm of the held-out mean squares */
    double value;        /* of `minimize`, after the last round */
    double gap;          /* how far that has lately been from its value on denser points */
} PdecObjective;

/* The first `minimize` term, or PDEC_NONE. */
size_t pdec_first_minimize(const PdecProgram *program);

PdecObjective pdec_objective_start(const PdecProgram *program);

/* A network can lower a sum over its own points without lowering the integral. This measures by how much, for the model
 * that is loaded. */
void pdec_objective_measure_gap(PdecObjective *objective, const PdecTraining *training, const PdecSystem *system,
                                const double *values, uint64_t key);

/* After a round that ended at `values`. True where going on would not better the objective. */
bool pdec_objective_review(PdecObjective *objective, const PdecTraining *training, const PdecSystem *system,
                           const double *values, const PdecSurvey *survey, const double *scales);

/* The multipliers live in the stage's state, in the units of the stated objective, and start at zero on a system of a
 * new size. `emphasis` and `scales` are those of the system's balance. */
void pdec_multipliers_apply(const PdecTraining *training, PdecSystem *system, double emphasis, const double *scales);
void pdec_multipliers_update(const PdecTraining *training, const PdecSystem *system, const double *values,
                             double emphasis, const double *scales);

/* The part of the loss by which chance alone, in the noise of the judging rows, may set two models apart. */
double pdec_objective_luck(const PdecProgram *program, const PdecSurvey *survey);

#endif
