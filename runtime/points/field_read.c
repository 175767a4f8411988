/* Reads a field's table and lays its rows out on a grid. */
#include "points/field.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const PdecTable *table;
    PdecDiagnostics *diagnostics;
    const char *names[PDEC_MAX_FIELD_AXES + 1];
    PdecColumns columns;
    double slack[PDEC_MAX_FIELD_AXES]; /* within which two coordinates are one grid line */
    PdecField *field;
} Grid;

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double cell(const Grid *grid, size_t column, size_t row) {
    return grid->columns.values[column * grid->columns.stride + row];
}

static PdecMessage at_row(const Grid *grid, size_t row, const char *help) {
    return pdec_table_message(grid->table, grid->columns.offsets[row], help);
}

static bool check_filled(const Grid *grid) {
    for (size_t row = 0; row < grid->columns.row_count; row++)
        for (size_t i = 0; i <= grid->field->axis_count; i++)
            if (isnan(cell(grid, i, row))) {
                pdec_report(grid->diagnostics, at_row(grid, row, "a field needs a value at every node of its grid"),
                            "the grid has a hole: this row has no `%s`", grid->names[i]);
                return false;
            }
    return true;
}

static bool find_lines(Grid *grid, size_t index) {
    const size_t rows = grid->columns.row_count;
    PdecFieldAxis *axis = &grid->field->axes[index];
    double *nodes = PDEC_NEW(double, rows);
    memcpy(nodes, grid->columns.values + index * grid->columns.stride, rows * sizeof *nodes);
    qsort(nodes, rows, sizeof *nodes, compare_doubles);
    grid->slack[index] = 1e-12 * (nodes[rows - 1] - nodes[0]) + 1e-15 * fmax(-nodes[0], nodes[rows - 1]);
    axis->count = 1;
    for (size_t i = 1; i < rows; i++)
        if (nodes[i] - nodes[axis->count - 1] > grid->slack[index])
            nodes[axis->count++] = nodes[i];
    axis->nodes = pdec_reallocate(nodes, axis->count, sizeof *nodes);
    if (axis->count < 2)
        pdec_report(grid->diagnostics, at_row(grid, 0, "add rows, or leave this coordinate out of the field"),
                    "`%s` is the same in every row, so the table is no grid", grid->names[index]);
    return axis->count >= 2;
}

static size_t line_of(const Grid *grid, size_t index, size_t row) {
    const PdecFieldAxis *axis = &grid->field->axes[index];
    const double value = cell(grid, index, row);
    const size_t interval = pdec_field_interval(axis, value);
    return interval + (value >= axis->nodes[interval + 1]);
}

static void report_hole(const Grid *grid, size_t node) {
    char *place = pdec_format("%s", "");
    for (size_t i = 0; i < grid->field->axis_count; i++) {
        const PdecFieldAxis *axis = &grid->field->axes[i];
        char *longer = pdec_format("%s%s%s = %.12g", place, i ? ", " : "", grid->names[i],
                                   axis->nodes[node / axis->stride % axis->count]);
        free(place);
        place = longer;
    }
    pdec_report(grid->diagnostics,
                (PdecMessage){.file = {grid->table->path, nullptr},
                              .help = "a field needs a row for every combination of its coordinates' values; fit "
                                      "scattered values with a network and a `data` term"},
                "the grid has a hole: no row has %s", place);
    free(place);
}

/* A grid with more nodes than there are rows has a hole among its first rows + 1, so no more are ever kept. */
static bool place_rows(const Grid *grid) {
    PdecField *field = grid->field;
    const size_t limit = grid->columns.row_count + 1;
    field->node_count = 1;
    for (size_t i = 0; i < field->axis_count; i++) {
        field->axes[i].stride = field->node_count;
        field->node_count = pdec_min(field->node_count * field->axes[i].count, limit);
    }
    field->data = PDEC_NEW(double, field->node_count);
    for (size_t node = 0; node < field->node_count; node++)
        field->data[node] = NAN;
    for (size_t row = 0; row < grid->columns.row_count; row++) {
        size_t node = 0;
        for (size_t i = 0; i < field->axis_count; i++)
            node += line_of(grid, i, row) * field->axes[i].stride;
        if (node >= field->node_count)
            continue;
        const double value = cell(grid, field->axis_count, row);
        if (!isnan(field->data[node]) && field->data[node] != value) {
            pdec_report(
                grid->diagnostics,
                at_row(grid, row, "remove one of the two, or give the field the coordinate that they differ in"),
                "an earlier row gives this node the value %.12g", field->data[node]);
            return false;
        }
        field->data[node] = value;
    }
    for (size_t node = 0; node < field->node_count; node++)
        if (isnan(field->data[node])) {
            report_hole(grid, node);
            return false;
        }
    return true;
}

static bool lay_out(Grid *grid) {
    if (!check_filled(grid))
        return false;
    for (size_t i = 0; i < grid->field->axis_count; i++)
        if (!find_lines(grid, i))
            return false;
    return place_rows(grid);
}

PdecField *pdec_field_read(const PdecInstance *instance, const PdecExternal *external, PdecDiagnostics *diagnostics) {
    if (external->arity > PDEC_MAX_FIELD_AXES) {
        pdec_report(diagnostics,
                    (PdecMessage){.file = pdec_program_text(instance->program),
                                  .span = external->span,
                                  .help = "fit the table with a network and a `data` term"},
                    "a field can have at most %d coordinates", PDEC_MAX_FIELD_AXES);
        return nullptr;
    }
    PdecField *field = PDEC_NEW(PdecField, 1);
    *field = (PdecField){.interpolation = external->interpolation, .axis_count = external->arity};
    Grid grid = {.table = instance->tables[external->file], .diagnostics = diagnostics, .field = field};
    for (size_t i = 0; i < external->arity; i++) {
        const PdecCoordinate *coordinate = &instance->program->coordinates[external->coordinates[i]];
        grid.names[i] = coordinate->name;
        if (coordinate->periodic)
            field->axes[i].period = pdec_range(instance, external->coordinates[i]).size;
    }
    grid.names[external->arity] = external->column ? external->column : external->name;
    const bool is_own_name = !strcmp(grid.names[external->arity], external->name);
    const PdecQuery query = {grid.names, external->arity + 1, is_own_name ? PDEC_LAST_BY_ELIMINATION : PDEC_BY_NAME,
                             true};
    const bool is_read = pdec_table_read(grid.table, query, &grid.columns, diagnostics) && lay_out(&grid);
    pdec_columns_destroy(&grid.columns);
    if (!is_read) {
        pdec_field_destroy(field);
        return nullptr;
    }
    pdec_field_fit(field);
    return field;
}

void pdec_field_destroy(PdecField *field) {
    if (!field)
        return;
    for (size_t i = 0; i < field->axis_count; i++)
        free(field->axes[i].nodes);
    free(field->data);
    free(field);
}
