#include "results/picture/course.h"

#include "base/memory.h"
#include "points/table.h"
#include "train/history.h"

enum {
    MOST_ROWS = 600, /* of a curve: about one for each pixel */
    MOST_UNKNOWNS = 6,
    MOST_NAMES = 8 /* in a legend */
};

typedef struct {
    size_t count;
    const double **columns; /* as in a PdecHistory; nullptr for one that the file leaves out */
} Course;

static const double *thinned(PdecArena *arena, const double *column, size_t rows, size_t count) {
    double *kept = PDEC_MAKE(arena, double, count);
    for (size_t i = 0; i < count; i++)
        kept[i] = column[i ? i * (rows - 1) / (count - 1) : 0];
    return kept;
}

static Course read_course(PdecArena *arena, const PdecProgram *program, const char *path,
                          PdecDiagnostics *diagnostics) {
    const size_t width = PDEC_HISTORY_TERMS + 2 * program->term_count + program->unknown_total;
    const char **names = PDEC_MAKE(arena, const char *, width);
    size_t *positions = PDEC_MAKE(arena, size_t, width);
    PdecQuery query = {.names = names};
    for (size_t c = 0; c < width; c++)
        if ((names[query.count] = pdec_history_name(program, c, arena)))
            positions[query.count++] = c;
    Course course = {.columns = PDEC_MAKE(arena, const double *, width)};
    PdecTable *table = pdec_table_open(path, (PdecMessage){}, diagnostics);
    PdecColumns read;
    if (table && pdec_table_read(table, query, &read, diagnostics)) {
        course.count = pdec_min(read.row_count, MOST_ROWS);
        for (size_t c = 0; c < query.count; c++)
            course.columns[positions[c]] = thinned(arena, read.values + c * read.stride, read.row_count, course.count);
        pdec_columns_destroy(&read);
    }
    if (table)
        pdec_table_destroy(table);
    return course;
}

static void add_curve(Album *album, Figure *figure, const Course *course, size_t column, const char *name) {
    const double *values = course->columns[column];
    const Range range = range_of(values, values ? course->count : 0, figure->y.is_log);
    if (range.low <= range.high)
        figure_add(album->arena, figure,
                   (Series){name, course->count > 1 ? MARK_LINE : MARK_DOTS, course->count,
                            course->columns[PDEC_HISTORY_STEP], values, nullptr});
}

static void add_figure(Album *album, Figure figure) {
    figure.x.label = "step";
    for (size_t s = MOST_NAMES; s < figure.series_count; s++)
        figure.series[s].name = nullptr;
    if (figure.series_count)
        album_add(album, figure);
}

void album_add_course(Album *album, const PdecProgram *program, const char *path, PdecDiagnostics *diagnostics) {
    const Course course = read_course(album->arena, program, path, diagnostics);
    Figure terms = {"Terms: rms in their own units", .y.is_log = true}, multipliers = {"Multipliers", .y.is_log = true};
    Figure objective = {.title = "Objective"};
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecTerm *term = &program->terms[t];
        add_curve(album, term->kind == PDEC_MINIMIZE ? &objective : &terms, &course, PDEC_HISTORY_TERMS + t,
                  term->name);
        add_curve(album, &multipliers, &course, PDEC_HISTORY_TERMS + program->term_count + t, term->name);
    }
    add_figure(album, terms);
    add_figure(album, objective);
    add_figure(album, multipliers);
    for (size_t u = 0; u < pdec_min(program->unknown_count, MOST_UNKNOWNS); u++) {
        const PdecUnknown *unknown = &program->unknowns[u];
        Figure figure = {.title = pdec_arena_format(album->arena, "Unknown %s", unknown->name)};
        for (size_t i = 0; i < unknown->size; i++)
            add_curve(album, &figure, &course, PDEC_HISTORY_TERMS + 2 * program->term_count + unknown->first + i,
                      unknown->is_vector ? pdec_arena_format(album->arena, "%s[%zu]", unknown->name, i + 1) : nullptr);
        add_figure(album, figure);
    }
}
