#include "run/record.h"

#include "base/memory.h"
#include "output/csv.h"
#include "run/json.h"
#include "run/manifest.h"
#include "run/model_file.h"
#include "run/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool pdec_record_problem(const PdecFolder *folder, const PdecRecord *record) {
    const PdecInstance *instance = record->session->training.instance;
    const PdecProgram *program = instance->program;
    bool is_written = pdec_folder_write(folder, PDEC_MANIFEST_FILE, pdec_json_write, record->manifest) &&
                      pdec_folder_write_bytes(folder, PDEC_PROGRAM_FILE, program->text, strlen(program->text));
    for (size_t f = 0; f < program->file_count && is_written; f++) {
        if (!json_is_true(json_object_get(json_array_get(json_object_get(record->manifest, "tables"), f), "copied")))
            continue;
        char *name = pdec_copy_name(program, f);
        is_written = pdec_folder_write_bytes(folder, name, instance->tables[f]->bytes, instance->tables[f]->size);
        free(name);
    }
    return is_written;
}

static void write_history(FILE *stream, const void *context) {
    const PdecSession *session = context;
    const PdecHistory *history = &session->history;
    PdecArena *arena = pdec_arena_create();
    const char **names = PDEC_MAKE(arena, const char *, history->width);
    for (size_t column = 0; column < history->width; column++)
        if ((names[column] = pdec_history_name(session->training.instance->program, column, arena))) {
            fputs(column ? "," : "", stream);
            pdec_csv_text(stream, names[column]);
        }
    fputc('\n', stream);
    char *line = PDEC_MAKE(arena, char, history->width *(PDEC_NUMBER_ROOM + 1));
    for (size_t row = 0; row < history->count; row++) {
        const double *values = history->rows + row * history->width;
        char *end = line;
        for (size_t column = 0; column < history->width; column++)
            if (names[column]) {
                end = isnan(values[column]) ? end : pdec_csv_number(end, values[column]);
                *end++ = ',';
            }
        end[-1] = '\n';
        fwrite(line, 1, (size_t)(end - line), stream);
    }
    pdec_arena_destroy(arena);
}

static void write_model(FILE *stream, const void *model) {
    pdec_model_write(stream, model);
}

bool pdec_record_model(const PdecFolder *folder, const PdecRecord *record, const PdecModel *model) {
    pdec_folder_remove(folder, PDEC_SUMMARY_FILE);
    pdec_folder_remove(folder, PDEC_SOLUTION_FILE);
    pdec_folder_remove(folder, PDEC_REPORT_FILE);
    return pdec_folder_write(folder, PDEC_MODEL_FILE, write_model, model) &&
           pdec_folder_write(folder, PDEC_HISTORY_FILE, write_history, record->session);
}

static void write_solution(FILE *stream, const void *context) {
    const PdecOutputs *outputs = context;
    PdecGrid grid = pdec_grid_box(outputs->instance);
    pdec_grid_span(&grid, outputs->uses);
    pdec_csv_write_grid(stream, outputs, &grid);
}

bool pdec_record_verdict(const PdecFolder *folder, const PdecRecord *record, const PdecJudge *judge,
                         const PdecVerdict *verdict) {
    if (!pdec_folder_write(folder, PDEC_SOLUTION_FILE, write_solution, judge->outputs))
        return false;
    json_t *summary = pdec_summary_create(record, verdict);
    const bool is_written = pdec_folder_write(folder, PDEC_SUMMARY_FILE, pdec_json_write, summary);
    json_decref(summary);
    return is_written;
}
