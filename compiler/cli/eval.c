#include "base/memory.h"
#include "cli/commands.h"
#include "cli/view.h"
#include "output/csv.h"
#include "points/domain.h"
#include "results/selection.h"

#include <stdlib.h>

typedef struct {
    PdecWords at;
    const char *grid, *points;
    bool extrapolates;
} EvalOptions;

static void count_outside(const PdecOutputs *outputs, const double *coordinates, size_t count,
                          PdecDiagnostics *diagnostics) {
    bool *inside = PDEC_NEW(bool, count);
    pdec_domain_contains(outputs->instance, outputs->uses, coordinates, count, inside);
    size_t outside = 0;
    for (size_t i = 0; i < count; i++)
        outside += !inside[i];
    if (outside && !outputs->evaluators->extrapolates)
        pdec_report(diagnostics,
                    (PdecMessage){.is_warning = true,
                                  .help = "the solution is not known there, so it is nan; --extrapolate prints what "
                                          "the networks give"},
                    "%zu of the %zu points lie outside the domain or lack a coordinate", outside, count);
    free(inside);
}

/* The table has a column for each of the `read` coordinates. The others are as in the grid. */
static bool write_rows(const PdecOutputs *outputs, const PdecGrid *grid, const bool *read, const PdecColumns *table,
                       PdecDiagnostics *diagnostics) {
    const size_t count = table->row_count;
    double *coordinates = PDEC_NEW(double, (grid->axis_count * count));
    bool shown[PDEC_MAX_COORDINATES] = {false};
    for (size_t a = 0, column = 0; a < grid->axis_count; column += read[a++]) {
        shown[a] = read[a] || grid->axes[a].count;
        for (size_t i = 0; i < count; i++)
            coordinates[a * count + i] = read[a] ? table->values[column * table->stride + i] : grid->axes[a].low;
    }
    count_outside(outputs, coordinates, count, diagnostics);
    const bool has_values = pdec_outputs_check(outputs, coordinates, count, diagnostics);
    if (has_values)
        pdec_csv_write_points(stdout, outputs, shown, coordinates, count);
    free(coordinates);
    return has_values;
}

static PdecExit write_points(const PdecOutputs *outputs, const PdecGrid *grid, const char *path,
                             PdecDiagnostics *diagnostics) {
    const char *names[PDEC_MAX_COORDINATES];
    bool read[PDEC_MAX_COORDINATES] = {false};
    PdecQuery query = {.names = names};
    for (size_t a = 0; a < grid->axis_count; a++)
        if ((read[a] = outputs->uses[a] && grid->axes[a].count == 0))
            names[query.count++] = outputs->instance->program->coordinates[a].name;
    if (query.count == 0)
        return pdec_usage_error("leave it out", "--points has nothing to give, since no coordinate is left to vary");
    PdecTable *table = pdec_table_open(path, (PdecMessage){}, diagnostics);
    if (!table)
        return PDEC_EXIT_ERROR;
    PdecColumns columns;
    const bool is_read = pdec_table_read(table, query, &columns, diagnostics);
    pdec_table_destroy(table);
    const bool is_written = is_read && write_rows(outputs, grid, read, &columns, diagnostics);
    pdec_columns_destroy(&columns);
    return is_written ? PDEC_EXIT_SUCCESS : PDEC_EXIT_ERROR;
}

static PdecExit evaluate(Solution *solution, void *context, PdecArena *, PdecDiagnostics *diagnostics) {
    const EvalOptions *options = context;
    if (options->grid && options->points)
        return pdec_usage_error("give one of them", "--grid and --points both say where to evaluate");
    for (size_t c = 0; c < solution->outputs->column_count; c++)
        solution->outputs->evaluators[c].extrapolates = options->extrapolates;
    PdecGrid grid;
    if (options->points) {
        const PdecExit status = selection_fix(solution, options->at, &grid);
        return status == PDEC_PROCEED ? write_points(solution->outputs, &grid, options->points, diagnostics) : status;
    }
    const PdecExit status = selection_grid(solution, options->at, options->grid, &grid, diagnostics);
    if (status != PDEC_PROCEED)
        return status;
    pdec_csv_write_grid(stdout, solution->outputs, &grid);
    return PDEC_EXIT_SUCCESS;
}

View eval_view(PdecArena *arena) {
    static const PdecFlag flags[] = {
        {"points", PDEC_FLAG_TEXT, offsetof(EvalOptions, points), "FILE.csv",
         .help = "instead of a grid, the rows of a table with a column for each coordinate"},
        {"extrapolate", PDEC_FLAG_SWITCH, offsetof(EvalOptions, extrapolates), "",
         .help = "outside the domain, print what the networks give in place of nan"},
    };
    EvalOptions *options = PDEC_MAKE(arena, EvalOptions, 1);
    return (View){.name = "eval",
                  .about = "Prints expressions of the solution, by default its outputs, as CSV.",
                  .options = options,
                  .groups = {selection_at_flag(&options->at),
                             selection_grid_flag(&options->grid),
                             {.flags = flags, .count = PDEC_LENGTH(flags), .fields = options}},
                  .group_count = 3,
                  .show = evaluate};
}

PdecExit command_eval(int argc, char **argv, PdecArena *arena) {
    return view_run(eval_view(arena), argc, argv, arena);
}
