#include "train/history.h"

#include "base/memory.h"
#include "train/state.h"
#include "train/terms.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ROWS = 4096
};

PdecHistory pdec_history_create(const PdecProgram *program) {
    const size_t width = PDEC_HISTORY_TERMS + 2 * program->term_count + program->unknown_total;
    return (PdecHistory){
        .rows = pdec_reallocate(nullptr, MAX_ROWS * width, sizeof(double)), .width = width, .stride = 1};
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

static const char *const first_names[PDEC_HISTORY_TERMS] = {"step", "stage", "seconds", "loss"};

static bool is_first_name(const char *name) {
    for (size_t column = 0; column < PDEC_HISTORY_TERMS; column++)
        if (!strcmp(first_names[column], name))
            return true;
    return false;
}

/* A suffix keeps two columns from sharing a name. */
static const char *name_term(const PdecProgram *program, const char *name, PdecArena *arena) {
    bool is_taken = is_first_name(name);
    for (size_t u = 0; u < program->unknown_count; u++)
        is_taken |= !strcmp(program->unknowns[u].name, name);
    return is_taken ? pdec_arena_format(arena, "%s.rms", name) : name;
}

static const char *name_unknown(const PdecUnknown *unknown, size_t component, PdecArena *arena) {
    while (component >= unknown->first + unknown->size)
        unknown++;
    if (unknown->is_vector)
        return pdec_arena_format(arena, "%s[%zu]", unknown->name, component - unknown->first + 1);
    return is_first_name(unknown->name) ? pdec_arena_format(arena, "%s.value", unknown->name) : unknown->name;
}

const char *pdec_history_name(const PdecProgram *program, size_t column, PdecArena *arena) {
    if (column < PDEC_HISTORY_TERMS)
        return first_names[column];
    const size_t index = column - PDEC_HISTORY_TERMS, terms = program->term_count;
    if (index >= 2 * terms)
        return name_unknown(program->unknowns, index - 2 * terms, arena);
    const PdecTerm *term = &program->terms[index < terms ? index : index - terms];
    if (term->kind == PDEC_REFERENCE)
        return nullptr;
    if (index < terms)
        return name_term(program, term->name, arena);
    return pdec_term_is_objective(term) ? nullptr : pdec_arena_format(arena, "%s.multiplier", term->name);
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
    if (length == 0 || !(saved[0] >= 1))
        return false;
    length--;
    if (length % history->width || length / history->width > MAX_ROWS)
        return false;
    history->stride = (size_t)saved[0];
    history->count = length / history->width;
    memcpy(history->rows, saved + 1, length * sizeof(double));
    return true;
}
