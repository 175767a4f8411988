#include "results/export/export.h"

#include "base/memory.h"
#include "cli/commands.h"
#include "cli/view.h"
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

static PdecExit export(Solution *solution, void *context, PdecArena *arena, PdecDiagnostics *diagnostics) {
    ExportOptions *options = context;
    PdecGrid grid;
    PdecExit status = settle_format(options, arena);
    if (status == PDEC_PROCEED)
        status = selection_grid(solution, options->at, options->grid, &grid, diagnostics);
    if (status != PDEC_PROCEED)
        return status;
    const bool is_written =
        options->format == FORMAT_VTK
            ? export_vtk(solution, &grid, options->out, diagnostics)
            : (options->format == FORMAT_C ? export_c : export_onnx)(solution, options->out, diagnostics);
    return is_written ? PDEC_EXIT_SUCCESS : PDEC_EXIT_ERROR;
}

PdecExit command_export(int argc, char **argv, PdecArena *arena) {
    ExportOptions options = {.format = FORMAT_UNSTATED};
    View view = {.name = "export",
                 .about = "Writes expressions of the solution, by default its outputs, as a C function, an ONNX model "
                          "or a VTK mesh.",
                 .options = &options,
                 .groups = {{.flags = flags, .count = PDEC_LENGTH(flags), .fields = &options},
                            selection_at_flag(&options.at),
                            selection_grid_flag(&options.grid)},
                 .group_count = 3,
                 .show = export};
    view.groups[1].title = "for VTK";
    return view_run(view, argc, argv, arena);
}
