#include "cli/eval.h"

#include "base/memory.h"
#include "cli/commands.h"
#include "output/csv.h"
#include "points/table.h"
#include "results/selection.h"

#include <math.h>
#include <stdlib.h>

static void warn_of_strays(const PdecInstance *instance, const double *coordinates, size_t count,
                           PdecDiagnostics *diagnostics) {
    bool *inside = PDEC_NEW(bool, count);
    pdec_domain_contains(instance, coordinates, count, inside);
    size_t strays = 0;
    for (size_t i = 0; i < count; i++)
        strays += !inside[i];
    if (strays)
        pdec_report(diagnostics,
                    (PdecMessage){.is_warning = true, .help = "the solution is known only where it was trained"},
                    "%zu of the %zu points lie outside the domain or lack a coordinate", strays, count);
    free(inside);
}

/* The table has a column for each of the `read` coordinates. The others are as in the grid. */
static void write_rows(const PdecOutputs *outputs, const PdecGrid *grid, const bool *read, const PdecColumns *table,
                       PdecDiagnostics *diagnostics) {
    const size_t count = table->row_count;
    double *coordinates = PDEC_NEW(double, (grid->axis_count * count));
    bool shown[PDEC_MAX_COORDINATES] = {false}, is_whole = true;
    for (size_t a = 0, column = 0; a < grid->axis_count; column += read[a++]) {
        shown[a] = read[a] || grid->axes[a].count;
        is_whole &= shown[a] || outputs->instance->program->domain == PDEC_NONE;
        for (size_t i = 0; i < count; i++)
            coordinates[a * count + i] = read[a] ? table->values[column * table->stride + i] : grid->axes[a].low;
    }
    if (is_whole)
        warn_of_strays(outputs->instance, coordinates, count, diagnostics);
    pdec_csv_write_points(stdout, outputs, shown, coordinates, count);
    free(coordinates);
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
    PdecTable *table = pdec_table_open(path, (PdecMessage){0}, diagnostics);
    if (!table)
        return PDEC_EXIT_ERROR;
    PdecColumns columns;
    const bool is_read = pdec_table_read(table, query, &columns, diagnostics);
    pdec_table_destroy(table);
    if (!is_read)
        return PDEC_EXIT_ERROR;
    write_rows(outputs, grid, read, &columns, diagnostics);
    pdec_columns_destroy(&columns);
    return PDEC_EXIT_SUCCESS;
}

PdecExit eval_solution(const Solution *solution, const EvalOptions *options, PdecDiagnostics *diagnostics) {
    if (options->grid && options->points)
        return pdec_usage_error("give one of them", "--grid and --points both say where to evaluate");
    PdecGrid grid;
    PdecExit status = selection_fix(solution->instance, options->at, &grid);
    if (status != PDEC_PROCEED)
        return status;
    if (options->points)
        return write_points(solution->outputs, &grid, options->points, diagnostics);
    status = selection_span(solution->instance->program, options->grid, solution->outputs->uses, &grid);
    if (status != PDEC_PROCEED)
        return status;
    pdec_csv_write_grid(stdout, solution->outputs, &grid);
    return PDEC_EXIT_SUCCESS;
}

void eval_flags(EvalOptions *options, PdecFlagGroup groups[static EVAL_FLAG_GROUPS]) {
    static const PdecFlag points = {.name = "points",
                                    .kind = PDEC_FLAG_TEXT,
                                    .value = "FILE.csv",
                                    .help = "instead of a grid, the rows of a table with a column for each coordinate"};
    groups[0] = selection_at_flag(&options->at);
    groups[1] = selection_grid_flag(&options->grid);
    groups[2] = (PdecFlagGroup){.flags = &points, .count = 1, .fields = &options->points};
}

PdecExit command_eval(int argc, char **argv, PdecArena *arena) {
    EvalOptions options = {0};
    PdecFlagGroup groups[EVAL_FLAG_GROUPS];
    eval_flags(&options, groups);
    const PdecCommandLine line = {"pdec eval",
                                  "RUN [EXPR ...]",
                                  "Prints expressions of a run's solution, by default its outputs, as CSV.",
                                  1,
                                  SIZE_MAX,
                                  groups,
                                  PDEC_LENGTH(groups)};
    PdecWords operands;
    PdecExit status = pdec_flags_parse(&line, argc, argv, arena, &operands);
    if (status != PDEC_PROCEED)
        return status;
    PdecDiagnostics diagnostics = {.stream = stderr};
    Solution *solution =
        solution_open(operands.items[0], (PdecWords){operands.items + 1, operands.count - 1}, false, &diagnostics);
    if (!solution)
        return PDEC_EXIT_ERROR;
    status = eval_solution(solution, &options, &diagnostics);
    solution_close(solution);
    return status;
}
