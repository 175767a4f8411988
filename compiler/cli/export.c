#include "results/export.h"

#include "base/memory.h"
#include "cli/commands.h"
#include "results/selection.h"

#include <string.h>

typedef enum {
    FORMAT_C,
    FORMAT_ONNX,
    FORMAT_VTK,
    FORMAT_UNSTATED
} Format;

typedef struct {
    Format format;
    const char *out, *grid;
    PdecWords at;
} ExportOptions;

static const PdecFlag flags[] = {
    {"format", PDEC_FLAG_CHOICE, offsetof(ExportOptions, format), "c|onnx|vtk",
     .help = "by default, the ending of the file's name"},
    {"out", PDEC_FLAG_TEXT, offsetof(ExportOptions, out), "PATH", "the file to write", .letter = 'o'},
};

static PdecExit settle_format(ExportOptions *options, PdecArena *arena) {
    if (!options->out)
        return pdec_usage_error("write -o solution.c, -o solution.onnx or -o solution.vtk", "no file to export to");
    const char *dot = strrchr(options->out, '.'), *ending = dot ? dot + 1 : "";
    if (options->format == FORMAT_UNSTATED && pdec_flag_set(&flags[0], ending, options, arena))
        return pdec_usage_error("add --format c, onnx or vtk", "cannot tell the format of %s", options->out);
    if (options->format != FORMAT_VTK && (options->grid || options->at.count))
        return pdec_usage_error("to fix a coordinate, export a call such as 'u(x, 1)'",
                                "--at and --grid are for --format vtk: code takes its points when it runs");
    if (options->format == FORMAT_VTK && !strncmp(ending, "vt", 2) && strcmp(ending, "vtk") != 0)
        return pdec_usage_error("end its name in .vtk", "readers would take %s for VTK's XML format", options->out);
    return PDEC_PROCEED;
}

static PdecExit export(const Solution *solution, const ExportOptions *options, PdecDiagnostics *diagnostics) {
    if (options->format != FORMAT_VTK)
        return (options->format == FORMAT_C ? export_c : export_onnx)(solution, options->out, diagnostics)
                   ? PDEC_EXIT_SUCCESS
                   : PDEC_EXIT_ERROR;
    PdecGrid grid;
    PdecExit status = selection_fix(solution->instance, options->at, &grid);
    if (status == PDEC_PROCEED)
        status = selection_span(solution->instance->program, options->grid, solution->outputs->uses, &grid);
    if (status != PDEC_PROCEED)
        return status;
    return export_vtk(solution, &grid, options->out, diagnostics) ? PDEC_EXIT_SUCCESS : PDEC_EXIT_ERROR;
}

PdecExit command_export(int argc, char **argv, PdecArena *arena) {
    ExportOptions options = {.format = FORMAT_UNSTATED};
    PdecFlagGroup groups[] = {{.flags = flags, .count = PDEC_LENGTH(flags), .fields = &options},
                              selection_at_flag(&options.at),
                              selection_grid_flag(&options.grid)};
    groups[1].title = "for VTK";
    const PdecCommandLine line = {.command = "pdec export",
                                  .operands = "RUN [EXPR ...]",
                                  .about = "Writes expressions of a run's solution, by default its outputs, as a C "
                                           "function, an ONNX model or a VTK mesh.",
                                  .least_operands = 1,
                                  .most_operands = SIZE_MAX,
                                  .groups = groups,
                                  .group_count = PDEC_LENGTH(groups)};
    PdecWords operands;
    PdecExit status = pdec_flags_parse(&line, argc, argv, arena, &operands);
    if (status == PDEC_PROCEED)
        status = settle_format(&options, arena);
    if (status != PDEC_PROCEED)
        return status;
    PdecDiagnostics diagnostics = {.stream = stderr};
    Solution *solution =
        solution_open(operands.items[0], (PdecWords){operands.items + 1, operands.count - 1}, false, &diagnostics);
    if (!solution)
        return PDEC_EXIT_ERROR;
    status = export(solution, &options, &diagnostics);
    solution_close(solution);
    return status;
}
