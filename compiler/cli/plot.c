#include "cli/plot.h"

#include "base/memory.h"
#include "cli/commands.h"
#include "results/gnuplot.h"
#include "results/report.h"
#include "results/selection.h"
#include "results/slice.h"
#include "results/terminal.h"

#include <string.h>

enum {
    DETAIL = 500,
    MOST_FIGURES = 36
};

PdecExit plot_solution(const Solution *solution, const PlotOptions *options, PdecArena *arena,
                       PdecDiagnostics *diagnostics) {
    if (options->out && !gnuplot_takes(options->out))
        return pdec_usage_error("end its name in .png or .svg", "cannot tell the format of %s", options->out);
    PdecGrid at;
    const PdecExit status = selection_fix(solution->instance, options->at, &at);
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

void plot_flags(PlotOptions *options, PdecFlagGroup groups[static PLOT_FLAG_GROUPS]) {
    static const PdecFlag out = {.name = "out",
                                 .letter = 'o',
                                 .kind = PDEC_FLAG_TEXT,
                                 .value = "FILE",
                                 .help = "a .png or .svg file; without it the picture is drawn in the terminal"};
    groups[0] = selection_at_flag(&options->at);
    groups[1] = (PdecFlagGroup){.flags = &out, .count = 1, .fields = &options->out};
}

PdecExit command_plot(int argc, char **argv, PdecArena *arena) {
    PlotOptions options = {0};
    PdecFlagGroup groups[PLOT_FLAG_GROUPS];
    plot_flags(&options, groups);
    const PdecCommandLine line = {.command = "pdec plot",
                                  .operands = "RUN [EXPR ...]",
                                  .about =
                                      "Draws expressions of a run's solution, by default its outputs, as curves or "
                                      "maps.\nGiven the run alone, writes its " PDEC_REPORT_FILE ".",
                                  .least_operands = 1,
                                  .most_operands = SIZE_MAX,
                                  .groups = groups,
                                  .group_count = PDEC_LENGTH(groups)};
    PdecWords operands;
    PdecExit status = pdec_flags_parse(&line, argc, argv, arena, &operands);
    if (status != PDEC_PROCEED)
        return status;
    const bool wants_report = operands.count == 1 && !options.out && options.at.count == 0;
    PdecDiagnostics diagnostics = {.stream = stderr};
    Solution *solution = solution_open(operands.items[0], (PdecWords){operands.items + 1, operands.count - 1},
                                       wants_report, &diagnostics);
    if (!solution)
        return PDEC_EXIT_ERROR;
    status = wants_report ? report(solution, &diagnostics) : plot_solution(solution, &options, arena, &diagnostics);
    solution_close(solution);
    return status;
}
