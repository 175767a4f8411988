/* The course of training, a row for each step. A long run keeps every second row, then every fourth, and the last. */
#ifndef PDEC_TRAIN_HISTORY_H
#define PDEC_TRAIN_HISTORY_H

#include "base/arena.h"
#include "train/method.h"

/* After these columns come each term's rms, each term's multiplier, and each component of the unknowns. */
enum {
    PDEC_HISTORY_STEP,
    PDEC_HISTORY_STAGE,
    PDEC_HISTORY_SECONDS,
    PDEC_HISTORY_LOSS,
    PDEC_HISTORY_TERMS
};

typedef struct {
    double *rows;
    size_t count, width;
    size_t stride; /* steps from one row to the next */
} PdecHistory;

PdecHistory pdec_history_create(const PdecProgram *program);
void pdec_history_destroy(PdecHistory *history);

/* Steps count from 1 through all stages. */
void pdec_history_add(PdecHistory *history, size_t step, size_t stage, double seconds, const PdecStepReport *report,
                      const PdecModel *model);

/* The header of a column in history.csv, or nullptr where the file leaves that column out. */
const char *pdec_history_name(const PdecProgram *program, size_t column, PdecArena *arena);

void pdec_history_save(const PdecHistory *history, PdecState *state);
bool pdec_history_restore(PdecHistory *history, const PdecState *state);

#endif
