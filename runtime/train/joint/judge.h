/* Keeps the best model so far, as fresh points saw it. All of it lives in the stage's state. */
#ifndef PDEC_TRAIN_JOINT_JUDGE_H
#define PDEC_TRAIN_JOINT_JUDGE_H

#include "train/joint/sample.h"

/* The arrays have an entry for each component of each term. */
typedef struct {
    double horizon;
    const double *squares; /* of a survey */
    const double *scales;  /* of the model's balance */
} PdecScore;

/* The sum of the squares, each by its scale. */
double pdec_judge_loss(const PdecProgram *program, const double *squares, const double *scales, double emphasis);

/* The logarithm of how many times smaller the loss is than the best model's; infinite where there is no best yet. Each
 * model's scales flatter itself, so both are used. */
double pdec_judge_gain(const PdecTraining *training, PdecScore score, double emphasis);

/* Makes the training's model the best. With `score`, that is also the one to beat. */
void pdec_judge_keep(const PdecTraining *training, const PdecScore *score);

void pdec_judge_forget(const PdecTraining *training);

/* A copy, or nullptr. */
PdecModel *pdec_judge_best(const PdecTraining *training);
PdecScore pdec_judge_best_score(const PdecTraining *training);

typedef struct {
    double relative; /* the largest among the enforced components of the mean violation over the natural size */
    bool clashes;    /* a condition on values holds nearly everywhere, and fails outright in some small part */
} PdecStanding;

/* For a survey of the model that is loaded. */
PdecStanding pdec_judge_standing(const PdecTraining *training, const PdecSurvey *survey);

#endif
