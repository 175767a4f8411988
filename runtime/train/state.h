/* Named arrays of doubles that a checkpoint saves and restores. */
#ifndef PDEC_TRAIN_STATE_H
#define PDEC_TRAIN_STATE_H

#include "train/method.h"

PdecState *pdec_state_create(void);
void pdec_state_destroy(PdecState *state);

/* The array of that name. It is new and zeroed unless it exists with that length; only then do its contents and
 * address last. */
double *pdec_state_array(PdecState *state, const char *name, size_t length);

/* Drops the arrays whose names start so. */
void pdec_state_forget(PdecState *state, const char *prefix);

/* nullptr where there is none. `length` may be nullptr. */
const double *pdec_state_find(const PdecState *state, const char *name, size_t *length);

typedef struct {
    char *name;
    double *values;
    size_t length;
} PdecArray;

/* All arrays, in the order that they were made. */
const PdecArray *pdec_state_arrays(const PdecState *state, size_t *count);

/* A model, with its shape, as arrays under a prefix. Reading gives nullptr where there is none. */
void pdec_state_put_model(PdecState *state, const char *name, const PdecModel *model);
PdecModel *pdec_state_get_model(const PdecState *state, const char *name, const PdecProgram *program);

#endif
