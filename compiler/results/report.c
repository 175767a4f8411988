#include "results/report.h"

#include "base/memory.h"
#include "results/page.h"
#include "results/picture/course.h"
#include "results/picture/gnuplot.h"
#include "results/picture/residuals.h"

#include <string.h>

enum {
    DETAIL = 150,
    MOST_FIGURES = 18, /* of a section */
    SECTION_COUNT = 5
};

typedef struct {
    const PdecInstance *instance;
    PdecEngine *engine;
    PdecDiagnostics muted; /* the run has said all that there is to say of its places */
    Album album;
    Section sections[SECTION_COUNT];
    size_t section_count;
} Report;

static size_t section_limit(const Report *report) {
    return (report->section_count ? report->sections[report->section_count - 1].end : 0) + MOST_FIGURES;
}

static void close_section(Report *report, const char *title) {
    report->album.count = pdec_min(report->album.count, section_limit(report));
    report->sections[report->section_count++] = (Section){title, report->album.count};
}

/* `kinds` has a bit for each kind of term that is wanted. */
static void add_terms(Report *report, unsigned kinds) {
    const PdecProgram *program = report->instance->program;
    for (size_t t = 0; t < program->term_count && report->album.count < section_limit(report); t++) {
        const PdecTerm *term = &program->terms[t];
        const size_t file = program->places[term->place].file;
        if (!(kinds >> term->kind & 1) || (file != PDEC_NONE && !report->instance->tables[file]))
            continue;
        const PdecEvaluator evaluator =
            pdec_evaluator_create(report->instance, report->engine, term->place, term->kernel, &report->muted);
        if (!evaluator.source)
            continue;
        album_add_term(&report->album, &evaluator, term);
        pdec_evaluator_destroy(&evaluator);
    }
}

static void add_figures(Report *report, const char *history) {
    const unsigned references = 1U << PDEC_REFERENCE, data = 1U << PDEC_DATA;
    PdecOutputs *outputs = pdec_outputs_create(report->instance, report->engine, &report->muted);
    if (outputs)
        album_add_overview(&report->album, outputs, MOST_FIGURES);
    pdec_outputs_destroy(outputs);
    close_section(report, "Solution");
    add_terms(report, references);
    close_section(report, "Against the reference");
    add_terms(report, data);
    close_section(report, "Against the data");
    add_terms(report, ~(references | data));
    close_section(report, "Residuals");
    album_add_course(&report->album, report->instance->program, history, &report->muted);
    close_section(report, "Training");
}

static void gather(Report *report, const PdecFolder *folder, const PdecModel *model) {
    report->engine = pdec_engine_create(report->instance);
    pdec_engine_load(report->engine, model);
    add_figures(report, pdec_arena_format(report->album.arena, "%s/" PDEC_HISTORY_FILE, folder->path));
    pdec_engine_destroy(report->engine);
}

static bool write_page(const PdecFolder *folder, const Report *report, const json_t *summary) {
    const Album *album = &report->album;
    const Canvas canvas = {CANVAS_SVG, 480, 370, 0};
    const Drawing drawing =
        album->count ? gnuplot_draw(album->figures, album->count, canvas, album->arena) : (Drawing){};
    if (drawing.failure)
        pdec_report(folder->diagnostics, (PdecMessage){.is_warning = true, .help = GNUPLOT_HELP},
                    "the report has no pictures: %s", drawing.failure);
    const char *name = json_string_value(json_object_get(summary, "program"));
    const Page page = {.name = basename(name ? name : report->instance->program->path),
                       .text = report->instance->program->text,
                       .summary = summary,
                       .album = album,
                       .sections = report->sections,
                       .section_count = report->section_count,
                       .pictures = drawing.bytes,
                       .failure = drawing.failure};
    return pdec_folder_write(folder, PDEC_REPORT_FILE, page_write, &page) && !drawing.failure;
}

bool report_write(const PdecFolder *folder, const PdecInstance *instance, const PdecModel *model) {
    Report report = {.instance = instance, .album = {.arena = pdec_arena_create(), .detail = DETAIL}};
    json_error_t error;
    json_t *summary =
        json_load_file(pdec_arena_format(report.album.arena, "%s/" PDEC_SUMMARY_FILE, folder->path), 0, &error);
    if (summary)
        gather(&report, folder, model);
    else
        pdec_report(folder->diagnostics, (PdecMessage){.help = "a run that was cut short goes on with --resume"},
                    "cannot read the run's summary: %s", error.text);
    const bool is_written = summary && write_page(folder, &report, summary);
    json_decref(summary);
    pdec_arena_destroy(report.album.arena);
    return is_written;
}
