/* Anderson's acceleration. Corrections with one factor converge slowly or not at all once a step is long, though only
 * in a few directions. A mean of the trials, weighted so that their corrections cancel, takes those out. */
#ifndef PDEC_TRAIN_JOINT_MIXING_H
#define PDEC_TRAIN_JOINT_MIXING_H

#include <stddef.h>

enum {
    PDEC_MIXING_DEPTH = 10
};

typedef struct {
    size_t length, count;
    double *trials, *corrections;                          /* [count][length] */
    double products[PDEC_MIXING_DEPTH][PDEC_MIXING_DEPTH]; /* of the corrections, in the metric of the factor */
} PdecMixing;

PdecMixing pdec_mixing_create(size_t length);
void pdec_mixing_destroy(PdecMixing *mixing);

/* Notes a trial, and replaces it by the mean of all that were noted. `correction` led to it, and is the factor's answer
 * to minus `gradient`. To start afresh, set `count` to 0. */
void pdec_mixing_add(PdecMixing *mixing, double *trial, const double *correction, const double *gradient);

#endif
