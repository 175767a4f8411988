#include "base/memory.h"
#include "cli/commands.h"
#include "cli/view.h"
#include "results/picture/gnuplot.h"
#include "results/picture/slice.h"
#include "results/picture/terminal.h"
#include "results/report.h"
#include "results/selection.h"

enum {
    DETAIL = 500,
    MOST_FIGURES = 36
};

typedef struct {
    PdecWords at;
    const char *out;
} PlotOptions;

static PdecExit draw(const Solution *solution, const PlotOptions *options, PdecArena *arena,
                     PdecDiagnostics *diagnostics) {
    if (gnuplot_check_path(options->out) != PDEC_PROCEED)
        return PDEC_EXIT_USAGE;
    PdecGrid at;
    const PdecExit status = selection_slice(solution, options->at, &at, diagnostics);
    if (status != PDEC_PROCEED)
        return status;
    if (solution->outputs->column_count > MOST_FIGURES)
        return pdec_usage_error("name fewer expressions, or single components as in U[1]",
                                "a picture has room for %d figures, not %zu", MOST_FIGURES,
                                solution->outputs->column_count);
    if (!options->out)
        return terminal_plot(stdout, solution->outputs, &at, diagnostics) ? PDEC_EXIT_SUCCESS : PDEC_EXIT_ERROR;
    Album album = {.arena = arena, .detail = DETAIL};
    return album_add_outputs(&album, solution->outputs, &at, diagnostics) &&
                   gnuplot_save(&album, options->out, diagnostics)
               ? PDEC_EXIT_SUCCESS
               : PDEC_EXIT_ERROR;
}

static PdecExit report(const Solution *solution, PdecDiagnostics *diagnostics) {
    PdecFolder *folder = pdec_folder_reopen(solution->run->folder, diagnostics);
    if (!folder)
        return PDEC_EXIT_ERROR;
    const bool is_written = report_write(folder, solution->instance, solution->model);
    if (is_written)
        printf("%s/" PDEC_REPORT_FILE "\n", folder->path);
    pdec_folder_close(folder);
    return is_written ? PDEC_EXIT_SUCCESS : PDEC_EXIT_ERROR;
}

static PdecExit plot(Solution *solution, void *options, PdecArena *arena, PdecDiagnostics *diagnostics) {
    return solution->is_for_report ? report(solution, diagnostics) : draw(solution, options, arena, diagnostics);
}

static bool wants_report(const void *context) {
    const PlotOptions *options = context;
    return !options->out && options->at.count == 0;
}

View plot_view(PdecArena *arena) {
    static const PdecFlag out = {.name = "out",
                                 .letter = 'o',
                                 .kind = PDEC_FLAG_TEXT,
                                 .value = "FILE",
                                 .help = "a .png or .svg file; without it the picture is drawn in the terminal"};
    PlotOptions *options = PDEC_MAKE(arena, PlotOptions, 1);
    return (View){.name = "plot",
                  .about = "Draws expressions of the solution, by default its outputs, as curves or maps.",
                  .options = options,
                  .groups = {selection_at_flag(&options->at), {.flags = &out, .count = 1, .fields = &options->out}},
                  .group_count = 2,
                  .show = plot,
                  .wants_report = wants_report};
}

PdecExit command_plot(int argc, char **argv, PdecArena *arena) {
    View view = plot_view(arena);
    view.about = pdec_arena_format(arena, "%s\nGiven the run alone, writes its " PDEC_REPORT_FILE ".", view.about);
    return view_run(view, argc, argv, arena);
}
