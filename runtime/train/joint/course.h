/* The course of a joint solve, decided after each round from counted work and progress alone. A few styles of small
 * network race; the winner marches through time where the problem is causal, and grows whenever it stalls. */
#ifndef PDEC_TRAIN_JOINT_COURSE_H
#define PDEC_TRAIN_JOINT_COURSE_H

#include "network/shape.h"
#include "train/method.h"

/* Doubles alone, so that it can live in the stage's state. */
typedef struct {
    double entrant;         /* whose turn it is in the race; past the last once that is over */
    double leader;          /* the entrant that made the best model */
    double leader_relative; /* that model's violation */
    double favourite;       /* the entrant that wins a close race */
    double level;           /* how often the networks and the points have grown */
    double table_level;     /* how often the rows of tables have grown besides */
    double horizon;         /* the leading part of the time range that is in play */
    double stride;          /* by which it last moved */
    double waited;          /* steps since then */
    double steps;           /* in this turn, or since progress was last looked at */
    double gain;            /* in the logarithm of the best loss, over those steps */
    double relative;        /* violation after the last round */
    double stalls;          /* in a row */
    double retreats;        /* from models that were not finite somewhere */
    double has_seen_scales; /* of a model that meets the terms */
    double work;            /* floating-point operations, roughly */
} PdecCourse;

/* What a round came to. */
typedef struct {
    size_t steps;
    double work;
    double gain;     /* over the best model before it */
    double relative; /* violation, on fresh points */
    bool is_settled; /* no objective is still moving */
} PdecRoundResult;

typedef enum {
    PDEC_CARRY_ON,
    PDEC_NEXT_ENTRANT, /* start afresh, in the course's style */
    PDEC_TAKE_LEADER,  /* go on from the best model */
    PDEC_EXTEND,       /* the horizon has moved */
    PDEC_GROW,
    PDEC_STOP
} PdecTurn;

PdecCourse pdec_course_start(const PdecTraining *training);
PdecTurn pdec_course_advance(PdecCourse *course, const PdecTraining *training, PdecRoundResult round);

/* A model's gain over the best one, given the gain in loss alone, the best one's horizon, and its own relative
 * violation. */
double pdec_course_gain(const PdecCourse *course, double gain, double best_horizon, double relative);

PdecStyle pdec_course_style(const PdecCourse *course, const PdecProgram *program);

/* Whether this round's model is the first to show how large the outputs are. */
bool pdec_course_shows_scales(PdecCourse *course, const PdecTraining *training, double relative);

/* Back to the first entrant. */
void pdec_course_restart(PdecCourse *course, const PdecTraining *training);

bool pdec_course_is_racing(const PdecCourse *course);

/* Whether more accuracy is worth dearer steps. */
bool pdec_course_wants_digits(const PdecCourse *course, const PdecTraining *training);

/* Whether the entrant takes its frequencies from the best model before it. */
bool pdec_course_is_tuned(const PdecCourse *course);

/* How many weights the networks of free shape are to have, and how many rows a system. */
size_t pdec_course_parameters(const PdecCourse *course);
size_t pdec_course_rows(const PdecCourse *course, size_t parameters);

/* How many rows a table is to give, if that is more than its share. */
size_t pdec_course_table_rows(const PdecCourse *course, size_t parameters);

#endif
