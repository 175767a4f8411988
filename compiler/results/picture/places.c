#include "results/picture/places.h"

#include "base/memory.h"
#include "results/picture/gnuplot.h"
#include "results/picture/scatter.h"

enum {
    POINTS_ON_A_LINE = 160,
    POINTS_ELSEWHERE = 700,
    MOST_VIEWS = 3
};

/* The first coordinate against each of the next few. A lone coordinate is set against the terms' numbers. */
static size_t choose_planes(const PdecProgram *program, Plane planes[static MOST_VIEWS]) {
    bool wanted[PDEC_MAX_COORDINATES] = {false};
    for (size_t a = 0; a < program->coordinate_count; a++)
        wanted[a] = true;
    size_t count = 0;
    do {
        planes[count] = plane_choose(program, wanted);
        wanted[planes[count++].axes[1]] = false;
    } while (count < MOST_VIEWS && plane_choose(program, wanted).count == 2);
    return count;
}

static void add_points(Album *album, const Plane *planes, const PdecBatch *batch, const char *name, size_t number) {
    double *level = PDEC_MAKE(album->arena, double, batch->count);
    for (size_t i = 0; i < batch->count; i++)
        level[i] = (double)number;
    for (size_t f = 0; f < album->count; f++) {
        const double *up = planes[f].count == 2 ? pdec_batch_column(batch, planes[f].axes[1]) : level;
        figure_add(album->arena, &album->figures[f],
                   scatter_series(album->arena, name, pdec_batch_column(batch, planes[f].axes[0]), up, batch->count));
    }
}

static bool fill(Album *album, const PdecInstance *instance, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = instance->program;
    Plane planes[MOST_VIEWS];
    for (size_t p = 0, count = choose_planes(program, planes); p < count; p++) {
        Figure figure = plane_figure(program, planes[p], "Places of the terms");
        if (planes[p].count == 1)
            figure.y.label = "term";
        album_add(album, figure);
    }
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecTerm *term = &program->terms[t];
        if (term->kind == PDEC_REFERENCE)
            continue;
        PdecSource *source = pdec_source_create(instance, term->place, term->kernel, diagnostics);
        if (!source)
            return false;
        const size_t count = pdec_source_extent(source).dimension == 1 ? POINTS_ON_A_LINE : POINTS_ELSEWHERE;
        PdecBatch *batch = pdec_source_draw(source, (PdecDraw){.key = t, .count = count});
        add_points(album, planes, batch, term->name, t + 1);
        pdec_batch_destroy(batch);
        pdec_source_destroy(source);
    }
    return true;
}

bool places_plot(const PdecInstance *instance, const char *path, PdecDiagnostics *diagnostics) {
    if (instance->program->coordinate_count == 0) {
        pdec_report(diagnostics, (PdecMessage){}, "cannot draw %s: the problem has no coordinates", path);
        return false;
    }
    Album album = {.arena = pdec_arena_create()};
    const bool is_written = fill(&album, instance, diagnostics) && gnuplot_save(&album, path, diagnostics);
    pdec_arena_destroy(album.arena);
    return is_written;
}
