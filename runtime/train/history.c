#include "train/history.h"

#include "base/memory.h"
#include "train/state.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ROWS = 4096
};

PdecHistory pdec_history_create(const PdecProgram *program) {
    const size_t width = PDEC_HISTORY_TERMS + 2 * program->term_count + program->unknown_total;
    return (PdecHistory){.rows = pdec_reallocate(NULL, MAX_ROWS * width, sizeof(double)), .width = width, .stride = 1};
}

void pdec_history_destroy(PdecHistory *history) {
    free(history->rows);
}

static double *row_at(const PdecHistory *history, size_t row) {
    return history->rows + row * history->width;
}

static bool is_kept(const PdecHistory *history, size_t row) {
    return ((size_t)row_at(history, row)[PDEC_HISTORY_STEP] - 1) % history->stride == 0;
}

static void thin(PdecHistory *history) {
    history->stride *= 2;
    size_t count = 0;
    for (size_t row = 0; row < history->count; row++)
        if (is_kept(history, row))
            memmove(row_at(history, count++), row_at(history, row), history->width * sizeof(double));
    history->count = count;
}

void pdec_history_add(PdecHistory *history, size_t step, size_t stage, double seconds, const PdecStepReport *report,
                      const PdecModel *model) {
    if (history->count && !is_kept(history, history->count - 1))
        history->count--;
    while (history->count == MAX_ROWS)
        thin(history);
    const size_t terms = model->program->term_count;
    double *row = row_at(history, history->count++);
    row[PDEC_HISTORY_STEP] = (double)step;
    row[PDEC_HISTORY_STAGE] = (double)stage + 1;
    row[PDEC_HISTORY_SECONDS] = seconds;
    row[PDEC_HISTORY_LOSS] = report->loss;
    row = mempcpy(row + PDEC_HISTORY_TERMS, report->rms, terms * sizeof(double));
    row = mempcpy(row, report->multipliers, terms * sizeof(double));
    for (size_t i = 0; i < model->program->unknown_total; i++)
        row[i] = pdec_model_unknown(model, i);
}

void pdec_history_save(const PdecHistory *history, PdecState *state) {
    const size_t length = history->count * history->width;
    double *saved = pdec_state_array(state, "session.history", 1 + length);
    saved[0] = (double)history->stride;
    memcpy(saved + 1, history->rows, length * sizeof(double));
}

bool pdec_history_restore(PdecHistory *history, const PdecState *state) {
    size_t length = 0;
    const double *saved = pdec_state_find(state, "session.history", &length);
    if (length-- == 0 || length % history->width || length / history->width > MAX_ROWS || !(saved[0] >= 1))
        return false;
    history->stride = (size_t)saved[0];
    history->count = length / history->width;
    memcpy(history->rows, saved + 1, length * sizeof(double));
    return true;
}
